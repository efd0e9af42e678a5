//===- PlanMemory.cpp - The Plan phase ------------------------------------===//
//
// Functions are planned callees first, so that a call can allocate its callee's
// arena, the *frame*, as one more buffer of the caller. For each function:
//
// 1. Candidates.h finds the allocations that can be planned.
// 2. Normalize.h gives each one size, outside all parallel loops.
// 3. Liveness.h turns their accesses into intervals of time.
// 4. Tiers.h chooses their memory spaces, if several are offered.
// 5. Packing.h finds the offsets, from those plain integers. If a size is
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

#include "Analysis/Plan/Arenas.h"
#include "IR/OpenDims.h"
#include "IR/Remedies.h"
#include "IR/Sizes.h"
#include "Report/Report.h"
#include "Support/OutputFiles.h"
#include "Transforms/Plan/Candidates.h"
#include "Transforms/Plan/LowerArenas.h"
#include "Transforms/Plan/PlanFunction.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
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
                                    const FrameTypes &frameTypes,
                                    DenseSet<Value> &frames) {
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
    frames.insert(frame);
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
/// What is known of a module, and of the functions planned so far.
struct Progress {
  Tiers tiers;
  /// The functions whose callers provide their arenas.
  DenseSet<Operation *> takers;
  DenseSet<StringAttr> called = {};
  CandidateFinder finder = {};
  FrameTypes frameTypes = FrameTypes();
};

struct PlanMemory : exg::impl::PlanMemoryPassBase<PlanMemory> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(plan()))
      signalPassFailure();
  }

  LogicalResult plan();
  LogicalResult plan(FunctionOpInterface function, Progress &progress);
  DenseSet<Operation *> findArenaTakers(const FunctionOrder &order);
  LogicalResult explain(const Candidates &candidates);
  LogicalResult checkLimit(const MemoryReport &report);
  LogicalResult write(const MemoryReport &report);
};
} // namespace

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
    if (forbidHeap || explainHeap)
      (forbidHeap ? emitError(alloc.getLoc()) : emitRemark(alloc.getLoc()))
          << "this allocation stays on the heap: " << obstacle;
  return failure(forbidHeap && !candidates.refused.empty());
}

LogicalResult PlanMemory::plan(FunctionOpInterface function,
                               Progress &progress) {
  bool isPlanned = exg::isPlanned(function);
  DenseSet<Value> frames;
  auto addFrames = [&](CallOpInterface call) {
    return WalkResult(allocateFrames(call, progress.frameTypes, frames));
  };
  if (!isPlanned && function.walk(addFrames).wasInterrupted())
    return failure();

  auto graph = dyn_cast<GraphOp>(function.getOperation());
  bool isCalled = progress.called.contains(function.getNameAttr());
  bool isTaker = progress.takers.contains(function);
  // No caller can provide an open arena, nor does it keep to a limit. A
  // function may allocate it itself.
  bool hasStaticArena = graph ? !getSizesGraph(graph) || isCalled
                              : memoryLimit != UINT64_MAX ||
                                    (isTaker && (arenaArgument || forbidHeap));
  Candidates candidates =
      progress.finder.find(function, graph && isCalled, hasStaticArena);
  // A callee that allocates its own arenas would add to those of its caller.
  bool mayUseTiers =
      !progress.tiers.empty() &&
      (!isCalled || (!graph && isTaker && !needsOpenArena(candidates)));
  auto mayMove = [&](memref::AllocOp alloc) {
    return mayUseTiers && !frames.contains(alloc);
  };
  if (!isPlanned && (failed(explain(candidates)) ||
                     failed(planFunction(function, candidates, progress.finder,
                                         progress.tiers, mayMove,
                                         reclaimInputs && graph && !isCalled))))
    return failure();

  if (hasOpenArena(function))
    progress.takers.erase(function);
  else if (isTaker)
    progress.frameTypes[function.getNameAttr()] =
        llvm::map_to_vector(getArenas(function), getFrameType);
  return success();
}

LogicalResult PlanMemory::plan() {
  FailureOr<Tiers> tiers = Tiers::parse(tierTexts, getOperation().getLoc());
  if (failed(tiers) || failed(Calls::analyze(getOperation())))
    return failure();
  FunctionOrder order(getOperation());
  Progress progress{*tiers, findArenaTakers(order)};
  getOperation().walk([&](CallOpInterface call) {
    progress.called.insert(getCalleeName(call));
  });
  for (FunctionOpInterface function : order.calleesFirst)
    if (failed(plan(function, progress)))
      return failure();
  if (failed(explain(findOutsiders(getOperation()))))
    return failure();

  FailureOr<MemoryReport> report =
      MemoryReport::measure(getOperation(), MemoryReport::findForm(reportPath));
  if (failed(report))
    return failure();
  report->tiers = progress.tiers.getFigures();
  if (failed(checkLimit(*report)) || failed(write(*report)))
    return failure();
  for (FunctionOpInterface function : order.calleesFirst)
    if (!isa<GraphOp>(function))
      lowerArenas(function, progress.takers.contains(function));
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
  if (llvm::Error error = writeFile(reportPath, [&](raw_ostream &os) {
        report.write(os, MemoryReport::findForm(reportPath));
      }))
    return emitError(getOperation().getLoc(), toString(std::move(error)));
  return success();
}
