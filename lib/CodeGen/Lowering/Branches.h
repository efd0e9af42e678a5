//===- Branches.h - Branches and loops as blocks ----------------*- C++ -*-===//

#ifndef EXG_CODEGEN_LOWERING_BRANCHES_H
#define EXG_CODEGEN_LOWERING_BRANCHES_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Replace `op` by branches between blocks. Its regions may already have
/// several blocks, the last of which ends in the terminator.
void lowerToBranches(IfOp op);
void lowerToBranches(ForOp op);
void lowerToBranches(WhileOp op);

/// Steps no further than the upper bound, so that the counter cannot wrap.
Value buildNextCounter(OpBuilder &builder, ForOp op, Value counter);

} // namespace mlir::exg

#endif // EXG_CODEGEN_LOWERING_BRANCHES_H
