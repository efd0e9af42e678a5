//===- PlanMemory.cpp - The Plan phase ------------------------------------===//
//
// Functions are planned callees first, so that a call can allocate its callee's
// arena, the *frame*, as one more buffer of the caller. For each function:
//
// 1. Candidates.h finds the allocations that can be planned.
// 2. Normalize.h gives each one size, outside all parallel loops.
// 3. Liveness.h turns their accesses into intervals of time.
// 4. Packing.h finds the offsets, from those plain integers. If a size is
//    known only on entry, Stacking.h finds an order of shelves instead.
//
//   %a = memref.alloc()          %arena = exg.arena
//   %b = memref.alloc()    =>    %a = exg.slot %arena[0]
//                                %b = exg.slot %arena[0]     if %a is dead
//
// The plan holds only for the present order of the ops. It is checked while the
// report is measured; a `func.func` is then left with upstream's ops.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Bounds.h"
#include "Analysis/Liveness.h"
#include "Analysis/Plan/Arenas.h"
#include "IR/OpenDims.h"
#include "IR/Remedies.h"
#include "IR/Sizes.h"
#include "Planning/Packing.h"
#include "Report/Report.h"
#include "Support/OutputFiles.h"
#include "Transforms/ExtentBuilders.h"
#include "Transforms/Plan/Candidates.h"
#include "Transforms/Plan/LowerArenas.h"
#include "Transforms/Plan/Normalize.h"
#include "Transforms/Plan/Shelves.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::exg {
#define GEN_PASS_DEF_PLANMEMORYPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

/// The arenas of the functions that take them from their callers, by name.
using FrameTypes = DenseMap<StringAttr, SmallVector<MemRefType>>;

/// Allocates the frames of `call`, to be planned like any other buffer.
static LogicalResult allocateFrames(CallOpInterface call,
                                    const FrameTypes &frameTypes) {
  auto graphCall = dyn_cast<CallOp>(call.getOperation());
  if (graphCall && graphCall.getFrame())
    return success();
  OpBuilder builder(call);
  for (MemRefType type : frameTypes.lookup(getCalleeName(call))) {
    if (!runsOneAtATime(call))
      return call.emitOpError(
          "may run beside itself, but its callee needs an arena; inline it");
    Value frame =
        memref::AllocOp::create(builder, call.getLoc(), type,
                                builder.getI64IntegerAttr(kStorageAlignment));
    (graphCall ? graphCall.getFrameMutable() : call.getArgOperandsMutable())
        .append(frame);
    if (ArrayAttr attributes = graphCall ? nullptr : call.getArgAttrsAttr()) {
      SmallVector<Attribute> extended(attributes.getValue());
      extended.push_back(builder.getDictionaryAttr({}));
      call.setArgAttrsAttr(builder.getArrayAttr(extended));
    }
  }
  return success();
}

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

static LogicalResult planFunction(FunctionOpInterface function,
                                  const Candidates &candidates,
                                  const CandidateFinder &finder) {
  for (Operation *dealloc : candidates.deallocations)
    dealloc->erase();
  llvm::MapVector<Attribute, Arena> arenas;
  bool isOpen =
      !llvm::all_of(candidates.allocations, [](memref::AllocOp alloc) {
        return findMostBytes(alloc).has_value();
      });
  if (isOpen)
    hoistEntryScalars(function);
  // Backward, since the bound of a size may follow from an earlier allocation.
  auto allocs = llvm::map_to_vector(
      llvm::reverse(candidates.allocations),
      [&](memref::AllocOp alloc) { return normalize(alloc, isOpen); });
  for (memref::AllocOp alloc : llvm::reverse(allocs))
    arenas[alloc.getType().getMemorySpace()].allocs.push_back(alloc);
  BufferAliases aliases = finder.findAliases(function);
  exg::Liveness liveness(function);
  for (auto &[space, arena] : arenas)
    arena.buffers = findBuffers(arena.allocs, aliases, liveness);
  for (auto &[space, arena] : llvm::reverse(arenas))
    if (arena.isOpen())
      buildOpenArena(function, space, arena);
    else if (failed(buildArena(function, space, arena)))
      return failure();
  return success();
}

namespace {
struct PlanMemory : exg::impl::PlanMemoryPassBase<PlanMemory> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(plan()))
      signalPassFailure();
  }

  LogicalResult plan();
  DenseSet<Operation *> findArenaTakers(const FunctionOrder &order);
  LogicalResult explain(const Candidates &candidates);
  LogicalResult checkLimit(const MemoryReport &report);
  LogicalResult write(const MemoryReport &report);
};
} // namespace

/// Returns the functions whose callers provide their arenas.
DenseSet<Operation *> PlanMemory::findArenaTakers(const FunctionOrder &order) {
  // A call from a parallel loop or an unknown region would need a frame on the
  // heap.
  DenseSet<StringAttr> onTheirOwn;
  for (Operation &top : *getOperation().getBody())
    for (const SymbolTable::SymbolUse &use :
         SymbolTable::getSymbolUses(&top).value_or(SymbolTable::UseRange({})))
      if (!getCalleeName(use.getUser()) || !isa<GraphOp, func::FuncOp>(top) ||
          !runsOneAtATime(use.getUser()))
        onTheirOwn.insert(use.getSymbolRef().getRootReference());

  DenseSet<Operation *> takers;
  for (FunctionOpInterface function : order.calleesFirst)
    if (isa<GraphOp>(function) ||
        ((function.isPrivate() || arenaArgument) &&
         !order.recursive.contains(function) &&
         !onTheirOwn.contains(function.getNameAttr())))
      takers.insert(function);
  return takers;
}

LogicalResult PlanMemory::explain(const Candidates &candidates) {
  for (auto [alloc, obstacle] : candidates.refused)
    (forbidHeap ? emitError(alloc.getLoc()) : emitRemark(alloc.getLoc()))
        << "this allocation stays on the heap: " << obstacle;
  return failure(forbidHeap && !candidates.refused.empty());
}

LogicalResult PlanMemory::plan() {
  FailureOr<Calls> calls = Calls::analyze(getOperation());
  if (failed(calls))
    return failure();
  FunctionOrder order(getOperation());
  DenseSet<Operation *> takers = findArenaTakers(order);
  CandidateFinder finder;
  FrameTypes frameTypes;
  for (FunctionOpInterface function : order.calleesFirst) {
    bool isPlanned = !getArenas(function).empty();
    auto addFrames = [&](CallOpInterface call) {
      return WalkResult(allocateFrames(call, frameTypes));
    };
    if (!isPlanned && function.walk(addFrames).wasInterrupted())
      return failure();
    auto graph = dyn_cast<GraphOp>(function.getOperation());
    bool isCalledGraph = graph && !calls->getCallsOf(graph).empty();
    // No caller can provide an open arena, nor does it keep to a limit. A
    // function may allocate it itself.
    bool hasStaticArena =
        graph ? !getSizesGraph(graph) || isCalledGraph
              : memoryLimit != UINT64_MAX || (takers.contains(function) &&
                                              (arenaArgument || forbidHeap));
    Candidates candidates =
        finder.find(function, isCalledGraph, hasStaticArena);
    if (!isPlanned && (failed(explain(candidates)) ||
                       failed(planFunction(function, candidates, finder))))
      return failure();
    if (hasOpenArena(function))
      takers.erase(function);
    if (takers.contains(function))
      for (ArenaOp arena : getArenas(function))
        frameTypes[function.getNameAttr()].push_back(getFrameType(arena));
  }

  if (failed(explain(findOutsiders(getOperation()))))
    return failure();

  FailureOr<MemoryReport> report =
      MemoryReport::measure(getOperation(), reportPath);
  if (failed(report) || failed(checkLimit(*report)) || failed(write(*report)))
    return failure();
  for (FunctionOpInterface function : order.calleesFirst)
    if (!isa<GraphOp>(function))
      lowerArenas(function, takers.contains(function));
  return success();
}

LogicalResult PlanMemory::checkLimit(const MemoryReport &report) {
  if (report.isOpen && memoryLimit != UINT64_MAX) {
    InFlightDiagnostic diag =
        emitError(report.peakLocation)
        << "the arena grows with the open dimensions, so it cannot meet a "
           "memory limit; bound them with ";
    nameOption(diag, "bounds", "--bound=NAME:SIZE");
    return diag;
  }
  if (static_cast<uint64_t>(report.arenaBytes) <= memoryLimit)
    return success();
  InFlightDiagnostic diag = emitError(report.peakLocation)
                            << "the arena needs " << report.arenaBytes
                            << " bytes, but the memory limit is "
                            << memoryLimit.getValue() << "; "
                            << report.peakLiveBytes << " bytes are live here";
  constexpr size_t kMaxNotes = 10;
  for (const MemoryReport::Resident &resident :
       ArrayRef(report.residents).take_front(kMaxNotes))
    diag.attachNote(resident.location)
        << resident.bytes << " bytes of " << resident.type;
  if (report.residents.size() > kMaxNotes)
    diag.attachNote() << "and " << report.residents.size() - kMaxNotes
                      << " smaller ones";
  return diag;
}

LogicalResult PlanMemory::write(const MemoryReport &report) {
  if (reportPath.empty())
    return success();
  if (llvm::Error error =
          writeFile(reportPath, [&](raw_ostream &os) { report.write(os); }))
    return emitError(getOperation().getLoc(), toString(std::move(error)));
  return success();
}
