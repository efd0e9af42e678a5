//===- Outline.h - Moving runs of ops to the device -------------*- C++ -*-===//

#ifndef EXG_CODEGEN_GPU_OUTLINE_H
#define EXG_CODEGEN_GPU_OUTLINE_H

#include "CodeGen/GPU/DeviceRuns.h"

namespace mlir::exg {

/// A graph that the threads of a GPU kernel all execute.
struct KernelGraph {
  GraphOp graph;
  Grid grid;
  int64_t sharedBytes;
  /// Whether it is more than a straight line of launches and scalars.
  bool hasControl;
};

/// The graphs of a module, after its runs have been outlined.
struct Outlined {
  /// Replaces each run by a call of a graph in `device`. Equal runs share one.
  static Outlined create(ArrayRef<DeviceRun> runs, const Calls &calls,
                         gpu::GPUModuleOp device);

  SmallVector<KernelGraph> kernels;
  /// For each of those calls, the position of its kernel.
  DenseMap<Operation *, unsigned> launches;
  /// Copies of the graphs that kernels call, callees first.
  SmallVector<GraphOp> callees;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_OUTLINE_H
