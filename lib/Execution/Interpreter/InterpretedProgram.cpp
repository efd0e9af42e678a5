//===- InterpretedProgram.cpp - A program on the reference interpreter ----===//

#include "Execution/Interpreter/Evaluator.h"
#include "Execution/Program/Program.h"
#include "IR/Limits.h"
#include "IR/Locations.h"
#include "IR/OpenDims.h"
#include "IR/Sizes.h"
#include "Pipelines/Phases.h"
#include "llvm/Support/thread.h"

#include <future>

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::interpreter;

/// Prints one line with the op, and the first elements of its result.
static void traceValue(raw_ostream &os, OpResult result, const Datum &datum) {
  constexpr size_t kMaxShown = 32;
  Operation *op = result.getOwner();
  os << describeLocation(op->getLoc()) << ": " << op->getName();
  if (op->getNumResults() > 1)
    os << '#' << result.getResultNumber();
  os << " : " << result.getType();

  Type element = getElementTypeOrSelf(result);
  if (isStorableElement(element)) {
    ArrayRef<Scalar> all = datum.elements ? ArrayRef<Scalar>(*datum.elements)
                                          : ArrayRef(datum.scalar);
    ArrayRef<Scalar> shown = all.take_front(kMaxShown);
    SmallVector<int64_t> shape(datum.elements ? 1 : 0, shown.size());
    Array array = llvm::cantFail(Array::create(element, shape));
    encode(shown, element, array.data->getBuffer());
    array.print(os << " = ");
    os << (shown.size() < all.size() ? " ..." : "");
  }
  os << '\n';
}

/// Refuses a program whose tensors the interpreter could not hold.
static LogicalResult checkSize(ModuleOp module) {

  int64_t total = 0;
  WalkResult walk = module.walk([&](Operation *op) -> WalkResult {
    for (Type type : op->getResultTypes())
      if (auto tensor = dyn_cast<TensorType>(type);
          tensor && tensor.hasStaticShape() && !isa<ReadOp>(op))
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

static MutableArrayRef<char> viewBytes(void *data, int64_t bytes) {
  return {static_cast<char *>(data), static_cast<size_t>(bytes)};
}

namespace {
class InterpretedProgram final : public Program {
public:
  explicit InterpretedProgram(OwningOpRef<ModuleOp> module)
      : module(std::move(module)) {}

  LogicalResult build(const PipelineOptions &options, raw_ostream *trace);

  ExgStatus execute(const Entry &entry, const CallSizes &sizes,
                    ArrayRef<void *> inputs, ArrayRef<void *> outputs) override;
  ExgStatus write(const Variable &variable, const void *data) override {
    state[variable.name] = decode(
        ArrayRef(static_cast<const char *>(data), getByteSize(variable.type)),
        variable.type);
    return ExgStatusValid;
  }
  ExgStatus resetVariables() override {
    state = getInitialVariables(*module);
    return ExgStatusValid;
  }

private:
  ExgStatus computeSizes(const Entry &entry, ArrayRef<int64_t> extents,
                         MutableArrayRef<int64_t> results) override;
  ExgStatus copyOut(const Variable &variable, void *data) override {
    encode(*state.at(variable.name).elements, variable.type.getElementType(),
           viewBytes(data, getByteSize(variable.type)));
    return ExgStatusValid;
  }
  FailureOr<Data> evaluate(Evaluator &evaluator, GraphOp graph,
                           const Data &arguments);

  OwningOpRef<ModuleOp> module;
  Evaluator::Observer observer;
  /// Only a call that succeeds changes it, so no variable is ever spoiled.
  Variables state;
  /// Keeps the decoded constants. A call takes it away, so that the child of a
  /// fork never finds it half changed.
  std::unique_ptr<Evaluator> idle;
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
  if (trace)
    observer = [trace](OpResult result, const Datum &datum) {
      traceValue(*trace, result, datum);
    };
  state = getInitialVariables(*module);
  return success();
}

FailureOr<Data> InterpretedProgram::evaluate(Evaluator &evaluator,
                                             GraphOp graph,
                                             const Data &arguments) {
  // The evaluator recurses at each call and region, so it gets its own stack.
  constexpr unsigned kStackBytes = (kMaxCallDepth + kMaxRegionDepth) * 8192;
  constexpr std::chrono::milliseconds kPollPeriod(1);
  evaluator.isCancelled = false;
  std::promise<FailureOr<Data>> promise;
  std::future<FailureOr<Data>> results = promise.get_future();
  llvm::thread worker(std::make_optional(kStackBytes), [&] {
    promise.set_value(evaluator.call(graph, arguments));
  });
  while (context.isCancelled && !evaluator.isCancelled &&
         results.wait_for(kPollPeriod) != std::future_status::ready)
    evaluator.isCancelled = context.isCancelled(context.cancelData);
  worker.join();
  return results.get();
}

ExgStatus InterpretedProgram::computeSizes(const Entry &entry,
                                           ArrayRef<int64_t> extents,
                                           MutableArrayRef<int64_t> results) {
  Evaluator evaluator(*module, /*observer=*/nullptr);
  FailureOr<Data> open = evaluator.call(
      getSizesGraph(module->lookupSymbol<GraphOp>(entry.name)), Data(extents));
  if (failed(open))
    return fail(evaluator.status, evaluator.failureMessage);
  const Datum *next = open->begin();
  int64_t *result = results.begin() + 1;
  for (RankedTensorType type : entry.outputTypes)
    for (int64_t size : getStoredType(type).getShape())
      *result++ = ShapedType::isStatic(size)
                      ? size
                      : static_cast<int64_t>(next++->scalar);
  return ExgStatusValid;
}

ExgStatus InterpretedProgram::execute(const Entry &entry,
                                      const CallSizes &sizes,
                                      ArrayRef<void *> inputs,
                                      ArrayRef<void *> outputs) {
  Data arguments(sizes.extents.begin(), sizes.extents.end());
  for (auto [input, type, shape, bytes] :
       llvm::zip(inputs, entry.inputTypes, sizes.shapes, sizes.bytes)) {
    RankedTensorType stored = getStoredType(type.clone(shape));
    arguments.emplace_back(decode(viewBytes(input, bytes), stored)).shape =
        std::make_shared<SmallVector<int64_t>>(stored.getShape());
  }
  std::unique_ptr<Evaluator> evaluator =
      idle ? std::move(idle) : std::make_unique<Evaluator>(*module, observer);
  evaluator->variables = state;
  FailureOr<Data> results = evaluate(
      *evaluator, module->lookupSymbol<GraphOp>(entry.name), arguments);
  idle = std::move(evaluator);
  context.outgrown = idle->outgrown.c_str();
  context.needed = idle->needed;
  if (failed(results))
    return fail(idle->status, idle->failureMessage);
  state = std::move(idle->variables);
  context.failure = nullptr;
  for (auto [result, output, type, bytes] :
       llvm::zip_equal(*results, outputs, entry.outputTypes,
                       ArrayRef(sizes.bytes).drop_front(inputs.size())))
    encode(*result.elements, getPartType(type.getElementType()),
           viewBytes(output, bytes));
  return ExgStatusValid;
}

std::unique_ptr<Program> Program::interpret(OwningOpRef<ModuleOp> module,
                                            const PipelineOptions &options,
                                            raw_ostream *trace) {
  // For a GPU, Expand would build ops that only a GPU runs.
  module.get()->removeAttr(ExgDialect::kTargetAttrName);
  auto program = std::make_unique<InterpretedProgram>(std::move(module));
  return succeeded(program->build(options, trace)) ? std::move(program)
                                                   : nullptr;
}
