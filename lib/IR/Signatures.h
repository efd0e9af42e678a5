//===- Signatures.h - Checks that two lists of types agree ------*- C++ -*-===//

#ifndef EXG_IR_SIGNATURES_H
#define EXG_IR_SIGNATURES_H

#include "mlir/IR/Operation.h"

namespace mlir::exg {

/// Reports on `op` the first place where `actual` differs from `expected`.
/// `noun` names one entry of the list, as in "result".
LogicalResult verifyTypesAgree(Operation *op, StringRef noun, TypeRange actual,
                               TypeRange expected);

} // namespace mlir::exg

#endif // EXG_IR_SIGNATURES_H
