//===- exg-run.cpp - Compiles a model and runs it -------------------------===//

#include "Execution/CallSequence.h"
#include "Execution/Npy.h"
#include "Execution/OutputFiles.h"
#include "Execution/Program.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/WithColor.h"

#include <chrono>

using namespace mlir;
using namespace mlir::exg;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
namespace cl = llvm::cl;

namespace {
struct Flags {
  cl::OptionCategory category{"exg-run options"};
  cl::opt<std::string> model{cl::Positional, cl::Required, cl::desc("MODEL"),
                             cl::cat(category)};
  cl::list<std::string> inputs{
      "input", cl::value_desc("FILE.npy"), cl::cat(category),
      cl::desc("An input; one for each argument, in order")};
  cl::opt<std::string> outputDir{
      "output-dir", cl::value_desc("DIR"), cl::cat(category),
      cl::desc("Write the results as 0.npy, 1.npy, ... instead of printing")};
  cl::list<std::string> entries{
      "entry", cl::value_desc("NAME"), cl::CommaSeparated, cl::cat(category),
      cl::desc("The entry point (default: main, or the only one); several are "
               "called in turn")};
  cl::opt<std::string> target{"target", cl::value_desc("cpu|interp"),
                              cl::init("cpu"), cl::cat(category),
                              cl::desc("Where to run")};
  cl::opt<bool> trace{
      "trace", cl::cat(category),
      cl::desc("With --target=interp, print the value of each op")};
  cl::opt<unsigned> threads{
      "threads", cl::value_desc("N"), cl::cat(category),
      cl::init(llvm::hardware_concurrency().compute_thread_count()),
      cl::desc("The most threads to use (default: one for each CPU)")};
  cl::opt<unsigned> repeat{
      "repeat", cl::value_desc("N"), cl::init(1), cl::cat(category),
      cl::desc("Make N calls; variables persist, the last results are kept")};
  cl::opt<uint64_t> maxIterations{
      "max-iterations", cl::value_desc("N"), cl::cat(category),
      cl::desc("Make a loop with more than N trips unpredictable")};
  cl::list<std::string> shapes{
      "shape", cl::value_desc("INDEX:2x3x4"), cl::CommaSeparated,
      cl::cat(category), cl::desc("Fix the dynamic shape of an argument")};
  cl::opt<uint64_t> scratchBudget{
      "scratch-budget", cl::value_desc("BYTES"), cl::init(UINT64_MAX),
      cl::cat(category), cl::desc("The extra arena that speed may cost")};
  cl::opt<uint64_t> memoryLimit{
      "memory-limit", cl::value_desc("BYTES"), cl::init(UINT64_MAX),
      cl::cat(category),
      cl::desc("Recompute tensors until the arena fits, or fail")};
  cl::opt<bool> explainCopies{"explain-copies", cl::cat(category),
                              cl::desc("Give a remark for each copy")};
  cl::opt<uint64_t> maxCopyBytes{"max-copy-bytes", cl::value_desc("BYTES"),
                                 cl::init(UINT64_MAX), cl::cat(category),
                                 cl::desc("Make a larger copy an error")};
  cl::opt<uint64_t> maxLoopCopyBytes{
      "max-loop-copy-bytes", cl::value_desc("BYTES"), cl::init(UINT64_MAX),
      cl::cat(category), cl::desc("Make a larger copy in a loop an error")};
  cl::opt<bool> alwaysCopy{"always-copy", cl::cat(category),
                           cl::desc("Share no buffer, for cross-checking")};
  cl::opt<bool> poison{
      "poison", cl::cat(category),
      cl::desc("Fill the arena and outputs with garbage before each call, and "
               "fail if it changes an input that is not donated")};
  cl::opt<std::string> report{
      "report", cl::value_desc("FILE.json|FILE.html"), cl::cat(category),
      cl::desc("Write the memory figures, copies and times")};
};

/// The times of the report.
struct Times {
  double compile = 0;
  std::vector<double> runs;
};
} // namespace

template <typename Action>
static double measureSeconds(Action action) {
  auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
      .count();
}

static Error checkFlags(const Flags &flags) {
  if (flags.target != "cpu" && flags.target != "interp")
    return createStringError("the target '" + flags.target +
                             "' is not available; use cpu or interp");
  if (flags.trace && flags.target != "interp")
    return createStringError("--trace needs --target=interp");
  if (flags.threads == 0 || flags.repeat == 0)
    return createStringError("--threads and --repeat must be at least 1");
  if (MemoryReport::isPage(flags.report) && flags.target == "interp")
    return createStringError("the interpreter has no plan to show as HTML; use "
                             "--target=cpu");
  return Error::success();
}

static Expected<std::unique_ptr<llvm::MemoryBuffer>> readFile(StringRef path) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return createStringError("cannot read '" + path +
                             "': " + file.getError().message());
  return std::move(*file);
}

static Expected<std::vector<Array>> readInputs(const Flags &flags,
                                               MLIRContext *context) {
  std::vector<Array> inputs;
  for (const std::string &path : flags.inputs) {
    auto file = readFile(path);
    if (!file)
      return file.takeError();
    if (Error error = parseNpy((*file)->getBuffer(), context)
                          .moveInto(inputs.emplace_back()))
      return llvm::createFileError(path, std::move(error));
  }
  return inputs;
}

static std::unique_ptr<Program>
compile(const Flags &flags, std::unique_ptr<llvm::MemoryBuffer> model,
        MLIRContext *context) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(model), SMLoc());
  SourceMgrDiagnosticHandler handler(sources, context);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, context);
  if (!module)
    return nullptr;

  PipelineOptions options;
  options.entries = ArrayRef<std::string>(flags.entries);
  options.shapes = ArrayRef<std::string>(flags.shapes);
  options.threads = flags.threads.getValue();
  options.scratchBudget = flags.scratchBudget.getValue();
  options.memoryLimit = flags.memoryLimit.getValue();
  options.explainCopies = flags.explainCopies.getValue();
  options.maxCopyBytes = flags.maxCopyBytes.getValue();
  options.maxLoopCopyBytes = flags.maxLoopCopyBytes.getValue();
  options.report = flags.report.getValue();
  options.alwaysCopy = flags.alwaysCopy.getValue();
  if (flags.maxIterations.getNumOccurrences())
    options.maxIterations = std::min<uint64_t>(flags.maxIterations, INT64_MAX);
  if (flags.target == "interp")
    return Program::interpret(std::move(module), options,
                              flags.trace ? &llvm::errs() : nullptr);
  return Program::compile(std::move(module), options);
}

static Error writeFiles(const Flags &flags, ArrayRef<Array> outputs,
                        const MemoryReport *memory, const Times &times) {
  if (!flags.outputDir.empty())
    if (std::error_code error =
            llvm::sys::fs::create_directories(flags.outputDir))
      return llvm::createFileError(flags.outputDir, error);
  OutputFiles files;
  if (!flags.report.empty()) {
    llvm::json::Object extra{{"compile_seconds", times.compile},
                             {"run_seconds", times.runs}};
    // Without a plan there is nothing to measure.
    MemoryReport none;
    if (!memory)
      for (auto &figure : none.toJson())
        extra[figure.first] = nullptr;
    if (Error error = files.add(flags.report, [&](raw_ostream &os) {
          (memory ? *memory : none).write(os, std::move(extra));
        }))
      return error;
  }
  if (!flags.outputDir.empty()) {
    for (size_t k = 0; k < outputs.size(); ++k)
      if (Error error =
              files.add(flags.outputDir + "/" + Twine(k) + ".npy",
                        [&](raw_ostream &os) { writeNpy(os, outputs[k]); }))
        return error;
  }
  return files.commit();
}

static void printSummary(const Flags &flags, ArrayRef<Array> outputs,
                         const MemoryReport *memory) {
  raw_ostream &os = llvm::outs();
  for (auto [position, output] : llvm::enumerate(outputs)) {
    os << "result " << position << ": " << describeType(output.type);
    if (flags.outputDir.empty())
      output.print(os << " = ");
    os << '\n';
  }
  if (!memory)
    return;
  os << "arena: " << memory->arenaBytes << " bytes (" << memory->peakLiveBytes
     << " live at the peak, " << memory->unsharedBytes << " if unshared)\n"
     << "constants: " << memory->constantBytes
     << " bytes, variables: " << memory->persistentBytes << " bytes\n"
     << "heap allocations: " << memory->heapAllocations
     << ", copies: " << memory->copies.size() << '\n';
}

/// Returns the exit status, or an error that has not been printed.
static Expected<ExgStatus> compileAndRun(const Flags &flags) {
  if (Error error = checkFlags(flags))
    return error;
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);

  auto model = readFile(flags.model);
  if (!model)
    return model.takeError();
  Expected<std::vector<Array>> inputs = readInputs(flags, &context);
  if (!inputs)
    return inputs.takeError();

  Times times;
  std::unique_ptr<Program> program;
  times.compile = measureSeconds(
      [&] { program = compile(flags, std::move(*model), &context); });
  if (!program)
    return ExgStatusError;
  Expected<CallSequence> calls =
      CallSequence::create(*program, *inputs, flags.poison);
  if (!calls)
    return calls.takeError();

  ExgStatus status = ExgStatusValid;
  while (status == ExgStatusValid && times.runs.size() < flags.repeat) {
    calls->prepare();
    times.runs.push_back(measureSeconds([&] { status = calls->run(); }));
    if (Error error = calls->checkInputs())
      return error;
  }
  if (status != ExgStatusValid) {
    llvm::WithColor::error(llvm::errs(), "exg-run")
        << (status == ExgStatusUnpredictable ? "the result is unpredictable: "
                                             : "")
        << program->getFailure() << '\n';
    return status;
  }

  ArrayRef<Array> outputs = calls->getOutputs();
  if (Error error = writeFiles(flags, outputs, program->getReport(), times))
    return error;
  printSummary(flags, outputs, program->getReport());
  return ExgStatusValid;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  // libLLVM registers thousands of options, among them one named "threads".
  cl::ResetCommandLineParser();
  Flags flags;
  cl::HideUnrelatedOptions(flags.category);
  cl::ParseCommandLineOptions(
      argc, argv,
      "Compiles a TOSA, linalg or exg model and runs it.\n"
      "Exit status: 0 valid, 1 error, 2 unpredictable.\n");
  Expected<ExgStatus> status = compileAndRun(flags);
  if (status)
    return *status;
  llvm::WithColor::error(llvm::errs(), "exg-run")
      << toString(status.takeError()) << '\n';
  return ExgStatusError;
}
