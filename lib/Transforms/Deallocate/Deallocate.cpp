//===- Deallocate.cpp - Freeing what stays on the heap --------------------===//
//
// Ownership.h finds the buffers that each function has to free. A local one is
// freed after its last use, and Release.h frees those that travel.
//
// Upstream's deallocation would refuse a loop of blocks, and would copy a
// result that lies in an argument.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Structure.h"
#include "IR/Locations.h"
#include "Transforms/Blocks.h"
#include "Transforms/Deallocate/Release.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::exg {
#define GEN_PASS_DEF_DEALLOCATEPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

static void forEachRegionWithFlags(func::FuncOp function,
                                   function_ref<void(Region &)> visit) {
  function.walk([&](Operation *op) {
    for (Region &region : op->getRegions())
      if (!region.empty() && canPassFlags(region))
        visit(region);
  });
}

static LogicalResult report(Ownership::Kept kept) {
  std::string keeper =
      describeOp(kept.keeper->getName(), kept.keeper->getLoc());
  if (kept.isHandedOn) {
    emitRemark(kept.buffer.getLoc())
        << "this buffer is not freed here: " << keeper << " hands it on";
    return success();
  }
  return emitError(kept.buffer.getLoc())
         << "this buffer would leak, since " << keeper
         << " may keep it; lower that op between exg-bufferize and "
            "exg-deallocate, or mark the allocation with "
            "bufferization.manual_deallocation";
}

static LogicalResult deallocate(func::FuncOp function,
                                const Contracts &contracts) {
  const Contract &contract = contracts.at(function.getNameAttr());
  std::optional<Ownership> ownership(std::in_place, function, contracts);
  bool hasTravellers =
      contract.isNew.any() || !ownership->getTravellers().empty();
  if (hasTravellers) {
    if (Operation *jump = findUnknownJump(function))
      return jump->emitOpError("needs BranchOpInterface, since its function "
                               "must return new buffers to indirect calls");
    forEachRegionWithFlags(function, splitEdges);
    ownership.emplace(function, contracts);
  }

  if (llvm::count_if(ownership->getKept(),
                     [](auto kept) { return failed(report(kept)); }))
    return failure();
  OpBuilder builder(function);
  for (auto [buffer, lastUser] : ownership->getLocals()) {
    builder.setInsertionPointAfter(lastUser);
    buildDealloc(builder, buffer);
  }
  if (!hasTravellers)
    return success();
  LogicalResult result = releaseTravellers(function, *ownership, contract);
  forEachRegionWithFlags(function, rejoinEdges);
  return result;
}

namespace {
struct Deallocate : exg::impl::DeallocatePassBase<Deallocate> {
  void runOnOperation() override {
    Contracts contracts = inferContracts(FunctionOrder(getOperation()));
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (!function.isExternal() && failed(deallocate(function, contracts)))
        return signalPassFailure();
  }
};
} // namespace
