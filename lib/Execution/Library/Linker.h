//===- Linker.h - From an object file to a shared library -------*- C++ -*-===//

#ifndef EXG_EXECUTION_LIBRARY_LINKER_H
#define EXG_EXECUTION_LIBRARY_LINKER_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::exg {

/// Runs the C compiler `driver` on `object`. If `archive` is not empty, all of
/// it is linked in. Programs that link the library record it as `soname`.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
linkSharedLibrary(StringRef driver, SmallString<0> object, StringRef archive,
                  StringRef soname);

} // namespace mlir::exg

#endif // EXG_EXECUTION_LIBRARY_LINKER_H
