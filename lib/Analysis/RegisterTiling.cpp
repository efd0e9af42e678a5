//===- RegisterTiling.cpp - A contraction as a CPU computes it ------------===//

#include "Analysis/RegisterTiling.h"

#include "Analysis/Estimates.h"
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

static AffineMap getMap(OpOperand *input) {
  return cast<linalg::GenericOp>(input->getOwner())
      .getMatchingIndexingMap(input);
}

/// Whether the last dimension of `input` is that of the bytes in a quad.
static bool isInQuads(const RegisterTiling &tiling, OpOperand *input) {
  return tiling.dot && input == tiling.weights &&
         tiling.weightsMap.getResults().back() ==
             getAffineDimExpr(tiling.dot->loop, input->get().getContext()) %
                 kQuad;
}

/// Returns the width of the panels that `input` is stored as, if it is.
static std::optional<int64_t> findPanelWidth(const RegisterTiling &tiling,
                                             OpOperand *input) {
  AffineExpr column =
      getAffineDimExpr(tiling.columnLoop, tiling.weightsMap.getContext());
  ArrayRef<AffineExpr> indices =
      getMap(input).getResults().drop_back(isInQuads(tiling, input));
  int64_t width =
      cast<ShapedType>(input->get().getType()).getDimSize(indices.size() - 1);
  bool isPacked = ShapedType::isStatic(width) &&
                  indices.back() == column % width &&
                  llvm::all_of(indices.drop_back(), [&](AffineExpr index) {
                    return !index.isFunctionOfDim(tiling.columnLoop) ||
                           index == column.floorDiv(width);
                  });
  return isPacked ? std::optional(width) : std::nullopt;
}

/// Whether `input` can be stored as panels. Only its indices along the depth
/// may be more than a loop.
static bool isPackable(const Contraction &contraction, OpOperand *input) {
  AffineMap map = getMap(input);
  llvm::SmallBitVector alongDepth(map.getNumResults());
  for (unsigned dim : llvm::seq(map.getNumResults())) {
    llvm::SmallBitVector loops = ~getUnusedDimsBitVector(map.getSubMap(dim));
    alongDepth[dim] = llvm::all_of(loops.set_bits(), [&](unsigned loop) {
      return contraction.isDepth(loop);
    });
  }
  return selectsDims(map) || (!contraction.factors.empty() &&
                              selectsDims(map.dropResults(alongDepth)));
}

/// Returns how many registers may hold sums. The rest hold one row of weights,
/// a broadcast value, and what the instructions need on the way.
static int64_t countAccumulators(const RegisterTiling &tiling,
                                 const TargetDescription &target) {
  bool needsMore = tiling.dot && (tiling.dot->isScaled() ||
                                  target.dots == DotInstructions::X86Pairs);
  return target.numVectorRegisters * (needsMore ? 2 : 3) / 4;
}

/// Each row and column takes a register for its element, and one for its
/// address or its other half.
static RegisterTile chooseScalarTile(const RegisterTiling &tiling,
                                     const TargetDescription &target) {
  constexpr int64_t kColumnsForOneRow = 4;
  int64_t side = 1;
  while ((side + 1) * (side + 5) <= target.numScalarRegisters)
    ++side;
  int64_t columns =
      std::min(tiling.rows == 1 ? kColumnsForOneRow : side, tiling.columns);
  if (std::optional<int64_t> panel = findPanelWidth(tiling, tiling.weights);
      panel && *panel <= kEnoughSums)
    columns = *panel;
  return {std::min(tiling.rows, side), columns};
}

static RegisterTile chooseTile(const RegisterTiling &tiling, int64_t lanes,
                               const TargetDescription &target) {
  int64_t accumulators = countAccumulators(tiling, target);
  int64_t vectors = llvm::bit_floor<uint64_t>(
      std::min(kEnoughSums, target.numVectorRegisters * 3 / 4 /
                                std::min(tiling.rows, kEnoughRows)));
  // Panels of equal width leave no narrow one at the end.
  int64_t allVectors = llvm::divideCeil(tiling.columns, lanes);
  vectors = llvm::divideCeil(allVectors, llvm::divideCeil(allVectors, vectors));
  int64_t width = tiling.columns < lanes
                      ? llvm::bit_ceil<uint64_t>(tiling.columns)
                      : vectors * lanes;
  // The Tile phase leaves a product fewer rows and columns than its weights
  // were packed for.
  if (std::optional<int64_t> panel = findPanelWidth(tiling, tiling.weights);
      panel && *panel % lanes == 0 && *panel <= kEnoughSums * lanes) {
    width = *panel;
    vectors = width / lanes;
  }
  return {std::min({tiling.rows, accumulators / vectors, kEnoughSums}), width};
}

/// Whether `inputs` all belong to one factor, and none to the other.
static bool makeOneFactor(const Contraction &contraction,
                          ArrayRef<OpOperand *> inputs, unsigned columnLoop) {
  auto varying = llvm::filter_to_vector(contraction.factors,
                                        [&](const Contraction::Factor &factor) {
                                          return factor.loops.test(columnLoop);
                                        });
  return varying.size() == 1 && llvm::all_of(inputs, [&](OpOperand *input) {
           return llvm::is_contained(varying.front().inputs, input);
         });
}

/// Reads `contraction` with its columns along `columnLoop`. Only the weights
/// and their parameters may vary along that.
static std::optional<RegisterTiling> readAlong(const Contraction &contraction,
                                               unsigned columnLoop) {
  linalg::GenericOp op = contraction.op;
  ArrayRef<int64_t> extents = contraction.nest.getExtents();
  auto varying = llvm::filter_to_vector<2>(
      op.getDpsInputOperands(), [&](OpOperand *input) {
        return op.getMatchingIndexingMap(input).isFunctionOfDim(columnLoop);
      });
  if (extents[columnLoop] == 1 || varying.empty() ||
      (varying.size() > 1 && !makeOneFactor(contraction, varying, columnLoop)))
    return std::nullopt;
  auto *largest = llvm::max_element(varying, [](OpOperand *a, OpOperand *b) {
    return estimateElements(a->get()) < estimateElements(b->get());
  });
  if (!llvm::is_contained(contraction.reducedInputs, *largest))
    return std::nullopt;

  RegisterTiling tiling{};
  tiling.weights = *largest;
  varying.erase(largest);
  tiling.parameters = varying;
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

static void findDot(const Contraction &contraction, RegisterTiling &tiling,
                    const TargetDescription &target) {
  if (target.dotBytes == 0 || findPanelWidth(tiling, tiling.weights))
    return;
  std::optional<DotProduct> dot = DotProduct::find(contraction, tiling.weights);
  // In a block the weights can be given the other sign, and a zero point.
  if (!dot || (!dot->isScaled() && !dot->suitsSigns(target)))
    return;
  // The bytes of all columns get the same steps.
  if (llvm::none_of(
          tiling.weights->getOwner()->getRegion(0).getOps<linalg::IndexOp>(),
          [&](linalg::IndexOp index) {
            return index.getDim() == tiling.columnLoop;
          }))
    tiling.dot = dot;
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
  Type element = getElementTypeOrSelf(result);
  int64_t lanes =
      target.countLanes(getElementBytes(element), element.isFloat());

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
    findDot(*contraction, *next, target);
    next->tile = lanes == 1 ? chooseScalarTile(*next, target)
                            : chooseTile(*next, lanes, target);
    if (next->isPacked())
      return next;
    auto canPack = [&](OpOperand *input) {
      return isPackable(*contraction, input);
    };
    if (canPack(next->weights) && llvm::all_of(next->parameters, canPack) &&
        (!best || std::min(next->columns, lanes) > best->columns))
      best = next;
  }
  return best;
}

bool RegisterTiling::isPacked() const {
  auto hasPanels = [&](OpOperand *input) {
    return findPanelWidth(*this, input) == tile.columns;
  };
  return hasPanels(weights) && llvm::all_of(parameters, hasPanels) &&
         (!dot || isInQuads(*this, weights));
}

bool RegisterTiling::hasContiguousColumns() const {
  if (dot && isPacked())
    return true;
  ArrayRef<int64_t> shape =
      cast<ShapedType>(weights->get().getType()).getShape();
  for (auto [index, extent] :
       llvm::reverse(llvm::zip_equal(weightsMap.getResults(), shape)))
    if (extent != 1)
      return index.isFunctionOfDim(columnLoop);
  return false;
}
