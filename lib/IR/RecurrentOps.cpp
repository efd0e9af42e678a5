//===- RecurrentOps.cpp - Ops that step along a sequence ------------------===//

#include "IR/Inference.h"
#include "IR/Signatures.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

//===----------------------------------------------------------------------===//
// ScanOp
//===----------------------------------------------------------------------===//

LogicalResult ScanOp::verifyRegions() {
  if (getInputs().empty()) // (C1)
    return emitOpError("needs an input to step along");
  ArrayRef<int64_t> length = shapeOf(getInputs().front()).take_front(1);
  SmallVector<Type> arguments;
  for (auto [position, input] : llvm::enumerate(getInputs())) {
    if (length.empty() ||
        failed(verifyCompatibleShape(shapeOf(input).take_front(1), length)))
      return emitOpError()
             << "expects each input to have the rows of the first, but input #"
             << position << " is " << input.getType();
    arguments.push_back(tensorTypeOf(input).clone(shapeOf(input).drop_front()));
  }
  SmallVector<Type> carries(getInitValues().getTypes());
  llvm::append_range(arguments, carries);
  if (failed(verifyTypesAgree(*this, "region argument",
                              getBody()->getArgumentTypes(),
                              arguments))) // (C2)
    return failure();

  auto yield = dyn_cast<YieldOp>(getBody()->back());
  if (!yield) // (C3)
    return emitOpError("expects its body to end in 'exg.yield'");
  if (failed(verifyTypesAgree(
          yield, "carried value",
          yield.getValues().take_front(carries.size()).getTypes(), carries)))
    return failure();
  SmallVector<Type> results = carries;
  for (Value row : yield.getValues().drop_front(carries.size())) {
    if (!isa<RankedTensorType>(row.getType()))
      return yield.emitOpError()
             << "can stack only tensors, but yields " << row.getType();
    Shape shape(length);
    llvm::append_range(shape, shapeOf(row));
    results.push_back(tensorTypeOf(row).clone(shape));
  }
  return verifyTypesAgree(*this, "result", getResultTypes(), results); // (C4)
}

//===----------------------------------------------------------------------===//
// LstmOp and GruOp
//===----------------------------------------------------------------------===//

/// (C1) of a layer whose operands are the input, two weights, some biases and
/// `numStates` states.
static LogicalResult inferRecurrent(std::optional<Location> loc,
                                    ValueRange operands, int64_t numGates,
                                    size_t numStates,
                                    SmallVectorImpl<Type> &results) {
  ArrayRef<int64_t> input = shapeOf(operands.front()),
                    state = shapeOf(operands.back());
  if (failed(checkSameElements(loc, operands)))
    return failure();
  if (input.size() != 3 || state.size() != 2 || ShapedType::isDynamic(state[1]))
    return emitOptionalError(loc,
                             "expected an input [T, B, I] and states [B, H] "
                             "with a static H, but got ",
                             describeShape(input), " and ",
                             describeShape(state));

  int64_t width = state[1], gates = numGates * width;
  SmallVector<Shape> shapes = {Shape(input), {input[2], gates}, {width, gates}};
  shapes.resize(operands.size() - numStates, {gates});
  shapes.resize(operands.size(), {input[1], width});
  for (auto [position, operand, shape] : llvm::enumerate(operands, shapes))
    if (failed(verifyCompatibleShape(shapeOf(operand), shape)))
      return emitOptionalError(loc, "expected operand #", position,
                               " to have shape ", describeShape(shape),
                               ", but got ", describeShape(shapeOf(operand)));
  results.push_back(
      tensorTypeOf(operands.front()).clone({input[0], input[1], width}));
  llvm::append_range(results, operands.take_back(numStates).getTypes());
  return success();
}

LogicalResult LstmOp::inferReturnTypes(MLIRContext *context,
                                       std::optional<Location> loc, Adaptor op,
                                       SmallVectorImpl<Type> &results) {
  return inferRecurrent(loc, op.getOperands(), /*numGates=*/4, /*numStates=*/2,
                        results);
}

LogicalResult GruOp::inferReturnTypes(MLIRContext *context,
                                      std::optional<Location> loc, Adaptor op,
                                      SmallVectorImpl<Type> &results) {
  return inferRecurrent(loc, op.getOperands(), /*numGates=*/3, /*numStates=*/1,
                        results);
}

#define GET_OP_CLASSES
#include "exg/IR/RecurrentOps.cpp.inc"

void ExgDialect::registerRecurrentOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/RecurrentOps.cpp.inc"
      >();
}
