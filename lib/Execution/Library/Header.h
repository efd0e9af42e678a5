//===- Header.h - The C header of a library ---------------------*- C++ -*-===//

#ifndef EXG_EXECUTION_LIBRARY_HEADER_H
#define EXG_EXECUTION_LIBRARY_HEADER_H

#include "Execution/Compilation.h"
#include "Execution/Library/Names.h"

namespace mlir::exg {

/// The header needs no other, apart from those of the C language. Constants
/// that lie in a file of their own have a `checksum`.
void writeHeader(raw_ostream &os, const Compilation &compilation, Names &names,
                 std::optional<uint32_t> checksum);

} // namespace mlir::exg

#endif // EXG_EXECUTION_LIBRARY_HEADER_H
