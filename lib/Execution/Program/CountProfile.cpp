//===- CountProfile.cpp - What kernels do on the simulated GPU ------------===//
//
// A GPU kernel may be made of several of the program's. So each of those gets
// its description into its location, which the passes hand on.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Lowering/Symbols.h"
#include "Execution/GpuSimulator/Counts.h"
#include "Execution/Program/Profile.h"
#include "IR/Locations.h"
#include "Report/ReportPage.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class CountProfile final : public Profile {
public:
  void watch(PassManager &planning, PassManager &lowering) override;
  sim::Counts *getCounts() override { return &counts; }
  void print(raw_ostream &os, int64_t calls) const override;
  llvm::json::Object toJson(int64_t calls) const override;

private:
  struct Source {
    std::string location, description;
  };
  using Row = std::pair<const std::string, sim::KernelCounts>;

  SmallVector<const Row *> rankKernels() const;
  uint64_t sum(uint64_t sim::KernelCounts::*member) const;

  llvm::StringMap<Source> sources;
  sim::Counts counts;
};
} // namespace

std::unique_ptr<Profile> Profile::ofCounts() {
  return std::make_unique<CountProfile>();
}

static std::string collectDescriptions(Location loc) {
  SmallVector<StringRef> found;
  loc->walk([&](Location nested) {
    if (auto described = dyn_cast<FusedLocWith<StringAttr>>(nested))
      found.push_back(described.getMetadata());
    return WalkResult::advance();
  });
  if (found.empty())
    return "scalars and control flow";
  if (found.size() == 1)
    return found.front().str();
  return llvm::formatv("{0} and {1} more", found.front(), found.size() - 1);
}

void CountProfile::watch(PassManager &planning, PassManager &lowering) {
  visitBefore(planning, "exg-generate-gpu", [](Operation *module) {
    module->walk([](KernelOp kernel) {
      if (kernel.hasValueForm())
        kernel->setLoc(FusedLoc::get(
            kernel.getContext(), kernel.getLoc(),
            StringAttr::get(kernel.getContext(), describe(kernel))));
    });
  });
  visitBefore(lowering, "exg-embed-gpu", [this](Operation *module) {
    module->walk([&](LLVM::LLVMFuncOp function) {
      if (function.getName().starts_with(kKernelPrefix))
        sources[function.getName()] = {describeLocation(function.getLoc()),
                                       collectDescriptions(function.getLoc())};
    });
  });
}

SmallVector<const CountProfile::Row *> CountProfile::rankKernels() const {
  auto ranked = llvm::to_vector(llvm::make_pointer_range(counts.kernels));
  llvm::stable_sort(ranked, [](const Row *a, const Row *b) {
    return a->second.sectors > b->second.sectors;
  });
  return ranked;
}

uint64_t CountProfile::sum(uint64_t sim::KernelCounts::*member) const {
  uint64_t total = 0;
  for (const Row &row : counts.kernels)
    total += row.second.*member;
  return total;
}

static double divide(uint64_t count, uint64_t by) {
  return by == 0 ? 0 : static_cast<double>(count) / by;
}

static double getActiveShare(const sim::KernelCounts &kernel) {
  constexpr uint64_t kWarpSize = 32;
  return divide(kernel.participants,
                kWarpSize * (kernel.requests + kernel.sharedRequests));
}

void CountProfile::print(raw_ostream &os, int64_t calls) const {
  auto each = [&](uint64_t count) { return llvm::divideCeil(count, calls); };
  os << llvm::formatv(
      "Counts for one call, not times. Kernels run: {0}. The host's "
      "launches: {1}, graph launches: {2}, waits: {3}\n",
      each(sum(&sim::KernelCounts::runs)), each(counts.launches),
      each(counts.graphLaunches), each(counts.waits));
  os << "   sectors  share /request /needed conflicts active     runs   blocks "
        " kernel\n";
  uint64_t sectors = sum(&sim::KernelCounts::sectors);
  for (const Row *row : rankKernels()) {
    const sim::KernelCounts &kernel = row->second;
    const Source &source = sources.at(row->first);
    os << llvm::formatv("{0,10} {1,6:P1} {2,8:F1} {3,7:F2} {4,9} {5,6:P0} "
                        "{6,8} {7,8}  {8} at {9}\n",
                        each(kernel.sectors), divide(kernel.sectors, sectors),
                        divide(kernel.sectors, kernel.requests),
                        divide(kernel.sectors, kernel.neededSectors),
                        each(kernel.bankConflicts), getActiveShare(kernel),
                        each(kernel.runs), kernel.blocks, source.description,
                        source.location);
  }
}

llvm::json::Object CountProfile::toJson(int64_t calls) const {
  auto each = [&](uint64_t count) { return divide(count, calls); };
  llvm::json::Array kernels;
  for (const Row *row : rankKernels()) {
    const sim::KernelCounts &kernel = row->second;
    const Source &source = sources.at(row->first);
    kernels.push_back(
        llvm::json::Object{{"name", row->first},
                           {"location", toUtf8(source.location)},
                           {"description", source.description},
                           {"blocks", kernel.blocks},
                           {"threads", kernel.threads},
                           {"runs", each(kernel.runs)},
                           {"requests", each(kernel.requests)},
                           {"bytes", each(kernel.bytes)},
                           {"sectors", each(kernel.sectors)},
                           {"needed_sectors", each(kernel.neededSectors)},
                           {"shared_requests", each(kernel.sharedRequests)},
                           {"bank_conflicts", each(kernel.bankConflicts)},
                           {"active_threads", getActiveShare(kernel)}});
  }
  return llvm::json::Object{
      {"kernels", std::move(kernels)},
      {"counts",
       llvm::json::Object{{"kernel_runs", each(sum(&sim::KernelCounts::runs))},
                          {"launches", each(counts.launches)},
                          {"graph_launches", each(counts.graphLaunches)},
                          {"waits", each(counts.waits)}}}};
}
