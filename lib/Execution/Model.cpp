//===- Model.cpp - From the bytes of a model to a module ------------------===//

#include "Execution/Model.h"

#include "Execution/Progress.h"
#include "IR/Remedies.h"
#include "Pipelines/Source.h"
#include "Support/PageRelease.h"
#include "exg/IR/Dialect.h"
#include "exg/Pipelines/Pipelines.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace mlir::exg;

std::unique_ptr<MLIRContext> exg::createContext() {
  DialectRegistry registry;
  registerAllDialects(registry);
  auto context =
      std::make_unique<MLIRContext>(registry, MLIRContext::Threading::DISABLED);
  context->loadDialect<ExgDialect>();
  context->printOpOnDiagnostic(false);
  return context;
}

OwningOpRef<ModuleOp> exg::parseModel(std::unique_ptr<llvm::MemoryBuffer> model,
                                      llvm::SourceMgr &sources,
                                      MLIRContext *context) {
  model = prepareSource(std::move(model), context);
  if (!model)
    return nullptr;
  // The module has a copy of any weights, and diagnostics quote only text.
  llvm::SourceMgr transient;
  llvm::SourceMgr &owner = isBytecode(*model) ? transient : sources;
  PageRelease release(*model);
  owner.AddNewSourceBuffer(std::move(model), SMLoc());
  return parseSourceFile<ModuleOp>(owner, context);
}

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
