//===- ObjectBlobs.h - Large arrays that bypass LLVM ------------*- C++ -*-===//

#ifndef EXG_EXECUTION_LIBRARY_OBJECTBLOBS_H
#define EXG_EXECUTION_LIBRARY_OBJECTBLOBS_H

#include "Execution/Library/Names.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace mlir::exg {

/// LLVM would hold two more copies of an array on its way to an object file. It
/// is given zeros instead, which take no memory, and they are then overwritten.
class ObjectBlobs {
public:
  /// Takes the bytes of the blob `name` out of a lowered module.
  void hollow(ModuleOp lowered, StringRef name);
  /// Puts all that were taken into the module's object file.
  llvm::Error fill(MutableArrayRef<char> object, Names &names) const;

private:
  SmallVector<std::pair<StringRef, ArrayRef<char>>> blobs;
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_LIBRARY_OBJECTBLOBS_H
