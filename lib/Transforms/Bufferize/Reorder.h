//===- Reorder.h - Moving ops ahead of others -------------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_REORDER_H
#define EXG_TRANSFORMS_BUFFERIZE_REORDER_H

#include "Transforms/Bufferize/Model.h"

namespace mlir::exg {

/// Changes to the order of ops, which are taken back unless they are kept.
class Reordering {
public:
  explicit Reordering(Model &model) : model(model) {}
  Reordering(const Reordering &) = delete;
  ~Reordering() { undo(); }

  /// Moves `late`, with all that it depends on, ahead of `early`. The two may
  /// lie in regions: the ops around them in their common block are what moves.
  /// Fails, and moves nothing, if `late` depends on `early` or is not later.
  LogicalResult hoist(Step &late, Step &early);

  void keep() { moves.clear(); }
  void undo();

private:
  Model &model;
  /// Each moved step, and the op that it stood before.
  SmallVector<std::pair<Step *, Operation *>> moves;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_REORDER_H
