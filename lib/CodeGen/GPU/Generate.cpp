//===- Generate.cpp - The Generate phase for GPUs -------------------------===//
//
// Each kernel's body on tensors becomes one `gpu.launch`. The host cannot touch
// device memory, so copies and stores first become kernels too. Then:
//
// 1. Placement.h picks the kernels that run in a lone block.
// 2. RowGroups.h finds those of the others that share a launch, one after
//    another with barriers between them.
// 3. A matrix product or convolution with a launch of its own is emitted in
//    tiles (EmitProduct.cpp), as is a transpose (EmitTransposition.cpp), and
//    any other loop nest as items (EmitItems.cpp). A reduction that several
//    blocks share takes a second launch. Each collective op has an emitter of
//    its own. A generic that fits no nest runs in one thread.
//
// The pass runs before Plan, which must keep all the buffers of one launch
// apart.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Shapes.h"
#include "CodeGen/Elements/BufferForm.h"
#include "CodeGen/GPU/LaunchBuilder.h"
#include "CodeGen/GPU/Placement.h"
#include "CodeGen/GPU/RowGroups.h"
#include "CodeGen/GPU/WritesAsKernels.h"
#include "IR/Collectives.h"
#include "Transforms/ExtentBuilders.h"
#include "exg/Conversion/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::exg {
#define GEN_PASS_DEF_GENERATEGPUPASS
#include "exg/Conversion/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

namespace {
/// Builds the launches of one kernel, ahead of it.
class KernelGenerator {
public:
  KernelGenerator(KernelOp kernel, Alignments &alignments, bool isLone)
      : kernel(kernel), alignments(alignments), builder(kernel) {
    if (isLone)
      lone = {1, nvidia::kLoneBlockThreads};
  }

  LogicalResult run();

private:
  using Emit =
      function_ref<void(BlockBuilder &, const KernelBindings &, const Parts *)>;

  /// With several `parts`, adds the launch that combines them.
  void launch(const Grid &grid, Emit emit, const KernelWork *work = nullptr,
              int64_t parts = 1);
  void generateItems(const KernelWork &work);
  void generateProduct(const KernelWork &work, const Product &product);
  void generateNest(const KernelWork &work);
  LogicalResult generateScalarLoops();

  KernelOp kernel;
  Alignments &alignments;
  OpBuilder builder;
  std::optional<Grid> lone;
};
} // namespace

void KernelGenerator::launch(const Grid &grid, Emit emit,
                             const KernelWork *work, int64_t parts) {
  auto build = [&](const Grid &grid, Emit emit, Value buffer,
                   LaunchBuilder::PartsUse use) {
    LaunchBuilder launch(builder, kernel, alignments, buffer, use);
    launch.build(grid, [&](BlockBuilder &block) {
      std::optional<Parts> bound;
      if (buffer)
        bound = launch.bindParts();
      emit(block, launch.bind(kernel), bound ? &*bound : nullptr);
    });
  };
  if (parts == 1)
    return build(grid, emit, nullptr, LaunchBuilder::PartsUse::Reads);

  const KernelSpace &space = work->space;
  Extents shape = {parts};
  llvm::append_range(
      shape, ArrayRef(space.exactExtents).take_front(space.numParallelDims));
  auto type = MemRefType::get(
      llvm::map_to_vector(shape, std::mem_fn(&Extent::getStatic)),
      getElementTypeOrSelf(space.reduction->getResult(0)));
  Value buffer = memref::AllocOp::create(
      builder, kernel.getLoc(), type,
      buildOpenSizes(builder, kernel.getLoc(), type, shape));
  build(grid, emit, buffer, LaunchBuilder::PartsUse::Writes);
  ItemMapping mapping = ItemMapping::chooseForParts(*work, parts);
  build(
      mapping.grid,
      [&](BlockBuilder &block, const KernelBindings &bindings,
          const Parts *all) {
        emitItems(block, space, mapping, bindings, all);
      },
      buffer, LaunchBuilder::PartsUse::Reads);
}

void KernelGenerator::generateItems(const KernelWork &work) {
  ItemMapping mapping = ItemMapping::choose(work, alignments, lone);
  launch(
      mapping.grid,
      [&](BlockBuilder &block, const KernelBindings &bindings,
          const Parts *parts) {
        emitItems(block, work.space, mapping, bindings, parts);
      },
      &work, mapping.parts);
}

/// An open side may be thin, as in each step of a decoder. The host then
/// chooses between tiles and items.
void KernelGenerator::generateProduct(const KernelWork &work,
                                      const Product &product) {
  OpBuilder::InsertionGuard guard(builder);
  if (!product.left.own.exact.getConstant() ||
      !product.right.own.exact.getConstant()) {
    ImplicitLocOpBuilder host(kernel.getLoc(), builder);
    Value side = buildExtent(
        host, host.getLoc(),
        Extent::min(product.left.own.exact, product.right.own.exact));
    auto branch = IfOp::create(
        host, TypeRange(),
        arith::CmpIOp::create(
            host, arith::CmpIPredicate::slt, side,
            buildExtent(host, host.getLoc(), product.getMinSide())));
    auto enter = [&](Region &arm) {
      builder.createBlock(&arm);
      builder.setInsertionPoint(
          YieldOp::create(builder, host.getLoc(), ValueRange()));
    };
    enter(branch.getThenRegion());
    generateItems(work);
    enter(branch.getElseRegion());
  }
  ProductTiling tiling = ProductTiling::choose(product);
  launch(
      Grid::cover(tiling.countTiles(product)),
      [&](BlockBuilder &block, const KernelBindings &bindings,
          const Parts *parts) {
        emitProduct(block, work.space, product, tiling, bindings, parts);
      },
      &work, tiling.parts);
}

void KernelGenerator::generateNest(const KernelWork &work) {
  if (lone)
    return generateItems(work);
  if (std::optional<Product> product = Product::find(work, alignments))
    return generateProduct(work, *product);
  std::optional<Transposition> transposition = Transposition::find(work);
  if (!transposition)
    return generateItems(work);
  launch(
      Grid::cover(transposition->countTiles(work.space)),
      [&](BlockBuilder &block, const KernelBindings &bindings, const Parts *) {
        emitTransposition(block, work.space, *transposition, bindings);
      });
}

LogicalResult KernelGenerator::generateScalarLoops() {
  LogicalResult result = failure();
  LaunchBuilder launch(builder, kernel, alignments);
  launch.build(lone.value_or(Grid{1, 1}), [&](BlockBuilder &block) {
    block.buildIf(block.buildIsBelow(block.thread, 1), [&] {
      result =
          emitScalarLoops(block.builder, kernel, launch.getOperands(kernel));
    });
  });
  return result;
}

LogicalResult KernelGenerator::run() {
  if (Operation *op = findCollective(kernel)) {
    KernelSpace space = *KernelSpace::get(kernel, getCollectedTensors(op));
    TypeSwitch<Operation *>(op).Case<PutOp, ScanRunsOp, SortRunsOp>(
        [&](auto typed) {
          Collective<decltype(typed)> collective{typed, space};
          launch(lone.value_or(chooseGrid(collective)),
                 [&](BlockBuilder &block, const KernelBindings &bindings,
                     const Parts *) {
                   emitCollective(block, collective, bindings);
                 });
        });
    return success();
  }
  std::optional<KernelSpace> space = KernelSpace::get(kernel);
  if (!space)
    return generateScalarLoops();
  generateNest(KernelWork(kernel, *space));
  return success();
}

static void generateInTurn(const RowGroup &group, Alignments &alignments) {
  OpBuilder builder(group.kernels.back());
  LaunchBuilder launch(builder, group.kernels, alignments);
  launch.build(group.grid, [&](BlockBuilder &block) {
    for (KernelOp kernel : group.kernels) {
      if (kernel != group.kernels.front())
        block.barrier();
      KernelSpace space = *KernelSpace::get(kernel);
      emitItems(block, space,
                ItemMapping::choose(KernelWork(kernel, space), alignments,
                                    group.grid),
                launch.bind(kernel));
    }
  });
  for (KernelOp kernel : group.kernels)
    kernel.erase();
}

static LogicalResult checkCollective(KernelOp kernel, Operation *op) {
  if (failed(checkBuffers(kernel)))
    return failure();
  std::optional<KernelSpace> space =
      KernelSpace::get(kernel, getCollectedTensors(op));
  if (!space || space->reduction || kernel.getBand())
    return op->emitOpError(
        "needs operands that its kernel can compute element by element");
  auto put = dyn_cast<PutOp>(op);
  if (put && !findUpdatedInput(kernel) &&
      !put.getDest().getDefiningOp<tensor::EmptyOp>())
    return op->emitOpError("needs a destination that is empty, or an input of "
                           "its kernel that nothing else reads");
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
    Operation *collective = findCollective(kernel);
    if (failed(collective ? checkCollective(kernel, collective)
                          : checkGeneratable(kernel)))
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
    for (const RowGroup &group : findRowGroups(graph, lone, alignments))
      generateInTurn(group, alignments);
  for (KernelOp kernel : findValueForms(module)) {
    if (failed(
            KernelGenerator(kernel, alignments, lone.contains(kernel)).run()))
      return failure();
    kernel.erase();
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
