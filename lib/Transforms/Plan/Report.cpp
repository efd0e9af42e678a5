//===- Report.cpp - What a planned module needs and copies ----------------===//

#include "Transforms/Plan/Report.h"

#include "Analysis/Copies.h"
#include "IR/Locations.h"
#include "IR/Sizes.h"
#include "Transforms/Plan/Checker.h"
#include "Transforms/Plan/Storage.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns for each graph its arena if no two buffers shared space.
static DenseMap<Operation *, int64_t> measureUnshared(const Calls &calls) {
  DenseMap<Operation *, int64_t> sizes;
  for (GraphOp graph : calls.getCalleesFirst()) {
    uint64_t total = 0;
    graph.walk([&](SlotOp slot) {
      uint64_t bytes = getByteSize(slot.getType());
      for (Operation *user : slot->getUsers())
        if (auto call = dyn_cast<CallOp>(user); call && call.getFrame() == slot)
          bytes = sizes.lookup(calls.getCallee(call));
      total =
          llvm::SaturatingAdd(total, llvm::alignTo(bytes, kStorageAlignment));
    });
    sizes[graph] = std::min<uint64_t>(total, INT64_MAX);
  }
  return sizes;
}

FailureOr<MemoryReport> MemoryReport::measure(ModuleOp module) {
  FailureOr<Calls> calls = Calls::analyze(module);
  if (failed(calls))
    return failure();
  FailureOr<DenseMap<Operation *, Peak>> peaks = checkPlan(*calls);
  if (failed(peaks))
    return failure();

  MemoryReport report;
  DenseMap<Operation *, int64_t> unshared = measureUnshared(*calls);
  for (GraphOp graph : module.getOps<GraphOp>()) {
    if (!graph.isPublic() || getArenaBytes(graph) < report.arenaBytes)
      continue;
    report.arenaBytes = getArenaBytes(graph);
    report.unsharedBytes = unshared.at(graph);
    report.peakLiveBytes = peaks->at(graph).bytes;
    report.peakLocation = peaks->at(graph).op->getLoc();
  }
  report.persistentBytes = Storage(module, Storage::Kind::Variables).size;
  report.constantBytes = Storage(module, Storage::Kind::Constants).size;
  module.walk([&](memref::AllocOp) { ++report.heapAllocations; });
  for (const CopySite &copy : listCopies(module))
    if (copy.bytes)
      report.copies.push_back({*copy.bytes, copy.loopDepth,
                               describeLocation(copy.op->getLoc()),
                               copy.reason.str()});
  return report;
}

/// File names need not be UTF-8, but JSON must.
static std::string toUtf8(const std::string &text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

llvm::json::Object MemoryReport::toJson() const {
  llvm::json::Array list;
  for (const Copy &copy : copies)
    list.push_back(llvm::json::Object{{"bytes", copy.bytes},
                                      {"loop_depth", copy.loopDepth},
                                      {"location", toUtf8(copy.location)},
                                      {"reason", toUtf8(copy.reason)}});
  return llvm::json::Object{
      {"arena_bytes", arenaBytes},       {"peak_live_bytes", peakLiveBytes},
      {"unshared_bytes", unsharedBytes}, {"persistent_bytes", persistentBytes},
      {"constant_bytes", constantBytes}, {"heap_allocations", heapAllocations},
      {"copies", std::move(list)}};
}

std::string exg::formatReport(llvm::json::Object report) {
  return llvm::formatv("{0:2}\n", llvm::json::Value(std::move(report)));
}
