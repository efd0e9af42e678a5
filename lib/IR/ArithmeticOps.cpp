//===- ArithmeticOps.cpp - Elementwise ops and reductions -----------------===//

#include "IR/Inference.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// The element types that a kind is defined on.
enum class Domain { Any, Numbers, Floats, Integers, Truths };

struct KindSignature {
  size_t numOperands;
  Domain domain;
  bool isComparison = false;
};
} // namespace

static LogicalResult checkDomain(std::optional<Location> loc, StringRef kind,
                                 Domain domain, Type element) {
  if (domain == Domain::Any ||
      (domain == Domain::Numbers && !element.isInteger(1)) ||
      (domain == Domain::Floats && element.isFloat()) ||
      (domain == Domain::Integers && element.isInteger()) ||
      (domain == Domain::Truths && element.isInteger(1)))
    return success();
  return emitOptionalError(loc, "'", kind, "' is not defined on ", element,
                           "; convert the elements with 'exg.cast'");
}

//===----------------------------------------------------------------------===//
// ElementwiseOp
//===----------------------------------------------------------------------===//

static KindSignature getSignature(ElementwiseKind kind) {
  using Kind = ElementwiseKind;
  auto isOneOf = [&](std::initializer_list<Kind> kinds) {
    return llvm::is_contained(kinds, kind);
  };
  if (isOneOf({Kind::Add, Kind::Sub, Kind::Mul, Kind::Div, Kind::Rem, Kind::Min,
               Kind::Max}))
    return {2, Domain::Numbers};
  if (isOneOf({Kind::Neg, Kind::Abs, Kind::Relu}))
    return {1, Domain::Numbers};
  if (isOneOf({Kind::And, Kind::Or, Kind::Xor, Kind::Not}))
    return {kind == Kind::Not ? 1u : 2u, Domain::Integers};
  if (isOneOf({Kind::Eq, Kind::Ne}))
    return {2, Domain::Any, /*isComparison=*/true};
  if (isOneOf({Kind::Lt, Kind::Le, Kind::Gt, Kind::Ge}))
    return {2, Domain::Numbers, /*isComparison=*/true};
  if (kind == Kind::Select)
    return {3, Domain::Any};
  return {kind == Kind::Pow ? 2u : 1u, Domain::Floats};
}

LogicalResult ElementwiseOp::inferReturnTypes(MLIRContext *context,
                                              std::optional<Location> loc,
                                              Adaptor op,
                                              SmallVectorImpl<Type> &results) {
  StringRef kind = stringifyElementwiseKind(op.getKind());
  KindSignature signature = getSignature(op.getKind());
  ValueRange inputs = op.getInputs(), data = inputs;
  if (inputs.size() != signature.numOperands) // (C1)
    return emitOptionalError(loc, "'", kind, "' takes ", signature.numOperands,
                             signature.numOperands == 1 ? " operand"
                                                        : " operands",
                             ", but got ", inputs.size());
  // (C2)
  if (op.getKind() == ElementwiseKind::Select) {
    if (!getElementTypeOrSelf(inputs.front()).isInteger(1))
      return emitOptionalError(
          loc, "'select' takes a tensor of 'i1' first, but got ",
          inputs.front().getType());
    data = data.drop_front();
  }
  Type element = getElementTypeOrSelf(data.front());
  if (failed(checkSameElements(loc, data)) ||
      failed(checkDomain(loc, kind, signature.domain, element))) // (C3)
    return failure();

  FailureOr<Shape> shape = Shape();
  for (Value input : inputs) { // (C4)
    shape = broadcastShapes(loc, *shape, shapeOf(input));
    if (failed(shape))
      return failure();
  }
  results.push_back(RankedTensorType::get(
      *shape, signature.isComparison ? IntegerType::get(context, 1) : element));
  return success();
}

/// Whether all elements of `constant` are `number`; zero means +0.
static bool isSplatOf(Attribute constant, int number) {
  auto splat = dyn_cast_if_present<SplatElementsAttr>(constant);
  if (!splat)
    return false;
  if (splat.getElementType().isFloat())
    return splat.getSplatValue<APFloat>().isExactlyValue(number);
  return splat.getSplatValue<APInt>().getSExtValue() == number;
}

OpFoldResult ElementwiseOp::fold(FoldAdaptor adaptor) {
  ArrayRef<Attribute> constants = adaptor.getInputs();
  auto foldNeutral = [&](int neutral, bool commutes) {
    if (isSplatOf(constants[1], neutral))
      return foldTo(*this, getOperand(0));
    return commutes && isSplatOf(constants[0], neutral)
               ? foldTo(*this, getOperand(1))
               : OpFoldResult();
  };
  switch (getKind()) {
  case ElementwiseKind::Add:
    // For floats, -0 + 0 is +0.
    return getType().getElementType().isInteger() ? foldNeutral(0, true)
                                                  : OpFoldResult();
  case ElementwiseKind::Sub:
    return foldNeutral(0, false);
  case ElementwiseKind::Mul:
    return foldNeutral(1, true);
  case ElementwiseKind::Div:
    return foldNeutral(1, false);
  case ElementwiseKind::Neg:
  case ElementwiseKind::Not:
    if (auto inner = getOperand(0).getDefiningOp<ElementwiseOp>();
        inner && inner.getKind() == getKind())
      return foldTo(*this, inner.getOperand(0));
    return {};
  default:
    return {};
  }
}

/// Scaling by -1 becomes a negation.
LogicalResult ElementwiseOp::canonicalize(ElementwiseOp op,
                                          PatternRewriter &rewriter) {
  if (op.getKind() != ElementwiseKind::Mul)
    return failure();
  for (unsigned position : {0, 1}) {
    Value other = op.getOperand(1 - position);
    Attribute factor;
    if (!matchPattern(op.getOperand(position), m_Constant(&factor)) ||
        !isSplatOf(factor, -1) || other.getType() != op.getType())
      continue;
    rewriter.replaceOpWithNewOp<ElementwiseOp>(op, ElementwiseKind::Neg, other);
    return success();
  }
  return failure();
}

//===----------------------------------------------------------------------===//
// CastOp
//===----------------------------------------------------------------------===//

LogicalResult CastOp::verify() {
  if (shapeOf(getInput()) == getType().getShape()) // (C1)
    return success();
  return emitOpError() << "cannot change the shape "
                       << describeShape(shapeOf(getInput())) << " to "
                       << describeShape(getType().getShape());
}

OpFoldResult CastOp::fold(FoldAdaptor) { return foldTo(*this, getInput()); }

//===----------------------------------------------------------------------===//
// ReduceOp
//===----------------------------------------------------------------------===//

LogicalResult ReduceOp::inferReturnTypes(MLIRContext *context,
                                         std::optional<Location> loc,
                                         Adaptor op,
                                         SmallVectorImpl<Type> &results) {
  RankedTensorType input = tensorTypeOf(op.getInput());
  ArrayRef<int64_t> axes = op.getAxes();
  for (int64_t axis : axes) { // (C1)
    if (failed(checkAxis(loc, axis, op.getInput())))
      return failure();
    if (llvm::count(axes, axis) != 1)
      return emitOptionalError(loc, "axis ", axis, " is named twice");
  }
  ReduceKind kind = op.getKind();
  Domain domain = kind == ReduceKind::All || kind == ReduceKind::Any
                      ? Domain::Truths
                  : kind == ReduceKind::Mean ? Domain::Floats
                                             : Domain::Numbers;
  if (failed(checkDomain(loc, stringifyReduceKind(kind), domain,
                         input.getElementType()))) // (C2)
    return failure();

  Shape shape;
  for (auto [dim, extent] : llvm::enumerate(input.getShape()))
    if (!llvm::is_contained(axes, dim))
      shape.push_back(extent);
    else if (op.getKeepDims())
      shape.push_back(1);
  results.push_back(input.clone(shape));
  return success();
}

OpFoldResult ReduceOp::fold(FoldAdaptor) {
  // With one element to combine, a sum of squares still squares it.
  return getKind() == ReduceKind::SumSquares ? OpFoldResult()
                                             : foldTo(*this, getInput());
}

//===----------------------------------------------------------------------===//
// RandomBitsOp
//===----------------------------------------------------------------------===//

LogicalResult RandomBitsOp::inferReturnTypes(MLIRContext *,
                                             std::optional<Location>,
                                             Adaptor op,
                                             SmallVectorImpl<Type> &results) {
  results.push_back(op.getCounters().getType());
  return success();
}

#define GET_OP_CLASSES
#include "exg/IR/ArithmeticOps.cpp.inc"

void ExgDialect::registerArithmeticOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/ArithmeticOps.cpp.inc"
      >();
}
