//===- ContractionOps.cpp - Products and windows --------------------------===//

#include "IR/Window.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

/// Whether each value of the number type `narrow` is one of `wide`.
static bool holds(Type wide, Type narrow) {
  auto real = dyn_cast<FloatType>(wide);
  if (auto other = dyn_cast<FloatType>(narrow))
    return real && APFloat::isRepresentableBy(other.getFloatSemantics(),
                                              real.getFloatSemantics());
  return wide == narrow || (narrow.isInteger() && wide.isIntOrFloat() &&
                            narrow.getIntOrFloatBitWidth() <=
                                (real ? real.getFPMantissaWidth()
                                      : wide.getIntOrFloatBitWidth()));
}

static FailureOr<Type> findWidestElement(std::optional<Location> loc,
                                         ValueRange operands) {
  auto elements = llvm::map_to_vector(
      operands, [](Value operand) { return getElementTypeOrSelf(operand); });
  for (Type wide : elements)
    if (llvm::all_of(elements, [&](Type other) { return holds(wide, other); }))
      return wide;
  return emitOptionalError(loc, "none of the element types ", elements,
                           " holds all values of the others; cast them");
}

static bool widensResult(TypeRange inferred, TypeRange stated) {
  auto narrow = cast<ShapedType>(inferred.front());
  auto wide = dyn_cast<RankedTensorType>(stated.front());
  return wide && wide.getShape() == narrow.getShape() &&
         holds(wide.getElementType(), narrow.getElementType());
}

bool MatmulOp::isCompatibleReturnTypes(TypeRange inferred, TypeRange stated) {
  return widensResult(inferred, stated); // (C1)
}

bool ConvOp::isCompatibleReturnTypes(TypeRange inferred, TypeRange stated) {
  return widensResult(inferred, stated); // (C1)
}

LogicalResult MatmulOp::inferReturnTypes(MLIRContext *context,
                                         std::optional<Location> loc,
                                         Adaptor op,
                                         SmallVectorImpl<Type> &results) {
  ArrayRef<int64_t> lhs = shapeOf(op.getLhs()), rhs = shapeOf(op.getRhs());
  FailureOr<Type> element = findWidestElement(loc, op.getOperands()); // (C1)
  if (failed(element))
    return failure();
  if (lhs.empty() || rhs.empty())
    return emitOptionalError(loc, "expected operands of rank 1 or more");

  int64_t rows = rhs.take_back(2).front();
  if (!dimsAgree(lhs.back(), rows)) // (C2)
    return emitOptionalError(loc, "the left operand has ", lhs.back(),
                             " columns, but the right has ", rows, " rows");
  auto getBatch = [](ArrayRef<int64_t> shape) {
    return shape.drop_back(std::min<size_t>(shape.size(), 2));
  };
  FailureOr<Shape> shape =
      broadcastShapes(loc, getBatch(lhs), getBatch(rhs)); // (C3)
  if (failed(shape))
    return failure();
  if (lhs.size() > 1)
    shape->push_back(lhs.take_back(2).front());
  if (rhs.size() > 1)
    shape->push_back(rhs.back());
  results.push_back(tensorTypeOf(op.getLhs()).clone(*shape, *element));
  return success();
}

/// Returns `input` with the number of windows in each spatial dimension.
static FailureOr<Shape> countWindows(std::optional<Location> loc,
                                     const Window &window,
                                     ArrayRef<int64_t> input) {
  size_t rank = input.size() - 2;
  if (failed(checkList(loc, "window", window.sizes, rank, 1)) || // (C2), (C3)
      failed(checkList(loc, "strides", window.strides, rank, 1)) ||
      failed(checkList(loc, "dilations", window.dilations, rank, 1)) ||
      failed(checkList(loc, "low", window.low, rank, 0)) ||
      failed(checkList(loc, "high", window.high, rank, 0)))
    return failure();
  Shape shape(input);
  for (size_t dim : llvm::seq(rank)) {
    int64_t &extent = shape[window.firstSpatialDim + dim];
    if (ShapedType::isDynamic(extent))
      continue;
    int64_t padded = addExtents(extent, window.low[dim] + window.high[dim]);
    int64_t span = (window.sizes[dim] - 1) * window.dilations[dim] + 1;
    if (span > padded) // (C3)
      return emitOptionalError(loc, "the window spans ", span,
                               " elements in spatial dimension ", dim,
                               ", but the padded input has ", padded);
    extent = (padded - span) / window.strides[dim] + 1;
  }
  return shape;
}

LogicalResult ConvOp::inferReturnTypes(MLIRContext *context,
                                       std::optional<Location> loc, Adaptor op,
                                       SmallVectorImpl<Type> &results) {
  ArrayRef<int64_t> input = shapeOf(op.getInput()),
                    filter = shapeOf(op.getFilter());
  FailureOr<Type> element = findWidestElement(loc, op.getOperands()); // (C1)
  if (failed(element))
    return failure();
  if (input.size() < 3 || input.size() != filter.size())
    return emitOptionalError(loc,
                             "expected an input and a filter of one rank, at "
                             "least 3, but got ranks ",
                             input.size(), " and ", filter.size());
  if (ShapedType::isDynamicShape(filter))
    return emitOptionalError(loc, "expected a filter of static shape");
  Window window(op, Window::getSpatial(filter, op.getChannelsFirst()));
  FailureOr<Shape> shape = countWindows(loc, window, input);
  if (failed(shape))
    return failure();

  // (C4)
  int64_t groups = op.getGroups(), filters = filter.front();
  int64_t channels = input[window.channelDim],
          perGroup = filter[window.channelDim];
  if (groups < 1 || filters % groups != 0)
    return emitOptionalError(loc, "cannot split ", filters, " filters into ",
                             groups, " groups");
  if (ShapedType::isStatic(channels) &&
      (channels % groups != 0 || channels / groups != perGroup))
    return emitOptionalError(loc, "the input has ", channels,
                             " channels, but the filter takes ", perGroup,
                             " in each of ", groups, " groups");
  if (op.getBias() &&
      failed(verifyCompatibleShape(shapeOf(op.getBias()), filters))) // (C5)
    return emitOptionalError(loc, "expected a bias of shape [", filters,
                             "], but got ",
                             describeShape(shapeOf(op.getBias())));
  (*shape)[window.channelDim] = filters;
  results.push_back(tensorTypeOf(op.getInput()).clone(*shape, *element));
  return success();
}

LogicalResult PoolOp::inferReturnTypes(MLIRContext *context,
                                       std::optional<Location> loc, Adaptor op,
                                       SmallVectorImpl<Type> &results) {
  RankedTensorType input = tensorTypeOf(op.getInput());
  if (input.getRank() < 3) // (C1)
    return emitOptionalError(
        loc, "expected an input of rank 3 or more, but got ", input);
  if (op.getKind() == PoolKind::Average && !input.getElementType().isFloat())
    return emitOptionalError(loc, "'average' is not defined on ",
                             input.getElementType());
  FailureOr<Shape> shape =
      countWindows(loc, Window(op, op.getWindow()), input.getShape());
  if (failed(shape))
    return failure();
  results.push_back(input.clone(*shape));
  return success();
}

#define GET_OP_CLASSES
#include "exg/IR/ContractionOps.cpp.inc"

void ExgDialect::registerContractionOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/ContractionOps.cpp.inc"
      >();
}
