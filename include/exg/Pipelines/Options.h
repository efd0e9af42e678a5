//===- Options.h - The table of options -------------------------*- C++ -*-===//
//
// An option of `PipelineOptions` is an option of the compiling pipelines and of
// `exgProgramCreate`, a flag of `exg-run` and `exg-compile`, and a keyword of
// Python's `exg.compile`.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_PIPELINES_OPTIONS_H
#define EXG_PIPELINES_OPTIONS_H

#include "exg/Transforms/Passes.h"
#include "mlir/Pass/PassOptions.h"

namespace mlir::exg {

/// Options that a driver can list, and so offer without knowing them.
template <typename Table>
struct OptionTable : PassPipelineOptions<Table> {
  using Help = llvm::cl::desc;
  /// What the value looks like. Any but "N" and "BYTES" is text.
  using Form = llvm::cl::value_desc;

  /// A number that limits something, unless it is left out.
  struct Limit : ::mlir::detail::PassOptions::Option<uint64_t> {
    static constexpr uint64_t kNone = UINT64_MAX;

    Limit(OptionTable &table, StringRef name, Form form, Help help)
        : Option(table, name, form, help, llvm::cl::init(kNone)) {}
    using Option::operator=;
  };

  /// Returns the options that have a `Form` or are switches, by name. Each
  /// driver has a way of its own to set the others.
  SmallVector<llvm::cl::Option *> list() {
    SmallVector<llvm::cl::Option *> listed;
    for (auto &entry : this->OptionsMap)
      if (!entry.second->ValueStr.empty() ||
          entry.second->getValueExpectedFlag() == llvm::cl::ValueOptional)
        listed.push_back(entry.second);
    llvm::sort(listed, [](auto *a, auto *b) { return a->ArgStr < b->ArgStr; });
    return listed;
  }
};

/// The options that explain, limit and report copies, in every pipeline.
template <typename Table>
struct CopyOptions : OptionTable<Table> {
  template <typename T>
  using Option = ::mlir::detail::PassOptions::Option<T>;
  using typename OptionTable<Table>::Form;
  using typename OptionTable<Table>::Help;
  using typename OptionTable<Table>::Limit;

  Option<bool> alwaysCopy{*this, "always-copy",
                          Help("Share no buffer, for cross-checking")};
  Option<bool> explainCopies{*this, "explain-copies",
                             Help("Give a remark for each copy")};
  Limit maxCopyBytes{*this, "max-copy-bytes", Form("BYTES"),
                     Help("Make a larger copy an error")};
  Limit maxLoopCopyBytes{*this, "max-loop-copy-bytes", Form("BYTES"),
                         Help("Make a larger copy in a loop an error")};
  Option<std::string> report{
      *this, "report", Form("FILE.json|FILE.html"),
      Help("Write the memory figures and the copies to this file")};
};

/// The options of `exg-to-plan`, `exg-to-llvm` and `exg-to-gpu`.
struct PipelineOptions : CopyOptions<PipelineOptions> {
  ListOption<std::string> entries{*this, "entry",
                                  Help("Keep only these entry points")};
  ListOption<std::string> shapes{
      *this, "shapes",
      Help("Fix sizes of the first entry, each as NAME:8 or INPUT:2x3x4")};
  ListOption<std::string> bounds{
      *this, "bounds",
      Help("The largest sizes of the first entry, written as shapes are")};
  ListOption<std::string> state{
      *this, "state",
      Help("Make variables of the first entry's pairs INPUT:OUTPUT")};
  Option<std::string> cpu{
      *this, "cpu", Form("NAME"),
      Help("The CPU to compile for: host, generic or a name of LLVM's")};
  Option<unsigned> threads{*this, "threads",
                           Help("The most threads that one call uses")};

  Option<std::string> optimize{
      *this, "optimize", Form("size|speed"),
      Help("What code aims at (default: size on a microcontroller)")};

  Limit maxIterations{*this, "max-iterations", Form("N"),
                      Help("Make a loop with more trips unpredictable")};
  Limit scratchBudget{*this, "scratch-budget", Form("BYTES"),
                      Help("The extra bytes of arena that speed may cost")};
  Option<bool> winograd{
      *this, "winograd",
      Help("Allow faster convolutions whose errors cross windows")};
  Option<uint64_t> tileBytes{
      *this, "tile-bytes", Form("BYTES"),
      Help("The size of a tile, in place of one that suits the caches")};
  Limit unrollLimit{
      *this, "unroll-limit", Form("N"),
      Help("The most steps of an op that a loop runs in registers")};
  Limit memoryLimit{*this, "memory-limit", Form("BYTES"),
                    Help("Give up speed until the arena fits, or fail")};
  Option<bool> separateLaunches{
      *this, "separate-launches",
      Help("On a GPU, merge no loops or small kernels, for cross-checking")};
};

/// The options of `exg-to-memref`, which `exg-bufferize` and `exg-plan-memory`
/// describe. The defaults differ where a whole pipeline can do better.
struct MemrefOptions : CopyOptions<MemrefOptions> {
  using Layout = bufferization::LayoutMapOption;

  Option<bool> bufferizeFunctionBoundaries{
      *this, "bufferize-function-boundaries",
      Help("Turn the tensors of signatures into buffers too"),
      llvm::cl::init(true)};
  Option<Layout> functionBoundaryTypeConversion{
      *this, "function-boundary-type-conversion",
      Help("The layout of arguments and results"),
      llvm::cl::init(Layout::IdentityLayoutMap), getLayoutMapValues()};
  Option<bool> writableArguments{*this, "writable-arguments",
                                 Help("Take an unmarked argument as writable")};
  Option<bool> returnInPlace{
      *this, "return-in-place",
      Help("Let a public function return a writable argument"),
      llvm::cl::init(true)};
  Option<bool> bufferResultsToOutParams{*this, "buffer-results-to-out-params",
                                        Help("Make results last arguments")};
  Option<bool> addResultAttr{*this, "add-result-attr",
                             Help("Mark each argument that was a result")};
  Option<bool> allowUnknownOps{
      *this, "allow-unknown-ops",
      Help("Leave ops without the interface on tensors"), llvm::cl::init(true)};
  Option<Layout> unknownTypeConversion{
      *this, "unknown-type-conversion",
      Help("The layout of what such ops give"),
      llvm::cl::init(Layout::FullyDynamicLayoutMap), getLayoutMapValues()};
  Option<bool> allowReturnAllocsFromLoops{
      *this, "allow-return-allocs-from-loops",
      Help("Allow carries whose sizes may change"), llvm::cl::init(true)};
  Option<bool> useEncodingForMemorySpace{
      *this, "use-encoding-for-memory-space",
      Help("Take an encoding as a memory space")};
  Option<uint64_t> bufferAlignment{*this, "buffer-alignment",
                                   Help("The alignment of new buffers"),
                                   llvm::cl::init(64)};

  Option<bool> arenaArgument{*this, "arena-argument",
                             Help("Make public functions take their arenas")};
  Option<bool> forbidHeap{
      *this, "forbid-heap",
      Help("Make an allocation outside the arenas an error")};
  Option<bool> explainHeap{*this, "explain-heap",
                           Help("Give a remark for each such allocation")};
  ListOption<std::string> tiers{
      *this, "tiers",
      Help("Memory spaces to choose from, as SPACE:BYTES:COST")};
  Limit memoryLimit{*this, "memory-limit", Form("BYTES"),
                    Help("Fail if a public function needs a larger arena")};
};

} // namespace mlir::exg

#endif // EXG_PIPELINES_OPTIONS_H
