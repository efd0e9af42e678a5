//===- StoredGlobals.h - Constants and variables as two blobs ---*- C++ -*-===//

#ifndef EXG_CODEGEN_LOWERING_STOREDGLOBALS_H
#define EXG_CODEGEN_LOWERING_STOREDGLOBALS_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::exg {

/// The arguments that every function starts with.
enum Leading : uint8_t {
  kContext,
  kArena,
  kVariables,
  kConstants,
  kNumLeading
};

/// Defines a constant at the start of `module`.
LLVM::GlobalOp defineConstant(ModuleOp module, const Twine &name, Type type,
                              Attribute value, LLVM::Linkage linkage);
/// Defines a private array that holds `text` and a zero.
LLVM::GlobalOp defineString(ModuleOp module, const Twine &name, StringRef text);
/// Defines a public `int64_t`.
void defineSize(ModuleOp module, const Twine &name, int64_t bytes);

/// Where each `memref.global` of a module went.
struct StoredGlobals {
  /// Replaces them by the blobs and their sizes.
  static StoredGlobals define(ModuleOp module);

  /// The argument that points to the blob, and the offset in it.
  DenseMap<StringAttr, std::pair<Leading, int64_t>> places;
  /// With the seals.
  int64_t constantBytes = 0, variableBytes = 0;
  uint64_t constantsSeal = 0, variablesSeal = 0;
};

/// Removes a blob from a lowered module, so that it bypasses LLVM. An empty one
/// has one byte.
AsmResourceBlob takeBlob(ModuleOp module, StringRef name);

} // namespace mlir::exg

#endif // EXG_CODEGEN_LOWERING_STOREDGLOBALS_H
