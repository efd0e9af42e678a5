//===- SliceOps.cpp - Slices at run-time places ---------------------------===//

#include "IR/Inference.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the shape of the boxes that `starts` select from `whole`. `sizes`
/// leaves out the batch axes.
static FailureOr<Shape> inferBoxes(std::optional<Location> loc, Value whole,
                                   Value starts, ArrayRef<int64_t> axes,
                                   ArrayRef<int64_t> batchAxes,
                                   ArrayRef<int64_t> sizes) {
  llvm::SmallDenseSet<int64_t> named;
  for (int64_t axis : llvm::concat<const int64_t>(axes, batchAxes)) { // (C1)
    if (failed(checkAxis(loc, axis, whole)))
      return failure();
    if (!named.insert(axis).second)
      return emitOptionalError(loc, "axis ", axis, " is named twice");
  }

  ArrayRef<int64_t> shape = shapeOf(whole), listed = shapeOf(starts);
  Shape batch =
      llvm::map_to_vector(batchAxes, [&](int64_t axis) { return shape[axis]; });
  if (listed.size() <= batch.size() || // (C2)
      listed.back() != llvm::size(axes) ||
      failed(verifyCompatibleShape(listed.take_front(batch.size()), batch)))
    return emitOptionalError(
        loc, "expected the shape of the starts to begin with ",
        describeShape(batch), " and to end with ", axes.size(), ", but it is ",
        describeShape(listed));

  Shape room;
  for (auto [axis, size] : llvm::enumerate(shape))
    if (!llvm::is_contained(batchAxes, axis))
      room.push_back(size);
  if (!llvm::equal(sizes, room, [](int64_t size, int64_t most) { // (C3)
        return ShapedType::isDynamic(size) ||
               (size >= 0 && (ShapedType::isDynamic(most) || size <= most));
      }))
    return emitOptionalError(loc, "a box of ", describeShape(sizes),
                             " does not fit into ", describeShape(room));
  return Shape(
      llvm::to_vector(llvm::concat<const int64_t>(listed.drop_back(), sizes)));
}

LogicalResult GatherSlicesOp::inferReturnTypes(MLIRContext *,
                                               std::optional<Location> loc,
                                               Adaptor op,
                                               SmallVectorImpl<Type> &results) {
  if (llvm::count_if(op.getStaticSizes(), ShapedType::isDynamic) !=
      llvm::size(op.getSizes()))
    return emitOptionalError(loc, "expected an operand for each open size");
  FailureOr<Shape> shape =
      inferBoxes(loc, op.getSource(), op.getStarts(), op.getAxes(),
                 op.getBatchAxes(), op.getStaticSizes());
  if (failed(shape))
    return failure();
  results.push_back(tensorTypeOf(op.getSource()).clone(*shape));
  return success();
}

LogicalResult
ScatterSlicesOp::inferReturnTypes(MLIRContext *, std::optional<Location> loc,
                                  Adaptor op, SmallVectorImpl<Type> &results) {
  if (failed(checkSameShapes(loc, "destinations", op.getDests())) || // (C1)
      failed(checkSameShapes(loc, "updates", op.getUpdates())))
    return failure();
  size_t listedDims = std::max<size_t>(shapeOf(op.getStarts()).size(), 1) - 1;
  for (auto [update, dest] :
       llvm::zip(op.getUpdates(), op.getDests())) { // (C2)
    ArrayRef<int64_t> given = shapeOf(update);
    FailureOr<Shape> shape =
        inferBoxes(loc, dest, op.getStarts(), op.getAxes(), op.getBatchAxes(),
                   given.drop_front(std::min(listedDims, given.size())));
    if (failed(shape) || failed(checkSameElements(loc, {update, dest})))
      return failure();
    if (failed(verifyCompatibleShape(given, *shape)))
      return emitOptionalError(loc, "expected updates of shape ",
                               describeShape(*shape), ", but got ",
                               describeShape(given));
  }
  llvm::append_range(results, op.getDests().getTypes());
  return success();
}

LogicalResult ScatterSlicesOp::verifyRegions() {
  return checkScalarRegion(getCombiner(), {getDests(), getUpdates()}, // (C3)
                           getElementTypes(getDests()));
}

#define GET_OP_CLASSES
#include "exg/IR/SliceOps.cpp.inc"

void ExgDialect::registerSliceOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/SliceOps.cpp.inc"
      >();
}
