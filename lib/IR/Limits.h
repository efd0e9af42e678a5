//===- Limits.h - The largest programs that exg takes -----------*- C++ -*-===//

#ifndef EXG_IR_LIMITS_H
#define EXG_IR_LIMITS_H

#include <cstdint>

namespace mlir::exg {

// docs/reference/limits.md states these.

/// As in NumPy.
constexpr int64_t kMaxRank = 64;

/// The regions around an op in its function. MLIR walks them by recursion.
constexpr int64_t kMaxRegionDepth = 256;

/// The conditions around an op that Import clones, each of which doubles it.
constexpr int64_t kMaxRotatedDepth = 8;

/// The regions and calls around an op, from an entry point down.
constexpr int64_t kMaxCallDepth = 10'000;

/// The ops in the copies that give a function with dynamic shapes to its
/// callers, beyond the first copy of each.
constexpr int64_t kMaxSpecializedOps = 100'000;

/// In MLIR text, whose parser recurses at each. A region may take two.
constexpr int64_t kMaxBracketDepth = 4 * kMaxRegionDepth;

/// The scratch of one kernel that lies on the stack, and so outside the plan.
constexpr int64_t kMaxKernelStackBytes = 4096;

} // namespace mlir::exg

#endif // EXG_IR_LIMITS_H
