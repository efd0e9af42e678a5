//===- Report.cpp - What a planned module needs and copies ----------------===//

#include "Report/Report.h"

#include "Analysis/Calls.h"
#include "Analysis/Copies.h"
#include "Analysis/Liveness.h"
#include "Analysis/Plan/Arenas.h"
#include "Analysis/Plan/Checker.h"
#include "Analysis/Plan/Storage.h"
#include "IR/Locations.h"
#include "IR/OpenDims.h"
#include "IR/Sizes.h"
#include "Report/ReportPage.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns for each function its arena if no two buffers shared space.
static DenseMap<Operation *, int64_t>
measureUnshared(ModuleOp module, const SymbolTable &symbols) {
  DenseMap<Operation *, int64_t> sizes;
  FunctionOrder order(module);
  for (FunctionOpInterface function : order.calleesFirst) {
    uint64_t total = 0;
    auto add = [&](uint64_t bytes) {
      total =
          llvm::SaturatingAdd(total, llvm::alignTo(bytes, kStorageAlignment));
    };
    DenseSet<Value> frames;
    function.walk([&](Operation *op) {
      auto callee = getCalleeName(op)
                        ? symbols.lookup<FunctionOpInterface>(getCalleeName(op))
                        : nullptr;
      if (callee && !getFrames(op, callee).empty()) {
        frames.insert_range(getFrames(op, callee));
        add(sizes.lookup(callee));
      }
    });
    function.walk([&](SlotOp slot) {
      if (!frames.contains(slot))
        add(getStatedBytes(slot));
    });
    sizes[function] = std::min<uint64_t>(total, INT64_MAX);
  }
  return sizes;
}

/// Follows the peak of `function` down through its callees.
static void findResidents(FunctionOpInterface function,
                          const DenseMap<Operation *, Peak> &peaks,
                          const SymbolTable &symbols, MemoryReport &report) {
  while (function) {
    Operation *op = peaks.at(function).op;
    StringAttr name = getCalleeName(op);
    auto callee = name ? symbols.lookup<FunctionOpInterface>(name) : nullptr;
    ValueRange frames =
        callee ? ValueRange(getFrames(op, callee)) : ValueRange();
    exg::Liveness liveness(function);
    int64_t step = liveness.getSpan(op).begin;
    for (const Allocation &slot : findAllocations(BufferAliases(function)))
      if (auto own = slot.value.getDefiningOp<SlotOp>();
          own && !own.getArena().getDefiningOp<ReclaimOp>() &&
          !llvm::is_contained(frames, slot.value) &&
          llvm::any_of(liveness.getRanges(slot), [&](LiveRange range) {
            return range.begin <= step && step < range.end;
          }))
        report.residents.push_back(
            {slot.bytes, slot.value.getType(), slot.value.getLoc()});
    report.peakLocation = op->getLoc();
    function = frames.empty() ? nullptr : callee;
  }
  llvm::stable_sort(report.residents, [](const auto &a, const auto &b) {
    return a.bytes > b.bytes;
  });
}

static void measureArguments(FunctionOpInterface entry, MemoryReport &report) {
  int64_t inputs = 0, outputs = 0;
  for (BlockArgument argument : entry.getArguments())
    if (isa<MemRefType>(argument.getType()))
      (entry.getArgAttr(argument.getArgNumber(), ExgDialect::kOutputAttrName)
           ? outputs
           : inputs) += weigh(argument).value_or(0);
  report.inputBytes = std::max(report.inputBytes, inputs);
  report.outputBytes = std::max(report.outputBytes, outputs);
}

MemoryReport::Form MemoryReport::findForm(StringRef path) {
  bool isPage =
      path.ends_with_insensitive(".html") || path.ends_with_insensitive(".htm");
  return isPage ? Form::Page : Form::Json;
}

FailureOr<MemoryReport> MemoryReport::measure(ModuleOp module, Form form) {
  FailureOr<DenseMap<Operation *, Peak>> peaks = checkPlan(module);
  if (failed(peaks))
    return failure();

  MemoryReport report;
  SymbolTable symbols(module);
  FunctionOpInterface largest;
  for (auto function : module.getOps<FunctionOpInterface>()) {
    if (!function.isPublic() || !peaks->contains(function))
      continue;
    report.isOpen |= hasOpenArena(function);
    measureArguments(function, report);
    if (!largest || getArenaBytes(function) >= getArenaBytes(largest))
      largest = function;
  }
  if (largest) {
    report.arenaBytes = getArenaBytes(largest);
    report.unsharedBytes = measureUnshared(module, symbols).at(largest);
    report.peakLiveBytes = peaks->at(largest).bytes;
    findResidents(largest, *peaks, symbols, report);
    if (hasOpenArena(largest))
      for (OpenDimAttr dim : llvm::map_range(getOpenDims(largest), getOpenDim))
        report.statedSizes.emplace_back(toUtf8(dim.getName()),
                                        dim.getTypical());
  }
  report.persistentBytes = Storage(module, Storage::Kind::Variables).size;
  report.constantBytes = Storage(module, Storage::Kind::Constants).size;
  module.walk([&](memref::AllocOp) { ++report.heapAllocations; });
  for (const CopySite &copy : listCopies(module))
    if (std::optional<int64_t> bytes = weigh(copy.op->getOperands().back()))
      report.copies.push_back({*bytes, copy.loopDepth,
                               describeLocation(copy.op->getLoc()),
                               copy.reason.str()});
  if (form == Form::Page)
    llvm::raw_string_ostream(report.pageDetails)
        << llvm::json::Value(describeForPage(module, report.statedSizes));
  return report;
}

static llvm::json::Value describe(const MemoryReport::Tier &tier) {
  std::string space;
  llvm::raw_string_ostream os(space);
  if (tier.space)
    tier.space.print(os, /*elideType=*/true);
  return llvm::json::Object{{"memory_space", tier.space ? toUtf8(space) : "0"},
                            {"capacity", tier.capacity},
                            {"traffic", tier.traffic},
                            {"first_come_traffic", tier.firstComeTraffic}};
}

llvm::json::Object MemoryReport::toJson() const {
  llvm::json::Array list;
  for (const Copy &copy : copies)
    list.push_back(llvm::json::Object{{"bytes", copy.bytes},
                                      {"loop_depth", copy.loopDepth},
                                      {"location", toUtf8(copy.location)},
                                      {"reason", toUtf8(copy.reason)}});
  llvm::json::Object figures{
      {"arena_bytes", arenaBytes},       {"peak_live_bytes", peakLiveBytes},
      {"unshared_bytes", unsharedBytes}, {"persistent_bytes", persistentBytes},
      {"constant_bytes", constantBytes}, {"heap_allocations", heapAllocations},
      {"input_bytes", inputBytes},       {"output_bytes", outputBytes},
      {"stack_bytes", stackBytes},       {"ram_bytes", countRamBytes()},
      {"copies", std::move(list)}};
  if (!tiers.empty())
    figures["tiers"] = llvm::json::Array(llvm::map_to_vector(tiers, describe));
  if (!statedSizes.empty()) {
    llvm::json::Object sizes;
    for (const auto &[name, extent] : statedSizes)
      sizes[name] = extent;
    figures["stated_sizes"] = std::move(sizes);
  }
  return figures;
}

void MemoryReport::write(raw_ostream &os, Form form,
                         llvm::json::Object extra) const {
  for (auto &[key, value] : toJson())
    extra.try_emplace(key, std::move(value));
  if (form == Form::Page)
    writePage(
        os, std::move(extra),
        std::move(
            *llvm::cantFail(llvm::json::parse(pageDetails)).getAsObject()));
  else
    os << llvm::formatv("{0:2}\n", llvm::json::Value(std::move(extra)));
}
