//===- Thread.h - A simulated GPU thread ------------------------*- C++ -*-===//
//
// Each thread is a coroutine, which suspends where it must wait for others. An
// instruction that the host lacks becomes a call of a function here.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_EXECUTION_GPUSIMULATOR_THREAD_H
#define EXG_EXECUTION_GPUSIMULATOR_THREAD_H

#include "Execution/GpuSimulator/Counts.h"
#include "Execution/GpuSimulator/Memory.h"
#include "llvm/Support/Allocator.h"

#include <cstring>

namespace mlir::exg::sim {

constexpr unsigned kWarpSize = 32;

/// What the threads of a block have in common.
struct BlockState {
  Memory &memory;
  /// Stands for bytes that a kernel must not rely on.
  char garbage;
  /// Null unless requests are counted.
  RequestLog *log;
  std::vector<char> shared = {};
  /// Holds the coroutines.
  llvm::BumpPtrAllocator frames = {};
  uint32_t number = 0;
  /// The first thing that went wrong.
  std::string fault = {};
};

/// A `cp.async` that has not been waited for.
struct PendingCopy {
  char *target;
  llvm::SmallVector<char, 16> bytes;
  /// The number of groups that were committed before it.
  uint64_t group;
};

struct Thread;
/// Takes a thread, or the first of a warp.
using Instruction = void (*)(Thread *);

struct Thread {
  template <typename T>
  T get(unsigned position) const {
    T value;
    std::memcpy(&value, &words[position], sizeof value);
    return value;
  }
  template <typename T>
  void set(unsigned position, T value) {
    std::memcpy(&words[position], &value, sizeof value);
  }

  /// Returns where an access lands in host memory. A bad one is a fault, and
  /// lands somewhere harmless.
  char *access(uint64_t address, uint64_t bytes, uint64_t alignment,
               bool isWrite);

  /// The operands of an instruction, and then its results. Compiled code
  /// expects them first in the struct.
  std::array<uint64_t, 16> words;
  BlockState *block;
  uint32_t number;
  /// Tells the request that its present access belongs to.
  uint64_t request;

  std::vector<PendingCopy> pendingCopies;
  uint64_t committedGroups;

  /// The place in the kernel where it waits, or zero once it has ended.
  uint32_t site;
  /// What its warp is to do there; null at a barrier.
  Instruction awaited;
  void *coroutine;
};

} // namespace mlir::exg::sim

#endif // EXG_EXECUTION_GPUSIMULATOR_THREAD_H
