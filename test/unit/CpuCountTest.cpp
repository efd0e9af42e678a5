//===- CpuCountTest.cpp - Tests of reading a CPU quota --------------------===//

#include "Support/CpuCount.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"
#include "gtest/gtest.h"

using llvm::StringRef;
namespace fs = llvm::sys::fs;

/// Returns the quota on a system that has only these files.
static std::optional<unsigned>
findQuota(llvm::ArrayRef<std::pair<StringRef, StringRef>> files) {
  llvm::SmallString<128> root;
  EXPECT_FALSE(fs::createUniqueDirectory("exg", root));
  for (auto [name, text] : files) {
    std::string path = (root + name).str();
    std::error_code error =
        fs::create_directories(llvm::sys::path::parent_path(path));
    llvm::raw_fd_ostream(path, error) << text << '\n';
  }
  std::optional<unsigned> quota = mlir::exg::findCpuQuota(root);
  EXPECT_FALSE(fs::remove_directories(root));
  return quota;
}

TEST(CpuQuota, IsAbsentWithoutControlGroups) {
  EXPECT_EQ(findQuota({}), std::nullopt);
}

TEST(CpuQuota, IsAbsentIfUnlimited) {
  EXPECT_EQ(findQuota({{"/proc/self/cgroup", "0::/\n3:cpu,cpuacct:/"},
                       {"/sys/fs/cgroup/cpu.max", "max 100000"},
                       {"/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                       {"/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
            std::nullopt);
}

TEST(CpuQuota, IsRoundedUp) {
  for (auto [text, cpus] : {std::pair("50000 100000", 1U),
                            {"200000 100000", 2U},
                            {"250000 100000", 3U}})
    EXPECT_EQ(findQuota({{"/proc/self/cgroup", "0::/"},
                         {"/sys/fs/cgroup/cpu.max", text}}),
              cpus);
}

TEST(CpuQuota, IsTheTightestOnTheWayUp) {
  EXPECT_EQ(findQuota({{"/proc/self/cgroup", "0::/pod/box/job"},
                       {"/sys/fs/cgroup/pod/cpu.max", "800000 100000"},
                       {"/sys/fs/cgroup/pod/box/cpu.max", "300000 100000"},
                       {"/sys/fs/cgroup/pod/box/job/cpu.max", "max 100000"},
                       {"/sys/fs/cgroup/other/cpu.max", "100000 100000"}}),
            3U);
}

TEST(CpuQuota, IsFoundWhereAContainerMountsItsOwnGroupOfVersion1) {
  EXPECT_EQ(findQuota({{"/proc/self/cgroup",
                        "5:cpuset:/docker/1\n4:cpu,cpuacct:/docker/1"},
                       {"/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000"},
                       {"/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
            4U);
}
