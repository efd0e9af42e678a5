//===- Needs.h - What an op asks of the device ------------------*- C++ -*-===//

#ifndef EXG_CODEGEN_GPU_NEEDS_H
#define EXG_CODEGEN_GPU_NEEDS_H

#include "Analysis/Calls.h"
#include "CodeGen/GPU/Grid.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::exg {

/// Returns the launch of a generated kernel, if it has one along x alone. Its
/// grid must be static, or the less of an input and a constant.
gpu::LaunchOp getLaunch(KernelOp kernel);
/// Returns the largest grid.
Grid getGrid(KernelOp kernel);
/// Returns the input that tells how many of its blocks have work, or null.
Value getUsedBlocks(KernelOp kernel);

/// What an op asks, in its regions and callees too.
struct Needs {
  /// The launches and calls of one kernel, which are all inlined. This bounds
  /// the time that LLVM and the driver take to compile it.
  static constexpr int64_t kMaxInlined = 256;

  void add(const Needs &other);
  bool any() const { return launches || loads; }
  bool fitOneKernel() const {
    return !manyBlocks && !host && inlined <= kMaxInlined;
  }

  int64_t inlined = 0;
  bool launches = false, loads = false, loops = false, manyBlocks = false;
  /// Only the host can report a failure with its numbers.
  bool host = false;
};

/// All kernels of the module must hold a launch.
class NeedsAnalysis {
public:
  explicit NeedsAnalysis(const Calls &calls);

  Needs get(Operation *op);
  /// Whether `op` is arithmetic on scalars or a view, which the host and any
  /// kernel can work out for themselves.
  bool isFree(Operation *op);

private:
  const Calls &calls;
  DenseMap<Operation *, Needs> known;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_NEEDS_H
