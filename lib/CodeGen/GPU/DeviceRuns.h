//===- DeviceRuns.h - Deciding which ops each GPU kernel holds --*- C++ -*-===//
//
// A launch of many blocks is a kernel on its own. From a launch of a lone block
// or a load, a kernel runs on for as long as one block can do the ops, be they
// checks, branches, loops or calls. Whatever the host can compute without
// waiting for the device stays with the host.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_CODEGEN_GPU_DEVICERUNS_H
#define EXG_CODEGEN_GPU_DEVICERUNS_H

#include "Analysis/Calls.h"
#include "CodeGen/GPU/ItemMapping.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::exg {

/// The ops that one GPU kernel executes.
struct DeviceRun {
  /// Of one block, in order. What lies between them has no effects and does not
  /// depend on them.
  SmallVector<Operation *> ops;
  /// What they use from outside, apart from constants and the arena.
  SetVector<Value> arguments;
  Grid grid;
};

struct DeviceRuns {
  /// All kernels of the module hold a launch.
  static DeviceRuns find(const Calls &calls);

  SmallVector<DeviceRun, 0> runs;
  /// The graphs that the host executes: entry points and what they call outside
  /// the runs, callees first.
  SmallVector<GraphOp> hostGraphs;
};

/// A kernel also takes the arena, the variables and the constants.
constexpr size_t kNumStorageArguments = 3;

/// Returns the launch of a generated kernel, if it has one with a static grid
/// along x alone.
gpu::LaunchOp getLaunch(KernelOp kernel);

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_DEVICERUNS_H
