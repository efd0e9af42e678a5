//===- InterpretedProgram.cpp - A program on the reference interpreter ----===//

#include "Execution/Interpreter/Evaluator.h"
#include "Execution/Program.h"
#include "IR/Limits.h"
#include "IR/Locations.h"
#include "IR/Sizes.h"
#include "Pipelines/Phases.h"
#include "llvm/Support/ProgramStack.h"

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::interpreter;

/// Prints one line with the op, and the first elements of its result.
static void traceValue(raw_ostream &os, OpResult result, const Datum &datum) {
  constexpr size_t kMaxElements = 32;
  Operation *op = result.getOwner();
  os << describeLocation(op->getLoc()) << ": " << op->getName();
  if (op->getNumResults() > 1)
    os << '#' << result.getResultNumber();
  os << " : " << result.getType();

  Type element = getElementTypeOrSelf(result);
  if (isStorableElement(element)) {
    ArrayRef<Scalar> all = datum.elements ? ArrayRef<Scalar>(*datum.elements)
                                          : ArrayRef(datum.scalar);
    ArrayRef<Scalar> shown = all.take_front(kMaxElements);
    SmallVector<int64_t> shape(datum.elements ? 1 : 0, shown.size());
    Array array =
        llvm::cantFail(Array::create(RankedTensorType::get(shape, element)));
    encode(shown, element, array.data->getBuffer());
    array.print(os << " = ");
    os << (shown.size() < all.size() ? " ..." : "");
  }
  os << '\n';
}

/// Refuses a program whose tensors the interpreter, which keeps eight bytes for
/// each element of each value, could not hold.
static LogicalResult checkSize(ModuleOp module) {
  constexpr int64_t kMaxElements = int64_t{1} << 30;
  int64_t total = 0;
  WalkResult walk = module.walk([&](Operation *op) -> WalkResult {
    for (Type type : op->getResultTypes())
      if (auto tensor = dyn_cast<TensorType>(type); tensor && !isa<ReadOp>(op))
        total += tensor.getNumElements();
    if (auto variable = dyn_cast<VariableOp>(op))
      total += variable.getType().getNumElements();
    if (total <= kMaxElements)
      return WalkResult::advance();
    return emitError(op->getLoc())
           << "the tensors up to here have more than " << kMaxElements
           << " elements, too many for the interpreter";
  });
  return failure(walk.wasInterrupted());
}

static MutableArrayRef<char> viewBytes(void *data, RankedTensorType type) {
  return {static_cast<char *>(data), static_cast<size_t>(getByteSize(type))};
}

namespace {
class InterpretedProgram final : public Program {
public:
  explicit InterpretedProgram(OwningOpRef<ModuleOp> module)
      : module(std::move(module)) {}

  LogicalResult build(const PipelineOptions &options, raw_ostream *trace);

  StringRef getFailure() const override { return evaluator->failureMessage; }
  ExgStatus write(const Variable &variable, const void *data) override {
    evaluator->getVariable(variable.name) = decode(
        ArrayRef(static_cast<const char *>(data), getByteSize(variable.type)),
        variable.type);
    return ExgStatusValid;
  }

private:
  ExgStatus copyOut(const Variable &variable, void *data) override {
    encode(*evaluator->getVariable(variable.name).elements,
           variable.type.getElementType(), viewBytes(data, variable.type));
    return ExgStatusValid;
  }
  ExgStatus call(const Entry &entry, ArrayRef<void *> inputs,
                 ArrayRef<void *> outputs) override;

  OwningOpRef<ModuleOp> module;
  std::optional<Evaluator> evaluator;
};
} // namespace

LogicalResult InterpretedProgram::build(const PipelineOptions &options,
                                        raw_ostream *trace) {
  PipelineOptions selected;
  if (failed(selectEntries(*module, options, selected)))
    return failure();
  PassManager manager(module->getContext());
  buildExpansionPipeline(manager, selected);
  if (failed(manager.run(*module)) || failed(checkSize(*module)) ||
      failed(checkSelfContained(*module)))
    return failure();
  entries = readEntries(*module, selected);
  variables = readVariables(*module);

  Evaluator::Observer observer;
  if (trace)
    observer = [trace](OpResult result, const Datum &datum) {
      traceValue(*trace, result, datum);
    };
  evaluator.emplace(*module, observer);
  return success();
}

ExgStatus InterpretedProgram::call(const Entry &entry, ArrayRef<void *> inputs,
                                   ArrayRef<void *> outputs) {
  Data arguments;
  for (auto [input, type] : llvm::zip_equal(inputs, entry.inputTypes))
    arguments.emplace_back(decode(viewBytes(input, type), type));
  // The evaluator recurses at each call and region.
  constexpr unsigned kStackBytes = (kMaxCallDepth + kMaxRegionDepth) * 8192;
  FailureOr<Data> results;
  llvm::runOnNewStack(kStackBytes, [&] {
    results =
        evaluator->call(module->lookupSymbol<GraphOp>(entry.name), arguments);
  });
  if (failed(results))
    return evaluator->status;
  for (auto [result, output, type] :
       llvm::zip_equal(*results, outputs, entry.outputTypes))
    encode(*result.elements, type.getElementType(), viewBytes(output, type));
  return ExgStatusValid;
}

std::unique_ptr<Program> Program::interpret(OwningOpRef<ModuleOp> module,
                                            const PipelineOptions &options,
                                            raw_ostream *trace) {
  auto program = std::make_unique<InterpretedProgram>(std::move(module));
  return succeeded(program->build(options, trace)) ? std::move(program)
                                                   : nullptr;
}
