//===- Shapes.cpp - The extents of tensors and buffers --------------------===//

#include "Analysis/Shapes.h"

#include "IR/Carries.h"
#include "IR/Collectives.h"
#include "IR/OpenDims.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::exg;

using MaybeExtent = std::optional<Extent>;

namespace {
/// Answers one question.
class ExtentFinder {
public:
  explicit ExtentFinder(size_t maxAtoms = 64) : maxAtoms(maxAtoms) {}

  Extent find(OpFoldResult index);
  Extent find(Value shaped, unsigned dim);

private:
  Extent remember(Extent::Leaf leaf, function_ref<MaybeExtent()> read);
  MaybeExtent readArithmetic(Operation *op);
  MaybeExtent readDivision(Operation *op);
  MaybeExtent readAffine(AffineExpr expr, AffineMap map, ValueRange operands);
  MaybeExtent readShape(Value shaped, unsigned dim);

  DenseMap<std::pair<Value, unsigned>, Extent> known;
  size_t maxAtoms;
  unsigned depth = 0;
};
} // namespace

bool exg::isOpen(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped && !shaped.hasStaticShape();
}

bool exg::hasOpenLayout(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  return buffer &&
         (isOpen(type) ||
          (buffer.getNumElements() != 0 && buffer.isStrided() &&
           ShapedType::isDynamicShape(buffer.getStridesAndOffset().first)));
}

/// What is too deep or too long stays a leaf, which only costs proofs.
Extent ExtentFinder::remember(Extent::Leaf leaf,
                              function_ref<MaybeExtent()> read) {
  constexpr unsigned kMaxDepth = 128;
  std::pair key(leaf.value, leaf.dim.value_or(0));
  if (auto found = known.find(key); found != known.end())
    return found->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  MaybeExtent extent = depth < kMaxDepth ? read() : std::nullopt;
  if (!extent || (!leaf.dim && extent->countAtoms() > maxAtoms))
    extent = Extent::of(leaf);
  return known[key] = *extent;
}

//===----------------------------------------------------------------------===//
// Indices
//===----------------------------------------------------------------------===//

MaybeExtent ExtentFinder::readAffine(AffineExpr expr, AffineMap map,
                                     ValueRange operands) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return find(operands[dim.getPosition()]);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return find(operands[map.getNumDims() + symbol.getPosition()]);
  auto binary = cast<AffineBinaryOpExpr>(expr);
  MaybeExtent a = readAffine(binary.getLHS(), map, operands),
              b = readAffine(binary.getRHS(), map, operands);
  if (!a || !b)
    return std::nullopt;
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return *a + *b;
  case AffineExprKind::Mul:
    return *a * *b;
  case AffineExprKind::FloorDiv:
    return a->floorDiv(*b);
  case AffineExprKind::CeilDiv:
    return a->ceilDiv(*b);
  default:
    return *a - a->floorDiv(*b) * *b;
  }
}

MaybeExtent ExtentFinder::readDivision(Operation *op) {
  Extent a = find(op->getOperand(0)), b = find(op->getOperand(1));
  if (!b.isNatural() ||
      !(a.isNatural() || isa<arith::CeilDivSIOp, arith::FloorDivSIOp>(op)))
    return std::nullopt;
  if (isa<arith::RemSIOp, arith::RemUIOp>(op))
    return a - a.floorDiv(b) * b;
  return isa<arith::CeilDivSIOp, arith::CeilDivUIOp>(op) ? a.ceilDiv(b)
                                                         : a.floorDiv(b);
}

MaybeExtent ExtentFinder::readArithmetic(Operation *op) {
  auto get = [&](unsigned position) { return find(op->getOperand(position)); };
  return TypeSwitch<Operation *, MaybeExtent>(op)
      .Case([&](arith::AddIOp) { return get(0) + get(1); })
      .Case([&](arith::SubIOp) { return get(0) - get(1); })
      .Case([&](arith::MulIOp) { return get(0) * get(1); })
      .Case([&](arith::MinSIOp) { return Extent::min(get(0), get(1)); })
      .Case([&](arith::MaxSIOp) { return Extent::max(get(0), get(1)); })
      .Case<arith::MinUIOp, arith::MaxUIOp>([&](auto) -> MaybeExtent {
        Extent a = get(0), b = get(1);
        if (!a.isNatural() || !b.isNatural())
          return std::nullopt;
        return isa<arith::MinUIOp>(op) ? Extent::min(a, b) : Extent::max(a, b);
      })
      .Case<arith::CeilDivSIOp, arith::CeilDivUIOp, arith::DivSIOp,
            arith::DivUIOp, arith::FloorDivSIOp, arith::RemSIOp,
            arith::RemUIOp>([&](auto) { return readDivision(op); })
      .Case([&](arith::SelectOp select) -> MaybeExtent {
        auto test = select.getCondition().getDefiningOp<arith::CmpIOp>();
        if (!test || test.getPredicate() != arith::CmpIPredicate::eq ||
            !test.getLhs().getType().isIndex() ||
            !matchPattern(test.getRhs(), m_One()) ||
            find(test.getLhs()) != get(2))
          return std::nullopt;
        return Extent::stretch(get(2), get(1));
      })
      .Case<affine::AffineApplyOp, affine::AffineMaxOp, affine::AffineMinOp>(
          [&](auto apply) -> MaybeExtent {
            MaybeExtent all;
            for (AffineExpr expr : apply.getMap().getResults()) {
              MaybeExtent next =
                  readAffine(expr, apply.getMap(), op->getOperands());
              if (!next)
                return std::nullopt;
              all = !all                           ? *next
                    : isa<affine::AffineMinOp>(op) ? Extent::min(*all, *next)
                                                   : Extent::max(*all, *next);
            }
            return all;
          })
      .Case<memref::DimOp, tensor::DimOp>([&](auto size) -> MaybeExtent {
        auto type = cast<ShapedType>(size.getSource().getType());
        std::optional<int64_t> dim = size.getConstantIndex();
        if (!type.hasRank() || !dim || *dim < 0 || *dim >= type.getRank())
          return std::nullopt;
        return find(size.getSource(), *dim);
      })
      .Default(std::nullopt);
}

Extent ExtentFinder::find(OpFoldResult index) {
  if (std::optional<int64_t> constant = getConstantIntValue(index))
    return *constant;
  auto value = cast<Value>(index);
  Operation *op = value.getDefiningOp();
  return remember({value},
                  [&] { return op ? readArithmetic(op) : std::nullopt; });
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

/// Returns the first value of `carry`, a result or an argument of a loop. It is
/// null for any other, and while a carry is being added.
static Value getInit(Value carry, ValueRange inits,
                     size_t numLeadingArguments) {
  auto result = dyn_cast<OpResult>(carry);
  size_t position =
      result ? result.getResultNumber()
             : cast<BlockArgument>(carry).getArgNumber() - numLeadingArguments;
  return position < inits.size() ? inits[position] : nullptr;
}

/// Returns an earlier value that has the shape of `shaped`, or null.
static Value findModel(Value shaped) {
  auto result = dyn_cast<OpResult>(shaped);
  Operation *op =
      result ? result.getOwner() : shaped.getParentBlock()->getParentOp();
  if (auto loop = dyn_cast_if_present<ForOp>(op))
    return getInit(shaped, loop.getInits(), /*numLeadingArguments=*/1);
  if (auto loop = dyn_cast_if_present<WhileOp>(op))
    return getInit(shaped, loop.getInits(), /*numLeadingArguments=*/0);
  if (auto scan = dyn_cast_if_present<ScanOp>(op))
    return getInit(shaped, scan.getInitValues(), scan.getInputs().size());
  if (!result)
    return nullptr;
  if (auto update = dyn_cast<DestinationStyleOpInterface>(op))
    return update.getTiedOpOperand(result)->get();
  if (isCollective(op))
    return op->getOperand(result.getResultNumber());
  bool keepsShape =
      isa<AfterOp, CastOp, bufferization::ToBufferOp, bufferization::ToTensorOp,
          memref::CastOp, tensor::BitcastOp, tensor::CastOp>(op);
  return keepsShape && cast<ShapedType>(op->getOperand(0).getType()).hasRank()
             ? op->getOperand(0)
             : nullptr;
}

/// Returns the size that the slice `op` has in dimension `dim` of its result.
/// Only sizes of one are dropped, so the open ones stay in order.
static OpFoldResult getOpenSize(OffsetSizeAndStrideOpInterface op,
                                unsigned dim) {
  ArrayRef<int64_t> before =
      cast<ShapedType>(op->getResult(0).getType()).getShape().take_front(dim);
  return op.getSizes()[llvm::count_if(before, ShapedType::isDynamic)];
}

MaybeExtent ExtentFinder::readShape(Value shaped, unsigned dim) {
  if (auto argument = dyn_cast<BlockArgument>(shaped)) {
    if (auto scan =
            dyn_cast_if_present<ScanOp>(argument.getOwner()->getParentOp()))
      return find(scan.getInputs()[argument.getArgNumber()], dim + 1);
    BlockArgument open = findOpenDim(argument, dim);
    return open ? MaybeExtent(Extent::of({open})) : std::nullopt;
  }

  Operation *op = shaped.getDefiningOp();
  auto getOperand = [&](ValueRange sizes) {
    return find(
        sizes[cast<ShapedType>(shaped.getType()).getDynamicDimIndex(dim)]);
  };

  return TypeSwitch<Operation *, MaybeExtent>(op)
      .Case([&](IfOp branch) {
        Extent given = find(
            getForwardedValues(
                branch
                    .getThenRegion())[cast<OpResult>(shaped).getResultNumber()]
                .get(),
            dim);
        return liesOutside(given, op) ? MaybeExtent(given) : std::nullopt;
      })
      .Case<memref::AllocOp, memref::AllocaOp, tensor::EmptyOp,
            tensor::SplatOp>(
          [&](auto made) { return getOperand(made.getDynamicSizes()); })
      .Case<BroadcastOp, ReshapeOp, memref::ViewOp>(
          [&](auto made) { return getOperand(made.getSizes()); })
      .Case<memref::ReinterpretCastOp, memref::SubViewOp,
            tensor::ExtractSliceOp>(
          [&](auto slice) { return find(getOpenSize(slice, dim)); })
      .Case<memref::ExpandShapeOp, tensor::ExpandShapeOp>([&](auto expand) {
        return find(getMixedValues(expand.getStaticOutputShape(),
                                   expand.getOutputShape(),
                                   op->getContext())[dim]);
      })
      .Case<memref::CollapseShapeOp, tensor::CollapseShapeOp>(
          [&](auto collapse) {
            Extent product = 1;
            SmallVector<ReassociationIndices> groups =
                collapse.getReassociationIndices();
            for (int64_t part : groups[dim])
              product = product * find(collapse.getSrc(), part);
            return product;
          })
      .Case([&](tensor::PadOp pad) {
        return find(pad.getMixedLowPad()[dim]) + find(pad.getSource(), dim) +
               find(pad.getMixedHighPad()[dim]);
      })
      .Default(std::nullopt);
}

Extent ExtentFinder::find(Value shaped, unsigned dim) {
  // A chain of updates may be as long as the program, so it is no recursion.
  for (Value model = shaped; model; model = findModel(model)) {
    shaped = model;
    if (int64_t size = cast<ShapedType>(shaped.getType()).getDimSize(dim);
        ShapedType::isStatic(size))
      return size;
  }
  return remember({shaped, dim}, [&] { return readShape(shaped, dim); });
}

Extent exg::findExtent(OpFoldResult index) {
  return ExtentFinder().find(index);
}

Extent exg::findLongExtent(Value index) {
  constexpr size_t kMaxAtoms = 1024;
  return ExtentFinder(kMaxAtoms).find(index);
}

Extent exg::findExtent(Value shaped, unsigned dim) {
  return ExtentFinder().find(shaped, dim);
}

Extents exg::findShape(Value shaped) {
  ExtentFinder finder;
  Extents shape;
  for (unsigned dim : llvm::seq(cast<ShapedType>(shaped.getType()).getRank()))
    shape.push_back(finder.find(shaped, dim));
  return shape;
}

bool exg::haveSameShape(Value a, Value b) {
  auto first = cast<ShapedType>(a.getType()),
       second = cast<ShapedType>(b.getType());
  if (a == b || !first.hasRank() || !second.hasRank())
    return a == b;
  return first.getShape() == second.getShape() &&
         (first.hasStaticShape() || findShape(a) == findShape(b));
}

bool exg::liesOutside(const Extent &extent, Operation *op) {
  return extent.allLeaves([&](Extent::Leaf leaf) {
    return !op->isAncestor(leaf.value.getParentBlock()->getParentOp());
  });
}

Extents exg::findLoopExtents(Operation *op) {
  auto structured = cast<linalg::LinalgOp>(op);
  SmallVector<MaybeExtent> found(structured.getNumLoops());
  // The results come last, and say the most about what the op is for.
  for (OpOperand &operand : llvm::reverse(op->getOpOperands())) {
    AffineMap map = structured.getMatchingIndexingMap(&operand);
    for (auto [dim, index, size] :
         llvm::enumerate(map.getResults(), structured.getShape(&operand))) {
      auto loop = dyn_cast<AffineDimExpr>(index);
      if (!loop)
        continue;
      MaybeExtent &extent = found[loop.getPosition()];
      if (!extent || (ShapedType::isStatic(size) && !extent->getConstant()))
        extent = findExtent(operand.get(), dim);
    }
  }
  return llvm::map_to_vector(
      found, [](const MaybeExtent &extent) { return extent.value_or(1); });
}

Extent exg::seeFromOutside(const Extent &extent) {
  return extent.substitute([](Extent::Leaf leaf) {
    auto argument = dyn_cast<BlockArgument>(leaf.value);
    auto kernel =
        argument
            ? dyn_cast_if_present<KernelOp>(argument.getOwner()->getParentOp())
            : nullptr;
    if (!kernel)
      return Extent::of(leaf);
    Value operand = kernel.getOperand(argument.getArgNumber());
    return leaf.dim ? findExtent(operand, *leaf.dim) : findExtent(operand);
  });
}
