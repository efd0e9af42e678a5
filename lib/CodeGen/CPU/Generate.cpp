//===- Generate.cpp - The Generate phase for CPUs -------------------------===//
//
// A kernel comes in *value form*: its operands are buffers, but its body is
// still ops on tensors. It leaves in *buffer form*, as loops that load and
// store:
//
//   exg.kernel {                     exg.kernel {
//     %s = generic { sum of a * b }    for each tile of the results:
//     %y = generic { relu %s }    =>     %s = scf.for { load, multiply, add }
//     exg.yield %y                       store relu(%s)
//   }                                }
//
// KernelSpace.h finds the one loop nest, Tiling.h decides how to cut it, and
// LoopEmitter.h builds it. A generic that fits no such nest gets scalar loops.
// Along an open dimension the loops count their tiles in the call.
// In a loop that becomes a wavefront, a kernel computes a band of its rows.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Generate.h"

#include "CodeGen/CPU/SharedKernels.h"
#include "CodeGen/CPU/Tasks.h"
#include "CodeGen/CPU/WavefrontLoops.h"
#include "CodeGen/CPU/WholeVectors.h"
#include "CodeGen/CPU/WideProducts.h"
#include "CodeGen/Elements/BufferForm.h"
#include "CodeGen/Elements/LongSums.h"
#include "Transforms/ExtentBuilders.h"
#include "exg/Conversion/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::exg {
#define GEN_PASS_DEF_GENERATECPUPASS
#include "exg/Conversion/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

LogicalResult exg::generateForCpu(KernelOp kernel,
                                  std::optional<RowRange> rows) {
  if (failed(checkGeneratable(kernel)))
    return failure();
  Location loc = kernel.getLoc();
  OpBuilder builder(kernel.getContext());
  Region generated;
  Block *body =
      builder.createBlock(&generated, {}, kernel.getOperandTypes(),
                          SmallVector<Location>(kernel.getNumOperands(), loc));
  TargetDescription target = TargetDescription::of(kernel);
  std::optional<KernelSpace> space = KernelSpace::get(kernel);
  if (space) {

    Tiling tiling = chooseTiling(kernel, *space, target);
    if (rows)
      shareRowsAmongThreads(tiling, *space, target);
    // Whoever runs the tasks must know how many there are.
    OpBuilder outside(kernel);
    emitLoops(builder, loc, *space, tiling,
              bindOperands(builder, kernel, body->getArguments()),
              buildSize(outside, loc, tiling.tasks), rows);
  } else if (failed(emitScalarLoops(builder, kernel, body->getArguments()))) {
    return failure();
  }
  YieldOp::create(builder, loc, ValueRange());
  kernel.getBodyRegion().takeBody(generated);
  sumInBlocks(kernel, space && space->isOpen());
  rewriteWideProducts(kernel, target);
  captureOuterValues(kernel);
  removeRepeatedOps(kernel);
  return success();
}

static SmallVector<Wavefront> findWavefronts(GraphOp graph,
                                             int64_t cacheBytes) {
  SmallVector<Wavefront> fronts;
  std::optional<BufferAliases> aliases;
  graph.walk([&](ForOp loop) {
    if (!aliases)
      aliases.emplace(graph);
    if (std::optional<Wavefront> front =
            Wavefront::find(loop, *aliases, cacheBytes))
      fronts.push_back(*front);
  });
  return fronts;
}

namespace {
struct GenerateCpu : exg::impl::GenerateCpuPassBase<GenerateCpu> {
  using Base::Base;

  void runOnOperation() override {
    GraphOp graph = getOperation();
    TargetDescription target = TargetDescription::of(graph);
    accessWholeVectors(graph);
    if (target.optimizesSize)
      passDifferingConstants(graph);
    DenseMap<Operation *, RowRange> ranges;
    for (const Wavefront &front :
         findWavefronts(graph, target.chooseTileBytes(tileBytes)))
      replaceByLoops(front, ranges);

    WalkResult walk = graph.walk([&](KernelOp kernel) -> WalkResult {
      if (!kernel.hasValueForm())
        return success();
      auto rows = ranges.find(kernel);
      return rows == ranges.end() ? generateForCpu(kernel)
                                  : generateForCpu(kernel, rows->second);
    });
    if (walk.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
