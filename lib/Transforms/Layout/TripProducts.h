//===- TripProducts.h - The products that need no carry ---------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_LAYOUT_TRIPPRODUCTS_H
#define EXG_TRANSFORMS_LAYOUT_TRIPPRODUCTS_H

#include "Transforms/Layout/ScratchBudget.h"
#include "exg/IR/Ops.h"

namespace mlir::exg {

/// The matrix products in a counted loop whose weights are the same on every
/// trip, and whose data depend on the counter but on no carry.
struct TripProducts {
  /// Returns those that are worth taking for all trips at once, if any.
  static std::optional<TripProducts> find(ForOp loop, ScratchBudget &budget);

  ForOp loop;
  int64_t trips;
  /// The products and the ops of the body that they need, in order.
  SmallVector<Operation *> ops;
  SmallVector<Operation *> products;
  /// The values that change with the counter.
  DenseSet<Value> varying;
};

/// Computes the products ahead of the loop, which then reads a row of each. A
/// matrix-vector product that waits on memory thus becomes a matrix product.
void batchProducts(const TripProducts &found);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_TRIPPRODUCTS_H
