//===- exg-run.cpp - Compiles a model and runs it -------------------------===//

#include "Driver/CallSequence.h"
#include "Driver/CommandLine.h"
#include "Driver/Diagnostics.h"
#include "Driver/Inputs.h"
#include "Driver/Npy.h"
#include "Execution/Program/Program.h"
#include "Execution/Saved/SavedProgram.h"
#include "Support/CpuCount.h"
#include "Support/OutputFiles.h"
#include "Support/Tool.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <unistd.h>

using namespace mlir;
using namespace mlir::exg;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
namespace cl = llvm::cl;

namespace {
struct Flags : CompileFlags {
  Flags() : CompileFlags("exg-run options") { offer(watch.list()); }

  cl::list<std::string> inputs{
      "input", Form("FILE.npy|FILE.npz"), ours,
      Help("An input or several; one for each argument, in order")};
  Flag<std::string> outputDir{
      "output-dir", Form("DIR"), ours,
      Help("Write the results as 0.npy, 1.npy, ... instead of printing")};
  cl::list<std::string> entries{
      "entry", Form("NAME"), cl::CommaSeparated, ours,
      Help("The entry point (default: main, or the only one); several are "
           "called in turn")};
  Flag<std::string> target{"target", Form("cpu|cuda|gpu-sim|interp"),
                           cl::init("cpu"), ours, Help("Where to run")};
  Flag<unsigned> threads{
      "threads", Form("N"), ours, cl::init(countUsableCpus()),
      Help("The most threads to use (default: one for each usable CPU)")};
  Flag<unsigned> repeat{
      "repeat", Form("N"), cl::init(1), ours,
      Help("Make N calls; variables persist, the last results are kept")};
  WatchOptions watch;
};

/// A program, and those of its entries that are to be called.
struct Job {
  std::unique_ptr<Program> program;
  std::vector<Entry> entries;
};

/// The times of the report.
struct Times {
  double compile = 0;
  std::vector<double> runs;
};
} // namespace

static Error checkFlags(const Flags &flags) {
  if (Error error = Program::checkOptions(flags.target, flags.watch))
    return error;
  if (flags.threads == 0 || flags.repeat == 0)
    return createStringError("--threads and --repeat must be at least 1");
  if (MemoryReport::findForm(flags.pipeline.report) ==
          MemoryReport::Form::Page &&
      flags.target == "interp")
    return createStringError("the interpreter has no plan to show as HTML; use "
                             "--target=cpu");
  auto inputs = llvm::to_vector(flags.inputs);
  inputs.push_back(flags.model);
  return checkDistinct(inputs, {flags.pipeline.report});
}

/// Leaves no program after a diagnostic.
static Job compile(const Flags &flags,
                   std::unique_ptr<llvm::MemoryBuffer> model,
                   MLIRContext *context) {
  PipelineOptions options;
  flags.fill(options, flags.entries, flags.threads);
  Job job;
  withModel(std::move(model), context, [&](OwningOpRef<ModuleOp> module) {
    job.program = Program::create(std::move(module), flags.target, options,
                                  flags.watch, ContextUse::Exclusive);
  });
  if (job.program)
    job.entries = job.program->getEntries();
  return job;
}

static Error checkFlagsForSaved(const Flags &flags) {
  for (const auto &[name, option] : cl::getRegisteredOptions())
    if (option->getNumOccurrences() != 0 && !option->isPositional() &&
        !llvm::is_contained(
            {"input", "output-dir", "entry", "repeat", "report"}, name))
      return createStringError(
          "--" + name +
          " does not apply to a saved program, which is compiled already");
  return Error::success();
}

/// `file` has been read from `path`, which may be a pipe that is now empty.
static Expected<LoadedProgram>
loadFrom(StringRef path, const llvm::MemoryBuffer &file, MLIRContext *context) {
  if (file.getBufferKind() != llvm::MemoryBuffer::MemoryBuffer_MMap)
    return loadProgram(file.getBuffer(), context);
  Expected<int> descriptor = llvm::sys::fs::openNativeFileForRead(path);
  if (!descriptor)
    return descriptor.takeError();
  llvm::scope_exit closer([&] { close(*descriptor); });
  return loadProgram(*descriptor, context);
}

static Expected<Job> load(const Flags &flags,
                          std::unique_ptr<llvm::MemoryBuffer> file,
                          MLIRContext *context) {
  if (Error error = checkFlagsForSaved(flags))
    return error;
  Expected<LoadedProgram> loaded = loadFrom(flags.model, *file, context);
  if (!loaded)
    return llvm::createFileError(flags.model, loaded.takeError());
  ArrayRef<Entry> all = loaded->program->getEntries();
  Job job{std::move(loaded->program), {}};
  if (flags.entries.empty() && loaded->hasDefault)
    job.entries = all.take_front();
  for (const std::string &name : flags.entries)
    llvm::copy_if(all, std::back_inserter(job.entries),
                  [&](const Entry &entry) { return entry.name == name; });
  if (job.entries.size() != std::max<size_t>(flags.entries.size(), 1))
    return createStringError(
        "--entry must name some of the program's entry points: " +
        llvm::join(llvm::map_range(all, std::mem_fn(&Entry::name)), ", "));
  return job;
}

static Error writeFiles(const Flags &flags, ArrayRef<Array> outputs,
                        const Program &program, const Times &times) {
  if (!flags.outputDir.empty())
    if (std::error_code error =
            llvm::sys::fs::create_directories(flags.outputDir))
      return llvm::createFileError(flags.outputDir, error);
  OutputFiles files;
  if (!flags.pipeline.report.empty()) {
    llvm::json::Object extra{{"compile_seconds", times.compile},
                             {"run_seconds", times.runs}};
    if (const Profile *profile = program.getProfile())
      for (auto &[key, figures] : profile->toJson(flags.repeat))
        extra[key] = std::move(figures);
    const MemoryReport *memory = program.getReport();
    // Without a plan there is nothing to measure.
    MemoryReport none;
    if (!memory)
      for (auto &figure : none.toJson())
        extra[figure.first] = nullptr;
    if (Error error = files.add(flags.pipeline.report, [&](raw_ostream &os) {
          (memory ? *memory : none)
              .write(os, MemoryReport::findForm(flags.pipeline.report),
                     std::move(extra));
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

static void printSummary(raw_ostream &os, const Flags &flags,
                         ArrayRef<Array> outputs, const MemoryReport *memory) {
  for (auto [position, output] : llvm::enumerate(outputs)) {
    os << "result " << position << ": " << describeType(output.getType());
    if (flags.outputDir.empty())
      output.print(os << " = ");
    os << '\n';
  }
  if (!memory)
    return;
  os << "arena: " << memory->arenaBytes << " bytes";
  if (memory->isOpen)
    os << " in this call\n";
  else
    os << " (" << memory->peakLiveBytes << " live at the peak, "
       << memory->unsharedBytes << " if unshared)\n";
  os << "constants: " << memory->constantBytes
     << " bytes, variables: " << memory->persistentBytes << " bytes\n"
     << "heap allocations: " << memory->heapAllocations
     << ", copies: " << memory->copies.size() << '\n';
}

/// Returns the exit status, or an error that has not been printed.
static Expected<ExgStatus> compileAndRun(const Flags &flags) {
  if (Error error = checkFlags(flags))
    return error;
  std::unique_ptr<MLIRContext> context = createContext();
  auto model = flags.readModel(flags.target, flags.inputs);
  if (!model)
    return model.takeError();
  Expected<std::vector<Input>> inputs = readInputs(flags.inputs, context.get());
  if (!inputs)
    return inputs.takeError();

  Times times;
  Job job;
  if (!isSavedProgram((*model)->getBuffer()))
    times.compile = measureSeconds(
        [&] { job = compile(flags, std::move(*model), context.get()); });
  else if (Error error =
               load(flags, std::move(*model), context.get()).moveInto(job))
    return error;
  Program *program = job.program.get();
  if (!program)
    return ExgStatusError;
  Expected<std::vector<Array>> arrays =
      orderInputs(std::move(*inputs), job.entries);
  if (!arrays)
    return arrays.takeError();
  Expected<CallSequence> calls =
      CallSequence::create(*program, job.entries, *arrays);
  if (!calls)
    return calls.takeError();

  ExgStatus status = ExgStatusValid;
  while (status == ExgStatusValid && times.runs.size() < flags.repeat) {
    calls->prepare();
    times.runs.push_back(measureSeconds([&] { status = calls->run(); }));
  }
  if (status != ExgStatusValid) {
    StringRef kind =
        status == ExgStatusUnpredictable ? "the result is unpredictable: " : "";
    Tool::report(kind + program->getFailure());
    return status == ExgStatusOutgrown ? ExgStatusError : status;
  }

  ArrayRef<Array> outputs = calls->getOutputs();
  if (Error error = writeFiles(flags, outputs, *program, times))
    return error;
  if (Error error = writeFile("-", [&](raw_ostream &os) {
        printSummary(os, flags, outputs, program->getReport());
        if (const Profile *profile = program->getProfile())
          profile->print(os, flags.repeat);
      }))
    return error;
  return ExgStatusValid;
}

int main(int argc, char **argv) {
  Tool tool("exg-run", argc, argv);
  Flags flags;
  cl::HideUnrelatedOptions(flags.category);
  cl::ParseCommandLineOptions(
      argc, argv,
      "Compiles a TOSA, linalg, ONNX or exg model and runs it, or runs a saved "
      "program.\n"
      "Exit status: 0 valid, 1 error, 2 unpredictable.\n");
  Expected<ExgStatus> status = compileAndRun(flags);
  return status ? *status : Tool::fail(status.takeError());
}
