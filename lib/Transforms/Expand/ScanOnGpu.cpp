//===- ScanOnGpu.cpp - Running sums in levels -----------------------------===//
//
// Warps scan runs of the terms side by side. The totals of those runs are
// scanned in small groups, the totals of the groups likewise, and so on. Each
// element then takes in what precedes it on every level, from the lowest up:
//
//   result = before its group + (before its run + within its run)
//
// The last element of a run or group thus has the very sum that the next starts
// from, so sums of terms that are not negative never fall.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Capacities.h"
#include "Analysis/Estimates.h"
#include "Target/Target.h"
#include "Transforms/Expand/OnGpu.h"
#include "Transforms/Expand/Scalars.h"

using namespace mlir;
using namespace mlir::exg;

static constexpr int64_t kGroup = 32;

bool exg::expandsForGpu(Operation *op) {
  return op->getParentOfType<GraphOp>() && !op->getParentOfType<KernelOp>() &&
         TargetDescription::of(op).isGpu;
}

namespace {
/// Each tensor has the shape [outer, count, inner].
class Scanner {
public:
  Scanner(SequenceBuilder &builder, Value terms, Value keys, Combine combine)
      : builder(builder), terms(terms), keys(keys), combine(combine),
        shape(findShape(terms)), element(getElementTypeOrSelf(terms)) {}

  Value run();

private:
  /// A scan within groups, each of whose elements stands for `span` terms.
  struct Level {
    Value sums;
    Extent span;
  };

  Value scanRuns(const Extent &length);
  Value buildTotals(Value sums, const Extent &length, const Extent &count);
  Value scanGroups(Value totals, const Extent &span);
  Value addLevels(Value local, ArrayRef<Level> levels);

  static Value read(ElementBuilder &body, Value tensor, Value position);
  /// Combines `later`, which ends at the term `end`, with element `position` of
  /// a level, unless the keys differ.
  Value extend(ElementBuilder &body, Value earlier, Value position,
               const Extent &span, Value later, Value end) const;

  SequenceBuilder &builder;
  Value terms, keys;
  Combine combine;
  Extents shape;
  Type element;
};
} // namespace

/// Returns the last of the `length` elements that make up run `position`.
static Value buildEnd(ElementBuilder &body, Value position,
                      const Extent &length) {
  return body.add(body.apply<arith::MulIOp>(position, body.index(length)),
                  body.index(length - 1));
}

Value Scanner::read(ElementBuilder &body, Value tensor, Value position) {
  return body
      .read(tensor,
            {body.loop(0), body.limit(position, tensor, 1), body.loop(2)})
      .front();
}

Value Scanner::extend(ElementBuilder &body, Value earlier, Value position,
                      const Extent &span, Value later, Value end) const {
  Value combined = combine(body, earlier, later);
  if (!keys)
    return combined;
  auto readKey = [&](Value term) {
    return body.read(keys, body.limit(term, keys, 0)).front();
  };
  Value key = readKey(end);
  return body.select(body.isEqual(readKey(buildEnd(body, position, span)), key),
                     combined, later);
}

Value Scanner::scanRuns(const Extent &length) {
  Value allKeys =
      keys ? builder.broadcast(builder.reshape(keys, {shape[1], 1}), shape)
           : nullptr;
  auto scan =
      ScanRunsOp::create(builder, terms, allKeys, builder.index(length));
  ElementBuilder body(builder);
  Block *block = body.createBlock(&scan.getCombiner(), {}, {element, element},
                                  {body.getLoc(), body.getLoc()});
  YieldOp::create(body,
                  combine(body, block->getArgument(0), block->getArgument(1)));
  return scan;
}

Value Scanner::buildTotals(Value sums, const Extent &length,
                           const Extent &count) {
  return buildTensor(builder, {shape[0], count, shape[2]}, element, {},
                     [&](ElementBuilder &body, ValueRange) {
                       return read(body, sums,
                                   buildEnd(body, body.loop(1), length));
                     });
}

/// Each element goes through its group from the start, on its own.
Value Scanner::scanGroups(Value totals, const Extent &span) {
  int64_t size =
      std::min(kGroup, findExtent(totals, 1).getConstant().value_or(kGroup));
  IndexedTensor steps{builder.indices(size, llvm::to_vector(llvm::seq(size))),
                      {builder.getAffineDimExpr(3)}};
  IndexedTensor sums{buildFill(builder, builder.getLoc(),
                               TensorSpec::of(totals),
                               buildZero(builder, element)),
                     getLoops(builder.getContext(), 0, 3)};
  auto takeStep = [&](ImplicitLocOpBuilder &nested, ValueRange elements) {
    ElementBuilder body(nested);
    Value own = body.loop(1), step = body.toIndex(elements.front());
    Value position = body.add(body.both(own, body.index(-kGroup)), step);
    Value term = read(body, totals, position), sum = elements.back();
    Value longer = extend(body, sum, body.sub(position, body.index(1)), span,
                          term, buildEnd(body, position, span));
    return body.select(body.isEqual(step, body.index(0)), term,
                       body.select(body.isBelow(own, position), sum, longer));
  };
  return buildAccumulation(builder, 4, steps, sums, takeStep);
}

Value Scanner::addLevels(Value local, ArrayRef<Level> levels) {
  auto addAll = [&](ElementBuilder &body, ValueRange elements) {
    Value sum = elements.front(), term = body.loop(1);
    Value own = body.apply<arith::DivUIOp>(term, body.index(levels[0].span));
    for (const Level &level : levels) {
      Value isFirst =
          body.isEqual(body.both(own, body.index(kGroup - 1)), body.index(0));
      Value before = body.sub(own, body.index(1));
      sum = body.select(isFirst, sum,
                        extend(body, read(body, level.sums, before), before,
                               level.span, sum, term));
      own = body.apply<arith::DivUIOp>(own, body.index(kGroup));
    }
    return sum;
  };
  return buildTensor(builder, shape, element,
                     indexAll(local, getLoops(builder.getContext(), 0, 3)),
                     addAll);
}

Value Scanner::run() {
  // A warp takes up to 32 neighbours along `inner`, and else more of a run.
  constexpr int64_t kWarp = 32, kWantedWarps = 8192;
  constexpr int64_t kMinRun = 64, kMinRunOfRow = 256;
  int64_t inner = estimateTrips(shape[2], Assume::Small);
  int64_t warps =
      estimateTrips(shape[0], Assume::Small) * llvm::divideCeil(inner, kWarp);
  int64_t least = inner == 1 ? kMinRunOfRow : kMinRun;
  const Extent &count = shape[1];
  int64_t runs = std::min<int64_t>(
      kWantedWarps / warps,
      llvm::divideCeil(findGreatest(count).value_or(INT32_MAX), least));
  if (runs <= 1)
    return scanRuns(Extent::max(count, 1));

  Extent length = Extent::max(least, count.ceilDiv(runs * kWarp) * kWarp);
  Value local = scanRuns(length);
  Extent numTotals =
      Extent::min(runs, count.ceilDiv(length.getConstant().value_or(least)));
  SmallVector<Level> levels = {
      {scanGroups(buildTotals(local, length, numTotals), length), length}};
  for (runs = numTotals.getConstant().value_or(runs); runs > kGroup;
       runs = llvm::divideCeil(runs, kGroup)) {
    numTotals = numTotals.ceilDiv(kGroup);
    Extent span = levels.back().span * kGroup;
    levels.push_back(
        {scanGroups(buildTotals(levels.back().sums, kGroup, numTotals), span),
         span});
  }
  return addLevels(local, levels);
}

Value exg::scanOnGpu(SequenceBuilder &builder, Value terms, int64_t axis,
                     Combine combine, Value keys) {
  Extents shape = findShape(terms);
  Value rows = builder.reshape(
      terms, {multiplyAll(ArrayRef(shape).take_front(axis)), shape[axis],
              multiplyAll(ArrayRef(shape).drop_front(axis + 1))});
  return builder.reshape(Scanner(builder, rows, keys, combine).run(), shape);
}
