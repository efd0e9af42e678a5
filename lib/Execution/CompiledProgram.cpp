//===- CompiledProgram.cpp - A program as machine code --------------------===//

#include "Conversion/CPU/Lowerings.h"
#include "Execution/Jit.h"
#include "Execution/Program.h"
#include "Runtime/ThreadPool.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class CompiledProgram final : public Program {
public:
  LogicalResult build(ModuleOp module, const PipelineOptions &options);

  MutableArrayRef<char> getArena() override { return arena->getBuffer(); }
  StringRef getFailure() const override { return context.failure; }
  const MemoryReport *getReport() const override { return &report; }

private:
  llvm::Error load(ModuleOp lowered);
  ExgStatus call(const Entry &entry, ArrayRef<Array> inputs,
                 ArrayRef<Array> outputs) override;

  MemoryReport report;
  std::unique_ptr<ExecutionEngine> engine;
  /// Each takes the addresses of the entry's arguments, then that of its
  /// result.
  llvm::StringMap<void (*)(void **)> functions;
  Memory arena, variables;
  ArrayRef<char> constants;
  std::optional<runtime::ThreadPool> pool;
  ExgContext context{};
};
} // namespace

/// Removes a block of storage from `module`, so that it bypasses LLVM.
static ArrayRef<char> takeImage(ModuleOp module, StringRef name) {
  auto global = module.lookupSymbol<LLVM::GlobalOp>(name);
  ArrayRef<char> image =
      cast<DenseResourceElementsAttr>(global.getValueAttr()).getData();
  global.erase();
  return image;
}

llvm::Error CompiledProgram::load(ModuleOp lowered) {
  constants = takeImage(lowered, kConstantsName);
  ArrayRef<char> initialVariables = takeImage(lowered, kInitialVariablesName);
  if (llvm::Error error = allocate(initialVariables.size(), "the variables")
                              .moveInto(variables))
    return error;
  llvm::copy(initialVariables, variables->getBufferStart());
  if (llvm::Error error =
          allocate(report.arenaBytes, "the arena").moveInto(arena))
    return error;
  if (llvm::Error error = createJit(lowered).moveInto(engine))
    return error;
  for (const Entry &entry : getEntries())
    if (llvm::Error error =
            engine->lookupPacked((kEntryPrefix + entry.name).str())
                .moveInto(functions[entry.name]))
      return error;
  return llvm::Error::success();
}

LogicalResult CompiledProgram::build(ModuleOp module,
                                     const PipelineOptions &options) {
  PipelineOptions hostOptions;
  if (failed(selectEntries(module, options, hostOptions)))
    return failure();
  hostOptions.cpu = "host";
  hostOptions.report = "";
  PassManager planning(module.getContext()), lowering(module.getContext());
  buildCpuPlanPipeline(planning, hostOptions);
  buildCpuLoweringPipeline(lowering);

  if (failed(planning.run(module)))
    return failure();
  FailureOr<MemoryReport> measured =
      MemoryReport::measure(module, options.report);
  if (failed(measured))
    return failure();
  report = std::move(*measured);
  if (failed(readSignatures(module)))
    return failure();
  int64_t threads = TargetAttr::lookup(module).getThreads();

  if (failed(lowering.run(module)))
    return failure();
  if (llvm::Error error = load(module))
    return emitError(module.getLoc(), toString(std::move(error)));
  context = pool.emplace(threads).createContext();
  return success();
}

ExgStatus CompiledProgram::call(const Entry &entry, ArrayRef<Array> inputs,
                                ArrayRef<Array> outputs) {
  SmallVector<const void *, 16> arguments = {&context, arena->getBufferStart(),
                                             variables->getBufferStart(),
                                             constants.data()};
  for (const Array &array : llvm::concat<const Array>(inputs, outputs))
    arguments.push_back(array.data->getBufferStart());

  int32_t status = ExgStatusError;
  SmallVector<void *, 16> addresses;
  for (const void *&argument : arguments)
    addresses.push_back(static_cast<void *>(&argument));
  addresses.push_back(&status);
  functions.at(entry.name)(addresses.data());
  return static_cast<ExgStatus>(status);
}

std::unique_ptr<Program> Program::compile(OwningOpRef<ModuleOp> module,
                                          const PipelineOptions &options) {
  auto program = std::make_unique<CompiledProgram>();
  return succeeded(program->build(*module, options)) ? std::move(program)
                                                     : nullptr;
}
