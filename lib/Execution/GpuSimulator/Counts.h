//===- Counts.h - What decides speed, without a clock -----------*- C++ -*-===//
//
// A *request* is one load or store of a warp: those of its threads that come
// from one instruction in one trip of the loops around it. In device memory it
// moves whole *sectors* of 32 bytes. Shared memory has 32 *banks* of four
// bytes, and a request takes a further turn for each *conflict*: another word
// of a bank that is already busy. The rules are those of NVIDIA's guide to
// Nsight Compute.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_EXECUTION_GPUSIMULATOR_COUNTS_H
#define EXG_EXECUTION_GPUSIMULATOR_COUNTS_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace mlir::exg::sim {

/// For all runs of a kernel.
struct KernelCounts {
  uint64_t runs = 0, blocks = 0, threads = 0;
  /// In device memory. `bytes` counts each thread's, and `neededSectors` what
  /// each request would move if its distinct bytes lay together.
  uint64_t requests = 0, bytes = 0, sectors = 0, neededSectors = 0;
  uint64_t sharedRequests = 0, bankConflicts = 0;
  /// The threads that take part, over the requests of both kinds.
  uint64_t participants = 0;
};

struct Counts {
  /// Where the simulator counts the work that this thread waits for, or null.
  static Counts *&getCurrent();

  /// By name.
  std::map<std::string, KernelCounts> kernels;
  /// What the host does: it launches single kernels and graphs, and waits.
  uint64_t launches = 0, graphLaunches = 0, waits = 0;
};

/// Sorts the accesses of a warp's threads, which run one after another, into
/// requests.
class RequestLog {
public:
  explicit RequestLog(KernelCounts &counts) : counts(counts) {}

  /// Accesses of one `request` have the same size and alignment.
  void note(uint64_t request, uint32_t lane, uint64_t address, uint64_t bytes,
            uint64_t alignment, bool isShared);
  /// Counts the requests so far. Call it once all threads have come equally
  /// far.
  void flush();

private:
  struct Access {
    uint64_t address;
    uint32_t lane;
  };
  struct Request {
    uint64_t bytes, alignment;
    bool isShared;
    llvm::SmallVector<Access, 32> accesses;
  };

  void countSectors(const Request &request, uint64_t offset, uint64_t bytes);
  void countConflicts(const Request &request, uint64_t offset, uint64_t bytes);

  KernelCounts &counts;
  std::vector<Request> requests;
  llvm::DenseMap<std::pair<uint64_t, unsigned>, size_t> positions;
};

} // namespace mlir::exg::sim

#endif // EXG_EXECUTION_GPUSIMULATOR_COUNTS_H
