//===- WindowOps.cpp - Reductions over windows ----------------------------===//

#include "IR/Inference.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns how many windows fit along each dimension of `shape`.
static FailureOr<Shape> countWindows(std::optional<Location> loc,
                                     ArrayRef<int64_t> shape,
                                     ArrayRef<int64_t> window,
                                     ArrayRef<int64_t> givenStrides,
                                     ArrayRef<int64_t> givenDilations) {
  size_t rank = shape.size();
  Shape strides = fillList(givenStrides, rank, 1);
  Shape dilations = fillList(givenDilations, rank, 1);
  if (failed(checkList(loc, "window", window, rank, 1)) ||
      failed(checkList(loc, "strides", strides, rank, 1)) ||
      failed(checkList(loc, "dilations", dilations, rank, 1)))
    return failure();
  Shape counts(shape);
  for (auto [dim, count] : llvm::enumerate(counts)) {
    int64_t span = (window[dim] - 1) * dilations[dim] + 1;
    if (ShapedType::isStatic(count))
      count = count < span ? 0 : (count - span) / strides[dim] + 1;
  }
  return counts;
}

static LogicalResult checkInit(std::optional<Location> loc, Value init,
                               Value like) {
  Type wanted = tensorTypeOf(like).clone(Shape());
  if (init.getType() == wanted)
    return success();
  return emitOptionalError(loc, "expected an init of type ", wanted,
                           ", but got ", init.getType());
}

LogicalResult
ReduceWindowsOp::inferReturnTypes(MLIRContext *, std::optional<Location> loc,
                                  Adaptor op, SmallVectorImpl<Type> &results) {
  if (failed(checkSameShapes(loc, "inputs", op.getInputs()))) // (C1)
    return failure();
  for (auto [input, init] : llvm::zip(op.getInputs(), op.getInits())) {
    FailureOr<Shape> shape = countWindows(loc, shapeOf(input), op.getWindow(),
                                          op.getStrides(), op.getDilations());
    if (failed(shape) || failed(checkInit(loc, init, input))) // (C2), (C3)
      return failure();
    results.push_back(tensorTypeOf(input).clone(*shape));
  }
  return success();
}

LogicalResult ReduceWindowsOp::verifyRegions() {
  return checkScalarRegion(getCombiner(), {getInits(), getInputs()}, // (C4)
                           getElementTypes(getInits()));
}

LogicalResult
ScatterWindowsOp::inferReturnTypes(MLIRContext *, std::optional<Location> loc,
                                   Adaptor op, SmallVectorImpl<Type> &results) {
  Shape padded(shapeOf(op.getInput()));
  size_t rank = padded.size();
  Shape low = fillList(op.getLow(), rank, 0);
  Shape high = fillList(op.getHigh(), rank, 0);
  if (failed(checkList(loc, "low", low, rank, -INT32_MAX)) || // (C1)
      failed(checkList(loc, "high", high, rank, -INT32_MAX)))
    return failure();
  for (auto [size, before, after] : llvm::zip_equal(padded, low, high))
    if (ShapedType::isStatic(size))
      size = std::min(size, INT64_MAX / 2) + before + after;
  FailureOr<Shape> counts =
      countWindows(loc, padded, op.getWindow(), op.getStrides(), {});
  if (failed(counts))
    return failure();
  if (failed(verifyCompatibleShape(shapeOf(op.getUpdates()), *counts))) // (C2)
    return emitOptionalError(
        loc, "there are ", describeShape(*counts), " windows, but ",
        describeShape(shapeOf(op.getUpdates())), " updates");
  results.push_back(
      tensorTypeOf(op.getUpdates()).clone(shapeOf(op.getInput())));
  return checkInit(loc, op.getInit(), op.getUpdates()); // (C3)
}

LogicalResult ScatterWindowsOp::verifyRegions() { // (C4)
  Value input = getInput(), init = getInit();
  return failure(failed(checkScalarRegion(getSelector(), {input, input},
                                          IntegerType::get(getContext(), 1))) ||
                 failed(checkScalarRegion(getCombiner(), {init, init},
                                          getElementTypeOrSelf(init))));
}

#define GET_OP_CLASSES
#include "exg/IR/WindowOps.cpp.inc"

void ExgDialect::registerWindowOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/WindowOps.cpp.inc"
      >();
}
