//===- Ring.cpp - A shift register that stays in place --------------------===//

#include "Transforms/Shifts/Ring.h"

#include "IR/Inference.h"
#include "Transforms/SliceOrReshape.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::exg;

//===----------------------------------------------------------------------===//
// Deciding
//===----------------------------------------------------------------------===//

/// A view is taken anew where its contents are needed, so that none of the old
/// store outlives the step.
void Ring::followViews(Read read) {
  Operation *user = read.use->getOwner();
  if (!isSliceOrReshape(user) || user->getNumOperands() != 1)
    return reads.push_back(read);
  read.views.push_back(user);
  for (OpOperand &use : user->getUses()) {
    read.use = &use;
    followViews(read);
  }
}

void Ring::addReads(Value tensor, OpOperand &passedOn) {
  int64_t start = shift.getStart(tensor);
  auto follow = [&](OpOperand &use, Read read) {
    read.use = &use;
    bool isStep = llvm::is_contained(shift.ops, use.getOwner()) &&
                  use.get() != shift.added;
    if (&use != &passedOn && !isStep)
      followViews(read);
  };
  for (OpOperand &use : tensor.getUses()) {
    std::optional<int64_t> first = findFirstRow(use.getOwner(), shift.axis);
    if (!first || llvm::is_contained(shift.ops, use.getOwner())) {
      follow(use, {nullptr, {}, start, shapeOf(tensor)[shift.axis], nullptr});
      continue;
    }
    auto slice = cast<tensor::ExtractSliceOp>(use.getOwner());
    int64_t count = (slice.getStaticSizes()[shift.axis] - 1) *
                        slice.getStaticStrides()[shift.axis] +
                    1;
    for (OpOperand &inner : slice->getUses())
      follow(inner, {nullptr, {}, start + *first, count, slice});
  }
}

Ring::Ring(const ShiftRegister &shift, OpOperand &passedOn)
    : shift(shift),
      period(llvm::alignTo(shift.rows + shift.addedRows, shift.addedRows)) {
  addReads(shift.old, passedOn);
  addReads(shift.joined, passedOn);
  if (shift.next != shift.joined)
    addReads(shift.next, passedOn);
  isMirrored = llvm::any_of(reads, [&](const Read &read) {
    return getDistance(read.first) % shift.addedRows + read.count >
           shift.addedRows;
  });
  Shape shape(shapeOf(shift.old));
  shape[shift.axis] = isMirrored ? 2 * period : period;
  type = tensorTypeOf(shift.old).clone(shape);
}

int64_t Ring::getDistance(int64_t row) const {
  return llvm::mod(row - shift.getStartOfAdded(), period);
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

static Value buildIndex(ImplicitLocOpBuilder &builder, int64_t number) {
  return arith::ConstantIndexOp::create(builder, number);
}

/// Both `slot` and `distance` are less than the period.
Value Ring::buildPlace(ImplicitLocOpBuilder &builder, Value slot,
                       int64_t distance) const {
  Value sum =
      arith::AddIOp::create(builder, slot, buildIndex(builder, distance));
  return arith::MinUIOp::create(
      builder, sum,
      arith::SubIOp::create(builder, sum, buildIndex(builder, period)));
}

Value Ring::buildWrite(ImplicitLocOpBuilder &builder, Value rows, int64_t count,
                       Value store, Value place) const {
  UnitSlice slice(builder, builder.getLoc(), type);
  slice.sizes[shift.axis] = builder.getIndexAttr(count);
  slice.offsets[shift.axis] = getAsOpFoldResult(place);
  store = slice.insert(builder, builder.getLoc(), rows, store);
  if (!isMirrored)
    return store;
  slice.offsets[shift.axis] = getAsOpFoldResult(
      builder.createOrFold<arith::AddIOp>(place, buildIndex(builder, period)));
  return slice.insert(builder, builder.getLoc(), rows, store);
}

Value Ring::buildStore(ImplicitLocOpBuilder &builder, Value value) const {
  return buildWrite(
      builder, value, shift.rows, buildEmpty(builder, builder.getLoc(), type),
      buildIndex(builder, (getFirstSlot() + getDistanceToState()) % period));
}

Value Ring::buildValue(ImplicitLocOpBuilder &builder, State state) const {
  Value first = buildPlace(builder, state.slot, getDistanceToState());
  return buildElementwise(
      builder, builder.getLoc(), tensorTypeOf(shift.old), {},
      [&](OpBuilder &nested, ValueRange) -> Value {
        ImplicitLocOpBuilder body(builder.getLoc(), nested);
        auto indices = llvm::map_to_vector(
            llvm::seq(type.getRank()), [&](int64_t dim) -> Value {
              return linalg::IndexOp::create(body, dim);
            });
        indices[shift.axis] = buildPlace(
            body, arith::AddIOp::create(body, first, indices[shift.axis]), 0);
        return tensor::ExtractOp::create(body, state.store, indices);
      });
}

void Ring::redirect(const Read &read, State state) const {
  Operation *user = read.use->getOwner();
  // The body of a generic captures a tensor whole.
  if (auto generic = user->getParentOfType<linalg::GenericOp>())
    user = generic;
  ImplicitLocOpBuilder builder(user->getLoc(), user);
  Value place = buildPlace(builder, state.slot, getDistance(read.first));
  Value rows;
  if (auto slice = cast_if_present<tensor::ExtractSliceOp>(read.slice)) {
    SmallVector<OpFoldResult> offsets = slice.getMixedOffsets();
    offsets[shift.axis] = place;
    rows = tensor::ExtractSliceOp::create(builder, slice.getType(), state.store,
                                          offsets, slice.getMixedSizes(),
                                          slice.getMixedStrides());
  } else {
    UnitSlice all(builder, builder.getLoc(), type);
    all.offsets[shift.axis] = place;
    all.sizes[shift.axis] = builder.getIndexAttr(read.count);
    rows = all.extract(builder, builder.getLoc(),
                       all.getType(type.getElementType()), state.store);
  }
  for (Operation *view : read.views) {
    Operation *clone = builder.clone(*view);
    clone->setOperand(0, rows);
    rows = clone->getResult(0);
  }
  read.use->set(rows);
}

Ring::State Ring::buildStep(State state) const {
  Operation *join = shift.joined.getDefiningOp();
  auto comesAfter = [&](const Read &read) {
    return join->isBeforeInBlock(
        join->getBlock()->findAncestorOpInBlock(*read.use->getOwner()));
  };
  // The added rows may be a view of the register, which is then replaced too.
  OpOperand *added = nullptr;
  for (Operation *op : shift.ops)
    if (isa<tensor::InsertSliceOp>(op) && op->getOperand(0) == shift.added)
      added = &op->getOpOperand(0);
  for (const Read &read : reads)
    if (!comesAfter(read))
      redirect(read, state);

  ImplicitLocOpBuilder builder(join->getLoc(), join);
  Value store = buildWrite(builder, added->get(), shift.addedRows, state.store,
                           state.slot);
  for (const Read &read : reads)
    if (comesAfter(read))
      redirect(read, {store, state.slot});
  return {store, buildPlace(builder, state.slot,
                            shift.addsAtEnd ? shift.addedRows
                                            : period - shift.addedRows)};
}
