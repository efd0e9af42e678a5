//===- RegisterTiling.cpp - A contraction as a CPU computes it ------------===//

#include "Analysis/RegisterTiling.h"

#include "IR/Sizes.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

/// Six rows reuse each load of weights enough to keep the multipliers busy, and
/// eight independent sums hide their latency.
static constexpr int64_t kEnoughRows = 6, kEnoughSums = 8;

/// What open columns count as. Wider panels would be mostly padding in a short
/// call.
static constexpr int64_t kOpenColumns = 32;

/// Returns the width of the panels that the weights are stored as, if they are.
static std::optional<int64_t> findPanelWidth(const RegisterTiling &tiling) {
  AffineExpr column =
      getAffineDimExpr(tiling.columnLoop, tiling.weightsMap.getContext());
  ArrayRef<AffineExpr> indices = tiling.weightsMap.getResults();
  int64_t width =
      cast<ShapedType>(tiling.weights->get().getType()).getShape().back();
  bool isPacked = ShapedType::isStatic(width) &&
                  indices.back() == column % width &&
                  llvm::all_of(indices.drop_back(), [&](AffineExpr index) {
                    return !index.isFunctionOfDim(tiling.columnLoop) ||
                           index == column.floorDiv(width);
                  });
  return isPacked ? std::optional(width) : std::nullopt;
}

/// Fills three quarters of the registers with accumulators; the rest hold one
/// row of weights and a broadcast value.
static RegisterTile chooseTile(const RegisterTiling &tiling, int64_t lanes,
                               const TargetDescription &target) {
  int64_t accumulators = target.numVectorRegisters * 3 / 4;
  int64_t vectors = llvm::bit_floor<uint64_t>(
      std::min(kEnoughSums, accumulators / std::min(tiling.rows, kEnoughRows)));
  // Panels of equal width leave no narrow one at the end.
  int64_t allVectors = llvm::divideCeil(tiling.columns, lanes);
  vectors = llvm::divideCeil(allVectors, llvm::divideCeil(allVectors, vectors));
  int64_t width = tiling.columns < lanes
                      ? llvm::bit_ceil<uint64_t>(tiling.columns)
                      : vectors * lanes;
  // The Tile phase leaves a product fewer rows and columns than its weights
  // were packed for.
  if (std::optional<int64_t> panel = findPanelWidth(tiling);
      panel && *panel % lanes == 0 && *panel <= kEnoughSums * lanes) {
    width = *panel;
    vectors = width / lanes;
  }
  return {std::min({tiling.rows, accumulators / vectors, kEnoughSums}), width};
}

/// Reads `contraction` with its columns along `columnLoop`. Only the weights
/// may vary along that.
static std::optional<RegisterTiling> readAlong(const Contraction &contraction,
                                               unsigned columnLoop) {
  linalg::GenericOp op = contraction.op;
  ArrayRef<int64_t> extents = contraction.nest.getExtents();
  auto varying =
      llvm::filter_to_vector(op.getDpsInputOperands(), [&](OpOperand *input) {
        return op.getMatchingIndexingMap(input).isFunctionOfDim(columnLoop);
      });
  if (extents[columnLoop] == 1 || varying.size() != 1 ||
      !llvm::is_contained(contraction.reducedInputs, varying.front()))
    return std::nullopt;

  RegisterTiling tiling{};
  tiling.weights = varying.front();
  tiling.weightsMap = op.getMatchingIndexingMap(tiling.weights);
  tiling.columnLoop = columnLoop;
  tiling.columns =
      contraction.nest.isOpen(columnLoop) ? kOpenColumns : extents[columnLoop];
  tiling.rows = 1;
  for (auto [loop, extent] : llvm::enumerate(extents)) {
    if (extent == 1 || tiling.weightsMap.isFunctionOfDim(loop) ||
        contraction.isDepth(loop))
      continue;
    tiling.rowLoops.push_back(loop);
    tiling.rows *=
        contraction.nest.isOpen(loop) ? std::max(extent, kEnoughRows) : extent;
  }
  return tiling;
}

std::optional<RegisterTiling>
RegisterTiling::choose(Operation *op, const TargetDescription &target,
                       OpOperand *excluded) {
  std::optional<Contraction> contraction = Contraction::find(op);
  if (!contraction || llvm::is_contained(contraction->nest.getExtents(), 0))
    return std::nullopt;
  OpResult result = op->getResult(0);
  if (!canHaveByteSize(cast<ShapedType>(result.getType())))
    return std::nullopt;
  int64_t lanes =
      target.vectorBytes / getElementBytes(getElementTypeOrSelf(result));

  // The innermost loop of the result makes stores contiguous, so only a loop
  // that fills a vector better can beat it.
  std::optional<RegisterTiling> best;
  AffineMap resultMap = contraction->op.getIndexingMapMatchingResult(result);
  for (AffineExpr index : llvm::reverse(resultMap.getResults())) {
    auto loop = dyn_cast<AffineDimExpr>(index);
    std::optional<RegisterTiling> next =
        loop ? readAlong(*contraction, loop.getPosition()) : std::nullopt;
    if (!next || next->weights == excluded)
      continue;
    next->tile = chooseTile(*next, lanes, target);
    if (next->isPacked())
      return next;
    if (selectsDims(next->weightsMap) &&
        (!best || std::min(next->columns, lanes) > best->columns))
      best = next;
  }
  return best;
}

bool RegisterTiling::isPacked() const {
  return findPanelWidth(*this) == tile.columns;
}

bool RegisterTiling::hasContiguousColumns() const {
  ArrayRef<int64_t> shape =
      cast<ShapedType>(weights->get().getType()).getShape();
  for (auto [index, extent] :
       llvm::reverse(llvm::zip_equal(weightsMap.getResults(), shape)))
    if (extent != 1)
      return index.isFunctionOfDim(columnLoop);
  return false;
}
