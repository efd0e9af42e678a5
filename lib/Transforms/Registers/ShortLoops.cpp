//===- ShortLoops.cpp - Unrolling the short loops in others ---------------===//

#include "Transforms/Registers/ShortLoops.h"

#include "IR/Carries.h"
#include "Transforms/Registers/Unrolling.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::exg;

/// Whether `op` takes or replaces a part of a small tensor, at a run-time
/// place.
static bool indexesSmallTensor(Operation *op, const RegisterLimits &limits) {
  if (isa<tensor::ExtractSliceOp>(op))
    return limits.isSmall(op->getOperand(0).getType()) && !canUnroll(op);
  if (auto extract = dyn_cast<tensor::ExtractOp>(op))
    return limits.isSmall(extract.getTensor().getType()) &&
           !getConstantIntValues(getAsOpFoldResult(extract.getIndices()));
  return isa<tensor::InsertOp, tensor::InsertSliceOp>(op) &&
         limits.isSmall(op->getResult(0).getType()) && !canUnroll(op);
}

static bool isWorthUnrolling(ForOp loop, const Packing &packing,
                             const RegisterLimits &limits) {
  constexpr int64_t kMostTrips = 16, kOpsInAllTrips = 8;
  std::optional<int64_t> trips = countTrips(loop);
  if (!trips || *trips > kMostTrips)
    return false;
  bool gains = false;
  int64_t steps = 0;
  for (Operation &op : loop.getBody()->without_terminator()) {
    gains |= indexesSmallTensor(&op, limits);
    auto generic = dyn_cast<linalg::GenericOp>(op);
    if (!generic &&
        (isa<CallOp>(op) || (op.getNumRegions() != 0 && !canUnroll(&op))))
      return false;
    std::optional<int64_t> own =
        generic ? limits.findSteps(generic, packing) : 1;
    if (!own)
      return false;
    steps += *own;
  }
  return gains && *trips * steps <= kOpsInAllTrips * limits.steps;
}

static void unrollLoop(ForOp loop) {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  SmallVector<Value> carries(loop.getInitValues());
  for (int64_t trip : llvm::seq(*countTrips(loop))) {
    int64_t counter = *getConstantIntValue(loop.getLowerBound()) +
                      trip * *getConstantIntValue(loop.getStep());
    IRMapping mapping;
    mapping.map(loop.getCounter(),
                arith::ConstantIndexOp::create(builder, counter).getResult());
    mapping.map(loop.getRegionIterArgs(), carries);
    for (Operation &op : loop.getBody()->without_terminator())
      builder.clone(op, mapping);
    for (auto [carry, next] :
         llvm::zip_equal(carries, getForwardedValues(loop.getBodyRegion())))
      carry = mapping.lookupOrDefault(next.get());
  }
  loop.replaceAllUsesWith(carries);
  loop.erase();
}

bool exg::unrollShortLoops(Region &region, bool isRepeated,
                           const Packing &packing,
                           const RegisterLimits &limits) {
  SmallVector<ForOp> loops;
  visitRepeated(region, isRepeated, [&](Operation *op, bool) {
    auto loop = dyn_cast<ForOp>(op);
    if (loop && (isRepeated || isInLoop(loop)) &&
        isWorthUnrolling(loop, packing, limits))
      loops.push_back(loop);
  });
  llvm::for_each(loops, unrollLoop);
  return !loops.empty();
}
