//===- Sums.h - Accumulators that only gather terms -------------*- C++ -*-===//

#ifndef EXG_ANALYSIS_SUMS_H
#define EXG_ANALYSIS_SUMS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::exg {

/// A float that a loop carries, and to which it only adds terms that do not
/// depend on it. So the loop may as well start from zero, and the first value
/// be added afterwards.
struct Sum {
  /// So many are accurate enough as one chain. This spares the loops of most
  /// matrix products, which have no register for a second accumulator.
  static constexpr uint64_t kMaxPlainAdditions = 4096;

  /// Returns nothing unless result `position` of the op is a sum.
  static std::optional<Sum> find(linalg::GenericOp op, unsigned position);
  static std::optional<Sum> find(scf::ForOp loop, unsigned position);

  /// The ops of the body that the accumulator passes through: additions,
  /// subtractions, fused multiply-adds, selections and loops of such.
  SetVector<Operation *> steps;
  /// The accumulator, and what it becomes in each step.
  SetVector<Value> values;
};

/// Returns the op that folds a new term into the one accumulator of
/// `reduction`, if the terms may be combined in any order.
Operation *findAssociativeCombiner(linalg::GenericOp reduction);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_SUMS_H
