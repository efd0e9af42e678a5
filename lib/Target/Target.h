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
#include "llvm/Support/Error.h"

namespace mlir::exg {

constexpr int64_t kCacheLineBytes = 64;

/// The GPUs that exg compiles for, as LLVM names the oldest of them.
constexpr StringLiteral kGpuTriple = "nvptx64-nvidia-cuda", kGpuName = "sm_80";

/// The instructions that add the products of four pairs of bytes to each 32-bit
/// lane.
enum class DotInstructions {
  None,
  /// AVX2 and AVX-512 BW get there by way of pairs in 16 bits.
  X86Pairs,
  X86Vnni,
  ArmDot,
  /// I8MM adds the form for mixed signs.
  ArmMixedDot,
  /// The DSP extension of 32-bit Arm has one lane, and takes pairs in 16 bits.
  ArmHalves,
  TensorCores
};

/// How vectors of `i32` are best multiplied to 64 bits.
enum class WideProducts { Plain, EvenLanes, UpperHalves };

/// What an `exg.target` says, and what follows from that.
struct TargetDescription {
  /// Describes the target of the module around `op`.
  static TargetDescription of(Operation *op);

  /// Whether `dots` take bytes that are unsigned or signed like this.
  bool canDot(bool isFirstUnsigned, bool isSecondUnsigned) const;

  /// Returns the elements of so many bytes that are computed at once.
  int64_t countLanes(int64_t elementBytes, bool isFloat) const;
  /// Returns `asked`, or for 0 what gives each thread's share of a tile room in
  /// its cache.
  int64_t chooseTileBytes(uint64_t asked) const;

  bool isGpu;
  int64_t threads;
  bool optimizesSize;
  int64_t addressBits;
  /// No buffer may be larger, nor all of a call together.
  int64_t mostBytes;
  /// Zero if there are no vectors.
  int64_t vectorBytes;
  /// The vectors of 32-bit Arm flush subnormal floats to zero, so they are used
  /// only for integers.
  bool hasFloatVectors;
  int64_t numVectorRegisters, numScalarRegisters;
  int64_t firstLevelCacheBytes;
  int64_t secondLevelCacheBytes;
  DotInstructions dots;
  /// The width of the vectors that `dots` take on a CPU.
  int64_t dotBytes;
  WideProducts wideProducts;
};

/// A CPU or GPU, as LLVM names it.
struct Machine {
  /// The CPU of this process, with all the features that code may use.
  static Machine getHost();
  /// Takes "host", "generic", `kGpuName`, or a CPU of the host's architecture.
  static llvm::Expected<Machine> find(StringRef name);

  /// Returns `target` for this machine. Its threads stay, and its caches do
  /// unless a CPU is exchanged for a GPU.
  TargetAttr replaceIn(TargetAttr target) const;

  std::string triple, cpu, features;
};

} // namespace mlir::exg

#endif // EXG_TARGET_TARGET_H
