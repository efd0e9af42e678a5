//===- RotateShiftRegisters.cpp - An index moves, and no rows -------------===//
//
// A delay line or the context of a streaming convolution drops its oldest rows
// in each step. As it is written, that copies all the others. ShiftRegister.h
// finds such state, and Ring.h keeps it in place. This file applies them to the
// carries of loops and to variables.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Constants.h"
#include "IR/Carries.h"
#include "IR/Inference.h"
#include "IR/Rings.h"
#include "IR/Sizes.h"
#include "Target/Target.h"
#include "Transforms/DeadOps.h"
#include "Transforms/Shifts/Ring.h"
#include "Transforms/TensorBuilders.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::exg {
#define GEN_PASS_DEF_ROTATESHIFTREGISTERSPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

/// Returns the loop that takes the place of `loop`.
static Operation *rotateCarry(Operation *loop, size_t position) {
  Carry carry = getCarries(loop)[position];
  std::optional<ShiftRegister> shift = ShiftRegister::find(
      carry.arguments.front(), carry.forwarded.front()->get());
  if (!shift)
    return loop;
  // New carries make the operands of the terminator move.
  int64_t firstSlot = Ring(*shift, *carry.forwarded.front()).getFirstSlot();
  IRRewriter rewriter(loop);
  ImplicitLocOpBuilder builder(loop->getLoc(), loop);
  Value slot = arith::ConstantIndexOp::create(builder, firstSlot);
  Carry slots = appendCarry(rewriter, loop, slot);
  loop = slots.result.getOwner();
  carry = getCarries(loop)[position];
  Ring ring(*shift, *carry.forwarded.front());

  builder.setInsertionPoint(loop);
  carry.init->set(ring.buildStore(builder, carry.init->get()));
  auto uses = llvm::to_vector(llvm::make_pointer_range(carry.result.getUses()));
  builder.setInsertionPointAfter(loop);
  carry.result.setType(ring.type);
  Value last = ring.buildValue(builder, {carry.result, slots.result});
  for (OpOperand *use : uses)
    use->set(last);

  carry.arguments.front().setType(ring.type);
  Ring::State next =
      ring.buildStep({carry.arguments.front(), slots.arguments.front()});
  carry.forwarded.front()->set(next.store);
  slots.forwarded.front()->set(next.slot);
  eraseDeadOps(loop);
  return loop;
}

static ElementsAttr buildInitialStore(ElementsAttr value, RankedTensorType type,
                                      const RingLayout &layout, int64_t slot) {
  if (auto splat = dyn_cast<SplatElementsAttr>(value))
    return splat.resizeSplat(type);
  return cast<ElementsAttr>(
      createResource(type, "ring", [&](MutableArrayRef<char> store) {
        SmallVector<char> scratch;
        ArrayRef<char> bytes = getBytes(value, scratch);
        layout.forEachRun(
            type, slot, [&](int64_t inStore, int64_t inValue, int64_t count) {
              llvm::copy(bytes.slice(inValue, count), store.begin() + inStore);
            });
      }));
}

static void rotateVariable(VariableOp variable, ReadOp read, WriteOp write,
                           SymbolTable &symbols) {
  std::optional<ShiftRegister> shift =
      ShiftRegister::find(read, write.getValue());
  if (!shift || write->getBlock() != read->getBlock() ||
      !hasBytes(variable.getInitialValue()))
    return;
  Ring ring(*shift, write.getValueMutable());
  ImplicitLocOpBuilder builder(variable.getLoc(), variable);
  auto slotType = RankedTensorType::get({}, builder.getI64Type());
  auto slots =
      VariableOp::create(builder, (variable.getName() + ".slot").str(),
                         DenseElementsAttr::get(slotType, ring.getFirstSlot()));
  slots->remove();
  StringAttr name = symbols.insert(slots, Block::iterator(variable));
  RingLayout layout{name, shift->axis, shift->rows, ring.period,
                    ring.getDistanceToState()};
  variable.setInitialValueAttr(buildInitialStore(
      variable.getInitialValue(), ring.type, layout, ring.getFirstSlot()));
  layout.attachTo(variable);

  builder.setInsertionPoint(read);
  Value store = ReadOp::create(builder, ring.type, variable.getName());
  Value stored = buildFirstElement(builder, read.getLoc(),
                                   ReadOp::create(builder, slotType, name));
  Value slot =
      arith::IndexCastOp::create(builder, builder.getIndexType(), stored);
  Ring::State next = ring.buildStep({store, slot});
  write.getValueMutable().set(next.store);
  builder.setInsertionPoint(write);
  stored = arith::IndexCastOp::create(builder, builder.getI64Type(), next.slot);
  WriteOp::create(builder, Type(), name,
                  buildFill(builder, write.getLoc(), slotType, stored));
  eraseDeadOps(write->getParentOp());
}

/// A variable that is set in other ways too stays as it is.
static void rotateVariables(ModuleOp module) {
  llvm::MapVector<StringAttr, SmallVector<Operation *, 2>> accesses;
  module.walk([&](Operation *op) {
    if (isa<ReadOp, WriteOp>(op))
      accesses[op->getAttrOfType<FlatSymbolRefAttr>("variable").getAttr()]
          .push_back(op);
  });
  SymbolTable symbols(module);
  for (auto &[name, ops] : accesses)
    if (ops.size() == 2 && isa<ReadOp>(ops[0]) && isa<WriteOp>(ops[1]))
      rotateVariable(symbols.lookup<VariableOp>(name), cast<ReadOp>(ops[0]),
                     cast<WriteOp>(ops[1]), symbols);
}

namespace {
struct RotateShiftRegisters
    : exg::impl::RotateShiftRegistersPassBase<RotateShiftRegisters> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SmallVector<Operation *> loops;
    module.walk([&](ForOp loop) { loops.push_back(loop); });
    for (Operation *loop : loops)
      for (size_t position : llvm::seq<size_t>(loop->getNumResults()))
        loop = rotateCarry(loop, position);
    // A GPU's host would have to wait for the slot.
    if (!TargetDescription::of(module).isGpu)
      rotateVariables(module);
  }
};
} // namespace
