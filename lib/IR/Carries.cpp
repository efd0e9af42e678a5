//===- Carries.cpp - The values that an exg loop carries ------------------===//

#include "IR/Carries.h"

#include "exg/IR/Ops.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::exg;

SmallVector<Value, 3> Carry::getValues() const {
  SmallVector<Value, 3> values(arguments.begin(), arguments.end());
  values.push_back(result);
  return values;
}

bool Carry::isInvariant() const {
  for (auto [argument, next] : llvm::zip_equal(arguments, forwarded))
    if (next->get() != argument && next->get() != init->get())
      return false;
  return true;
}

bool exg::isLoop(Operation *op) { return isa<ForOp, WhileOp>(op); }

MutableArrayRef<OpOperand> exg::getForwardedValues(Region &region) {
  return region.front().getTerminator()->getOpOperands().take_back(
      region.getParentOp()->getNumResults());
}

bool exg::isInLoop(Operation *op) {
  return op->getParentOfType<ForOp>() || op->getParentOfType<WhileOp>();
}

std::optional<int64_t> exg::countTrips(Operation *loop) {
  auto counted = dyn_cast<ForOp>(loop);
  if (!counted || !isa<YieldOp>(counted.getBody()->getTerminator()))
    return std::nullopt;
  std::optional<int64_t> first = getConstantIntValue(counted.getLowerBound()),
                         end = getConstantIntValue(counted.getUpperBound()),
                         step = getConstantIntValue(counted.getStep());
  if (!first || !end || step <= 0)
    return std::nullopt;
  std::optional<int64_t> span = llvm::checkedSub(*end, *first);
  if (!span)
    return std::nullopt;
  return std::max<int64_t>(llvm::divideCeilSigned(*span, *step), 0);
}

SmallVector<Carry> exg::getCarries(Operation *loop) {
  unsigned count = loop->getNumResults();
  SmallVector<Carry> carries(count);
  for (auto [position, carry] : llvm::enumerate(carries)) {
    carry.init = &loop->getOpOperands().take_back(count)[position];
    carry.result = loop->getResult(position);
    for (Region &region : loop->getRegions()) {
      carry.arguments.push_back(
          region.getArguments().take_back(count)[position]);
      carry.forwarded.push_back(&getForwardedValues(region)[position]);
    }
  }
  return carries;
}

Carry exg::appendCarry(RewriterBase &rewriter, Operation *loop, Value init) {
  OperationState state(loop->getLoc(), loop->getName(), loop->getOperands(),
                       loop->getResultTypes(), loop->getAttrs());
  state.addOperands(init);
  state.addTypes(init.getType());
  for (Region &region : loop->getRegions()) {
    Value argument = region.addArgument(init.getType(), loop->getLoc());
    Operation *terminator = region.front().getTerminator();
    terminator->insertOperands(terminator->getNumOperands(), argument);
    state.addRegion()->takeBody(region);
  }
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(loop);
  Operation *extended = rewriter.create(state);
  rewriter.replaceOp(loop, extended->getResults().drop_back());
  return getCarries(extended).back();
}

/// Widens a mask over the carries to a list of `size` that ends in them.
static llvm::BitVector alignToEnd(llvm::BitVector mask, unsigned size) {
  unsigned leading = size - mask.size();
  mask.resize(size);
  mask <<= leading;
  return mask;
}

Operation *exg::eraseCarries(RewriterBase &rewriter, Operation *loop,
                             const llvm::BitVector &selected) {
  auto eraseOperands = [&](Operation *op) {
    rewriter.modifyOpInPlace(op, [&] {
      op->eraseOperands(alignToEnd(selected, op->getNumOperands()));
    });
  };
  for (Region &region : loop->getRegions()) {
    eraseOperands(region.front().getTerminator());
    region.front().eraseArguments(
        alignToEnd(selected, region.getNumArguments()));
  }
  eraseOperands(loop);
  return rewriter.eraseOpResults(loop, selected);
}

void exg::retypeCarry(RewriterBase &rewriter, const Carry &carry, Type type,
                      CarryConversion pack, CarryConversion unpack) {
  OpBuilder::InsertionGuard guard(rewriter);
  Operation *loop = carry.init->getOwner();
  for (OpOperand *operand :
       llvm::concat<OpOperand *const>(ArrayRef(carry.init), carry.forwarded)) {
    rewriter.setInsertionPoint(operand->getOwner());
    Value packed = pack(rewriter, loop->getLoc(), operand->get());
    rewriter.modifyOpInPlace(operand->getOwner(),
                             [&] { operand->set(packed); });
  }
  for (Value value : carry.getValues()) {
    auto uses = llvm::to_vector(llvm::make_pointer_range(value.getUses()));
    rewriter.modifyOpInPlace(loop, [&] { value.setType(type); });
    rewriter.setInsertionPointAfterValue(value);
    Value unpacked = unpack(rewriter, loop->getLoc(), value);
    for (OpOperand *use : uses)
      rewriter.modifyOpInPlace(use->getOwner(), [&] { use->set(unpacked); });
  }
}
