//===- Alignment.h - How far buffers are known to be aligned ----*- C++ -*-===//

#ifndef EXG_CODEGEN_GPU_ALIGNMENT_H
#define EXG_CODEGEN_GPU_ALIGNMENT_H

#include "Analysis/Calls.h"
#include "CodeGen/Elements/KernelWork.h"

namespace mlir::exg {

/// Follows a buffer back through views, branches, loops and calls.
class Alignments {
public:
  explicit Alignments(const Calls &calls) : calls(calls) {}

  /// Returns a power of two, at most the widest access, that divides the
  /// address of the first element of `buffer`.
  int64_t get(Value buffer);

  /// Returns how many neighbours along `dim` one instruction can load or store
  /// for `access`. A thread that took more would take them one by one, and each
  /// request of its warp would use only part of its sectors.
  int64_t countLanes(const KernelWork &work, const TensorAccess &access,
                     unsigned dim);
  /// The same for all accesses of `work`.
  int64_t countLanes(const KernelWork &work, unsigned dim);

private:
  /// Adds the buffers that `buffer` may start in. Returns a divisor of its
  /// distance from their starts, or of its address if there are none.
  int64_t findSources(Value buffer, SmallVectorImpl<Value> &sources) const;

  const Calls &calls;
  DenseMap<Value, int64_t> known;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_ALIGNMENT_H
