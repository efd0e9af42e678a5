//===- CpuCount.cpp - How many threads can run at once --------------------===//

#include "Support/CpuCount.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Threading.h"

using namespace mlir;

using llvm::StringRef;
using llvm::Twine;

/// A missing file sets no quota, like an empty one.
static std::string readText(const Twine &path) {
  auto file = llvm::MemoryBuffer::getFileAsStream(path);
  return file ? (*file)->getBuffer().trim().str() : "";
}

/// Version 2 of control groups has one file for what version 1 has two.
static std::optional<unsigned> readQuota(const Twine &group, bool isUnified) {
  std::string text = isUnified ? readText(group + "/cpu.max")
                               : readText(group + "/cpu.cfs_quota_us") + " " +
                                     readText(group + "/cpu.cfs_period_us");
  auto [first, second] = StringRef(text).split(' ');
  uint64_t quota = 0, period = 0;
  // No quota is "max" or -1.
  if (!llvm::to_integer(first, quota) || !llvm::to_integer(second, period) ||
      period == 0)
    return std::nullopt;
  return std::clamp<uint64_t>(llvm::divideCeil(quota, period), 1, UINT32_MAX);
}

std::optional<unsigned> exg::findCpuQuota(StringRef root) {
  std::optional<unsigned> tightest;
  std::string groups = readText(root + "/proc/self/cgroup");
  for (StringRef line : llvm::split(groups, '\n')) {
    auto [controllers, group] = line.split(':').second.split(':');
    bool isUnified = controllers.empty();
    if (!isUnified && !llvm::is_contained(llvm::split(controllers, ','), "cpu"))
      continue;
    // A container may have its own group mounted as the topmost.
    for (; !group.empty(); group = llvm::sys::path::parent_path(group))
      if (std::optional<unsigned> quota = readQuota(
              root + "/sys/fs/cgroup" + (isUnified ? "" : "/cpu") + group,
              isUnified))
        tightest = std::min(*quota, tightest.value_or(*quota));
  }
  return tightest;
}

unsigned exg::countUsableCpus() {
  unsigned allowed = llvm::hardware_concurrency().compute_thread_count();
  return std::min(allowed, findCpuQuota("").value_or(allowed));
}
