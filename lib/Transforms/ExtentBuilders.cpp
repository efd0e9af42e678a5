//===- ExtentBuilders.cpp - Extents as ops --------------------------------===//

#include "Transforms/ExtentBuilders.h"

#include "Analysis/Capacities.h"
#include "Analysis/Shapes.h"
#include "IR/OpenDims.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::exg;

static Value buildAtom(OpBuilder &builder, Location loc,
                       const Extent::Atom &atom) {
  using Kind = Extent::Atom::Kind;
  if (atom.kind == Kind::Leaf) {
    auto [value, dim] = atom.leaf;
    if (!dim)
      return value;
    if (isa<TensorType>(value.getType()))
      return tensor::DimOp::create(builder, loc, value, *dim);
    return memref::DimOp::create(builder, loc, value, *dim);
  }
  Value a = buildExtent(builder, loc, atom.lhs),
        b = buildExtent(builder, loc, atom.rhs);
  if (atom.kind == Kind::FloorDiv)
    return arith::FloorDivSIOp::create(builder, loc, a, b);
  if (atom.kind == Kind::Min)
    return arith::MinSIOp::create(builder, loc, a, b);
  if (atom.kind == Kind::Max)
    return arith::MaxSIOp::create(builder, loc, a, b);
  Value isOne = arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq, a,
                                      buildExtent(builder, loc, 1));
  return arith::SelectOp::create(builder, loc, isOne, b, a);
}

Value exg::buildExtent(OpBuilder &builder, Location loc, const Extent &extent) {
  if (std::optional<int64_t> constant = extent.getConstant())
    return arith::ConstantIndexOp::create(builder, loc, *constant);
  Value sum;
  auto add = [&](Value term) {
    sum = sum ? arith::AddIOp::create(builder, loc, sum, term) : term;
  };
  for (const Extent::Term &term : extent.getTerms()) {
    Value product;
    auto multiply = [&](Value factor) {
      product = product ? arith::MulIOp::create(builder, loc, product, factor)
                        : factor;
    };
    for (const Extent::AtomRef &atom : term.factors)
      multiply(buildAtom(builder, loc, *atom));
    if (term.coefficient != 1)
      multiply(buildExtent(builder, loc, term.coefficient));
    add(product);
  }
  if (extent.getOffset() != 0)
    add(buildExtent(builder, loc, extent.getOffset()));
  return sum;
}

OpFoldResult exg::buildSize(OpBuilder &builder, Location loc,
                            const Extent &extent) {
  if (ShapedType::isStatic(extent.getStatic()))
    return builder.getIndexAttr(extent.getStatic());
  return buildExtent(builder, loc, extent);
}

SmallVector<Value> exg::buildOpenSizes(OpBuilder &builder, Location loc,
                                       ShapedType type,
                                       ArrayRef<Extent> shape) {
  SmallVector<Value> sizes;
  for (auto [size, extent] : llvm::zip_equal(type.getShape(), shape))
    if (ShapedType::isDynamic(size))
      sizes.push_back(buildExtent(builder, loc, extent));
  return sizes;
}

Extent exg::buildLog2(OpBuilder &builder, Location loc, const Extent &extent) {
  if (std::optional<int64_t> constant = extent.getConstant())
    return llvm::Log2_64_Ceil(std::max<int64_t>(*constant, 1));
  Value last = arith::IndexCastOp::create(
      builder, loc, builder.getI64Type(),
      buildExtent(builder, loc, Extent::max(extent, 1) - 1));
  Value zeros = arith::IndexCastOp::create(
      builder, loc, builder.getIndexType(),
      math::CountLeadingZerosOp::create(builder, loc, last));
  Value bits =
      arith::SubIOp::create(builder, loc, buildExtent(builder, loc, 64), zeros);
  // The limit changes nothing, but tells the range.
  int64_t most = llvm::Log2_64_Ceil(
      std::max<int64_t>(findGreatest(extent).value_or(int64_t{1} << 60), 1));
  return findExtent(arith::MinUIOp::create(builder, loc, bits,
                                           buildExtent(builder, loc, most))
                        .getResult());
}

Value exg::buildDenseView(OpBuilder &builder, Value buffer, MemRefType type,
                          ArrayRef<Extent> shape) {
  Location loc = buffer.getLoc();
  auto build = [&](int64_t stated, const Extent &extent) -> OpFoldResult {
    if (ShapedType::isStatic(stated))
      return builder.getIndexAttr(stated);
    return buildExtent(builder, loc, extent);
  };
  SmallVector<OpFoldResult> sizes, strides;
  for (auto [dim, size, stride] :
       llvm::enumerate(type.getShape(), type.getStridesAndOffset().first)) {
    sizes.push_back(build(size, shape[dim]));
    strides.push_back(build(stride, multiplyAll(shape.drop_front(dim + 1))));
  }
  return memref::ReinterpretCastOp::create(
      builder, loc, type, buffer, builder.getIndexAttr(0), sizes, strides);
}

/// Visits the ops of `function` that are not in an isolated region.
static void visitOwnOps(FunctionOpInterface function,
                        function_ref<void(Operation *)> visit) {
  function.getFunctionBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    bool isEntered = op->getNumRegions() != 0 &&
                     !op->hasTrait<OpTrait::IsIsolatedFromAbove>();
    visit(op);
    return isEntered ? WalkResult::advance() : WalkResult::skip();
  });
}

/// Equal sizes become one value, by which views are seen to be the same.
/// Upstream's elimination would also merge tensors, and lengthen their lives.
static void mergeEqualScalars(FunctionOpInterface function) {
  constexpr auto kFlags = OperationEquivalence::IgnoreLocations;
  DenseMap<llvm::hash_code, SmallVector<Operation *, 1>> kept;
  visitOwnOps(function, [&](Operation *op) {
    if (!canRunOnEntry(op))
      return;
    auto &alike = kept[OperationEquivalence::computeHash(
        op, OperationEquivalence::directHashValue,
        OperationEquivalence::ignoreHashValue, kFlags)];
    auto *same = llvm::find_if(alike, [&](Operation *other) {
      return other->getBlock()->findAncestorOpInBlock(*op) &&
             llvm::equal(op->getOperands(), other->getOperands()) &&
             OperationEquivalence::isEquivalentTo(op, other, kFlags);
    });
    if (same == alike.end())
      return alike.push_back(op);
    op->replaceAllUsesWith(*same);
    op->erase();
  });
}

Operation *exg::hoistEntryScalars(FunctionOpInterface function) {
  Block &entry = function.front();
  DenseSet<Value> known(llvm::from_range, entry.getArguments());
  SmallVector<Operation *> prologue;
  visitOwnOps(function, [&](Operation *op) {
    auto isKnown = [&](Value operand) { return known.contains(operand); };
    if (llvm::all_of(op->getOperands(), isKnown) && canRunOnEntry(op)) {
      prologue.push_back(op);
      known.insert_range(op->getResults());
    }
  });

  Operation *next = &entry.front();
  for (Operation *op : prologue) {
    if (op == next)
      next = op->getNextNode();
    else
      op->moveBefore(next);
  }
  mergeEqualScalars(function);
  return next;
}

Value exg::cloneComputation(OpBuilder &builder, Value value,
                            IRMapping &mapping) {
  for (SmallVector<Value> pending{value}; !pending.empty();) {
    Operation *op = pending.back().getDefiningOp();
    if (mapping.contains(pending.back())) {
      pending.pop_back();
      continue;
    }
    auto missing = llvm::find_if(op->getOperands(), [&](Value operand) {
      return !mapping.contains(operand);
    });
    if (missing == op->operand_end())
      builder.clone(*op, mapping);
    else
      pending.push_back(*missing);
  }
  return mapping.lookup(value);
}

template <typename Op>
static LogicalResult resolveExtent(Op op, PatternRewriter &rewriter) {
  auto graph = op->template getParentOfType<GraphOp>();
  if (!graph || (!isa<tensor::DimOp>(op) && getOpenDims(graph).empty()))
    return failure();
  Extent extent = findExtent(op.getResult());
  // Nothing more may be known of it than itself.
  if (!extent.allLeaves([&](Extent::Leaf leaf) {
        return leaf.value != op.getResult() &&
               !(leaf.dim && leaf.value == op->getOperand(0));
      }))
    return failure();
  rewriter.replaceOp(op, buildExtent(rewriter, op.getLoc(), extent));
  return success();
}

void exg::populateExtentResolution(RewritePatternSet &patterns) {
  patterns.add(resolveExtent<affine::AffineApplyOp>)
      .add(resolveExtent<affine::AffineMaxOp>)
      .add(resolveExtent<affine::AffineMinOp>)
      .add(resolveExtent<tensor::DimOp>);
}
