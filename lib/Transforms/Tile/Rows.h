//===- Rows.h - The rows that an op needs of its operands -------*- C++ -*-===//
//
// A cut divides tensors into shares that do not overlap. A window has none:
// each row of its result needs several of its source. So here a part of a
// tensor is an interval of one static dimension, its *rows*, and this file
// carries such an interval from a result back to the operands:
//
//   y[i] = sum of x[2 * i + k], k < 3      rows 4 to 7 of y need 8 to 16 of x
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_TILE_ROWS_H
#define EXG_TRANSFORMS_TILE_ROWS_H

#include "mlir/IR/Operation.h"
#include <optional>

namespace mlir::exg {

struct Rows {
  int64_t count() const { return last - first + 1; }
  /// Returns the least rows that hold both, if they move alike.
  std::optional<Rows> unite(const Rows &other) const {
    if (dim != other.dim || pace != other.pace)
      return std::nullopt;
    return Rows{dim, std::min(first, other.first), std::max(last, other.last),
                pace};
  }
  bool operator==(const Rows &other) const {
    return std::tie(dim, first, last, pace) ==
           std::tie(other.dim, other.first, other.last, other.pace);
  }

  unsigned dim;
  int64_t first, last;
  /// How far these move when those of the last result move by one.
  int64_t pace = 1;
};

/// Some rows of a tensor, or else all of it.
using Part = std::optional<Rows>;

/// Returns what `rows` of its owner's result need of `operand`. The owner is an
/// op in a kernel, or a view.
FailureOr<Part> findNeededPart(OpOperand &operand, const Rows &rows);

/// What some rows of the result of a kernel or a view need.
struct Needs {
  static std::optional<Needs> find(Operation *op, const Rows &rows);

  /// An operand may be here several times.
  SmallVector<std::pair<Value, Part>> parts;
  /// Whether a window is on the way, and whether the rows reach into a padding.
  bool hasWindow = false, hasPadding = false;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_TILE_ROWS_H
