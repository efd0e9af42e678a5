//===- OpenEntries.h - Entry points with open dimensions --------*- C++ -*-===//

#ifndef EXG_CODEGEN_LOWERING_OPENENTRIES_H
#define EXG_CODEGEN_LOWERING_OPENENTRIES_H

#include "Analysis/Extent.h"
#include "CodeGen/Lowering/Pointers.h"

namespace mlir::exg {

/// Turns the shelves of each open arena into arithmetic, and its slots into
/// views. Each sizes graph gets the bytes of the arena as its first result.
void placeShelves(ModuleOp module);

/// Returns `text`, a message as `exg.admit` has it, with the builder's location
/// and `numbers`, written into `context`. `name` is for the constant.
Value buildRefusal(PointerBuilder &builder, StringRef text, ValueRange numbers,
                   Value context, const Twine &name);

/// The sizes of one call, as its sizes graph has given them.
struct EntrySizes {
  /// Calls `lowered`, the sizes graph of `entry`. Only `status` can be used
  /// unless that is valid.
  EntrySizes(PointerBuilder &builder, GraphOp entry, LLVM::LLVMFuncOp lowered,
             Value context, ValueRange extents);

  /// Loads the sizes.
  void read(PointerBuilder &builder);

  Value status;
  Extent arenaBytes;
  /// For each input and output.
  SmallVector<Extents> shapes;

private:
  GraphOp entry;
  SmallVector<Value> extents, slots;
};

/// Defines `exg_sizes_NAME`, by which a caller learns the sizes of a call.
void defineSizesFunction(PointerBuilder &builder, GraphOp entry,
                         LLVM::LLVMFuncOp lowered);

} // namespace mlir::exg

#endif // EXG_CODEGEN_LOWERING_OPENENTRIES_H
