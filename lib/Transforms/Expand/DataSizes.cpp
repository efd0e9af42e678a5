//===- DataSizes.cpp - Numbers from data that are used as sizes -----------===//

#include "Transforms/Expand/DataSizes.h"

#include "Analysis/Capacities.h"
#include "Analysis/Shapes.h"
#include "Transforms/Expand/Admission.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

static SmallVector<OpOperand *> getSizeOperands(Operation *op) {
  auto list = [](MutableOperandRange sizes) {
    return llvm::to_vector_of<OpOperand *>(llvm::make_pointer_range(sizes));
  };
  return TypeSwitch<Operation *, SmallVector<OpOperand *>>(op)
      .Case<tensor::EmptyOp, tensor::SplatOp>(
          [&](auto made) { return list(made.getDynamicSizesMutable()); })
      .Case([&](tensor::GenerateOp made) {
        return list(made.getDynamicExtentsMutable());
      })
      .Case<BroadcastOp, ReshapeOp, tensor::ExtractSliceOp>(
          [&](auto made) { return list(made.getSizesMutable()); })
      .Case([&](tensor::ExpandShapeOp split) {
        return list(split.getOutputShapeMutable());
      })
      .Case([&](tensor::PadOp) {
        return list(MutableOperandRange(op, 1, op->getNumOperands() - 1));
      })
      .Default(SmallVector<OpOperand *>());
}

/// Whether `op` comes after `first`, in its block or in a region there.
static bool follows(Operation *op, Operation *first) {
  Operation *step = first->getBlock()->findAncestorOpInBlock(*op);
  return step && first->isBeforeInBlock(step);
}

/// Whether `count` can be a size as it is. A long sum is given a name, since
/// all that follows from it would be longer still.
static bool needsNoCheck(const Extent &count) {
  constexpr size_t kMaxAtoms = 24;
  return followsFromSizes(count) &&
         (count.countAtoms() <= kMaxAtoms || isKnownOnEntry(count));
}

void DataSizes::check(RewriterBase &rewriter, Operation *op) {
  for (OpOperand *size : getSizeOperands(op)) {
    auto graph = op->getParentOfType<GraphOp>();
    if (!graph || graph->hasAttr(ExgDialect::kSizesAttrName) ||
        op->getParentOfType<KernelOp>())
      return;
    Extent count = findExtent(size->get());
    if (needsNoCheck(count))
      continue;
    auto *same = llvm::find_if(checked, [&](auto &other) {
      return other.first == count && follows(op, other.second);
    });
    ExtentOp extent =
        same != checked.end()
            ? same->second
            : checked
                  .emplace_back(count, ExtentOp::create(rewriter, op->getLoc(),
                                                        size->get()))
                  .second;
    // Sizes that are computed from it need no capacity of their own then.
    size->get().replaceUsesWithIf(extent, [&](OpOperand &use) {
      return follows(use.getOwner(), extent);
    });
  }
}

static LogicalResult removeExtent(ExtentOp op, PatternRewriter &rewriter) {
  Extent count = findExtent(op.getCount());
  Value bound = op.getBound();
  if (op.getCapacity() ||
      (bound ? bound.getDefiningOp<CapacityOp>() || !isKnownOnEntry(count)
             : !needsNoCheck(count)))
    return failure();
  Admission admission(rewriter, op.getLoc());
  admission.atMost(0, count, "a size is negative");
  if (bound)
    admission.atMost(count, findExtent(bound), "a size exceeds its bound");
  rewriter.replaceOp(op, op.getCount());
  return success();
}

void exg::populateExtentRemoval(RewritePatternSet &patterns) {
  patterns.add(removeExtent);
}
