//===- Ring.h - A shift register that stays in place ------------*- C++ -*-===//
//
// A ring holds the whole timeline in a *period* of rows. Its *slot* is where
// the added rows go, and moves by as many in each step. Rows that are read
// together might wrap around. If so the ring is *mirrored*: stored twice in a
// row.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_SHIFTS_RING_H
#define EXG_TRANSFORMS_SHIFTS_RING_H

#include "Transforms/Shifts/ShiftRegister.h"
#include "mlir/IR/Builders.h"

namespace mlir::exg {

class Ring {
public:
  /// `passedOn` is the use of `shift.next` that makes it the state.
  Ring(const ShiftRegister &shift, OpOperand &passedOn);

  int64_t getFirstSlot() const {
    return shift.addsAtEnd ? period - shift.addedRows : 0;
  }
  /// Returns the rows from a slot on to the first of the state.
  int64_t getDistanceToState() const {
    return getDistance(shift.getStart(shift.old));
  }

  struct State {
    Value store, slot;
  };
  /// Returns the store that holds `value`, at the first slot.
  Value buildStore(ImplicitLocOpBuilder &builder, Value value) const;
  /// Returns the value that `state` holds.
  Value buildValue(ImplicitLocOpBuilder &builder, State state) const;
  /// Lets all that reads the register read `state`, and returns the next.
  State buildStep(State state) const;

  ShiftRegister shift;
  int64_t period;
  bool isMirrored = false;
  /// That of the store.
  RankedTensorType type;

private:
  /// A use of some rows of the timeline, by way of views.
  struct Read {
    OpOperand *use;
    SmallVector<Operation *, 2> views;
    int64_t first, count;
    /// The slice that takes those rows, if it is not all of a tensor.
    Operation *slice;
  };

  void addReads(Value tensor, OpOperand &passedOn);
  void followViews(Read read);
  int64_t getDistance(int64_t row) const;
  Value buildPlace(ImplicitLocOpBuilder &builder, Value slot,
                   int64_t distance) const;
  Value buildWrite(ImplicitLocOpBuilder &builder, Value rows, int64_t count,
                   Value store, Value place) const;
  void redirect(const Read &read, State state) const;

  SmallVector<Read, 0> reads;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_SHIFTS_RING_H
