//===- Header.h - The C header of a library ---------------------*- C++ -*-===//

#ifndef EXG_EXECUTION_LIBRARY_HEADER_H
#define EXG_EXECUTION_LIBRARY_HEADER_H

#include "Execution/Compilation.h"
#include "Execution/Library/Names.h"

namespace mlir::exg {

/// The header needs no other, apart from those of the C language.
void writeHeader(raw_ostream &os, const Compilation &compilation, Names &names,
                 bool embedsConstants);

} // namespace mlir::exg

#endif // EXG_EXECUTION_LIBRARY_HEADER_H
