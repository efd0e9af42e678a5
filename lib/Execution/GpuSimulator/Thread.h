//===- Thread.h - A simulated GPU thread ------------------------*- C++ -*-===//
//
// Each thread is a coroutine, which suspends where it must wait for others. An
// instruction that the host lacks becomes a call of a function here.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_EXECUTION_GPUSIMULATOR_THREAD_H
#define EXG_EXECUTION_GPUSIMULATOR_THREAD_H

#include "Execution/GpuSimulator/Memory.h"
#include "llvm/Support/Allocator.h"

#include <cstring>

namespace mlir::exg::sim {

constexpr unsigned kWarpSize = 32;

/// What the threads of a block have in common.
struct BlockState {
  Memory &memory;
  std::vector<char> shared = {};
  /// Holds the coroutines.
  llvm::BumpPtrAllocator frames = {};
  uint32_t number = 0;
  /// The first thing that went wrong.
  std::string fault = {};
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

  /// The place in the kernel where it waits, or zero once it has ended.
  uint32_t site;
  /// What its warp is to do there; null at a barrier.
  Instruction awaited;
  void *coroutine;
};

} // namespace mlir::exg::sim

#endif // EXG_EXECUTION_GPUSIMULATOR_THREAD_H
