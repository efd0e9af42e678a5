//===- exg-opt.cpp - Runs passes of exg and of upstream MLIR --------------===//

#include "Pipelines/Source.h"
#include "Support/InputFiles.h"
#include "Support/OutputFiles.h"
#include "Support/PageRelease.h"
#include "Support/Tool.h"
#include "exg/Pipelines/Pipelines.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::exg;

static std::unique_ptr<llvm::MemoryBuffer> readSource(StringRef path) {
  auto file = readFile(path);
  if (!file) {
    Tool::fail(file.takeError());
    return nullptr;
  }
  MLIRContext context(MLIRContext::Threading::DISABLED);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler handler(sources, &context);
  return prepareSource(std::move(*file), &context);
}

// Upstream's driver would open the files itself: the input unchecked, and the
// output by truncating it.
int main(int argc, char **argv) {
  Tool tool("exg-opt", argc, argv);
  exg::registerAllPasses();
  DialectRegistry registry;
  exg::registerAllDialects(registry);
  auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "exg optimizer driver\n", registry);
  auto config = MlirOptMainConfig::createFromCLOptions();
  std::unique_ptr<llvm::MemoryBuffer> source =
      config.shouldShowDialects() || config.shouldListPasses()
          ? llvm::MemoryBuffer::getMemBuffer("")
          : readSource(input);
  if (!source)
    return EXIT_FAILURE;

  PageRelease release(*source);
  OutputFiles files;
  LogicalResult result = failure();
  if (llvm::Error error = files.add(output, [&](raw_ostream &os) {
        result = MlirOptMain(os, llvm::MemoryBuffer::getMemBuffer(*source),
                             registry, config);
      }))
    return Tool::fail(std::move(error));
  if (failed(result))
    return EXIT_FAILURE;
  llvm::Error error = files.commit();
  return error ? Tool::fail(std::move(error)) : EXIT_SUCCESS;
}
