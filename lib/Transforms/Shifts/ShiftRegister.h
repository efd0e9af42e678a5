//===- ShiftRegister.h - State that drops and gains rows --------*- C++ -*-===//
//
// Along its axis, the old and the new value of a shift register overlap in one
// *timeline*: the old rows and the new ones, in their order.
//
//   old     a b c d            next = concat(old[1:], e)
//   next      b c d e          or concat(old, e)[1:]
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_SHIFTS_SHIFTREGISTER_H
#define EXG_TRANSFORMS_SHIFTS_SHIFTREGISTER_H

#include "mlir/IR/Value.h"
#include <optional>

namespace mlir::exg {

struct ShiftRegister {
  /// Returns nothing unless `next` is `old` with few rows dropped at one end,
  /// and as many added at the other. Both lie in one block.
  static std::optional<ShiftRegister> find(Value old, Value next);

  /// Returns where `tensor` starts in the timeline.
  int64_t getStart(Value tensor) const;
  int64_t getStartOfAdded() const { return addsAtEnd ? rows : 0; }

  Value old, next;
  /// The concatenation, which is `next` or the whole timeline.
  Value joined;
  Value added;
  unsigned axis;
  int64_t rows, addedRows;
  bool addsAtEnd;
  /// The ops that only make `next` of `old`.
  SmallVector<Operation *, 4> ops = {};
};

/// Returns the first row of `slice` along `axis`, if it has a static place and
/// steps forward.
std::optional<int64_t> findFirstRow(Operation *slice, unsigned axis);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_SHIFTS_SHIFTREGISTER_H
