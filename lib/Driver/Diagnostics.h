//===- Diagnostics.h - Reporting on a model as a command does ---*- C++ -*-===//

#ifndef EXG_DRIVER_DIAGNOSTICS_H
#define EXG_DRIVER_DIAGNOSTICS_H

#include "Execution/Program/Model.h"

namespace mlir::exg {

/// Parses `model`, and if that succeeds calls `use`. Diagnostics show the
/// source meanwhile, and name the flags of exg-run and exg-compile.
void withModel(std::unique_ptr<llvm::MemoryBuffer> model, MLIRContext *context,
               function_ref<void(OwningOpRef<ModuleOp>)> use);

} // namespace mlir::exg

#endif // EXG_DRIVER_DIAGNOSTICS_H
