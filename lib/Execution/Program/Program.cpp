//===- Program.cpp - A module made ready to run in this process -----------===//

#include "Execution/Program/Program.h"

#include "Execution/JIT/CompiledProgram.h"
#include "IR/Sizes.h"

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

llvm::Error Program::checkTarget(StringRef name) {
  if (parseTarget(name) || name == "interp")
    return llvm::Error::success();
  return llvm::createStringError(
      "the target '" + name +
      "' is not available; use cpu, cuda, gpu-sim or interp");
}

std::unique_ptr<Program> Program::create(ModuleOp module, StringRef target,
                                         StringRef options,
                                         ArrayRef<std::string> entries) {
  PipelineOptions parsed;
  std::string problem;
  llvm::raw_string_ostream os(problem);
  if (failed(parsed.parseFromString(options, os))) {
    emitError(module.getLoc())
        << "the options '" << options << "' are not valid. "
        << StringRef(problem).rtrim();
    return nullptr;
  }
  if (!parsed.cpu.empty() || !parsed.report.empty()) {
    emitError(module.getLoc(),
              "the options 'cpu' and 'report' do not apply: a program is "
              "compiled for this machine, and keeps its report");
    return nullptr;
  }
  if (!entries.empty())
    parsed.entries = entries;
  if (llvm::Error error = checkTarget(target)) {
    emitError(module.getLoc(), toString(std::move(error)));
    return nullptr;
  }
  if (std::optional<Target> machine = parseTarget(target))
    return compile(module.clone(), parsed, *machine, ContextUse::Shared);
  return interpret(module.clone(), parsed);
}

std::unique_ptr<Program> Program::compile(OwningOpRef<ModuleOp> module,
                                          const PipelineOptions &options,
                                          Target target, ContextUse contextUse,
                                          Profile *profile) {
  PipelineOptions hostOptions;
  hostOptions.copyOptionValuesFrom(options);
  hostOptions.cpu = "host";
  FailureOr<Compilation> compilation = Compilation::run(
      *module, hostOptions, target, Externals::Refused, contextUse, profile);
  if (failed(compilation))
    return nullptr;
  std::unique_ptr<CompiledProgram> program =
      target == Target::Cpu ? createCpuProgram() : createGpuProgram();
  if (llvm::Error error = program->load(*module, *compilation)) {
    emitError(module->getLoc(), toString(std::move(error)));
    return nullptr;
  }
  return program;
}
