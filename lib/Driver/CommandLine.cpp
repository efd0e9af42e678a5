//===- CommandLine.cpp - What exg-run and exg-compile share ---------------===//

#include "Driver/CommandLine.h"

#include "Support/InputFiles.h"
#include "Support/Subprocess.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <chrono>

using namespace mlir;
using namespace mlir::exg;

/// libLLVM registers thousands of options, among them one named "threads".
static StringRef afterForgettingOtherOptions(StringRef title) {
  llvm::cl::ResetCommandLineParser();
  return title;
}

CompileFlags::CompileFlags(StringRef title)
    : category(afterForgettingOtherOptions(title)) {
  offer(pipeline.list());
}

void CompileFlags::offer(ArrayRef<llvm::cl::Option *> options) {
  for (llvm::cl::Option *option : options) {
    // It belonged to its table alone.
    option->Subs.clear();
    option->addCategory(category);
    option->addArgument();
  }
}

double exg::measureSeconds(function_ref<void()> action) {
  auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
      .count();
}

static llvm::Expected<SmallVector<std::string>> findOnnxImporter() {
  // Unlike -m, this imports nothing from the current folder.
  constexpr const char *kScript =
      "import sys; sys.path[:] = filter(None, sys.path); import exg._tools; "
      "exg._tools.exg_import_onnx()";
  // The package's commands set this, so that PATH need not hold its scripts.
  if (std::optional<std::string> python =
          llvm::sys::Process::GetEnv("EXG_PYTHON"))
    return SmallVector<std::string>{*python, "-c", kScript};
  if (llvm::ErrorOr<std::string> script =
          llvm::sys::findProgramByName("exg-import-onnx"))
    return SmallVector<std::string>{*script};
  return llvm::createStringError(
      "an ONNX model needs exg-import-onnx on PATH; to get it, run \"pip "
      "install '.[onnx]'\" in exg's source folder");
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
CompileFlags::readModel(StringRef target, ArrayRef<std::string> inputs) const {
  if (!StringRef(model).ends_with_insensitive(".onnx"))
    return readFile(model);
  llvm::Expected<SmallVector<std::string>> command = findOnnxImporter();
  if (!command)
    return command.takeError();
  command->append({model, ("--target=" + target).str()});
  for (const std::string &shape : shapes)
    command->push_back("--shape=" + shape);
  for (const std::string &input : inputs)
    command->push_back("--input=" + input);
  return ScratchFolder().produce(*command, "model.mlirbc",
                                 "import '" + model + "'");
}

void CompileFlags::fill(PipelineOptions &options, ArrayRef<std::string> entries,
                        unsigned threads) const {
  options.copyOptionValuesFrom(pipeline);
  options.shapes = ArrayRef<std::string>(shapes);
  options.entries = entries;
  options.threads = threads;
}
