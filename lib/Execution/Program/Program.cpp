//===- Program.cpp - A module made ready to run in this process -----------===//

#include "Execution/Program/Program.h"

#include "Execution/JIT/CompiledProgram.h"
#include "IR/Sizes.h"
#include "Target/Processor.h"

using namespace mlir;
using namespace mlir::exg;

/// Sets the bits of each element that lie above its width, which a program
/// leaves unspecified in a variable.
static void extendElements(void *data, RankedTensorType type) {
  Type element = type.getElementType();
  int64_t bytes = getElementBytes(element);
  if (!element.isInteger() || element.getIntOrFloatBitWidth() == 8 * bytes)
    return;
  bool isSigned = !element.isUnsignedInteger() && !element.isInteger(1);
  APInt bits(8 * bytes, 0);
  for (int64_t position : llvm::seq(type.getNumElements())) {
    uint8_t *place = static_cast<uint8_t *>(data) + position * bytes;
    llvm::LoadIntFromMemory(bits, place, bytes);
    APInt value = bits.trunc(element.getIntOrFloatBitWidth());
    llvm::StoreIntToMemory(
        isSigned ? value.sext(8 * bytes) : value.zext(8 * bytes), place, bytes);
  }
}

ExgStatus Program::fail(ExgStatus status, const Twine &message) {
  failureMessage = message.str();
  context.failure = failureMessage.c_str();
  return status;
}

ExgStatus Program::read(const Variable &variable, void *data) {
  ExgStatus status = copyOut(variable, data);
  if (status == ExgStatusValid)
    extendElements(data, variable.type);
  return status;
}

ExgStatus Program::measure(const Entry &entry,
                           ArrayRef<ArrayRef<int64_t>> shapes,
                           CallSizes &sizes) {
  llvm::Expected<SmallVector<int64_t, 4>> extents = entry.readExtents(shapes);
  if (!extents)
    return fail(ExgStatusError, toString(extents.takeError()));
  return measureAt(entry, *extents, sizes);
}

ExgStatus Program::measureAt(const Entry &entry, ArrayRef<int64_t> extents,
                             CallSizes &sizes) {
  if (extents.empty()) {
    sizes = entry.getSizes({}, *entry.arenaBytes, {});
    return ExgStatusValid;
  }
  SmallVector<int64_t> results(1);
  for (RankedTensorType type : entry.outputTypes)
    results.append(getStoredRank(type), 0);
  if (computeSizes(entry, extents, results))
    return ExgStatusError;
  sizes =
      entry.getSizes(extents, results.front(), ArrayRef(results).drop_front());
  return ExgStatusValid;
}

static MutableArrayRef<char> getBytes(void *data, int64_t bytes) {
  return {static_cast<char *>(data), static_cast<size_t>(bytes)};
}

ExgStatus Program::executePoisoned(const Entry &entry, const CallSizes &sizes,
                                   ArrayRef<void *> inputs,
                                   ArrayRef<void *> outputs) {
  auto hashInput = [&](size_t position) {
    return llvm::hash_combine_range(
        getBytes(inputs[position], sizes.bytes[position]));
  };
  auto hashes = llvm::map_to_vector(llvm::seq(inputs.size()), hashInput);
  for (auto [output, bytes] : llvm::zip_equal(
           outputs, ArrayRef(sizes.bytes).drop_front(inputs.size())))
    fillWithNoise(getBytes(output, bytes));
  poisonNextCall();
  ExgStatus status = execute(entry, sizes, inputs, outputs);
  for (auto [position, hash] : llvm::enumerate(hashes))
    if (!entry.isDonated[position] && hashInput(position) != hash)
      return fail(ExgStatusError, "'" + entry.name + "' changed its input " +
                                      Twine(position) +
                                      ", which is not donated");
  return status;
}

llvm::Error Program::checkOptions(StringRef target, const WatchOptions &watch) {
  if (!parseTarget(target) && target != "interp")
    return llvm::createStringError(
        "the target '" + target +
        "' is not available; use cpu, cuda, gpu-sim or interp");
  if (watch.trace && target != "interp")
    return llvm::createStringError("--trace needs --target=interp");
  if (watch.profile && target != "cpu" && target != "gpu-sim")
    return llvm::createStringError(
        "--profile needs --target=cpu or --target=gpu-sim");
  return llvm::Error::success();
}

static std::unique_ptr<Program> compile(OwningOpRef<ModuleOp> module,
                                        Target target,
                                        const PipelineOptions &options,
                                        ContextUse contextUse,
                                        Profile *profile) {
  llvm::Expected<Machine> machine = findLocalMachine(options.cpu);
  if (!machine) {
    emitError(module->getLoc(), toString(machine.takeError()));
    return nullptr;
  }
  FailureOr<Compilation> compilation =
      Compilation::run(*module, options, target, *machine, Externals::Refused,
                       contextUse, profile);
  if (failed(compilation))
    return nullptr;
  std::shared_ptr<const Executable> executable;
  std::unique_ptr<CompiledProgram> program;
  llvm::Error error = Executable::generate(*module, std::move(*compilation))
                          .moveInto(executable);
  if (!error)
    error = CompiledProgram::start(executable).moveInto(program);
  if (error)
    emitError(module->getLoc(), toString(std::move(error)));
  return program;
}

std::unique_ptr<Program> Program::create(OwningOpRef<ModuleOp> module,
                                         StringRef target,
                                         const PipelineOptions &options,
                                         const WatchOptions &watch,
                                         ContextUse contextUse) {
  if (llvm::Error error = checkOptions(target, watch)) {
    emitError(module->getLoc(), toString(std::move(error)));
    return nullptr;
  }
  // A module of other dialects has not loaded it.
  module->getContext()->loadDialect<ExgDialect>();
  std::optional<Target> machine = parseTarget(target);
  std::unique_ptr<Profile> profile;
  if (watch.profile)
    profile = machine == Target::Cpu ? Profile::ofTimes() : Profile::ofCounts();
  std::unique_ptr<Program> program =
      machine ? compile(std::move(module), *machine, options, contextUse,
                        profile.get())
              : interpret(std::move(module), options,
                          watch.trace ? &llvm::errs() : nullptr);
  if (program) {
    program->profile = std::move(profile);
    program->isPoisoning = watch.poison;
  }
  return program;
}
