//===- Generate.cpp - The Generate phase for GPUs -------------------------===//
//
// Each kernel's body on tensors becomes one `gpu.launch`. The host cannot touch
// device memory, so copies and stores first become kernels too. Then:
//
// 1. Placement.h picks the kernels that run in a lone block.
// 2. RowGroups.h finds those of the others that share a launch, one after
//    another with barriers between them.
// 3. A matrix product or convolution with a launch of its own is emitted in
//    tiles (EmitProduct.cpp), and any other loop nest as items (EmitItems.cpp).
//    A generic that fits no nest runs in one thread.
//
// The pass runs before Plan, which must keep all the buffers of one launch
// apart.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Shapes.h"
#include "CodeGen/Elements/BufferForm.h"
#include "CodeGen/Elements/LongSums.h"
#include "CodeGen/GPU/Alignment.h"
#include "CodeGen/GPU/Emitters.h"
#include "CodeGen/GPU/Machine.h"
#include "CodeGen/GPU/Placement.h"
#include "CodeGen/GPU/RowGroups.h"
#include "CodeGen/GPU/WritesAsKernels.h"
#include "exg/Conversion/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::exg {
#define GEN_PASS_DEF_GENERATEGPUPASS
#include "exg/Conversion/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

namespace {
/// Replaces some kernels by one in buffer form, which holds one launch.
class LaunchGenerator {
public:
  LaunchGenerator(ArrayRef<KernelOp> kernels, Alignments &alignments);

  /// Several kernels need a `grid`.
  LogicalResult generate(std::optional<Grid> grid);

private:
  SmallVector<Value> getOperands(KernelOp kernel) const;
  KernelBindings bind(KernelOp kernel);
  void emitInTurn(Grid grid);
  LogicalResult emitAlone(KernelOp kernel, std::optional<Grid> grid);

  ArrayRef<KernelOp> kernels;
  Alignments &alignments;
  OpBuilder builder;
  KernelOp generated;
  /// From the operands of `generated` to its arguments.
  IRMapping arguments;
};
} // namespace

LaunchGenerator::LaunchGenerator(ArrayRef<KernelOp> kernels,
                                 Alignments &alignments)
    : kernels(kernels), alignments(alignments), builder(kernels.back()) {
  SetVector<Value> inputs, outputs;
  SmallVector<Location> locations;
  for (KernelOp kernel : kernels) {
    for (Value input : kernel.getInputs())
      if (!outputs.contains(input))
        inputs.insert(input);
    outputs.insert_range(kernel.getOutputs());
    locations.push_back(kernel.getLoc());
  }
  generated = KernelOp::create(builder, builder.getFusedLoc(locations),
                               TypeRange(), inputs.getArrayRef(),
                               outputs.getArrayRef(), ArrayRef<int64_t>(),
                               KernelOp(kernels.back()).getCopyReasonAttr());
  Block *body = builder.createBlock(&generated.getBodyRegion());
  for (Value operand : generated.getOperands())
    arguments.map(operand,
                  body->addArgument(operand.getType(), operand.getLoc()));
  builder.setInsertionPoint(
      YieldOp::create(builder, generated.getLoc(), ValueRange()));
}

SmallVector<Value> LaunchGenerator::getOperands(KernelOp kernel) const {
  return llvm::map_to_vector(kernel.getOperands(), [&](Value operand) {
    return arguments.lookup(operand);
  });
}

KernelBindings LaunchGenerator::bind(KernelOp kernel) {
  auto align = [&](Value operand) -> int64_t {
    return isa<MemRefType>(operand.getType()) ? alignments.get(operand) : 0;
  };
  return bindOperands(builder, kernel, getOperands(kernel),
                      llvm::map_to_vector(kernel.getOperands(), align));
}

void LaunchGenerator::emitInTurn(Grid grid) {
  BlockBuilder block(builder, generated.getLoc(), grid);
  for (KernelOp kernel : kernels) {
    if (kernel != kernels.front())
      block.barrier();
    KernelSpace space = *KernelSpace::get(kernel);
    emitItems(block, space,
              ItemMapping::choose(KernelWork(kernel, space), grid),
              bind(kernel));
  }
}

LogicalResult LaunchGenerator::emitAlone(KernelOp kernel,
                                         std::optional<Grid> grid) {
  Location loc = kernel.getLoc();
  std::optional<KernelSpace> space = KernelSpace::get(kernel);
  if (!space) {
    BlockBuilder block(builder, loc, grid.value_or(Grid{1, 1}));
    LogicalResult result = failure();
    block.buildIf(block.buildIsBelow(block.thread, 1), [&] {
      result = emitScalarLoops(builder, kernel, getOperands(kernel));
    });
    return result;
  }

  KernelWork work(kernel, *space);
  if (std::optional<Product> product =
          grid ? std::nullopt : Product::find(work)) {
    ProductTiling tiling = ProductTiling::choose(*product);
    BlockBuilder block(builder, loc,
                       {tiling.countBlocks(*product), nvidia::kBlockThreads});
    emitProduct(block, *space, *product, tiling, bind(kernel));
    return success();
  }
  ItemMapping mapping = ItemMapping::choose(work, grid);
  BlockBuilder block(builder, loc, mapping.grid);
  emitItems(block, *space, mapping, bind(kernel));
  return success();
}

LogicalResult LaunchGenerator::generate(std::optional<Grid> grid) {
  std::optional<KernelSpace> space = KernelSpace::get(kernels.front());
  bool isOpen = space && space->isOpen();
  if (kernels.size() > 1)
    emitInTurn(*grid);
  else if (failed(emitAlone(kernels.front(), grid)))
    return failure();
  for (KernelOp kernel : kernels)
    kernel.erase();
  sumInBlocks(generated, isOpen);
  captureOuterValues(generated);
  removeRepeatedOps(generated);
  return success();
}

static SmallVector<KernelOp> findValueForms(ModuleOp module) {
  SmallVector<KernelOp> kernels;
  module.walk([&](KernelOp kernel) {
    if (kernel.hasValueForm())
      kernels.push_back(kernel);
  });
  return kernels;
}

static LogicalResult generate(ModuleOp module, const Calls &calls,
                              bool separateLaunches) {
  llvm::for_each(calls.getCalleesFirst(), turnWritesIntoKernels);
  for (KernelOp kernel : findValueForms(module)) {
    if (failed(checkGeneratable(kernel)))
      return failure();
    if (llvm::all_of(kernel.getOutputs(), [](Value output) {
          return llvm::is_contained(findShape(output), 0);
        }))
      kernel.erase();
  }

  DenseSet<Operation *> lone;
  if (!separateLaunches)
    lone = findLoneBlockKernels(calls);
  Alignments alignments(calls);
  for (GraphOp graph : calls.getCalleesFirst())
    for (const RowGroup &group : findRowGroups(graph, lone))
      if (failed(
              LaunchGenerator(group.kernels, alignments).generate(group.grid)))
        return failure();
  for (KernelOp kernel : findValueForms(module)) {
    std::optional<Grid> grid;
    if (lone.contains(kernel))
      grid = {1, nvidia::kLoneBlockThreads};
    if (failed(LaunchGenerator(kernel, alignments).generate(grid)))
      return failure();
  }
  return success();
}

namespace {
struct GenerateGpu : exg::impl::GenerateGpuPassBase<GenerateGpu> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Calls> calls = Calls::analyze(getOperation());
    if (failed(calls) ||
        failed(generate(getOperation(), *calls, separateLaunches)))
      signalPassFailure();
  }
};
} // namespace
