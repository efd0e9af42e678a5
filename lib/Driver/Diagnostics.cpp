//===- Diagnostics.cpp - Reporting on a model as a command does -----------===//

#include "Driver/Diagnostics.h"

#include "Driver/Progress.h"
#include "IR/Remedies.h"
#include "mlir/IR/Diagnostics.h"

using namespace mlir;
using namespace mlir::exg;

void exg::withModel(std::unique_ptr<llvm::MemoryBuffer> model,
                    MLIRContext *context,
                    function_ref<void(OwningOpRef<ModuleOp>)> use) {
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler handler(sources, context);
  // Failing passes the diagnostic on to the handler that prints it.
  ScopedDiagnosticHandler flags(context, [](Diagnostic &diag) {
    nameFlagInstead(diag);
    return failure();
  });
  Progress progress(context);
  if (OwningOpRef<ModuleOp> module =
          parseModel(std::move(model), sources, context))
    use(std::move(module));
}
