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
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Generate.h"

#include "CodeGen/CPU/LoopEmitter.h"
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

LogicalResult exg::generateForCpu(KernelOp kernel) {
  if (failed(checkGeneratable(kernel)))
    return failure();
  Location loc = kernel.getLoc();
  OpBuilder builder(kernel.getContext());
  Region generated;
  Block *body =
      builder.createBlock(&generated, {}, kernel.getOperandTypes(),
                          SmallVector<Location>(kernel.getNumOperands(), loc));
  std::optional<KernelSpace> space = KernelSpace::get(kernel);
  if (space) {
    Tiling tiling = chooseTiling(kernel, *space, TargetDescription::of(kernel));
    // Whoever runs the tasks must know how many there are.
    OpBuilder outside(kernel);
    emitLoops(builder, loc, *space, tiling,
              bindOperands(builder, kernel, body->getArguments()),
              buildSize(outside, loc, tiling.tasks));
  } else if (failed(emitScalarLoops(builder, kernel, body->getArguments()))) {
    return failure();
  }
  YieldOp::create(builder, loc, ValueRange());
  kernel.getBodyRegion().takeBody(generated);
  sumInBlocks(kernel, space && space->isOpen());
  captureOuterValues(kernel);
  removeRepeatedOps(kernel);
  return success();
}

namespace {
struct GenerateCpu : exg::impl::GenerateCpuPassBase<GenerateCpu> {
  void runOnOperation() override {
    WalkResult walk = getOperation().walk([](KernelOp kernel) {
      return WalkResult(kernel.hasValueForm() ? generateForCpu(kernel)
                                              : success());
    });
    if (walk.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
