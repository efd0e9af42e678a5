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

  /// An ONNX model is imported, for `target` and any files of `inputs`.
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
  readModel(StringRef target, ArrayRef<std::string> inputs = {}) const;
  void fill(PipelineOptions &options) const;

  template <typename T>
  using Flag = llvm::cl::opt<T>;
  using Help = llvm::cl::desc;
  using Form = llvm::cl::value_desc;

  llvm::cl::OptionCategory category;
  llvm::cl::cat ours{category};
  Flag<std::string> model{llvm::cl::Positional, llvm::cl::Required,
                          Help("MODEL"), ours};
  llvm::cl::list<std::string> shapes{
      "shape", Form("INDEX:2x3x4"), llvm::cl::CommaSeparated, ours,
      Help("Fix the dynamic shape of an argument")};
  Flag<uint64_t> maxIterations{
      "max-iterations", Form("N"), ours,
      Help("Make a loop with more than N trips unpredictable")};
  Flag<uint64_t> scratchBudget{"scratch-budget", Form("BYTES"),
                               llvm::cl::init(UINT64_MAX), ours,
                               Help("The extra arena that speed may cost")};
  Flag<bool> winograd{
      "winograd", ours,
      Help("Allow faster convolutions whose errors cross windows")};
  Flag<uint64_t> memoryLimit{
      "memory-limit", Form("BYTES"), llvm::cl::init(UINT64_MAX), ours,
      Help("Recompute tensors until the arena fits, or fail")};
  Flag<bool> explainCopies{"explain-copies", ours,
                           Help("Give a remark for each copy")};
  Flag<uint64_t> maxCopyBytes{"max-copy-bytes", Form("BYTES"),
                              llvm::cl::init(UINT64_MAX), ours,
                              Help("Make a larger copy an error")};
  Flag<uint64_t> maxLoopCopyBytes{
      "max-loop-copy-bytes", Form("BYTES"), llvm::cl::init(UINT64_MAX), ours,
      Help("Make a larger copy in a loop an error")};
  Flag<bool> alwaysCopy{"always-copy", ours,
                        Help("Share no buffer, for cross-checking")};
  Flag<bool> separateLaunches{
      "separate-launches", ours,
      Help("On a GPU, merge no loops or small kernels, for cross-checking")};
  Flag<std::string> report{"report", Form("FILE.json|FILE.html"), ours,
                           Help("Write the memory figures, copies and times")};
};

/// Returns the seconds that `action` takes.
double measureSeconds(function_ref<void()> action);

} // namespace mlir::exg

#endif // EXG_DRIVER_COMMANDLINE_H
