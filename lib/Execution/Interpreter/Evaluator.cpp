//===- Evaluator.cpp - Evaluating structure, state and scalars ------------===//

#include "Execution/Interpreter/Evaluator.h"

#include "Analysis/Constants.h"
#include "IR/Locations.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::interpreter;

Elements interpreter::decode(ArrayRef<char> bytes, ShapedType type) {
  int64_t size = getElementBytes(type.getElementType());
  Elements elements;
  APInt bits(8 * size, 0);
  for (; !bytes.empty(); bytes = bytes.drop_front(size)) {
    llvm::LoadIntFromMemory(
        bits, reinterpret_cast<const uint8_t *>(bytes.data()), size);
    elements.push_back(fromBits(bits, type.getElementType()));
  }
  return elements;
}

void interpreter::encode(ArrayRef<Scalar> elements, Type elementType,
                         MutableArrayRef<char> bytes) {
  int64_t size = getElementBytes(elementType);
  for (auto [position, element] : llvm::enumerate(elements))
    llvm::StoreIntToMemory(toBits(element, elementType).zext(8 * size),
                           reinterpret_cast<uint8_t *>(&bytes[position * size]),
                           size);
}

static Elements decodeConstant(ElementsAttr value) {
  SmallVector<char> scratch;
  return decode(getBytes(value, scratch), value.getShapedType());
}

Variables interpreter::getInitialVariables(ModuleOp module) {
  Variables variables;
  for (VariableOp variable : module.getOps<VariableOp>())
    variables[variable.getName()] = decodeConstant(variable.getInitialValue());
  return variables;
}

Data Evaluator::get(ValueRange list) const {
  return llvm::map_to_vector<2>(list,
                                [&](Value value) { return values.at(value); });
}

LogicalResult Evaluator::fail(Operation *op, ExgStatus why,
                              const Twine &message) {
  status = why;
  failureMessage = (describeLocation(op->getLoc()) + ": " + message).str();
  return failure();
}

LogicalResult Evaluator::refuse(Operation *op, ExgStatus why, StringRef message,
                                ValueRange numbers) {
  return fail(
      op, why,
      AdmitOp::format(message, llvm::map_to_vector(numbers, [&](Value number) {
                        return std::to_string(
                            static_cast<int64_t>(values.at(number).scalar));
                      })));
}

FailureOr<Data> Evaluator::evaluateExtent(ExtentOp op) {
  int64_t count = values.at(op.getCount()).scalar,
          bound = values.at(op.getBound()).scalar;
  if (count >= 0 && count <= bound)
    return get(op.getCount());
  if (count < 0 || !op.getCapacity())
    return refuse(op, ExgStatusUnpredictable, ExtentOp::kOutside,
                  op.getOperands());
  outgrown = op.getCapacity()->str();
  needed = count;
  return refuse(op, ExgStatusOutgrown, op.describeOutgrown(), op.getOperands());
}

FailureOr<Data> Evaluator::run(Region &region, ArrayRef<Datum> arguments) {
  if (isCancelled)
    return fail(region.getParentOp(), ExgStatusCancelled,
                "the call was cancelled");
  for (auto [argument, datum] :
       llvm::zip_equal(region.getArguments(), arguments))
    values[argument] = datum;
  for (Operation &op : region.front().without_terminator()) {
    FailureOr<Data> results = evaluate(&op);
    if (failed(results))
      return failure();
    for (auto [result, datum] : llvm::zip(op.getResults(), *results)) {
      if (observer && !isInElementBody)
        observer(result, datum);
      values[result] = std::move(datum);
    }
  }
  return get(region.front().getTerminator()->getOperands());
}

FailureOr<Data> Evaluator::evaluateScalars(Operation *op,
                                           ArrayRef<ScalarFunction> functions) {
  auto operands = llvm::map_to_vector<3>(
      op->getOperands(), [&](Value value) { return values.at(value).scalar; });
  Data results;
  for (const ScalarFunction &function : functions) {
    std::optional<Scalar> result = function(operands);
    if (!result)
      return fail(op, ExgStatusUnpredictable,
                  "an integer division is by zero or overflows");
    results.emplace_back(*result);
  }
  return results;
}

FailureOr<Data> Evaluator::evaluate(Operation *op) {
  auto [entry, isNew] = scalarFunctions.try_emplace(op);
  for (unsigned result = 0; isNew && result < op->getNumResults(); ++result)
    if (ScalarFunction function = getScalarFunction(op, result))
      entry->second.push_back(std::move(function));
  if (!entry->second.empty())
    return evaluateScalars(op, entry->second);

  return TypeSwitch<Operation *, FailureOr<Data>>(op)
      .Case([&](linalg::IndexOp index) {
        return Data{Datum(loops[index.getDim()])};
      })
      .Case([&](arith::ConstantOp constant) -> FailureOr<Data> {
        auto value = dyn_cast<ElementsAttr>(constant.getValue());
        if (!value)
          return evaluateTensorOp(op);
        return values.contains(constant) ? get(op->getResults())
                                         : Data{decodeConstant(value)};
      })
      .Case([&](ReadOp read) { return Data{variables.at(read.getVariable())}; })
      .Case([&](WriteOp write) {
        variables[write.getVariable()] = values.at(write.getValue());
        return Data(op->getNumResults());
      })
      .Case([&](AfterOp after) { return get(after.getValue()); })
      .Case([&](RequireOp require) -> FailureOr<Data> {
        if (!values.at(require.getCondition()).scalar)
          return fail(op, ExgStatusUnpredictable, require.getMessage());
        return Data();
      })
      .Case([&](AdmitOp admit) -> FailureOr<Data> {
        if (values.at(admit.getCondition()).scalar)
          return Data();
        bool isOnEntry = op->getParentOfType<GraphOp>().isPrivate();
        return refuse(op, isOnEntry ? ExgStatusError : ExgStatusUnpredictable,
                      admit.getMessage(), admit.getNumbers());
      })
      .Case([&](ExtentOp extent) { return evaluateExtent(extent); })
      .Default([&](Operation *) { return evaluateStructure(op); });
}

//===----------------------------------------------------------------------===//
// Structure
//===----------------------------------------------------------------------===//

// The ops of scf remain in the bodies of linalg ops. Their operands, regions
// and terminators are laid out like those of exg.
FailureOr<Data> Evaluator::evaluateStructure(Operation *op) {
  return TypeSwitch<Operation *, FailureOr<Data>>(op)
      .Case([&](CallOp call) {
        return run(symbols.lookup<GraphOp>(call.getCallee()).getBodyRegion(),
                   get(call.getArguments()));
      })
      .Case([&](KernelOp kernel) -> FailureOr<Data> {
        if (kernel.getBand())
          return kernel.emitOpError(
              "has a band, which only compiled code can run");
        return run(kernel.getBodyRegion(), get(kernel.getInputs()));
      })
      .Case<IfOp, scf::IfOp>([&](auto branch) -> FailureOr<Data> {
        Region &taken =
            op->getRegion(values.at(branch.getCondition()).scalar ? 0 : 1);
        return taken.empty() ? Data() : run(taken, {});
      })
      .Case([&](ForOp) { return evaluateFor(op, /*isUnsigned=*/false); })
      .Case([&](scf::ForOp loop) {
        return evaluateFor(op, loop.getUnsignedCmp());
      })
      .Case<WhileOp, scf::WhileOp>([&](auto) { return evaluateWhile(op); })
      .Default([&](Operation *) { return evaluateTensorOp(op); });
}

FailureOr<Data> Evaluator::evaluateFor(Operation *op, bool isUnsigned) {
  // Wider than any type, so that the counter cannot wrap.
  Type type = op->getOperand(0).getType();
  auto getBound = [&](unsigned position) {
    APInt bits = toBits(values.at(op->getOperand(position)).scalar, type);
    return isUnsigned ? bits.zext(66) : bits.sext(66);
  };
  APInt end = getBound(1), step = getBound(2);
  if (!step.isStrictlyPositive())
    return fail(op, ExgStatusUnpredictable,
                "the step of a loop must be positive");

  Region &body = op->getRegion(0);
  Data carries = get(op->getOperands().drop_front(3));
  for (APInt counter = getBound(0); counter.slt(end); counter += step) {
    carries.insert(carries.begin(), fromBits(counter, type));
    FailureOr<Data> next = run(body, carries);
    if (failed(next))
      return failure();
    carries.assign(next->end() - op->getNumResults(), next->end());
    if (isa<ConditionOp>(body.front().back()) && !next->front().scalar)
      break;
  }
  return carries;
}

FailureOr<Data> Evaluator::evaluateWhile(Operation *op) {
  for (FailureOr<Data> carries = get(op->getOperands()); succeeded(carries);) {
    FailureOr<Data> tested = run(op->getRegion(0), *carries);
    if (failed(tested))
      break;
    Data forwarded(ArrayRef<Datum>(*tested).drop_front());
    if (!tested->front().scalar)
      return forwarded;
    carries = run(op->getRegion(1), forwarded);
  }
  return failure();
}
