//===- Needs.cpp - What an op asks of the device --------------------------===//

#include "CodeGen/GPU/Needs.h"

#include "Analysis/Structure.h"
#include "IR/Carries.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

static Value getMostBlocks(gpu::LaunchOp launch) {
  auto least = launch.getGridSizeX().getDefiningOp<arith::MinUIOp>();
  return least && isa<BlockArgument>(least.getLhs()) ? least.getRhs()
                                                     : launch.getGridSizeX();
}

gpu::LaunchOp exg::getLaunch(KernelOp kernel) {
  auto launches = kernel.getBody()->getOps<gpu::LaunchOp>();
  if (!llvm::hasSingleElement(launches))
    return nullptr;
  gpu::LaunchOp launch = *launches.begin();
  gpu::KernelDim3 grid = launch.getGridSizeOperandValues();
  gpu::KernelDim3 block = launch.getBlockSizeOperandValues();
  auto isConstant = [](Value value) {
    return matchPattern(value, m_Constant());
  };
  auto isOne = [](Value value) { return matchPattern(value, m_One()); };
  bool isStatic =
      isConstant(getMostBlocks(launch)) &&
      llvm::all_of(launch->getOperands().drop_front(), isConstant) &&
      llvm::all_of(std::array{grid.y, grid.z, block.y, block.z}, isOne) &&
      launch.getBody().hasOneBlock() &&
      llvm::all_of(launch.getBody().getArguments(),
                   std::mem_fn(&BlockArgument::use_empty));
  return isStatic ? launch : nullptr;
}

Grid exg::getGrid(KernelOp kernel) {
  gpu::LaunchOp launch = getLaunch(kernel);
  return {*getConstantIntValue(getMostBlocks(launch)),
          *getConstantIntValue(launch.getBlockSizeX())};
}

Value exg::getUsedBlocks(KernelOp kernel) {
  auto least = getLaunch(kernel).getGridSizeX().getDefiningOp<arith::MinUIOp>();
  return least ? kernel.getOperand(
                     cast<BlockArgument>(least.getLhs()).getArgNumber())
               : nullptr;
}

void Needs::add(const Needs &other) {
  inlined = std::min(inlined + other.inlined, kMaxInlined + 1);
  launches |= other.launches;
  loads |= other.loads;
  loops |= other.loops;
  manyBlocks |= other.manyBlocks;
  host |= other.host;
}

NeedsAnalysis::NeedsAnalysis(const Calls &calls) : calls(calls) {
  // In this order, a long chain of calls does not nest the recursion.
  for (GraphOp graph : calls.getCalleesFirst())
    get(graph);
}

Needs NeedsAnalysis::get(Operation *op) {
  if (auto found = known.find(op); found != known.end())
    return found->second;
  Needs needs;
  if (auto kernel = dyn_cast<KernelOp>(op)) {
    Grid grid = getGrid(kernel);
    needs.inlined = 1;
    needs.launches = true;
    needs.manyBlocks =
        grid.blocks != 1 || grid.threads != nvidia::kLoneBlockThreads;
    return needs;
  }
  if (auto call = dyn_cast<CallOp>(op)) {
    needs.inlined = 1;
    needs.add(get(calls.getCallee(call)));
    return needs;
  }
  needs.loads = isa<memref::LoadOp>(op);
  needs.loops = isLoop(op);
  needs.host = isBarrier(op);
  if (op->getNumRegions() == 0)
    return needs;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      needs.add(get(&nested));
  return known[op] = needs;
}

bool NeedsAnalysis::isFree(Operation *op) {
  Needs needs = get(op);
  return !needs.any() && !needs.loops && !isa<CallOp>(op) &&
         (isa<SlotOp>(op) || isMemoryEffectFree(op));
}
