//===- Contraction.cpp - Reductions that are matrix products --------------===//

#include "Analysis/Contraction.h"

#include "Analysis/Indexing.h"
#include "IR/Sizes.h"
#include "Target/Target.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

/// Fills three quarters of the registers with accumulators; the rest hold one
/// row of weights and a broadcast value.
static RegisterTile chooseTile(int64_t rows, int64_t columns, int64_t lanes,
                               TargetAttr target) {
  // Six rows reuse each load of weights enough to keep the multipliers busy,
  // and eight independent sums hide their latency.
  constexpr int64_t kEnoughRows = 6, kEnoughSums = 8;
  int64_t accumulators = getNumVectorRegisters(target) * 3 / 4;
  int64_t vectors = llvm::bit_floor<uint64_t>(
      std::min(kEnoughSums, accumulators / std::min(rows, kEnoughRows)));
  // Panels of equal width leave no narrow one at the end.
  int64_t allVectors = llvm::divideCeil(columns, lanes);
  vectors = llvm::divideCeil(allVectors, llvm::divideCeil(allVectors, vectors));
  int64_t width =
      columns < lanes ? llvm::bit_ceil<uint64_t>(columns) : vectors * lanes;
  return {std::min({rows, accumulators / vectors, kEnoughSums}), width};
}

/// Returns the one input that varies along `loop`, provided that it and at
/// least one other input vary along the reduction.
static OpOperand *findWeights(linalg::GenericOp op, const LoopNest &nest,
                              unsigned loop) {
  SmallVector<OpOperand *> varying, reduced;
  for (OpOperand *input : op.getDpsInputOperands()) {
    AffineMap map = op.getMatchingIndexingMap(input);
    if (map.isFunctionOfDim(loop))
      varying.push_back(input);
    if (llvm::any_of(nest.getReductionLoops(),
                     [&](unsigned k) { return map.isFunctionOfDim(k); }))
      reduced.push_back(input);
  }
  bool matches = varying.size() == 1 && reduced.size() >= 2 &&
                 llvm::is_contained(reduced, varying.front());
  return matches ? varying.front() : nullptr;
}

/// Reads `op` as a contraction with its columns along `columnLoop`.
static std::optional<Contraction>
readAlong(linalg::GenericOp op, const LoopNest &nest, unsigned columnLoop) {
  Contraction result{};
  result.columnLoop = columnLoop;
  result.columns = nest.getExtents()[columnLoop];
  result.weights = findWeights(op, nest, columnLoop);
  if (!result.weights || result.columns == 1)
    return std::nullopt;
  result.weightsMap = op.getMatchingIndexingMap(result.weights);

  result.rows = 1;
  for (auto [loop, extent] : llvm::enumerate(nest.getExtents())) {
    if (extent == 1 || result.weightsMap.isFunctionOfDim(loop) ||
        llvm::is_contained(nest.getReductionLoops(), loop))
      continue;
    result.rowLoops.push_back(loop);
    result.rows *= extent;
  }
  return result;
}

std::optional<Contraction> Contraction::find(linalg::GenericOp op,
                                             TargetAttr target) {
  std::optional<LoopNest> nest = LoopNest::get(op);
  if (!nest || !nest->isReduction() || op.getNumResults() != 1 ||
      llvm::is_contained(nest->getExtents(), 0) ||
      !hasByteSize(cast<ShapedType>(op.getResult(0).getType())))
    return std::nullopt;
  int64_t lanes = getVectorBytes(target) /
                  getElementBytes(getElementTypeOrSelf(op.getResult(0)));

  // The innermost loop of the result makes stores contiguous, so only a loop
  // that fills a vector better can beat it.
  std::optional<Contraction> best;
  AffineMap resultMap = op.getIndexingMapMatchingResult(op->getResult(0));
  for (AffineExpr index : llvm::reverse(resultMap.getResults())) {
    auto loop = dyn_cast<AffineDimExpr>(index);
    std::optional<Contraction> next =
        loop ? readAlong(op, *nest, loop.getPosition()) : std::nullopt;
    if (!next)
      continue;
    next->tile = chooseTile(next->rows, next->columns, lanes, target);
    if ((next->isPacked() || selectsDims(next->weightsMap)) &&
        (!best || std::min(next->columns, lanes) > best->columns))
      best = next;
  }
  return best;
}

bool Contraction::isPacked() const {
  AffineExpr column = getAffineDimExpr(columnLoop, weightsMap.getContext());
  ArrayRef<AffineExpr> indices = weightsMap.getResults();
  return indices.back() == column % tile.columns &&
         cast<ShapedType>(weights->get().getType()).getShape().back() ==
             tile.columns &&
         llvm::all_of(indices.drop_back(), [&](AffineExpr index) {
           return !index.isFunctionOfDim(columnLoop) ||
                  index == column.floorDiv(tile.columns);
         });
}

bool Contraction::hasContiguousColumns() const {
  ArrayRef<int64_t> shape =
      cast<ShapedType>(weights->get().getType()).getShape();
  for (auto [index, extent] :
       llvm::reverse(llvm::zip_equal(weightsMap.getResults(), shape)))
    if (extent != 1)
      return index.isFunctionOfDim(columnLoop);
  return false;
}
