//===- Batch.h - Independent systems in one loop ----------------*- C++ -*-===//
//
// A loop over many small systems, as `jax.vmap` makes one, has a *batch
// dimension* in some of its tensors, along which no op mixes anything. Those
// tensors are *batched*; the others are the same for all systems.
//
// The analysis starts from a dimension of one carry, and follows it through
// every op that touches a batched tensor. It fails at the first that mixes
// systems.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_REGISTERS_BATCH_H
#define EXG_TRANSFORMS_REGISTERS_BATCH_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::exg {

struct Batch {
  /// Returns the batch that lies along `dim` of `result`, which is of a loop.
  static std::optional<Batch> find(OpResult result, unsigned dim);

  /// Takes in the ops before and after the loop that `mayJoin`, and that only
  /// serve the members or alone use their results.
  void grow(function_ref<bool(const Batch &, Operation *)> mayJoin);

  /// Whether `op` is a member, or lies in one.
  bool holds(Operation *op) const;
  bool holdsDefinition(Value value) const;

  int64_t size = 0;
  /// Ops of one block. Only the results of `root`, the last, are used by
  /// others.
  SetVector<Operation *> members;
  Operation *root = nullptr;
  /// The batch dimension of each batched tensor.
  llvm::MapVector<Value, unsigned> dims;
  /// The loop along the batch, for each generic that has one.
  DenseMap<Operation *, unsigned> loops;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_REGISTERS_BATCH_H
