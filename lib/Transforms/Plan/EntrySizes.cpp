//===- EntrySizes.cpp - Sizes that are computed on entry ------------------===//

#include "Transforms/Plan/EntrySizes.h"

#include "Analysis/Capacities.h"
#include "Analysis/Shapes.h"
#include "IR/Sizes.h"
#include "Transforms/ExtentBuilders.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::exg;

/// Makes `size` zero unless `alloc` runs.
static LogicalResult addConditions(Operation *alloc, EntrySize &size) {
  for (Operation *op = alloc; !isa<FunctionOpInterface>(op);
       op = op->getParentOp()) {
    Operation *parent = op->getParentOp();
    if (!op->getBlock()->isEntryBlock())
      return failure();
    if (auto branch = dyn_cast<scf::IfOp>(parent)) {
      if (!isKnownOnEntry(branch.getCondition()))
        return failure();
      size.conditions.emplace_back(branch.getCondition(),
                                   op->getBlock() == branch.thenBlock());
    } else if (auto loop = dyn_cast<LoopLikeOpInterface>(parent)) {
      auto begins = loop.getLoopLowerBounds(), ends = loop.getLoopUpperBounds();
      auto counted = dyn_cast<scf::ForOp>(parent);
      if (!begins || !ends ||
          (counted && (counted.getUnsignedCmp() ||
                       !counted.getInductionVar().getType().isIndex())))
        return failure();
      for (auto [begin, end] : llvm::zip_equal(*begins, *ends)) {
        std::optional<Extent> distance =
            findCapacity(findExtent(end) - findExtent(begin));
        if (!distance)
          return failure();
        size.bytes = size.bytes * Extent::min(Extent::max(*distance, 0), 1);
      }
    } else if (!isa<FunctionOpInterface, memref::AllocaScopeOp,
                    scf::ExecuteRegionOp>(parent)) {
      return failure();
    }
  }
  return success();
}

std::optional<EntrySize> EntrySize::find(memref::AllocOp alloc) {
  EntrySize size{getElementBytes(alloc.getType().getElementType()), {}};
  for (const Extent &extent : findShape(alloc)) {
    std::optional<Extent> capacity = findCapacity(extent);
    if (!capacity)
      return std::nullopt;
    size.bytes = size.bytes * Extent::max(*capacity, 0);
  }
  // A graph has checked all its sizes on entry.
  bool followsShapes = alloc->getParentOfType<GraphOp>() ||
                       size.bytes.allLeaves([](Extent::Leaf leaf) {
                         return leaf.dim.has_value();
                       });
  if (!followsShapes && failed(addConditions(alloc, size)))
    return std::nullopt;
  return size;
}

Extent EntrySize::build(OpBuilder &builder, Location loc) const {
  Extent aligned = bytes.ceilDiv(kStorageAlignment) * kStorageAlignment;
  if (conditions.empty())
    return aligned;
  Value size = buildExtent(builder, loc, aligned),
        zero = buildExtent(builder, loc, 0);
  for (auto [condition, wanted] : conditions)
    size = arith::SelectOp::create(builder, loc, condition,
                                   wanted ? size : zero, wanted ? zero : size);
  return Extent::of({size});
}
