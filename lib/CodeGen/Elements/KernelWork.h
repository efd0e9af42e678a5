//===- KernelWork.h - What a kernel loads and computes ----------*- C++ -*-===//

#ifndef EXG_CODEGEN_ELEMENTS_KERNELWORK_H
#define EXG_CODEGEN_ELEMENTS_KERNELWORK_H

#include "Analysis/KernelSpace.h"

namespace mlir::exg {

/// What the targets base their choice of loops on.
struct KernelWork {
  /// `kernel` is in value form, on buffers. Open loops count at their typical
  /// trips.
  KernelWork(KernelOp kernel, const KernelSpace &space);

  /// Returns how often the kernel's loops make `access`.
  double countTrips(const TensorAccess &access) const;
  /// Counts arithmetic, where a function such as `exp` takes `mathCost` steps.
  double countOperations(double mathCost) const;
  /// Counts loads, stores and arithmetic, as if nothing were a vector.
  double countInstructions() const;

  const KernelSpace &space;
  /// The accesses that reach memory, each with its buffer in place of a tensor.
  /// Those of the outputs come last.
  SmallVector<TensorAccess> memoryAccesses;
  int64_t widestElementBytes = 1;
  bool hasFloats = false;
  bool isVectorizable = true;
};

/// Returns by how many elements a memory access moves with one step along
/// `dim`.
int64_t getStride(const TensorAccess &access, unsigned dim);

} // namespace mlir::exg

#endif // EXG_CODEGEN_ELEMENTS_KERNELWORK_H
