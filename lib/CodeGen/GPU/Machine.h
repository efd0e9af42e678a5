//===- Machine.h - What the cost models assume of a GPU ---------*- C++ -*-===//
//
// The figures are round ones for sm_80 and sm_90, from NVIDIA's architecture
// guides. The warp, the widest load and the shared memory are requirements; the
// rest only steer choices.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_CODEGEN_GPU_MACHINE_H
#define EXG_CODEGEN_GPU_MACHINE_H

#include <cstdint>

namespace mlir::exg::nvidia {

constexpr int64_t kWarpSize = 32;
/// The widest load or store. Every buffer of an entry point is aligned to it.
constexpr int64_t kVectorBytes = 16;
/// Memory moves in sectors of 32 bytes, so of this many f32.
constexpr int64_t kSectorElements = 8;
/// The least that any GPU from sm_80 on gives one block.
constexpr int64_t kMaxSharedBytes = int64_t{99} << 10;

/// The threads of a block that is one of many.
constexpr int64_t kBlockThreads = 256;
/// The threads of a block that runs alone. Only launches of one such block are
/// merged.
constexpr int64_t kLoneBlockThreads = 512;
/// The threads that a multiprocessor must have registers for, which leaves each
/// thread 128. Two blocks then hide each other's waits at barriers.
constexpr int64_t kResidentThreads = 512;

constexpr int64_t kMultiprocessors = 108;
/// So many blocks keep all of them busy.
constexpr int64_t kEnoughBlocks = 4 * kMultiprocessors;
/// What one multiprocessor does in a cycle.
constexpr double kInstructionsPerCycle = 128, kBytesPerCycle = 64;

constexpr double kLoadCycles = 600;
/// From one kernel of a CUDA graph to the next.
constexpr double kLaunchCycles = 3000;
/// To the host and back.
constexpr double kReadBackCycles = 15000;

} // namespace mlir::exg::nvidia

#endif // EXG_CODEGEN_GPU_MACHINE_H
