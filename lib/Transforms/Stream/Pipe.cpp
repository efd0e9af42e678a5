//===- Pipe.cpp - Kernels that pass rows on, and their timetable ----------===//

#include "Transforms/Stream/Pipe.h"

#include "Analysis/Sums.h"
#include "IR/Inference.h"
#include "IR/Sizes.h"
#include "Transforms/SliceOrReshape.h"
#include "Transforms/Tile/Chain.h"
#include "Transforms/Tile/PassedUpdates.h"
#include <numeric>

using namespace mlir;
using namespace mlir::exg;

/// Whether the reduction of `space` adds its terms in the same order if `loop`
/// runs in bands.
static bool canReduceInBands(const KernelSpace &space, unsigned loop) {
  linalg::GenericOp reduction = space.reduction;
  if (loop != space.numParallelDims || reduction.getNumResults() != 1)
    return false;
  if (!isa<FloatType>(getElementTypeOrSelf(reduction.getResult(0))) ||
      isa_and_present<arith::MaximumFOp, arith::MinimumFOp>(
          findAssociativeCombiner(reduction)))
    return true;
  // Else vectors would lie along the sum, or it would be taken in blocks.
  constexpr int64_t kMostLanes = 16;
  auto endsInResults = [&](const TensorAccess &access) {
    if (!isa<BlockArgument>(access.tensor) || !access.map.isFunctionOfDim(loop))
      return true;
    auto last = dyn_cast<AffineDimExpr>(access.map.getResults().back());
    return last && last.getPosition() < loop &&
           space.extents[last.getPosition()] >= kMostLanes;
  };
  return llvm::all_of(space.accesses, endsInResults) &&
         llvm::product_of(ArrayRef(space.extents).drop_front(loop), 1.0) <=
             Sum::kMaxPlainAdditions;
}

static std::optional<Stage> findStage(KernelOp kernel, unsigned loop) {
  std::optional<KernelSpace> space = kernel.getNumResults() == 1 &&
                                             kernel.hasPureTensorSemantics() &&
                                             !kernel.getBand()
                                         ? KernelSpace::get(kernel)
                                         : std::nullopt;
  if (!space || !space->canBand(loop) || space->extents[loop] == 1 ||
      llvm::is_contained(space->extents, 0) ||
      !hasByteSize(tensorTypeOf(kernel.getResult(0))) ||
      (space->isReductionDim(loop) && !canReduceInBands(*space, loop)))
    return std::nullopt;
  int64_t rows = space->extents[loop];
  Stage stage{
      kernel, loop, rows,
      space->isReductionDim(loop) ? 0 : getByteSize(kernel.getType(0)) / rows};
  for (unsigned input : llvm::seq(kernel.getInputs().size()))
    if (std::optional<RowRead> read =
            RowRead::find(kernel, *space, loop, input))
      stage.reads.push_back(*read);
  return stage;
}

/// Counts the uses of `tensor` and of its views, other than by a view.
static size_t countReaders(Value tensor) {
  size_t readers = 0;
  for (Operation *user : tensor.getUsers())
    readers += isSliceOrReshape(user) ? countReaders(user->getResult(0)) : 1;
  return readers;
}

namespace {
/// What the stages so far want of a tensor.
struct Demand {
  unsigned dim;
  int64_t pace;
  size_t readers = 0;
  bool isUnanimous = true;
};
} // namespace

std::optional<Pipe> Pipe::find(KernelOp root, unsigned loop) {
  constexpr size_t kMaxStages = 64;
  constexpr int64_t kMaxPace = 1 << 16;
  Pipe pipe;
  DenseMap<Value, Demand> demands;
  auto add = [&](const Stage &stage) {
    pipe.stages.push_back(stage);
    for (const RowRead &read : stage.reads) {
      Demand own{read.rows.dim,
                 std::min(read.rows.pace, kMaxPace) * stage.pace};
      Demand &all = demands.try_emplace(read.source, own).first->second;
      ++all.readers;
      all.isUnanimous &=
          all.dim == own.dim && all.pace == own.pace && own.pace < kMaxPace;
    }
  };
  std::optional<Stage> last = findStage(root, loop);
  if (!last)
    return std::nullopt;
  add(*last);

  size_t gap = 0;
  PassedUpdates updates;
  for (Operation *op = root->getPrevNode();
       op && pipe.stages.size() < kMaxStages && gap < kMaxGap;
       updates.add(op), op = op->getPrevNode(), ++gap) {
    auto kernel = dyn_cast<KernelOp>(op);
    auto found = kernel && kernel.getNumResults() == 1
                     ? demands.find(kernel.getResult(0))
                     : demands.end();
    if (found == demands.end())
      continue;
    auto [result, demand] = *found;
    if (!demand.isUnanimous || demand.readers != countReaders(result) ||
        updates.reach(op))
      continue;
    if (std::optional<Stage> stage = findStage(kernel, demand.dim)) {
      stage->pace = demand.pace;
      add(*stage);
      gap = 0;
    }
  }
  return pipe.stages.size() > 1 ? std::optional(std::move(pipe)) : std::nullopt;
}

Timetable::Timetable(ArrayRef<Stage> stages, int64_t bandRows)
    : bandRows(bandRows) {
  int64_t slowest = 1;
  DenseMap<Value, SmallVector<std::pair<size_t, Rows>, 2>> readers;
  for (auto [position, stage] : llvm::enumerate(stages)) {
    slowest = std::lcm(slowest, stage.pace);
    for (const RowRead &read : stage.reads)
      readers[read.source].emplace_back(position, read.rows);
  }
  auto getBand = [&](int64_t row) {
    return llvm::divideFloorSigned(row, bandRows);
  };

  int64_t start = 0, end = 0;
  for (Stage stage : stages) {
    Entry entry{slowest / stage.pace, entries.empty() ? 0 : INT64_MAX,
                entries.empty() ? stage.rows : bandRows};
    const auto &own = readers[stage.kernel.getResult(0)];
    for (auto [reader, rows] : own)
      entry.delay = std::min(
          entry.delay,
          entries[reader].delay -
              entry.period * getBand(rows.last + rows.pace * (bandRows - 1)));
    for (auto [reader, rows] : own) {
      int64_t newest = llvm::divideFloorSigned(
          entries[reader].delay - entry.delay, entry.period);
      entry.ringRows = std::max(entry.ringRows,
                                (newest - getBand(rows.first) + 1) * bandRows);
    }
    entry.ringRows = std::min(entry.ringRows, stage.rows);
    if (!entries.empty())
      ringBytes +=
          llvm::alignTo(entry.ringRows * stage.rowBytes, kStorageAlignment);
    start = std::min(start, entry.delay);
    if (entries.empty())
      end = getBand(stage.rows - 1) * entry.period + 1;
    entries.push_back(entry);
  }
  for (Entry &entry : entries)
    entry.delay -= start;
  trips = end - start;
}
