//===- PipeChoice.cpp - Deciding which kernels become pipes ---------------===//
//
// The ops of a block are covered by *spans*: single ops, and pipes. Each has
// the bytes that are live while it runs, and a cost. One search over the covers
// finds the least peak, and a second the cheapest cover within that or the
// budget.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Stream/PipeChoice.h"

#include "Analysis/Liveness.h"
#include "IR/Inference.h"
#include "IR/Sizes.h"
#include "Target/Target.h"
#include <deque>

using namespace mlir;
using namespace mlir::exg;

namespace {
/// The ops of a block from `begin` up to the one that it is listed for.
struct Span {
  size_t begin;
  int64_t bytes;
  /// The calls of kernels that it adds.
  int64_t cost = 0;
  /// Null for a single op.
  const Pipe *pipe = nullptr;
  size_t length = 0;
};

/// The tensors of a graph over time.
class Memory {
public:
  explicit Memory(GraphOp graph)
      : aliases(graph), liveness(graph),
        allocations(findAllocations(graph, aliases)),
        live(liveness.getLiveBytes(allocations)) {
    for (const Allocation &allocation : allocations)
      allocationOf[allocation.value] = &allocation;
  }

  int64_t getLiveBytes(Operation *op) const {
    return live[liveness.getSpan(op).begin];
  }
  /// Returns what is live while `stages` run, apart from their rings.
  int64_t getLiveBytes(ArrayRef<Stage> stages) const;

private:
  TensorAliases aliases;
  exg::Liveness liveness;
  SmallVector<Allocation, 0> allocations;
  SmallVector<int64_t, 0> live;
  DenseMap<Value, const Allocation *> allocationOf;
};

class BlockCover {
public:
  BlockCover(Block &block, const Memory &memory);

  int64_t findLeastPeak() const;
  /// Returns the pipes of the cheapest cover that stays within `budget`.
  SmallVector<Span> findCheapest(int64_t budget) const;

private:
  void addPipes(KernelOp root, const Memory &memory);

  DenseMap<Operation *, size_t> positions;
  std::deque<Pipe> pipes;
  /// For each op, the spans that end in it. The first is the op alone.
  SmallVector<SmallVector<Span>, 0> spans;
};
} // namespace

int64_t Memory::getLiveBytes(ArrayRef<Stage> stages) const {
  Operation *root = stages.front().kernel;
  int64_t step = liveness.getSpan(root).begin, bytes = live[step];
  DenseSet<Operation *> kernels;
  for (const Stage &stage : stages)
    kernels.insert(stage.kernel);
  DenseSet<const Allocation *> seen;
  for (Stage stage : stages) {
    for (Value input : stage.kernel.getInputs()) {
      const Allocation *read = allocationOf.lookup(aliases.getOrigin(input));
      if (!read || !seen.insert(read).second)
        continue;
      bool wasLive = llvm::any_of(read->accesses, [&](Operation *access) {
        return liveness.getSpan(access).begin >= step;
      });
      bool isLive = !kernels.contains(read->value.getDefiningOp());
      bytes += (isLive - wasLive) * read->bytes;
    }
  }
  return bytes;
}

void BlockCover::addPipes(KernelOp root, const Memory &memory) {
  std::optional<KernelSpace> space =
      root.hasValueForm() ? KernelSpace::get(root) : std::nullopt;
  for (unsigned loop : llvm::seq(space ? space->extents.size() : 0)) {
    std::optional<Pipe> found = Pipe::find(root, loop);
    if (!found)
      continue;
    const Pipe &pipe = pipes.emplace_back(std::move(*found));
    int64_t cost = 0;
    for (auto [position, stage] : llvm::enumerate(pipe.stages)) {
      // A band of an inner dimension is scattered over its tensor.
      ArrayRef<int64_t> outer =
          shapeOf(stage.kernel->getResult(0)).take_front(stage.loop);
      cost += stage.rows *
              (stage.rowBytes != 0 && llvm::product_of(outer) > 1 ? 2 : 1);
      ArrayRef<Stage> stages = ArrayRef(pipe.stages).take_front(position + 1);
      if (position != 0)
        spans.back().push_back(
            {positions.at(stage.kernel),
             memory.getLiveBytes(stages) + Timetable(stages, 1).ringBytes, cost,
             &pipe, stages.size()});
    }
  }
}

BlockCover::BlockCover(Block &block, const Memory &memory) {
  for (Operation &op : block) {
    positions[&op] = spans.size();
    spans.push_back({{spans.size(), memory.getLiveBytes(&op)}});
    if (auto kernel = dyn_cast<KernelOp>(op))
      addPipes(kernel, memory);
  }
  // An op that no pipe can hold is left to other means, and sets no standard.
  size_t covered = spans.size();
  for (SmallVector<Span> &own : llvm::reverse(spans)) {
    for (const Span &span : ArrayRef(own).drop_front())
      covered = std::min(covered, span.begin);
    if (covered > own.front().begin)
      own.front().bytes = 0;
  }
}

int64_t BlockCover::findLeastPeak() const {
  SmallVector<int64_t> peaks = {0};
  for (ArrayRef<Span> own : spans) {
    int64_t least = INT64_MAX;
    for (const Span &span : own)
      least = std::min(least, std::max(peaks[span.begin], span.bytes));
    peaks.push_back(least);
  }
  return peaks.back();
}

SmallVector<Span> BlockCover::findCheapest(int64_t budget) const {
  struct Cover {
    const Span *last;
    int64_t cost;
  };
  SmallVector<std::optional<Cover>, 0> covers = {Cover{nullptr, 0}};
  for (ArrayRef<Span> own : spans) {
    std::optional<Cover> best;
    for (const Span &span : own)
      if (const std::optional<Cover> &before = covers[span.begin];
          before && span.bytes <= budget &&
          (!best || before->cost + span.cost < best->cost))
        best = Cover{&span, before->cost + span.cost};
    covers.push_back(best);
  }
  SmallVector<Span> chosen;
  for (const Span *span = covers.back()->last; span;
       span = covers[span->begin]->last)
    if (span->pipe)
      chosen.push_back(*span);
  return chosen;
}

/// Takes higher bands while they are too small to pay for their calls, and the
/// rings have room.
static Timetable chooseTimetable(ArrayRef<Stage> stages, int64_t spareBytes) {
  constexpr int64_t kWantedBandBytes = 4096;
  Timetable best(stages, 1);
  int64_t mostBytes = best.ringBytes + spareBytes;
  auto wantsMore = [&](const Stage &stage) {
    return stage.rowBytes != 0 &&
           stage.rowBytes * best.bandRows < kWantedBandBytes;
  };
  auto hasMore = [&](const Stage &stage) {
    return stage.rows > 2 * best.bandRows;
  };
  while (llvm::any_of(stages, wantsMore) && llvm::all_of(stages, hasMore)) {
    Timetable next(stages, 2 * best.bandRows);
    if (next.ringBytes > mostBytes)
      break;
    best = std::move(next);
  }
  return best;
}

SmallVector<TimedPipe, 0> exg::choosePipes(GraphOp graph, int64_t budget) {
  bool optimizesSize = TargetDescription::of(graph).optimizesSize;
  Memory memory(graph);
  std::deque<BlockCover> blocks;
  graph.walk<WalkOrder::PreOrder>([&](Block *block) {
    if (isa<KernelOp>(block->getParentOp()))
      return WalkResult::skip();
    budget =
        std::max(budget, blocks.emplace_back(*block, memory).findLeastPeak());
    return WalkResult::advance();
  });
  SmallVector<TimedPipe, 0> chosen;
  for (const BlockCover &block : blocks) {
    for (const Span &span : block.findCheapest(budget)) {
      auto stages = ArrayRef(span.pipe->stages).take_front(span.length);
      // A last band that is lower would need code of its own.
      chosen.push_back({llvm::to_vector<0>(stages),
                        optimizesSize
                            ? Timetable(stages, 1)
                            : chooseTimetable(stages, budget - span.bytes)});
    }
  }
  return chosen;
}
