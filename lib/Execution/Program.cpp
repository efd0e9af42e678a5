//===- Program.cpp - A module compiled for this process -------------------===//

#include "Execution/Program.h"

#include "Conversion/CPU/Lowerings.h"
#include "Conversion/Import/Entries.h"
#include "Execution/Jit.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::exg;

Program::Program() = default;
Program::~Program() = default;

/// Returns the array that a caller passes for an argument of an entry point.
static RankedTensorType getArrayType(GraphOp graph, unsigned position) {
  auto buffer = cast<MemRefType>(graph.getArgumentTypes()[position]);
  Type element = buffer.getElementType();
  if (element.isIntOrIndex() && !element.isInteger(1))
    element = IntegerType::get(
        graph.getContext(), 8 * getElementBytes(element),
        graph.getArgAttr(position, ExgDialect::kUnsignedAttrName)
            ? IntegerType::Unsigned
            : IntegerType::Signless);
  return RankedTensorType::get(buffer.getShape(), element);
}

void Program::readSignature(ModuleOp planned) {
  auto graph = planned.lookupSymbol<GraphOp>(entryName);
  for (auto [position, type] : llvm::enumerate(graph.getArgumentTypes())) {
    // Lowering reports an argument that is no buffer.
    if (!isa<MemRefType>(type))
      continue;
    bool isOutput = !!graph.getArgAttr(position, ExgDialect::kOutputAttrName);
    (isOutput ? outputTypes : inputTypes)
        .push_back(getArrayType(graph, position));
  }
}

/// Removes a block of storage from `module`, so that it bypasses LLVM.
static ArrayRef<char> takeImage(ModuleOp module, StringRef name) {
  auto global = module.lookupSymbol<LLVM::GlobalOp>(name);
  ArrayRef<char> image =
      cast<DenseResourceElementsAttr>(global.getValueAttr()).getData();
  global.erase();
  return image;
}

llvm::Error Program::load(ModuleOp lowered) {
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
  return engine->lookupPacked((kEntryPrefix + entryName).str()).moveInto(entry);
}

std::unique_ptr<Program> Program::compile(ModuleOp module,
                                          const PipelineOptions &options) {
  FailureOr<FunctionOpInterface> selected = findEntry(module, options.entry);
  if (failed(selected))
    return nullptr;
  std::unique_ptr<Program> program(new Program());
  program->entryName = selected->getName();

  PipelineOptions hostOptions;
  hostOptions.copyOptionValuesFrom(options);
  hostOptions.entry = program->entryName;
  hostOptions.cpu = "host";
  PassManager planning(module.getContext()), lowering(module.getContext());
  buildCpuPlanPipeline(planning, hostOptions);
  buildCpuLoweringPipeline(lowering);

  if (failed(planning.run(module)))
    return nullptr;
  FailureOr<MemoryReport> report = MemoryReport::measure(module);
  if (failed(report))
    return nullptr;
  program->report = std::move(*report);
  program->readSignature(module);
  int64_t threads = TargetAttr::lookup(module).getThreads();

  if (failed(lowering.run(module)))
    return nullptr;
  if (llvm::Error error = program->load(module)) {
    emitError(module.getLoc(), toString(std::move(error)));
    return nullptr;
  }
  program->context = program->pool.emplace(threads).createContext();
  return program;
}

llvm::Error Program::checkInputs(ArrayRef<Array> inputs) const {
  if (inputs.size() != inputTypes.size())
    return llvm::createStringError(
        "'" + entryName + "' takes " + Twine(inputTypes.size()) +
        (inputTypes.size() == 1 ? " input" : " inputs") + ", but got " +
        Twine(inputs.size()) + "; give one for each argument, in order");
  for (auto [position, input, type] : llvm::enumerate(inputs, inputTypes)) {
    if (input.type == type)
      continue;
    StringRef part =
        input.type.getShape() == type.getShape() ? "element type" : "shape";
    return llvm::createStringError("input " + Twine(position) +
                                   " has the wrong " + part + ": it is " +
                                   describeType(input.type) + ", but '" +
                                   entryName + "' takes " + describeType(type));
  }
  return llvm::Error::success();
}

llvm::Expected<std::vector<Array>> Program::createOutputs() const {
  std::vector<Array> outputs;
  for (RankedTensorType type : outputTypes)
    if (llvm::Error error =
            Array::create(type).moveInto(outputs.emplace_back()))
      return error;
  return outputs;
}

ExgStatus Program::run(ArrayRef<Array> inputs, ArrayRef<Array> outputs) {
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
  entry(addresses.data());
  return static_cast<ExgStatus>(status);
}
