//===- ExtentRules.cpp - What each op asks of its extents -----------------===//
//
// Shapes must agree even in a loop without trips. A slice or an element need
// only exist if its op runs, as far as sizes tell: a loop over the rows of a
// tensor is fine if there are none.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Expand/ExtentRules.h"

#include "Analysis/Capacities.h"
#include "Analysis/Shapes.h"
#include "Analysis/Structure.h"
#include "IR/Carries.h"
#include "Transforms/Expand/Admission.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

static constexpr const char *kChangingCarry = "a carry changes its shape";

/// Returns the op whose element `op` computes, or else `op`.
static Operation *getTensorOp(Operation *op) {
  while (!isa_and_present<ExgDialect>(op->getParentOp()->getDialect()) &&
         !isa<FunctionOpInterface>(op->getParentOp()))
    op = op->getParentOp();
  return op;
}

namespace {
class Rules {
public:
  explicit Rules(Operation *op)
      : op(op), builder(op->getLoc(), getTensorOp(op)) {}

  void admit();

private:
  Admission always() { return {builder, builder.getLoc()}; }
  /// Excuses the calls in which the op or a loop around it has no trip, or in
  /// which `count` is zero.
  Admission ifRunning(const Extent &count = 1);
  Extents findTripsAround() const;

  void admitSameShape(Value a, Value b, StringRef problem);
  void admitLoops(linalg::LinalgOp structured);
  void admitSlice(OffsetSizeAndStrideOpInterface slice, Value whole);
  void admitInsertion(tensor::InsertSliceOp insertion);
  void admitElement(Value tensor);
  void admitSplit(tensor::ExpandShapeOp split);
  void admitChannels();

  Operation *op;
  ImplicitLocOpBuilder builder;
};
} // namespace

Extents Rules::findTripsAround() const {
  Extents trips;
  for (Operation *inner = op; !isa<GraphOp>(inner);
       inner = inner->getParentOp()) {
    if (isa<linalg::LinalgOp>(inner))
      trips.append(findLoopExtents(inner));
    if (auto loop = dyn_cast<ForOp>(inner))
      trips.push_back(findExtent(loop.getUpperBound()) -
                      findExtent(loop.getLowerBound()));
  }
  return trips;
}

Admission Rules::ifRunning(const Extent &count) {
  Extents counts = findTripsAround();
  counts.push_back(count);
  llvm::erase_if(counts, [](const Extent &trips) {
    return !followsFromSizes(trips) || (trips - 1).isNatural();
  });
  return {builder, builder.getLoc(), counts};
}

void Rules::admitSameShape(Value a, Value b, StringRef problem) {
  for (auto [first, second] : llvm::zip_equal(findShape(a), findShape(b)))
    always().equal(first, second, problem);
}

/// Returns the least and the greatest value of `index`, if `loops` have trips.
static std::pair<Extent, Extent> findEnds(AffineExpr index,
                                          ArrayRef<Extent> loops) {
  if (auto constant = dyn_cast<AffineConstantExpr>(index))
    return {constant.getValue(), constant.getValue()};
  if (auto loop = dyn_cast<AffineDimExpr>(index))
    return {0, loops[loop.getPosition()] - 1};
  auto binary = cast<AffineBinaryOpExpr>(index);
  auto [least, greatest] = findEnds(binary.getLHS(), loops);
  auto [by, byAtMost] = findEnds(binary.getRHS(), loops);
  switch (index.getKind()) {
  case AffineExprKind::Add:
    return {least + by, greatest + byAtMost};
  case AffineExprKind::Mul:
    return by.isNatural() ? std::pair(least * by, greatest * by)
                          : std::pair(greatest * by, least * by);
  case AffineExprKind::FloorDiv:
    return {least.floorDiv(by), greatest.floorDiv(by)};
  case AffineExprKind::CeilDiv:
    return {least.ceilDiv(by), greatest.ceilDiv(by)};
  default:
    return {0, least.isNatural() ? Extent::min(greatest, by - 1) : by - 1};
  }
}

void Rules::admitLoops(linalg::LinalgOp structured) {
  constexpr StringLiteral kOutside = "an operand is indexed outside its shape";
  Extents loops = findLoopExtents(op);
  Admission ifLooping = ifRunning();
  for (OpOperand &operand : op->getOpOperands()) {
    for (auto [dim, index] : llvm::enumerate(
             structured.getMatchingIndexingMap(&operand).getResults())) {
      Extent extent = findExtent(operand.get(), dim);
      if (auto loop = dyn_cast<AffineDimExpr>(index)) {
        always().equal(extent, loops[loop.getPosition()],
                       "the shapes of the operands differ");
        continue;
      }
      auto [least, greatest] = findEnds(index, loops);
      ifLooping.atMost(0, least, kOutside);
      ifLooping.atMost(greatest + 1, extent, kOutside);
    }
  }
}

/// An offset that depends on data is guarded later. It can be clamped only if
/// the slice fits at all.
void Rules::admitSlice(OffsetSizeAndStrideOpInterface slice, Value whole) {
  constexpr StringLiteral kOutside = "a slice does not fit";
  for (auto [extent, start, count, stride] :
       llvm::zip_equal(findShape(whole), slice.getMixedOffsets(),
                       slice.getMixedSizes(), slice.getMixedStrides())) {
    Admission admission = ifRunning(findExtent(count));
    Extent offset = findExtent(start);
    if (!followsFromSizes(offset))
      offset = 0;
    admission.atMost(0, offset, kOutside);
    admission.atMost(offset + (findExtent(count) - 1) * findExtent(stride) + 1,
                     extent, kOutside);
  }
}

void Rules::admitInsertion(tensor::InsertSliceOp insertion) {
  admitSlice(insertion, insertion.getDest());
  auto isDynamic = [&](unsigned dim) {
    return insertion.getSourceType().isDynamicDim(dim);
  };
  for (auto [dim, size] : llvm::zip_equal(
           llvm::filter_to_vector(
               llvm::seq(insertion.getSourceType().getRank()), isDynamic),
           insertion.getSizes()))
    always().equal(findExtent(insertion.getSource(), dim), findExtent(size),
                   "a slice differs in shape from its place");
}

/// An index can be clamped only if there is an element.
void Rules::admitElement(Value tensor) {
  Admission admission = ifRunning();
  for (auto [dim, size] :
       llvm::enumerate(cast<ShapedType>(tensor.getType()).getShape()))
    if (ShapedType::isDynamic(size))
      admission.atMost(1, findExtent(tensor, dim),
                       "an empty tensor is indexed");
}

void Rules::admitSplit(tensor::ExpandShapeOp split) {
  Extents parts = findShape(split);
  for (auto [whole, group] : llvm::zip_equal(findShape(split.getSrc()),
                                             split.getReassociationIndices()))
    always().equal(
        whole, multiplyAll(ArrayRef(parts).slice(group.front(), group.size())),
        "a reshape changes the number of elements");
}

void Rules::admitChannels() {
  for (const Channel &channel : getChannels(op)) {
    if (!isOpen(channel.targets.front().getType()))
      continue;
    for (OpOperand *source : channel.sources) {
      // The carry of a scan may get a size from data, which only its trip
      // knows.
      bool isKnownAhead =
          llvm::all_of(findShape(source->get()), [&](const Extent &extent) {
            return liesOutside(extent, op);
          });
      builder.setInsertionPoint(
          isKnownAhead || isBranch(op) ? getTensorOp(op) : source->getOwner());
      admitSameShape(source->get(), channel.sources.front()->get(),
                     isBranch(op) ? "the arms of a branch give different shapes"
                                  : kChangingCarry);
    }
  }
}

void Rules::admit() {
  TypeSwitch<Operation *>(op)
      .Case([&](linalg::LinalgOp structured) { admitLoops(structured); })
      .Case([&](tensor::ExtractSliceOp slice) {
        admitSlice(slice, slice.getSource());
      })
      .Case([&](tensor::InsertSliceOp slice) { admitInsertion(slice); })
      .Case([&](tensor::ExtractOp read) { admitElement(read.getTensor()); })
      .Case([&](tensor::InsertOp write) { admitElement(write.getDest()); })
      .Case([&](tensor::ExpandShapeOp split) { admitSplit(split); })
      .Case([&](tensor::CastOp cast) {
        // Import gives a carry the type of its first value.
        bool isCarried = llvm::any_of(cast->getUsers(), [](Operation *user) {
          return isa<YieldOp>(user) && isLoop(user->getParentOp());
        });
        admitSameShape(cast.getSource(), cast,
                       isCarried
                           ? kChangingCarry
                           : "a tensor has another shape than it is cast to");
      })
      .Case([&](tensor::PadOp pad) {
        for (auto [dim, extent, low, high] : llvm::enumerate(
                 findShape(pad), pad.getMixedLowPad(), pad.getMixedHighPad())) {
          for (OpFoldResult amount : {low, high})
            always().atMost(0, findExtent(amount), "a pad is negative");
          always().equal(findExtent(low) + findExtent(pad.getSource(), dim) +
                             findExtent(high),
                         extent, "a pad has another shape than it states");
        }
      })
      .Case<ForOp, IfOp, WhileOp>([&](auto) { admitChannels(); });
}

void exg::admitExtentsOf(Operation *op) {
  if (llvm::any_of(op->getOperandTypes(), isOpen) ||
      llvm::any_of(op->getResultTypes(), isOpen))
    Rules(op).admit();
}
