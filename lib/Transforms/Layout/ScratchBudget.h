//===- ScratchBudget.h - The memory that speed may cost ---------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_LAYOUT_SCRATCHBUDGET_H
#define EXG_TRANSFORMS_LAYOUT_SCRATCHBUDGET_H

#include <cstdint>

namespace mlir::exg {

/// Adds up all that is spent, as if it were all live at once.
class ScratchBudget {
public:
  explicit ScratchBudget(uint64_t bytes) : left(bytes) {}

  /// Returns whether so much was left.
  bool trySpend(uint64_t bytes) {
    if (bytes > left)
      return false;
    left -= bytes;
    return true;
  }

private:
  uint64_t left;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_SCRATCHBUDGET_H
