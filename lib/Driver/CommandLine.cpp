//===- CommandLine.cpp - What exg-run and exg-compile share ---------------===//

#include "Driver/CommandLine.h"

#include "Driver/FrontEnds.h"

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

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
CompileFlags::readModel(StringRef target, ArrayRef<std::string> inputs,
                        bool takesStoredShapes) const {
  SmallVector<std::string> flags{("--target=" + target).str()};
  for (const std::string &shape : shapes)
    flags.push_back("--shape=" + shape);
  for (const std::string &bound : bounds)
    flags.push_back("--bound=" + bound);
  if (takesStoredShapes && bounds.empty() && storesShapes(model))
    flags.push_back("--stored-shapes");
  // A front end would miss the inputs that are state.
  if (state.empty())
    for (const std::string &input : inputs)
      flags.push_back("--input=" + input);
  return readAsMlir(model, flags);
}

void CompileFlags::fill(PipelineOptions &options, ArrayRef<std::string> entries,
                        unsigned threads) const {
  options.copyOptionValuesFrom(pipeline);
  // A front end has fixed them already.
  if (!hasFrontEnd(model))
    options.shapes = ArrayRef<std::string>(shapes);
  options.bounds = ArrayRef<std::string>(bounds);
  options.state = ArrayRef<std::string>(state);
  options.entries = entries;
  options.threads = threads;
}
