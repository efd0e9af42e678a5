//===- Steps.h - The steps of exg-export ------------------------*- C++ -*-===//

#ifndef EXG_CONVERSION_EXPORT_STEPS_H
#define EXG_CONVERSION_EXPORT_STEPS_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Replace `op` by scf. Its terminators must still be those of exg.
void exportToScf(IfOp op);
void exportToScf(ForOp op);
void exportToScf(WhileOp op);

/// Replaces graphs, calls and arenas by func and memref.
void exportGraphs(ModuleOp module);

} // namespace mlir::exg

#endif // EXG_CONVERSION_EXPORT_STEPS_H
