//===- Evaluator.h - The reference semantics of expanded IR -----*- C++ -*-===//
//
// The oracle that compiled code is compared with. It must stay simple and
// apart: tensors are immutable values, every op makes a new one, and of the
// compiler's analyses it uses only the one that tells what a sum is.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_EXECUTION_INTERPRETER_EVALUATOR_H
#define EXG_EXECUTION_INTERPRETER_EVALUATOR_H

#include "Execution/Interpreter/Scalars.h"
#include "exg-c/ABI.h"
#include "exg/IR/Ops.h"

#include <atomic>

namespace mlir::linalg {
class GenericOp;
} // namespace mlir::linalg

namespace mlir::exg::interpreter {

/// The interpreter keeps eight bytes for each element of each value.
constexpr int64_t kMaxElements = int64_t{1} << 30;

/// In row-major order.
using Elements = std::vector<Scalar>;

/// A tensor or a scalar. Its type is that of the value that it belongs to.
struct Datum {
  Datum(Scalar scalar = 0) : scalar(scalar) {}
  Datum(Elements elements)
      : elements(std::make_shared<const Elements>(std::move(elements))) {}

  Scalar scalar = 0;
  std::shared_ptr<const Elements> elements;
  /// Only if the type leaves it open.
  std::shared_ptr<const SmallVector<int64_t>> shape;
};
using Data = SmallVector<Datum, 2>;

/// Converts from and to the bytes of a buffer of `type`.
Elements decode(ArrayRef<char> bytes, ShapedType type);
void encode(ArrayRef<Scalar> elements, Type elementType,
            MutableArrayRef<char> bytes);

using Variables = llvm::StringMap<Datum>;
Variables getInitialVariables(ModuleOp module);

class Evaluator {
public:
  /// Is told the value of each result, outside the bodies of linalg ops.
  using Observer = std::function<void(OpResult, const Datum &)>;

  /// The graphs of `module` must not be recursive.
  Evaluator(ModuleOp module, Observer observer)
      : symbols(module), observer(std::move(observer)) {}

  /// Runs an entry point.
  FailureOr<Data> call(GraphOp graph, const Data &arguments) {
    return run(graph.getBodyRegion(), arguments);
  }

  Variables variables;
  /// Another thread sets this to stop a call.
  std::atomic<bool> isCancelled = false;

  /// Why the last call failed.
  ExgStatus status = ExgStatusValid;
  std::string failureMessage;
  /// As in an `ExgContext`.
  std::string outgrown;
  int64_t needed = 0;

private:
  /// Returns the operands of the terminator.
  FailureOr<Data> run(Region &region, ArrayRef<Datum> arguments);
  FailureOr<Data> evaluate(Operation *op);
  FailureOr<Data> evaluateScalars(Operation *op,
                                  ArrayRef<ScalarFunction> functions);
  FailureOr<Data> evaluateStructure(Operation *op);
  FailureOr<Data> evaluateExtent(ExtentOp op);
  FailureOr<Data> evaluateFor(Operation *op, bool isUnsigned);
  FailureOr<Data> evaluateWhile(Operation *op);

  FailureOr<Data> evaluateTensorOp(Operation *op);
  /// `shape` is that of the result, if there is one.
  FailureOr<Data> evaluateElements(Operation *op, ArrayRef<int64_t> shape);
  SmallVector<int64_t> evaluateShape(OpResult tensor) const;
  FailureOr<Data> evaluateGeneric(linalg::GenericOp op);
  FailureOr<Data> evaluatePad(Operation *op, ArrayRef<int64_t> shape);
  /// Returns the position of an element, or of each element of a slice.
  FailureOr<size_t> locate(Operation *op, Value tensor,
                           ArrayRef<int64_t> indices);
  FailureOr<SmallVector<size_t>> locateSlice(Operation *op, Value tensor);

  Data get(ValueRange list) const;
  const Elements &getElements(Value tensor) const {
    return *values.at(tensor).elements;
  }
  ArrayRef<int64_t> getShape(Value tensor) const {
    auto type = cast<ShapedType>(tensor.getType());
    return type.hasStaticShape() ? type.getShape() : *values.at(tensor).shape;
  }
  SmallVector<int64_t> getIndices(ArrayRef<OpFoldResult> list) const;
  LogicalResult fail(Operation *op, ExgStatus why, const Twine &message);
  /// Takes a message as `exg.admit` has it.
  LogicalResult refuse(Operation *op, ExgStatus why, StringRef message,
                       ValueRange numbers);

  SymbolTable symbols;
  Observer observer;
  /// Without recursion, one slot for each value is enough.
  DenseMap<Value, Datum> values;
  /// The function of each result; empty for an op that is not scalar
  /// arithmetic.
  DenseMap<Operation *, SmallVector<ScalarFunction, 1>> scalarFunctions;
  /// The loops of the generic being evaluated.
  SmallVector<int64_t> loops;
  bool isInElementBody = false;
};

} // namespace mlir::exg::interpreter

#endif // EXG_EXECUTION_INTERPRETER_EVALUATOR_H
