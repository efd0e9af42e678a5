//===- DotProduct.cpp - Products that suit dot instructions ---------------===//

#include "Analysis/DotProduct.h"

#include "Analysis/Bounds.h"
#include "Analysis/Shapes.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

using Side = DotProduct::Side;

static std::optional<Side> readSide(const Contraction &contraction,
                                    const Contraction::Factor &factor) {
  std::optional<Quantized> element = Quantized::read(factor.value);
  if (!element || !element->integer.getType().isInteger(8))
    return std::nullopt;
  auto byte = *Contraction::Factor::read(contraction.op, element->integer);
  if (byte.inputs.size() != 1 ||
      !getElementTypeOrSelf(byte.inputs.front()->get()).isInteger(8))
    return std::nullopt;
  return Side{*element, byte.inputs.front()};
}

/// Returns how many of the outer reduction loops the parameters vary along.
static unsigned countBlockLoops(const Contraction &contraction,
                                ArrayRef<Value> parameters) {
  ArrayRef<unsigned> loops = contraction.nest.getReductionLoops();
  while (!loops.empty() && llvm::none_of(parameters, [&](Value parameter) {
    return contraction.variesAlong(parameter, loops.back());
  }))
    loops = loops.drop_back();
  return loops.size();
}

/// Whether the indices of `map` that `loop` moves are one that it steps through
/// quad by quad, or the two that a quad has in a panel.
static bool hasQuadsAlong(AffineMap map, unsigned loop) {
  AffineExpr depth = getAffineDimExpr(loop, map.getContext());
  auto moved = llvm::filter_to_vector(map.getResults(), [&](AffineExpr index) {
    return index.isFunctionOfDim(loop);
  });
  if (moved.size() == 2)
    return map.getResults().back() == depth % kQuad;
  if (moved.size() != 1)
    return false;
  AffineExpr start =
      simplifyAffineExpr(moved.front() - depth, map.getNumDims(), 0);
  return start.isMultipleOf(kQuad) && !start.isFunctionOfDim(loop);
}

/// Returns the longest of `loops` along which both sides can have quads.
static std::optional<unsigned> chooseLoop(const Contraction &contraction,
                                          const DotProduct &dot,
                                          ArrayRef<unsigned> loops) {
  linalg::GenericOp op = contraction.op;
  ArrayRef<int64_t> extents = contraction.nest.getExtents();
  AffineMap dataMap = op.getMatchingIndexingMap(dot.data.input),
            weightsMap = op.getMatchingIndexingMap(dot.weights.input);
  // The zeros that fill a last quad must count as zeros.
  bool canPad = !dot.isScaled() && isa<BlockArgument>(dot.weights.integer) &&
                op.getNumDpsInputs() == 2;
  std::optional<unsigned> best;
  for (unsigned loop : loops) {
    auto depth = getAffineDimExpr(loop, op.getContext());
    bool isIndexed = llvm::any_of(
        op.getBody()->getOps<linalg::IndexOp>(),
        [&](linalg::IndexOp index) { return index.getDim() == loop; });
    if (isIndexed || !llvm::is_contained(dataMap.getResults(), depth) ||
        !hasQuadsAlong(dataMap, loop) || !hasQuadsAlong(weightsMap, loop))
      continue;
    if (weightsMap.getResults().back() == depth % kQuad)
      return extents[loop] % kQuad == 0 ? std::optional(loop) : std::nullopt;
    if ((extents[loop] % kQuad == 0 ||
         (canPad && llvm::is_contained(weightsMap.getResults(), depth))) &&
        (!best || extents[loop] >= extents[*best]))
      best = loop;
  }
  return best;
}

std::optional<DotProduct> DotProduct::find(const Contraction &contraction,
                                           OpOperand *weights) {
  if (contraction.factors.empty() || !contraction.countTerms() ||
      isOpen(weights->get().getType()))
    return std::nullopt;
  std::optional<Side> first = readSide(contraction, contraction.factors[0]),
                      second = readSide(contraction, contraction.factors[1]);
  if (!first || !second)
    return std::nullopt;
  if (first->input == weights)
    std::swap(first, second);
  DotProduct dot{*first, *second, contraction.factors[0].value.getType(), 0, 0};
  if (dot.weights.input != weights || dot.data.input == weights ||
      dot.data.zeroPoint || (dot.weights.zeroPoint && !dot.isScaled()))
    return std::nullopt;

  dot.numBlockLoops = countBlockLoops(
      contraction, {dot.data.scale, dot.weights.scale, dot.weights.zeroPoint});
  ArrayRef<unsigned> inBlock =
      contraction.nest.getReductionLoops().drop_front(dot.numBlockLoops);
  double most = 1.0 * findMostMagnitude(dot.data.steps) *
                findMostMagnitude(dot.weights.steps);
  for (unsigned loop : inBlock)
    most *= contraction.nest.getExtents()[loop];
  std::optional<unsigned> loop = chooseLoop(contraction, dot, inBlock);
  if (!loop || (dot.isScaled() && most > INT32_MAX))
    return std::nullopt;
  dot.loop = *loop;
  return dot;
}

bool DotProduct::suitsSigns(const TargetDescription &target) const {
  // A byte below 128 is the same whether it is signed or not.
  bool isEither = findRange(weights.integer).umax().ule(INT8_MAX);
  return target.canDot(data.isUnsigned, weights.isUnsigned) ||
         (isEither && target.canDot(data.isUnsigned, !weights.isUnsigned));
}
