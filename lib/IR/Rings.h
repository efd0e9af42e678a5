//===- Rings.h - Where a variable lies in its ring --------------*- C++ -*-===//

#ifndef EXG_IR_RINGS_H
#define EXG_IR_RINGS_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

namespace mlir::exg {

constexpr StringLiteral kRingAttrName = "exg.ring";

/// The value has so many `rows` along `axis`. The first lies `distance` rows
/// after the row that the variable `slot` holds, modulo `period`. A store of
/// two periods has the same in both.
struct RingLayout {
  /// Returns nothing if `variable` has no such attribute, or a malformed one.
  static std::optional<RingLayout> find(Operation *variable);
  void attachTo(Operation *variable) const;

  /// Visits the offset in the store, that in the value, and the bytes of each
  /// run that they share.
  void forEachRun(ShapedType store, int64_t slotRow,
                  function_ref<void(int64_t, int64_t, int64_t)> visit) const;

  StringAttr slot;
  int64_t axis, rows, period, distance;
};

} // namespace mlir::exg

#endif // EXG_IR_RINGS_H
