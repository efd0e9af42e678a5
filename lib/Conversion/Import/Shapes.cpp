//===- Shapes.cpp - Making dynamic shapes static within a graph -----------===//
//
// What is known beyond a value's type travels as a `tensor.cast` from the more
// static type. Upstream's canonicalizations push such casts through linalg and
// tensor ops; the patterns here push them through the rest.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Import/Steps.h"
#include "IR/Carries.h"
#include "IR/Inference.h"
#include "Transforms/Simplify/Patterns.h"
#include "exg/IR/SequenceOpInterface.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Utils/ConversionUtils.h"

using namespace mlir;
using namespace mlir::exg;

bool exg::isDynamic(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  return tensor && !tensor.hasStaticShape();
}

/// Returns the static tensor that `value` is a cast of, or else `value`.
static Value skipCast(Value value) {
  auto cast = value.getDefiningOp<tensor::CastOp>();
  return cast && isDynamic(value.getType()) &&
                 !isDynamic(cast.getSource().getType())
             ? cast.getSource()
             : value;
}

bool exg::skipCasts(Operation *op) {
  SmallVector<Value> operands =
      llvm::map_to_vector(op->getOperands(), skipCast);
  bool changed = !llvm::equal(operands, op->getOperands());
  op->setOperands(operands);
  return changed;
}

bool exg::refine(RewriterBase &rewriter, Value value, Type type) {
  Type old = value.getType();
  if (type == old)
    return false;
  OpBuilder::InsertionGuard guard(rewriter);
  value.setType(type);
  rewriter.setInsertionPointAfterValue(value);
  auto cast = tensor::CastOp::create(rewriter, value.getLoc(), old, value);
  rewriter.replaceAllUsesExcept(value, cast, cast);
  return true;
}

/// Gives `op` its static operands, and the result types that follow from them.
static void refineOp(RewriterBase &rewriter, Operation *op,
                     ArrayRef<Type> types) {
  rewriter.modifyOpInPlace(op, [&] { skipCasts(op); });
  for (auto [result, type] : llvm::zip(op->getResults(), types))
    refine(rewriter, result, type);
}

static LogicalResult refineConcat(tensor::ConcatOp op,
                                  PatternRewriter &rewriter) {
  SmallVector<Value> inputs = llvm::map_to_vector(op.getInputs(), skipCast);
  if (llvm::equal(inputs, op.getInputs()) ||
      llvm::any_of(ValueRange(inputs).getTypes(), isDynamic))
    return failure();
  SmallVector<int64_t> shape(shapeOf(inputs.front()));
  for (Value input : llvm::drop_begin(inputs)) {
    int64_t &extent = shape[op.getDim()];
    int64_t before = std::exchange(extent, shapeOf(input)[op.getDim()]);
    if (shapeOf(input) != ArrayRef(shape))
      return failure();
    extent = addExtents(before, extent);
  }
  if (failed(verifyCompatibleShape(shape, op.getType().getShape())))
    return failure();
  refineOp(rewriter, op, op.getType().clone(shape));
  return success();
}

LogicalResult exg::resolveSliceToEnd(tosa::SliceOp op,
                                     PatternRewriter &rewriter) {
  Value input = skipCast(op.getInput1());
  SmallVector<int64_t> starts, sizes;
  if (isDynamic(input.getType()) ||
      !tosa::getConstShapeValues(op.getStart().getDefiningOp(), starts) ||
      !tosa::getConstShapeValues(op.getSize().getDefiningOp(), sizes) ||
      !llvm::is_contained(sizes, -1))
    return failure();
  for (auto [size, start, extent] : llvm::zip(sizes, starts, shapeOf(input))) {
    if (start < 0 || start >= extent)
      return failure();
    if (size == -1)
      size = extent - start;
  }
  Value resolved = tosa::getTosaConstShape(rewriter, op.getLoc(), sizes);
  rewriter.modifyOpInPlace(op, [&] { op.getSizeMutable().set(resolved); });
  return success();
}

static LogicalResult refineSplat(tensor::SplatOp op,
                                 PatternRewriter &rewriter) {
  std::optional<SmallVector<int64_t>> shape = getConstantIntValues(
      getMixedValues(op.getType().getShape(), op.getDynamicSizes(), rewriter));
  if (!isDynamic(op.getType()) || !shape ||
      llvm::any_of(*shape, [](int64_t extent) { return extent < 0; }))
    return failure();
  rewriter.modifyOpInPlace(op, [&] { op.getDynamicSizesMutable().clear(); });
  refine(rewriter, op, op.getType().clone(*shape));
  return success();
}

template <typename Op>
static LogicalResult refineSizes(Op op, PatternRewriter &rewriter) {
  std::optional<SmallVector<int64_t>> shape = getConstantIntValues(
      getMixedValues(op.getType().getShape(), op.getSizes(), rewriter));
  if (!isDynamic(op.getType()) || !shape ||
      llvm::any_of(*shape, [](int64_t extent) { return extent < 0; }))
    return failure();
  rewriter.modifyOpInPlace(op, [&] { op.getSizesMutable().clear(); });
  refine(rewriter, op, op.getType().clone(*shape));
  return success();
}

static LogicalResult refineBranch(IfOp op, PatternRewriter &rewriter) {
  for (auto [result, first, second] :
       llvm::zip(op.getResults(), getForwardedValues(op.getThenRegion()),
                 getForwardedValues(op.getElseRegion()))) {
    Type type = skipCast(first.get()).getType();
    if (type == result.getType() || type != skipCast(second.get()).getType())
      continue;
    for (OpOperand *yielded : {&first, &second})
      rewriter.modifyOpInPlace(yielded->getOwner(),
                               [&] { yielded->set(skipCast(yielded->get())); });
    refine(rewriter, result, type);
    return success();
  }
  return failure();
}

/// Assumes that a carry keeps the shape of its init. If it does not, a cast
/// between the two shapes stays behind, and `exg-check-extents` reports it.
template <typename Loop>
static LogicalResult refineLoop(Loop loop, PatternRewriter &rewriter) {
  for (const Carry &carry : getCarries(loop)) {
    Type old = carry.result.getType();
    Type type = skipCast(carry.init->get()).getType();
    if (type == old)
      continue;
    auto castTo = [](Type to) {
      return [to](OpBuilder &builder, Location loc, Value value) -> Value {
        return tensor::CastOp::create(builder, loc, to, value);
      };
    };
    retypeCarry(rewriter, carry, type, castTo(type), castTo(old));
    return success();
  }
  return failure();
}

namespace {
/// Folds all but TOSA ops, whose folders take NaN * 0 for 0.
struct FoldOutsideTosa : RewritePattern {
  explicit FoldOutsideTosa(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/2, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    SmallVector<Value> results;
    if (isa_and_present<tosa::TosaDialect>(op->getDialect()) ||
        failed(rewriter.tryFold(op, results)))
      return failure();
    if (results.empty())
      rewriter.modifyOpInPlace(op, [] {});
    else
      rewriter.replaceOp(op, results);
    return success();
  }
};

/// Refines the ops of exg that infer their results, or state them statically.
struct RefineComputeOp : OpInterfaceRewritePattern<SequenceOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(SequenceOpInterface op,
                                PatternRewriter &rewriter) const override {
    SmallVector<Value> operands =
        llvm::map_to_vector(op->getOperands(), skipCast);
    SmallVector<Type> types(op->getResultTypes());
    if (op->getNumRegions() != 0 || llvm::equal(operands, op->getOperands()) ||
        llvm::any_of(ValueRange(operands).getTypes(), isDynamic))
      return failure();
    if (auto inference = dyn_cast<InferTypeOpInterface>(*op)) {
      types.clear();
      if (failed(inference.inferReturnTypes(
              getContext(), std::nullopt, operands,
              op->getDiscardableAttrDictionary(), op->getPropertiesStorage(),
              op->getRegions(), types)))
        return failure();
    }
    if (isa<CastOp, DequantizeOp, QuantizeOp>(op))
      types = {operands.front().getType()};
    // These ops state the elements of their result.
    if (isa<CastOp, ConvOp, DequantizeOp, MatmulOp, QuantizeOp>(op))
      types = {cast<TensorType>(types.front())
                   .clone(getElementTypeOrSelf(op->getResult(0)))};
    if (llvm::any_of(types, isDynamic))
      return failure();
    refineOp(rewriter, op, types);
    return success();
  }
};

struct RefineElementwiseOp : OpTraitRewritePattern<OpTrait::Elementwise> {
  using OpTraitRewritePattern::OpTraitRewritePattern;

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    auto isUnknown = [](Value value) {
      return isDynamic(skipCast(value).getType());
    };
    auto tensors = llvm::filter_to_vector(op->getOperands(), [](Value value) {
      return isDynamic(value.getType());
    });
    if (tensors.empty() || llvm::any_of(tensors, isUnknown))
      return failure();
    ArrayRef<int64_t> shape =
        cast<TensorType>(skipCast(tensors.front()).getType()).getShape();
    if (llvm::any_of(tensors, [&](Value value) {
          return cast<TensorType>(skipCast(value).getType()).getShape() !=
                 shape;
        }))
      return failure();
    SmallVector<Type> types;
    for (Type type : op->getResultTypes())
      types.push_back(cast<TensorType>(type).clone(shape));
    refineOp(rewriter, op, types);
    return success();
  }
};

struct RefineTosaOp : OpInterfaceRewritePattern<InferShapedTypeOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(InferShapedTypeOpInterface op,
                                PatternRewriter &rewriter) const override {
    SmallVector<Value> operands =
        llvm::map_to_vector(op->getOperands(), skipCast);
    if (!isa<tosa::TosaDialect>(op->getDialect()) ||
        llvm::any_of(ValueRange(operands).getTypes(), isDynamic) ||
        (llvm::equal(operands, op->getOperands()) &&
         llvm::none_of(op->getResultTypes(), isDynamic)))
      return failure();

    SmallVector<ShapedTypeComponents> inferred;
    if (failed(op.inferReturnTypeComponents(
            getContext(), std::nullopt, ValueRange(operands),
            op->getDiscardableAttrDictionary(), op->getPropertiesStorage(),
            op->getRegions(), inferred)))
      return failure();
    SmallVector<Type> types;
    for (auto [type, shape] : llvm::zip(op->getResultTypes(), inferred)) {
      Type refined = isDynamic(type) && shape.hasRank()
                         ? cast<TensorType>(type).clone(shape.getDims())
                         : type;
      if (isDynamic(refined) || failed(verifyCompatibleShape(refined, type)))
        return failure();
      types.push_back(refined);
    }
    refineOp(rewriter, op, types);
    return success();
  }
};
} // namespace

void exg::populateShapeRefinement(RewritePatternSet &patterns) {
  populateCanonicalizations(patterns);
  memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
  patterns.add(refineBranch)
      .add(refineConcat)
      .add(refineSplat)
      .add(refineSizes<BroadcastOp>)
      .add(refineSizes<ReshapeOp>)
      .add(resolveSliceToEnd)
      .add(refineLoop<ForOp>)
      .add(refineLoop<WhileOp>)
      .add<FoldOutsideTosa, RefineComputeOp, RefineElementwiseOp, RefineTosaOp>(
          patterns.getContext());
}
