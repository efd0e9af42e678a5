//===- RowReads.cpp - The rows that a trip of a kernel reads --------------===//

#include "Transforms/Stream/RowReads.h"

#include "Transforms/SliceOrReshape.h"

using namespace mlir;
using namespace mlir::exg;

static Part findRows(const KernelSpace &space, unsigned loop,
                     AffineMap access) {
  SmallVector<Interval> box = space.getBox();
  auto findValues = [&](AffineExpr index, int64_t trip) {
    box[loop] = {trip, trip};
    return *findInterval(index, box);
  };
  Part rows;
  for (auto [dim, index] : llvm::enumerate(access.getResults())) {
    if (!index.isFunctionOfDim(loop))
      continue;
    Interval first = findValues(index, 0);
    int64_t pace = findValues(index, 1).least - first.least;
    if (rows || pace <= 0)
      return std::nullopt;
    rows = Rows{static_cast<unsigned>(dim), first.least, first.greatest, pace};
  }
  return rows;
}

static Part findRows(const KernelSpace &space, unsigned loop,
                     BlockArgument input) {
  if (llvm::any_of(input.getUsers(), llvm::IsaPred<tensor::ExtractOp>))
    return std::nullopt;
  Part all;
  for (const TensorAccess &access : space.accesses) {
    if (access.tensor != input)
      continue;
    Part rows = findRows(space, loop, access.map);
    all = rows && all ? all->unite(*rows) : rows;
    if (!all)
      return std::nullopt;
  }
  return all;
}

std::optional<RowRead> RowRead::find(KernelOp kernel, const KernelSpace &space,
                                     unsigned loop, unsigned input) {
  Part rows = findRows(space, loop, kernel.getBody()->getArgument(input));
  if (!rows)
    return std::nullopt;
  RowRead read{input, kernel.getOperand(input), *rows};
  bool areLinear = true;
  while (isSliceOrReshape(read.source.getDefiningOp())) {
    Operation *view = read.source.getDefiningOp();
    FailureOr<Part> needed = findNeededPart(view->getOpOperand(0), read.rows);
    if (failed(needed))
      return std::nullopt;
    read.views.insert(read.views.begin(), {view, read.rows.dim});
    read.keepsRows &= (*needed)->first == read.rows.first &&
                      (*needed)->pace == read.rows.pace;
    areLinear &= isLinearView(view);
    read.rows = **needed;
    read.source = view->getOperand(0);
  }
  // Only these can move into the kernel.
  return read.keepsRows || areLinear ? std::optional(read) : std::nullopt;
}
