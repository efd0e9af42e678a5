//===- CommandLine.cpp - What exg-run and exg-compile share ---------------===//

#include "Execution/CommandLine.h"

#include "exg/IR/Dialect.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

#include <chrono>

using namespace mlir;
using namespace mlir::exg;

/// libLLVM registers thousands of options, among them one named "threads".
static StringRef afterForgettingOtherOptions(StringRef title) {
  llvm::cl::ResetCommandLineParser();
  return title;
}

CompileFlags::CompileFlags(StringRef title)
    : category(afterForgettingOtherOptions(title)) {}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
exg::readFile(StringRef path) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return llvm::createStringError("cannot read '" + path +
                                   "': " + file.getError().message());
  return std::move(*file);
}

double exg::measureSeconds(function_ref<void()> action) {
  auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
      .count();
}

std::unique_ptr<MLIRContext> exg::createContext() {
  DialectRegistry registry;
  registerDialects(registry);
  auto context =
      std::make_unique<MLIRContext>(registry, MLIRContext::Threading::DISABLED);
  context->loadDialect<ExgDialect>();
  context->printOpOnDiagnostic(false);
  return context;
}

void exg::withModel(std::unique_ptr<llvm::MemoryBuffer> model,
                    MLIRContext *context,
                    function_ref<void(OwningOpRef<ModuleOp>)> use) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(model), SMLoc());
  SourceMgrDiagnosticHandler handler(sources, context);
  if (OwningOpRef<ModuleOp> module =
          parseSourceFile<ModuleOp>(sources, context))
    use(std::move(module));
}

void CompileFlags::fill(PipelineOptions &options) const {
  options.shapes = ArrayRef<std::string>(shapes);
  options.scratchBudget = scratchBudget.getValue();
  options.memoryLimit = memoryLimit.getValue();
  options.explainCopies = explainCopies.getValue();
  options.maxCopyBytes = maxCopyBytes.getValue();
  options.maxLoopCopyBytes = maxLoopCopyBytes.getValue();
  options.alwaysCopy = alwaysCopy.getValue();
  options.separateLaunches = separateLaunches.getValue();
  options.report = report.getValue();
  if (maxIterations.getNumOccurrences())
    options.maxIterations = std::min<uint64_t>(maxIterations, INT64_MAX);
}
