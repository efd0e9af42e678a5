//===- exg-compile.cpp - Compiles a model ahead of time -------------------===//

#include "Driver/CommandLine.h"
#include "Driver/Diagnostics.h"
#include "Execution/Library/Header.h"
#include "Execution/Library/Library.h"
#include "Execution/Library/Linker.h"
#include "Execution/Library/Names.h"
#include "Support/InputFiles.h"
#include "Support/OutputFiles.h"
#include "Support/Tool.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::exg;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
namespace cl = llvm::cl;
namespace path = llvm::sys::path;

namespace {
struct Flags : CompileFlags {
  Flags() : CompileFlags("exg-compile options") {}

  bool isShared() const { return path::extension(output) == ".so"; }
  std::string getHeaderPath() const {
    SmallString<128> beside(output);
    path::replace_extension(beside, "h");
    return header.empty() ? beside.str().str() : header.getValue();
  }

  Flag<std::string> output{"o", Form("OUT.o|OUT.so"), cl::Required, ours,
                           Help("The object file or shared library to write")};
  Flag<std::string> header{"header", Form("FILE.h"), ours,
                           Help("The C header to write (default: OUT.h)")};
  Flag<std::string> weights{
      "weights", Form("FILE"), ours,
      Help("Write the constants to this file instead of embedding them")};
  Flag<std::string> prefix{"prefix", Form("NAME"), cl::init("exg"), ours,
                           Help("What all symbols start with (default: exg)")};
  cl::list<std::string> entries{
      "entry", Form("NAME"), cl::CommaSeparated, ours,
      Help("The entry points to keep (default: all)")};
  Flag<std::string> target{"target", Form("cpu|cuda|gpu-sim"), cl::init("cpu"),
                           ours, Help("Where the kernels run")};
  Flag<std::string> triple{
      "triple", Form("TRIPLE"), ours,
      Help("The system to compile for (default: this one)")};
  Flag<unsigned> threads{
      "threads", Form("N"), cl::init(1), ours,
      Help("The most threads that one call uses (default: 1)")};
  Flag<std::string> linker{
      "cc", Form("PROGRAM"), cl::init("cc"), ours,
      Help("The C compiler that links a shared library (default: cc)")};
};
} // namespace

/// The user did not name the default header, so it may be a file of theirs.
static Error checkHeaderIsOurs(const std::string &header) {
  if (!llvm::sys::fs::is_regular_file(header))
    return Error::success();
  auto old = readFile(header);
  if (!old)
    return old.takeError();
  StringRef text = (*old)->getBuffer();
  if (text.empty() || text.starts_with(kHeaderBanner))
    return Error::success();
  return createStringError("'" + header +
                           "' was not written by exg-compile; move it away, "
                           "or name the header to write with --header");
}

static Error checkFlags(const Flags &flags) {
  if (!parseTarget(flags.target))
    return createStringError("the target '" + flags.target +
                             "' is not available; use cpu, cuda or gpu-sim");
  if (!flags.isShared() && path::extension(flags.output) != ".o")
    return createStringError("the output must end in .o or .so, but is '" +
                             flags.output + "'");
  if (!isCIdentifier(flags.prefix))
    return createStringError("the prefix '" + flags.prefix +
                             "' is not a C identifier");
  if (flags.threads == 0)
    return createStringError("--threads must be at least 1");
  if (Error error =
          checkDistinct({flags.model}, {flags.output, flags.getHeaderPath(),
                                        flags.weights, flags.pipeline.report}))
    return error;
  return flags.header.empty() ? checkHeaderIsOurs(flags.getHeaderPath())
                              : Error::success();
}

/// Returns the archive of the runtime that the library needs, if any.
static Expected<std::string> findRuntime(const Compilation &compilation,
                                         const Processor &processor) {
  // On another system, the user links a runtime built for it.
  if (!processor.isNative() ||
      (compilation.target == Target::Cpu && compilation.threads == 1))
    return "";
  SmallString<128> archive(llvm::sys::fs::getMainExecutable(nullptr, nullptr));
  path::append(archive, "..", "..", "lib",
               compilation.target == Target::Cpu ? "libExgThreadPool.a"
                                                 : "libExgLauncher.a");
  path::remove_dots(archive, /*remove_dot_dot=*/true);
  if (!llvm::sys::fs::exists(archive))
    return createStringError("the runtime '" + archive +
                             "' is missing; install exg again");
  return archive.str().str();
}

static Error writeFiles(const Flags &flags, Library &library,
                        const Processor &processor, double seconds) {
  StringRef code = library.object;
  std::unique_ptr<llvm::MemoryBuffer> linked;
  if (flags.isShared()) {
    Expected<std::string> runtime = findRuntime(library.compilation, processor);
    if (!runtime)
      return runtime.takeError();
    if (Error error =
            linkSharedLibrary(flags.linker, std::move(library.object), *runtime,
                              llvm::sys::path::filename(flags.output))
                .moveInto(linked))
      return error;
    code = linked->getBuffer();
  }
  std::string report;
  if (llvm::raw_string_ostream os(report); !flags.pipeline.report.empty())
    library.compilation.report.write(
        os, MemoryReport::findForm(flags.pipeline.report),
        llvm::json::Object{{"compile_seconds", seconds}});

  // The library comes last, so that it is never newer than its companions.
  std::pair<std::string, StringRef> contents[] = {
      {flags.pipeline.report, report},
      {flags.weights, library.getConstants()},
      {flags.getHeaderPath(), library.header},
      {flags.output, code}};
  OutputFiles files;
  for (const auto &file : contents)
    if (!file.first.empty())
      if (Error error = files.add(file.first,
                                  [&](raw_ostream &os) { os << file.second; }))
        return error;
  return files.commit();
}

/// Returns whether it succeeded, or an error that has not been printed.
static Expected<bool> compile(const Flags &flags) {
  if (Error error = checkFlags(flags))
    return error;
  LibraryOptions options{*parseTarget(flags.target), flags.prefix,
                         flags.weights.empty()};
  bool isForGpu = options.target != Target::Cpu;
  StringRef cpu = flags.pipeline.cpu;
  Expected<Processor> processor =
      Processor::find(flags.triple, isForGpu && cpu.empty() ? "generic" : cpu);
  if (!processor)
    return processor.takeError();
  if (flags.isShared() && !processor->isNative() &&
      !flags.linker.getNumOccurrences())
    return createStringError("name a C compiler for " +
                             processor->triple.str() +
                             " with --cc, or write an object file");
  auto model = flags.readModel(flags.target, {}, /*takesStoredShapes=*/true);
  if (!model)
    return model.takeError();

  PipelineOptions pipeline;
  flags.fill(pipeline, flags.entries, isForGpu ? 1 : flags.threads.getValue());
  std::unique_ptr<MLIRContext> context = createContext();
  FailureOr<Library> library;
  double seconds = measureSeconds([&] {
    withModel(
        std::move(*model), context.get(), [&](OwningOpRef<ModuleOp> module) {
          library = Library::compile(*module, pipeline, options, *processor);
        });
  });
  if (failed(library))
    return false;
  if (Error error = writeFiles(flags, *library, *processor, seconds))
    return error;
  return true;
}

int main(int argc, char **argv) {
  Tool tool("exg-compile", argc, argv);
  Flags flags;
  cl::HideUnrelatedOptions(flags.category);
  cl::ParseCommandLineOptions(
      argc, argv,
      "Compiles a TOSA, linalg, ONNX, TFLite or exg model to "
      "an object file or a shared "
      "library, and a C header.\n");
  Expected<bool> isDone = compile(flags);
  if (!isDone)
    return Tool::fail(isDone.takeError());
  return *isDone ? EXIT_SUCCESS : EXIT_FAILURE;
}
