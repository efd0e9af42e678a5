//===- SortOnGpu.cpp - Sorting in runs that fit a block -------------------===//
//
// Each block sorts a run in its shared memory, and passes over the whole row
// then merge the runs in pairs. If only the first few items are wanted, each
// run keeps only so many before anything is merged.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Capacities.h"
#include "Transforms/Expand/OnGpu.h"

using namespace mlir;
using namespace mlir::exg;

static constexpr int64_t kRun = SortRunsOp::kRunLength;

Type exg::getCountType(Builder &builder, const Extent &most) {
  return builder.getIntegerType(
      findGreatest(most).value_or(INT64_MAX) <= INT32_MAX ? 32 : 64);
}

Value exg::buildPositionsAlong(SequenceBuilder &builder, ArrayRef<Extent> shape,
                               int64_t axis, Type element) {
  return buildTensor(
      builder, shape, element, {}, [&](ElementBuilder &body, ValueRange) {
        return arith::IndexCastOp::create(body, element, body.loop(axis));
      });
}

/// Builds the first `k` of each of the sorted runs. The last may have fewer.
static Value keepFirstOfRuns(SequenceBuilder &builder, Value runs, int64_t k) {
  Extent count = findExtent(runs, 1), whole = count.floorDiv(kRun);
  Extent kept = whole * k + Extent::min(count - whole * kRun, k);
  return buildTensor(
      builder, {findExtent(runs, 0), kept}, getElementTypeOrSelf(runs), {},
      [&](ElementBuilder &body, ValueRange) {
        Value own = body.loop(1);
        Value skipped = body.apply<arith::MulIOp>(
            body.apply<arith::DivUIOp>(own, body.index(k)),
            body.index(kRun - k));
        return body
            .read(runs,
                  {body.loop(0), body.limit(body.add(own, skipped), runs, 1)})
            .front();
      });
}

SmallVector<Value> exg::sortOnGpu(SequenceBuilder &builder, ValueRange items,
                                  const Extent &k, bool isDescending) {
  auto sortRuns = [&](ValueRange inputs, Value merging) -> SmallVector<Value> {
    return SortRunsOp::create(builder, inputs.getTypes(), inputs, merging,
                              isDescending)
        .getResults();
  };
  SmallVector<Value> runs = sortRuns(items, nullptr);
  auto getCount = [&] { return findExtent(runs.front(), 1); };
  auto hasSeveralRuns = [&] {
    return findGreatest(getCount()).value_or(INT64_MAX) > kRun;
  };
  while (k.getConstant().value_or(kRun) <= kRun / 4 && hasSeveralRuns()) {
    runs = sortRuns(llvm::map_to_vector(runs,
                                        [&](Value all) {
                                          return keepFirstOfRuns(builder, all,
                                                                 k.getOffset());
                                        }),
                    nullptr);
    // Each round would triple the terms of an open extent.
    if (!getCount().getConstant())
      break;
  }

  if (hasSeveralRuns()) {
    Value begin = builder.index(0), step = builder.index(1),
          end = builder.index(
              buildLog2(builder, builder.getLoc(), getCount().ceilDiv(kRun)));
    runs = buildCountedLoop(
        builder, builder.getLoc(), begin, end, step, runs,
        [&](Value pass, ValueRange shorter) {
          return sortRuns(shorter, arith::ShLIOp::create(
                                       builder, builder.index(kRun), pass));
        });
  }
  return llvm::map_to_vector(runs, [&](Value sorted) {
    // With too few items, every call is refused.
    if (getCount().getConstant() && k.getConstant())
      return builder.fit(sorted, 1, k);
    return builder.slice(sorted, {0, 0}, {findExtent(sorted, 0), k});
  });
}
