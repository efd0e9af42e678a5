//===- Target.h - The vector registers of a target --------------*- C++ -*-===//

#ifndef EXG_TARGET_TARGET_H
#define EXG_TARGET_TARGET_H

#include "exg/IR/Dialect.h"

namespace mlir::exg {

/// Returns the size of one vector register in bytes.
int64_t getVectorBytes(TargetAttr target);
int64_t getNumVectorRegisters(TargetAttr target);

} // namespace mlir::exg

#endif // EXG_TARGET_TARGET_H
