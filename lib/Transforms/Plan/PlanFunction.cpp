//===- PlanFunction.cpp - The arenas of one function ----------------------===//

#include "Transforms/Plan/PlanFunction.h"

#include "Analysis/Bounds.h"
#include "Analysis/Liveness.h"
#include "IR/Sizes.h"
#include "Transforms/ExtentBuilders.h"
#include "Transforms/Plan/Donations.h"
#include "Transforms/Plan/Normalize.h"
#include "Transforms/Plan/Shelves.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// The allocations of one memory space, and when they are live.
struct Arena {
  bool isOpen() const {
    return llvm::any_of(allocs, [](memref::AllocOp alloc) {
      return !alloc.getType().hasStaticShape();
    });
  }

  SmallVector<memref::AllocOp> allocs;
  SmallVector<planning::Buffer, 0> buffers;
};
} // namespace

static SmallVector<planning::Buffer, 0>
findBuffers(ArrayRef<memref::AllocOp> allocs, const BufferAliases &aliases,
            const exg::Liveness &liveness) {
  SmallVector<planning::Buffer, 0> buffers;
  for (memref::AllocOp alloc : allocs) {
    Allocation allocation = {
        alloc,
        alloc.getType().hasStaticShape() ? getByteSize(alloc.getType()) : 1,
        aliases.getRoots()[aliases.getRootsOf(alloc).front()].accesses};
    auto times = llvm::map_to_vector(
        liveness.getRanges(allocation), [](LiveRange range) {
          return planning::Interval{range.begin, range.end};
        });
    buffers.push_back(planning::Buffer::get(times, allocation.bytes,
                                            getSlotAlignment(alloc)));
  }
  return buffers;
}

static planning::PackingOptions chooseBudget(const Arena &arena,
                                             int64_t numPackings) {
  constexpr int64_t kBudgetForEachBuffer = 1'000'000, kMaxBudget = 500'000'000;
  return {std::nullopt,
          std::min<int64_t>(kBudgetForEachBuffer * arena.buffers.size(),
                            kMaxBudget) /
              numPackings};
}

static void buildOpenArena(FunctionOpInterface function, Attribute space,
                           const Arena &arena) {
  IRRewriter rewriter(hoistEntryScalars(function));
  SmallVector<planning::Sample> samples =
      takeSamples(arena.allocs, arena.buffers);
  buildShelves(rewriter, function.getLoc(), space, arena.allocs,
               planning::stack(samples, chooseBudget(arena, samples.size())));
}

static LogicalResult buildArena(FunctionOpInterface function, Attribute space,
                                Arena &arena) {
  planning::Packing packing =
      planning::pack(arena.buffers, chooseBudget(arena, 1));
  if (packing.size > kMaxBufferBytes)
    return emitError(function.getLoc())
           << "the arena needs " << packing.size << " bytes, but at most "
           << kMaxBufferBytes << " are supported";
  IRRewriter rewriter(function.getContext());
  rewriter.setInsertionPointToStart(&function.front());
  Value storage =
      ArenaOp::create(rewriter, function.getLoc(),
                      rewriter.getType<ArenaType>(packing.size), space);
  for (auto [alloc, offset] : llvm::zip_equal(arena.allocs, packing.offsets)) {
    rewriter.setInsertionPoint(alloc);
    rewriter.replaceOpWithNewOp<SlotOp>(alloc, alloc.getType(), storage,
                                        offset);
  }
  return success();
}

bool exg::needsOpenArena(const Candidates &candidates) {
  return !llvm::all_of(candidates.allocations, [](memref::AllocOp alloc) {
    return findMostBytes(alloc).has_value();
  });
}

LogicalResult exg::planFunction(FunctionOpInterface function,
                                const Candidates &candidates,
                                const CandidateFinder &finder, Tiers &tiers,
                                function_ref<bool(memref::AllocOp)> mayMove,
                                bool reclaimsInputs) {
  for (Operation *dealloc : candidates.deallocations)
    dealloc->erase();
  bool isOpen = needsOpenArena(candidates);
  if (isOpen)
    hoistEntryScalars(function);
  // Backward, since the bound of a size may follow from an earlier allocation.
  auto allocs = llvm::map_to_vector(
      llvm::reverse(candidates.allocations), [&](memref::AllocOp alloc) {
        return normalize(alloc, candidates.carriers.at(alloc), isOpen);
      });
  std::reverse(allocs.begin(), allocs.end());
  BufferAliases aliases = finder.findAliases(function);
  exg::Liveness liveness(function);
  SmallVector<planning::Buffer, 0> buffers =
      findBuffers(allocs, aliases, liveness);
  SmallVector<Donation, 0> donations;
  if (reclaimsInputs && !isOpen)
    donations = chooseDonations(cast<GraphOp>(function), aliases, liveness,
                                allocs, buffers);
  if (!tiers.empty() &&
      failed(tiers.place(function, allocs, buffers, aliases, mayMove)))
    return failure();

  llvm::for_each(donations, buildSlots);
  llvm::MapVector<Attribute, Arena> arenas;
  for (auto [alloc, buffer] : llvm::zip_equal(allocs, buffers)) {
    Arena &arena = arenas[alloc.getType().getMemorySpace()];
    arena.allocs.push_back(alloc);
    arena.buffers.push_back(std::move(buffer));
  }
  for (auto &[space, arena] : llvm::reverse(arenas))
    if (arena.isOpen())
      buildOpenArena(function, space, arena);
    else if (failed(buildArena(function, space, arena)))
      return failure();
  return success();
}
