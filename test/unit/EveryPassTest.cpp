//===- EveryPassTest.cpp - Each pass alone, on each test input ------------===//

#include "exg/Pipelines/Pipelines.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "gtest/gtest.h"

using namespace mlir;

static std::string read(const Twine &path) {
  return (*llvm::MemoryBuffer::getFile(path))->getBuffer().str();
}

/// Returns each pass of exg, and each pipeline, as the text of a pipeline.
static std::vector<std::string> findPasses() {
  std::string strided =
      "function-boundary-type-conversion=fully-dynamic-layout-map";
  std::vector<std::string> passes = {
      "exg-to-gpu{format=nvvm}",
      "exg-to-llvm",
      "exg-to-plan{memory-limit=256}",
      "exg-to-memref{tiers=1:256:1}",
      "exg-to-memref{bufferize-function-boundaries=false}",
      "exg-to-memref{writable-arguments buffer-results-to-out-params " +
          strided + "}"};
  for (StringRef library : {"Conversion", "Transforms"}) {
    std::string text =
        read(EXG_SOURCE_DIR "/include/exg/" + library + "/Passes.td");
    for (StringRef rest : llvm::drop_begin(llvm::split(text, ": Pass<\""))) {
      std::string name = rest.split('"').first.str();
      bool isOnGraphs = rest.split('>').first.contains("GraphOp");
      passes.push_back(isOnGraphs ? "exg.graph(" + name + ")" : name);
    }
  }
  return passes;
}

namespace {
/// The parts of every test and example that are valid IR.
class Inputs {
public:
  Inputs() : context(MLIRContext::Threading::DISABLED) {
    exg::registerAllPasses();
    DialectRegistry registry;
    exg::registerAllDialects(registry);
    context.appendDialectRegistry(registry);
    context.allowUnregisteredDialects();
    context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
      if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
        errors += diagnostic.str() + "\n";
    });
    addFolder(EXG_SOURCE_DIR "/test");
    addFolder(EXG_SOURCE_DIR "/docs");
  }

  MLIRContext context;
  std::vector<std::pair<std::string, OwningOpRef<ModuleOp>>> modules;
  std::string errors;

private:
  void addFolder(StringRef folder) {
    std::error_code error;
    for (llvm::sys::fs::recursive_directory_iterator file(folder, error), end;
         file != end; file.increment(error))
      if (StringRef(file->path()).ends_with(".mlir"))
        addFile(file->path());
  }

  void addFile(const std::string &path) {
    std::string text = read(path);
    size_t line = 1;
    for (StringRef part : llvm::split(text, "// -----")) {
      if (auto module = parseSourceString<ModuleOp>(part.str(), &context))
        modules.emplace_back(path + ":" + std::to_string(line),
                             std::move(module));
      line += part.count('\n');
    }
  }
};

class EveryPass : public testing::TestWithParam<std::string> {};
} // namespace

TEST_P(EveryPass, VerifiesOrGivesADiagnostic) {
  static Inputs inputs;
  ASSERT_GT(inputs.modules.size(), 300U);
  PassManager manager(&inputs.context);
  manager.enableVerifier(false);
  ASSERT_TRUE(succeeded(parsePassPipeline(GetParam(), manager)));

  llvm::EnablePrettyStackTrace();
  // Some passes print.
  testing::internal::CaptureStdout();
  std::string faults;
  for (const auto &[place, input] : inputs.modules) {
    llvm::PrettyStackTraceFormat trace("%s on %s", GetParam().c_str(),
                                       place.c_str());
    OwningOpRef<ModuleOp> module = input.get().clone();
    inputs.errors.clear();
    if (failed(manager.run(*module))) {
      if (inputs.errors.empty())
        faults += place + ": fails without a diagnostic\n";
    } else if (failed(verify(*module)) || !inputs.errors.empty()) {
      faults += place + ": succeeds, but " + inputs.errors;
    }
  }
  llvm::outs().flush();
  testing::internal::GetCapturedStdout();
  EXPECT_TRUE(faults.empty()) << faults;
}

INSTANTIATE_TEST_SUITE_P(, EveryPass, testing::ValuesIn(findPasses()));
