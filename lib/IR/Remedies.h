//===- Remedies.h - Naming an option as its user spells it ------*- C++ -*-===//

#ifndef EXG_IR_REMEDIES_H
#define EXG_IR_REMEDIES_H

#include "mlir/IR/Diagnostics.h"

namespace mlir::exg {

/// Appends the name of `option` to `diag`, as passes and Python know it.
void nameOption(InFlightDiagnostic &diag, StringRef option, const Twine &flag);

/// Puts the flag in the place of that name, for a command that has it.
void nameFlagInstead(Diagnostic &diag);

} // namespace mlir::exg

#endif // EXG_IR_REMEDIES_H
