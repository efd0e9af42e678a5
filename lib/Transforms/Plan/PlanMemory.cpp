//===- PlanMemory.cpp - The Plan phase ------------------------------------===//

#include "Analysis/BufferAliases.h"
#include "Analysis/Liveness.h"
#include "IR/Carries.h"
#include "IR/Sizes.h"
#include "Planning/Packing.h"
#include "Transforms/Plan/Checker.h"
#include "Transforms/Plan/Report.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::exg {
#define GEN_PASS_DEF_PLANMEMORYPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

/// Allocates a frame for each call, to be planned like any other buffer.
static void allocateFrames(GraphOp graph, const Calls &calls) {
  graph.walk([&](CallOp call) {
    int64_t bytes = getArenaBytes(calls.getCallee(call));
    if (bytes == 0 || call.getFrame())
      return;
    OpBuilder builder(call);
    call.getFrameMutable().assign(memref::AllocOp::create(
        builder, call.getLoc(), MemRefType::get(bytes, builder.getI8Type()),
        builder.getI64IntegerAttr(kStorageAlignment)));
  });
}

/// Returns why `alloc` cannot have a fixed place, if it cannot.
static std::optional<StringRef> findObstacle(memref::AllocOp alloc) {
  MemRefType type = alloc.getType();
  if (!hasByteSize(type))
    return "it has no static size";
  if (!type.getLayout().isIdentity() || type.getMemorySpace() ||
      alloc.getAlignment().value_or(1) > kStorageAlignment)
    return "it asks for a layout, memory space or alignment of its own";
  for (Operation *op = alloc->getParentOp(); !isa<GraphOp>(op);
       op = op->getParentOp())
    if (!isLoop(op) && !isa<IfOp>(op))
      return "it lies in a region that is not exg control flow";
  if (mayEscape(alloc))
    return "it is freed by hand or passed on";
  return std::nullopt;
}

static SmallVector<memref::AllocOp> findPlannable(GraphOp graph) {
  SmallVector<memref::AllocOp> allocs;
  graph.walk([&](memref::AllocOp alloc) {
    if (std::optional<StringRef> obstacle = findObstacle(alloc))
      emitRemark(alloc.getLoc())
          << "this allocation stays on the heap: " << *obstacle;
    else
      allocs.push_back(alloc);
  });
  return allocs;
}

static SmallVector<planning::Buffer>
extractProblem(GraphOp graph, ArrayRef<memref::AllocOp> allocs) {
  exg::Liveness liveness(graph);
  return llvm::map_to_vector(allocs, [&](memref::AllocOp alloc) {
    LiveRange range = liveness.getRange(alloc);
    int64_t bytes = getByteSize(alloc.getType());
    int64_t alignment = std::max<int64_t>(
        {getAlignment(bytes), getElementBytes(alloc.getType().getElementType()),
         static_cast<int64_t>(alloc.getAlignment().value_or(1))});
    return planning::Buffer{range.start, range.end, bytes, alignment};
  });
}

static void applyPacking(GraphOp graph, ArrayRef<memref::AllocOp> allocs,
                         const planning::Packing &packing) {
  IRRewriter rewriter(graph.getContext());
  rewriter.setInsertionPointToStart(graph.getBody());
  Value arena =
      ArenaOp::create(rewriter, graph.getLoc(),
                      rewriter.getType<ArenaType>(packing.size), Attribute());
  for (auto [id, offset] : llvm::enumerate(packing.offsets)) {
    memref::AllocOp alloc = allocs[id];
    rewriter.setInsertionPoint(alloc);
    rewriter.replaceOpWithNewOp<SlotOp>(alloc, alloc.getType(), arena, offset);
  }
}

static LogicalResult planGraph(GraphOp graph, const Calls &calls) {
  if (!graph.getBody()->getOps<ArenaOp>().empty())
    return success();
  allocateFrames(graph, calls);
  SmallVector<memref::AllocOp> allocs = findPlannable(graph);
  if (allocs.empty())
    return success();
  planning::Packing packing = planning::pack(extractProblem(graph, allocs));
  if (packing.size > kMaxBufferBytes)
    return emitError(graph.getLoc())
           << "the arena needs " << packing.size << " bytes, but at most "
           << kMaxBufferBytes << " are supported";
  applyPacking(graph, allocs, packing);
  return success();
}

namespace {
struct PlanMemory : exg::impl::PlanMemoryPassBase<PlanMemory> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(plan()))
      signalPassFailure();
  }

  LogicalResult plan() {
    FailureOr<Calls> calls = Calls::analyze(getOperation());
    if (failed(calls))
      return failure();
    for (GraphOp graph : calls->getCalleesFirst())
      if (failed(planGraph(graph, *calls)))
        return failure();
    FailureOr<MemoryReport> report = MemoryReport::measure(getOperation());
    return failure(failed(report) || failed(checkLimit(*report)) ||
                   failed(write(*report)));
  }

  LogicalResult checkLimit(const MemoryReport &report) {
    if (static_cast<uint64_t>(report.arenaBytes) <= memoryLimit)
      return success();
    return emitError(report.peakLocation)
           << "the arena needs " << report.arenaBytes
           << " bytes, but the memory limit is " << memoryLimit.getValue()
           << "; " << report.peakLiveBytes
           << " bytes are live here. A scratch budget of 0 may need less";
  }

  LogicalResult write(const MemoryReport &report) {
    if (reportPath.empty())
      return success();
    llvm::Error error = llvm::writeToOutput(reportPath, [&](raw_ostream &os) {
      os << formatReport(report.toJson());
      return llvm::Error::success();
    });
    if (!error)
      return success();
    return emitError(getOperation().getLoc())
           << "cannot write the report: " << toString(std::move(error));
  }
};
} // namespace
