//===- GenericUnroller.h - A generic as straight code -----------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_REGISTERS_GENERICUNROLLER_H
#define EXG_TRANSFORMS_REGISTERS_GENERICUNROLLER_H

#include "Analysis/Indexing.h"
#include "Transforms/Registers/Packs.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

#include <map>

namespace mlir::exg {

/// Repeats the body of a regular generic with static shapes: for each group of
/// its results, once for each trip of the reduction.
class GenericUnroller {
public:
  static bool canUnroll(linalg::GenericOp op);

  GenericUnroller(linalg::GenericOp op, const Packing &packing);

  /// Counts the copies of the body, and the lanes that must be filled one by
  /// one.
  int64_t countSteps() const;
  /// Returns the elements of each result.
  SmallVector<SmallVector<Value>> unroll();

private:
  /// The value of each loop.
  using Point = SmallVector<int64_t, 6>;

  Point getPoint(int64_t position, int64_t trip) const;
  /// Returns the pack of what `operand` holds at `points`.
  Value read(OpOperand &operand, ArrayRef<Point> points);
  Value extract(tensor::ExtractOp extract, const IRMapping &packs,
                int64_t lanes);
  void cloneOnPacks(Operation &step, IRMapping &packs, int64_t lanes);
  /// Runs the body with a lane for each of `points`. Returns what it yields.
  SmallVector<Value> evaluate(ArrayRef<Point> points, ValueRange accumulators);
  /// Combines `init` with the first `tripsInLanes` terms at `position`.
  Value reduceInLanes(int64_t position, Value init);

  linalg::GenericOp op;
  LoopNest nest;
  ImplicitLocOpBuilder builder;
  std::optional<unsigned> laneDim;
  SmallVector<Group> groups;
  SmallVector<int64_t> resultStrides, tripStrides;
  int64_t trips;
  /// Where results are too few for lanes: the lanes that a reduction takes
  /// instead, and the trips that fill them.
  int64_t reductionLanes = 1, tripsInLanes = 0;
  DenseMap<std::pair<Value, int64_t>, Value> elements;
  std::map<std::pair<unsigned, Group>, Value> knownPacks;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_REGISTERS_GENERICUNROLLER_H
