//===- PassedUpdates.h - What a kernel may not move past --------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_TILE_PASSEDUPDATES_H
#define EXG_TRANSFORMS_TILE_PASSEDUPDATES_H

#include "mlir/IR/Operation.h"

namespace mlir::exg {

/// What the ops between a kernel and the root of its loop may update in place.
/// If the kernel read that after them, it would need a copy.
class PassedUpdates {
public:
  void add(Operation *op);
  bool reach(Operation *kernel) const;

private:
  DenseSet<Value> tensors;
  bool mayWriteVariables = false;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_TILE_PASSEDUPDATES_H
