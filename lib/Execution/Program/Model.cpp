//===- Model.cpp - From the bytes of a model to a module ------------------===//

#include "Execution/Program/Model.h"

#include "Execution/Saved/SavedProgram.h"
#include "Pipelines/Source.h"
#include "Support/PageRelease.h"
#include "exg/IR/Dialect.h"
#include "exg/Pipelines/Pipelines.h"
#include "mlir/Bytecode/BytecodeReader.h"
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
  if (isSavedProgram(model->getBuffer())) {
    emitError(FileLineColLoc::get(context, model->getBufferIdentifier(), 0, 0),
              "this is a saved program, which is compiled already; open it "
              "with exg.load or exg-run");
    return nullptr;
  }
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
