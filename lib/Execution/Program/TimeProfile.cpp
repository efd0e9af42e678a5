//===- TimeProfile.cpp - Timing the kernels on a CPU ----------------------===//

#include "Execution/Program/Profile.h"

#include "Analysis/Shapes.h"
#include "Analysis/Structure.h"
#include "CodeGen/Elements/KernelWork.h"
#include "IR/Locations.h"
#include "IR/Sizes.h"
#include "Report/ReportPage.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>
#include <deque>

using namespace mlir;
using namespace mlir::exg;

using Clock = std::chrono::steady_clock;

namespace {
/// A kernel or a copy. `flops` and `bytes` are those of one run.
struct Site {
  std::string location, description;
  double flops = 0, bytes = 0;
  int64_t runs = 0;
  Clock::duration time{};
};

class TimeProfile final : public Profile {
public:
  void watch(PassManager &planning, PassManager &) override;
  /// Puts clock readings around the kernels and copies.
  void instrument(ModuleOp planned) override;
  void print(raw_ostream &os, int64_t calls) const override;
  llvm::json::Object toJson(int64_t calls) const override;

private:
  SmallVector<const Site *> rankSites() const;

  DenseMap<Operation *, Site> counted;
  std::deque<Site> sites;
};
} // namespace

std::unique_ptr<Profile> Profile::ofTimes() {
  return std::make_unique<TimeProfile>();
}

//===----------------------------------------------------------------------===//
// Work
//===----------------------------------------------------------------------===//

/// The work of an op with open sizes is not counted.
static double countBytes(Operation *op) {
  double bytes = 0;
  for (Type type : op->getOperandTypes()) {
    if (isOpen(type))
      return 0;
    if (auto buffer = dyn_cast<MemRefType>(type); buffer && hasByteSize(buffer))
      bytes += getByteSize(type);
  }
  return bytes;
}

void TimeProfile::watch(PassManager &planning, PassManager &) {
  visitBefore(planning, "exg-generate-cpu", [this](Operation *graph) {
    graph->walk([&](KernelOp kernel) {
      if (!kernel.hasValueForm())
        return;
      Site &site = counted[kernel] = {"", describe(kernel)};
      if (std::optional<KernelSpace> space = KernelSpace::get(kernel);
          space && !space->isOpen())
        site.flops = KernelWork(kernel, *space).countOperations(/*mathCost=*/1);
    });
  });
}

//===----------------------------------------------------------------------===//
// Time
//===----------------------------------------------------------------------===//

static void startClock(Site *site) {
  ++site->runs;
  site->time -= Clock::now().time_since_epoch();
}

static void stopClock(Site *site) {
  site->time += Clock::now().time_since_epoch();
}

static void buildCall(OpBuilder &builder, Location loc,
                      void (*function)(Site *), Site &site) {
  Type pointer = builder.getType<LLVM::LLVMPointerType>();
  auto buildAddress = [&](auto *address) -> Value {
    Value bits = LLVM::ConstantOp::create(builder, loc, builder.getI64Type(),
                                          reinterpret_cast<intptr_t>(address));
    return LLVM::IntToPtrOp::create(builder, loc, pointer, bits);
  };
  auto type = LLVM::LLVMFunctionType::get(builder.getType<LLVM::LLVMVoidType>(),
                                          pointer);
  LLVM::CallOp::create(builder, loc, type,
                       ValueRange{buildAddress(function), buildAddress(&site)});
}

void TimeProfile::instrument(ModuleOp planned) {
  planned.getContext()->loadDialect<LLVM::LLVMDialect>();
  SmallVector<Operation *> ops;
  visitOutsideKernels(planned, [&](Operation *op) {
    if (isa<CopyOp, KernelOp>(op))
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    Site &site = sites.emplace_back();
    if (isa<KernelOp>(op))
      site = counted.lookup(op);
    else
      site.description = "copy";
    site.location = describeLocation(op->getLoc());
    site.bytes = countBytes(op);
    OpBuilder builder(op);
    buildCall(builder, op->getLoc(), startClock, site);
    builder.setInsertionPointAfter(op);
    buildCall(builder, op->getLoc(), stopClock, site);
  }
  counted.clear();
}

//===----------------------------------------------------------------------===//
// Output
//===----------------------------------------------------------------------===//

static double getSeconds(const Site &site) {
  return std::chrono::duration<double>(site.time).count();
}

SmallVector<const Site *> TimeProfile::rankSites() const {
  SmallVector<const Site *> ranked;
  for (const Site &site : sites)
    if (site.runs != 0)
      ranked.push_back(&site);
  llvm::stable_sort(
      ranked, [](const Site *a, const Site *b) { return a->time > b->time; });
  return ranked;
}

void TimeProfile::print(raw_ostream &os, int64_t calls) const {
  double total = 0;
  for (const Site &site : sites)
    total += getSeconds(site);
  os << "        ms  share     runs  GFLOP/s     GB/s  kernel\n";
  for (const Site *site : rankSites()) {
    double seconds = getSeconds(*site);
    double runsPerNanosecond = seconds > 0 ? site->runs / seconds / 1e9 : 0;
    os << llvm::formatv(
        "{0,10:F3} {1,6:P1} {2,8} {3,8:F1} {4,8:F1}  {5} at {6}\n",
        seconds * 1e3 / calls, total > 0 ? seconds / total : 0,
        llvm::divideCeil(site->runs, calls), site->flops * runsPerNanosecond,
        site->bytes * runsPerNanosecond, site->description, site->location);
  }
}

llvm::json::Object TimeProfile::toJson(int64_t calls) const {
  llvm::json::Array list;
  for (const Site *site : rankSites()) {
    double runs = static_cast<double>(site->runs) / calls;
    list.push_back(llvm::json::Object{{"location", toUtf8(site->location)},
                                      {"description", site->description},
                                      {"runs", runs},
                                      {"seconds", getSeconds(*site) / calls},
                                      {"flops", site->flops * runs},
                                      {"bytes", site->bytes * runs}});
  }
  return llvm::json::Object{{"kernels", std::move(list)}};
}
