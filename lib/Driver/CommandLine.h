//===- CommandLine.h - What exg-run and exg-compile share -------*- C++ -*-===//

#ifndef EXG_DRIVER_COMMANDLINE_H
#define EXG_DRIVER_COMMANDLINE_H

#include "exg/Pipelines/Pipelines.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::exg {

/// The model, and the flags that say how to compile it.
struct CompileFlags {
  /// Takes over the command line from LLVM's own options.
  explicit CompileFlags(StringRef title);

  /// A model that is not MLIR is imported, for `target` and any files of
  /// `inputs`. With `takesStoredShapes`, what no flag fixes or bounds has the
  /// size that the file stores, if its format has one.
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
  readModel(StringRef target, ArrayRef<std::string> inputs,
            bool takesStoredShapes = false) const;
  /// Sets what the flags of the table do not.
  void fill(PipelineOptions &options, ArrayRef<std::string> entries,
            unsigned threads) const;

  template <typename T>
  using Flag = llvm::cl::opt<T>;
  using Help = llvm::cl::desc;
  using Form = llvm::cl::value_desc;

  llvm::cl::OptionCategory category;
  llvm::cl::cat ours{category};
  Flag<std::string> model{llvm::cl::Positional, llvm::cl::Required,
                          Help("MODEL"), ours};
  llvm::cl::list<std::string> shapes{
      "shape", Form("NAME:8|INPUT:2x3x4"), llvm::cl::CommaSeparated, ours,
      Help("Fix an open dimension, or the shape of an input")};
  llvm::cl::list<std::string> bounds{
      "bound", Form("NAME:8|INPUT:2x3x4"), llvm::cl::CommaSeparated, ours,
      Help("The largest extent of an open dimension, or shape of an input")};
  llvm::cl::list<std::string> state{"state", Form("INPUT:OUTPUT"),
                                    llvm::cl::CommaSeparated, ours,
                                    Help("Keep an output as a variable, which "
                                         "the next call takes for the input")};
  PipelineOptions pipeline;

protected:
  /// Makes a flag of each of `options`.
  void offer(ArrayRef<llvm::cl::Option *> options);
};

/// Returns the seconds that `action` takes.
double measureSeconds(function_ref<void()> action);

} // namespace mlir::exg

#endif // EXG_DRIVER_COMMANDLINE_H
