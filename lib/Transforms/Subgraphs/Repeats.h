//===- Repeats.h - Finding repeated runs of ops -----------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_SUBGRAPHS_REPEATS_H
#define EXG_TRANSFORMS_SUBGRAPHS_REPEATS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::exg {

/// Ops that follow one another in a block, apart from sources between them.
using Run = SmallVector<Operation *>;
/// Runs of the same ops, connected in the same way.
using Repeat = SmallVector<Run>;

/// Whether `op` makes a value from nothing, as a constant does. Where it stands
/// does not matter, so it is no part of any run.
bool isSource(Operation *op);

/// Returns repeats of at least `minOps` ops that share no op, best first.
SmallVector<Repeat> findRepeats(ModuleOp module, unsigned minOps);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_SUBGRAPHS_REPEATS_H
