//===- Outline.h - Moving runs of ops to the device -------------*- C++ -*-===//

#ifndef EXG_CODEGEN_GPU_OUTLINE_H
#define EXG_CODEGEN_GPU_OUTLINE_H

#include "CodeGen/GPU/DeviceRuns.h"

namespace mlir::exg {

/// A graph that the threads of a GPU kernel all execute.
struct KernelGraph {
  /// Counts the arguments that the host gives.
  size_t countPassed() const {
    return GraphOp(graph).getNumArguments() - loadedWords.size();
  }

  GraphOp graph;
  Grid grid;
  int64_t sharedBytes;
  /// Whether it is more than a straight line of launches and scalars.
  bool hasControl;
  /// The words of the mailbox that give its last arguments, and those that take
  /// its results.
  SmallVector<int64_t> loadedWords, storedWords;
  /// The argument that tells how many blocks have work, if the host passes one.
  std::optional<size_t> usedBlocks;
};

/// The graphs of a module, after its runs have been outlined.
struct Outlined {
  using Step = ResidentLoop::Step;

  /// Replaces each run by a call of a graph in `device`. Equal runs share one.
  /// The other steps of a resident loop become calls too, of no graph.
  static Outlined create(DeviceRuns &runs, const Calls &calls,
                         gpu::GPUModuleOp device);

  SmallVector<KernelGraph> kernels;
  /// For each of those calls. The number of a launch is that of its kernel.
  DenseMap<Operation *, Step> steps;
  /// Copies of the graphs that kernels call, callees first.
  SmallVector<GraphOp> callees;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_OUTLINE_H
