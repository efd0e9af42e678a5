//===- LongSums.cpp - Summing many terms in blocks ------------------------===//
//
// The larger a sum grows, the more of each term is rounded away: in f32, ones
// stop counting at 2^24. So a long sum is taken in blocks that each start from
// zero, the sums of the blocks are again taken in blocks, and so on. The error
// then grows with the logarithm of the length.
//
// This works on generated loops, so it serves every target and every layout.
//
//   for i in 0..n: s += x[i]    =>    for b in 0..n step 256:
//                                       t = 0
//                                       for i in b..min(b + 256, n): t += x[i]
//                                       s += t
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Elements/LongSums.h"

#include "Analysis/Bounds.h"
#include "Analysis/Sums.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

static constexpr uint64_t kBlockAdditions = 256;

/// Returns the most trips of a generated loop, which starts at zero or above.
/// Any other loop counts as one trip, and so stays whole.
static uint64_t countTrips(scf::ForOp loop) {
  std::optional<int64_t> end = getConstantIntValue(loop.getUpperBound()),
                         step = getConstantIntValue(loop.getStep());
  if (!loop.getInductionVar().getType().isIndex() || !end || !step ||
      *end <= 0 || *end > INT64_MAX / 2 || *step <= 0)
    return 1;
  return llvm::divideCeil(*end, *step);
}

/// Returns the longest chain of additions in one trip of `loop`.
static uint64_t countAdditionsPerTrip(scf::ForOp loop) {
  uint64_t most = 0;
  // The sums of a tile all pass through the same loops.
  DenseMap<Operation *, uint64_t> inLoops;
  for (unsigned position : llvm::seq(loop.getNumResults())) {
    uint64_t additions = 0;
    for (Operation *step : Sum::find(loop, position).value_or(Sum()).steps) {
      auto inner = dyn_cast<scf::ForOp>(step);
      if (inner && !inLoops.contains(inner))
        inLoops[inner] = llvm::SaturatingMultiply(countTrips(inner),
                                                  countAdditionsPerTrip(inner));
      additions = llvm::SaturatingAdd(additions, inLoops.lookup_or(step, 1));
    }
    most = std::max(most, additions);
  }
  return most;
}

static bool adds(scf::ForOp loop, uint64_t moreThan) {
  return countTrips(loop) > 1 &&
         countAdditionsPerTrip(loop) > moreThan / countTrips(loop);
}

/// Returns a new loop, each trip of which runs `trips` of `loop` from zero and
/// adds their sums to its own.
static scf::ForOp splitIntoBlocks(scf::ForOp loop, int64_t trips) {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  Value span = arith::ConstantIndexOp::create(
      builder, trips * *getConstantIntValue(loop.getStep()));
  auto blocks = scf::ForOp::create(builder, loop.getLowerBound(),
                                   loop.getUpperBound(), span, loop.getInits());
  loop.replaceAllUsesWith(blocks);
  loop->moveBefore(blocks.getBody(), blocks.getBody()->end());

  builder.setInsertionPoint(loop);
  Value begin = blocks.getInductionVar();
  loop.setLowerBound(begin);
  loop.setUpperBound(arith::MinSIOp::create(
      builder, arith::AddIOp::create(builder, begin, span),
      blocks.getUpperBound()));
  SmallVector<Value> next;
  for (auto [init, total, result] :
       llvm::zip_equal(loop.getInitsMutable(), blocks.getRegionIterArgs(),
                       loop.getResults())) {
    if (!Sum::find(loop, result.getResultNumber())) {
      init.set(total);
      next.push_back(result);
      continue;
    }
    auto element = cast<FloatType>(getElementTypeOrSelf(total));
    builder.setInsertionPoint(loop);
    init.set(createScalarOrSplatConstant(
        builder, loop.getLoc(), total.getType(),
        APFloat::getZero(element.getFloatSemantics(), /*Negative=*/true)));
    builder.setInsertionPointToEnd(blocks.getBody());
    next.push_back(arith::AddFOp::create(builder, total, result));
  }
  builder.setInsertionPointToEnd(blocks.getBody());
  scf::YieldOp::create(builder, next);
  return blocks;
}

/// A loop of open length is often short, so it gets few levels of large blocks.

static void splitOpenLoop(scf::ForOp loop) {
  constexpr uint64_t kOpenBlockAdditions = Sum::kMaxPlainAdditions / 2;
  std::optional<int64_t> step = getConstantIntValue(loop.getStep());
  if (!loop.getInductionVar().getType().isIndex() ||
      getConstantIntValue(loop.getUpperBound()) || step <= 0 ||
      step > INT32_MAX)
    return;
  uint64_t additions = countAdditionsPerTrip(loop);
  uint64_t trips =
      findRange(loop.getUpperBound()).umax().getLimitedValue() / *step;
  if (additions == 0 || trips <= kOpenBlockAdditions / additions)
    return;
  loop = splitIntoBlocks(
      loop, std::max<uint64_t>(kOpenBlockAdditions / additions, 1));
  if (trips > kOpenBlockAdditions * kOpenBlockAdditions / additions)
    splitIntoBlocks(loop, kOpenBlockAdditions);
}

void exg::sumInBlocks(KernelOp kernel, bool isOpen) {
  SmallVector<scf::ForOp> innerFirst;
  if (isOpen)
    kernel.walk([&](scf::ForOp loop) { innerFirst.push_back(loop); });
  llvm::for_each(std::exchange(innerFirst, {}), splitOpenLoop);

  kernel.walk<WalkOrder::PreOrder>([&](scf::ForOp loop) {
    if (!adds(loop, Sum::kMaxPlainAdditions))
      return WalkResult::advance();
    loop.walk([&](scf::ForOp nested) { innerFirst.push_back(nested); });
    return WalkResult::skip();
  });
  for (scf::ForOp loop : innerFirst)
    while (adds(loop, kBlockAdditions))
      loop = splitIntoBlocks(
          loop,
          std::max<uint64_t>(kBlockAdditions / countAdditionsPerTrip(loop), 1));
}
