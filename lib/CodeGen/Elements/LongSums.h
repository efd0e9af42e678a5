//===- LongSums.h - Summing many terms in blocks ----------------*- C++ -*-===//

#ifndef EXG_CODEGEN_ELEMENTS_LONGSUMS_H
#define EXG_CODEGEN_ELEMENTS_LONGSUMS_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Splits the loops of the long sums in `kernel`, which is in buffer form.
/// If it `isOpen`, any loop without a constant end may be long.
void sumInBlocks(KernelOp kernel, bool isOpen);

} // namespace mlir::exg

#endif // EXG_CODEGEN_ELEMENTS_LONGSUMS_H
