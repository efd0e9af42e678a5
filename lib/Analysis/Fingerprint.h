//===- Fingerprint.h - Ops that differ only in their operands ---*- C++ -*-===//

#ifndef EXG_ANALYSIS_FINGERPRINT_H
#define EXG_ANALYSIS_FINGERPRINT_H

#include "mlir/IR/Operation.h"

namespace mlir::exg {

/// Equal for two ops of one context exactly if they differ in nothing but their
/// locations and their outer uses. `OperationEquivalence` will not do: it lets
/// the operands of commutative ops trade places, and gives no key for a map.
using Fingerprint = SmallVector<uintptr_t, 0>;

Fingerprint getFingerprint(Operation *op);

/// Returns the operands of `op`, and the uses in its regions of values from
/// outside it. Ops with one fingerprint have them in the same order.
SmallVector<OpOperand *> getOuterUses(Operation *op);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_FINGERPRINT_H
