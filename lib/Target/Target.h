//===- Target.h - The machine that passes decide for ------------*- C++ -*-===//
//
// A target is resolved once, from a name to an `exg.target` on the module.
// Every later decision reads it as a `TargetDescription`, and none asks the
// host.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TARGET_TARGET_H
#define EXG_TARGET_TARGET_H

#include "exg/IR/Dialect.h"

namespace mlir::exg {

constexpr int64_t kCacheLineBytes = 64;

/// The GPUs that exg compiles for, as LLVM names the oldest of them.
constexpr StringLiteral kGpuTriple = "nvptx64-nvidia-cuda", kGpuName = "sm_80";

/// What an `exg.target` says, and what follows from that.
struct TargetDescription {
  /// Describes the target of the module around `op`.
  static TargetDescription of(Operation *op);

  bool isGpu;
  int64_t threads;
  int64_t vectorBytes;
  int64_t numVectorRegisters;
  int64_t firstLevelCacheBytes;
  int64_t secondLevelCacheBytes;
};

/// A CPU or GPU, as LLVM names it.
struct Machine {
  /// The CPU of this process, with all the features that code may use.
  static Machine getHost();
  /// Takes "host", "generic" or `kGpuName`.
  static std::optional<Machine> find(StringRef name);

  /// Returns `target` for this machine. Its threads stay, and its caches do
  /// unless a CPU is exchanged for a GPU.
  TargetAttr replaceIn(TargetAttr target) const;

  std::string triple, cpu, features;
};

} // namespace mlir::exg

#endif // EXG_TARGET_TARGET_H
