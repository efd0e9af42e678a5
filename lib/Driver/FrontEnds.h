//===- FrontEnds.h - Reading a model of any kind as MLIR --------*- C++ -*-===//

#ifndef EXG_DRIVER_FRONTENDS_H
#define EXG_DRIVER_FRONTENDS_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::exg {

/// Reads the file `path`, through the front end for its extension if it has
/// one. That front end gets `flags`. StableHLO goes through its own, which
/// takes none.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readAsMlir(StringRef path, ArrayRef<std::string> flags);

/// Whether the model at `path` is of another kind than MLIR.
bool hasFrontEnd(StringRef path);

/// Whether its format gives each open dimension a default size.
bool storesShapes(StringRef path);

} // namespace mlir::exg

#endif // EXG_DRIVER_FRONTENDS_H
