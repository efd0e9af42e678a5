//===- DeviceRuns.h - Deciding which ops each GPU kernel holds --*- C++ -*-===//
//
// A launch of many blocks is a kernel on its own. From a launch of a lone block
// or a load, a kernel runs on for as long as one block can do the ops, be they
// checks, branches, loops or calls. Whatever the host can compute without
// waiting for the device stays with the host. A loop in which it would wait
// becomes resident if it can.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_CODEGEN_GPU_DEVICERUNS_H
#define EXG_CODEGEN_GPU_DEVICERUNS_H

#include "CodeGen/GPU/ResidentLoops.h"

#include <variant>

namespace mlir::exg {

struct DeviceRuns {
  /// All kernels of the module hold a launch.
  static DeviceRuns find(const Calls &calls);

  /// In order. The ops of a run lie in one block, and what lies between them
  /// has no effects and does not depend on them.
  std::vector<std::variant<DeviceRun, ResidentLoop>> runs;
  /// The graphs that the host executes: entry points and what they call outside
  /// the runs, callees first.
  SmallVector<GraphOp> hostGraphs;
};

/// Returns the results of the ops of `run` that others use.
SmallVector<Value> findResults(const DeviceRun &run);

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_DEVICERUNS_H
