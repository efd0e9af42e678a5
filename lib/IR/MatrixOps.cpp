//===- MatrixOps.cpp - Factors and linear systems -------------------------===//

#include "IR/Inference.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

static LogicalResult checkSquare(std::optional<Location> loc, Value matrix) {
  ArrayRef<int64_t> shape = shapeOf(matrix);
  if (shape.size() >= 2 && dimsAgree(shape.back(), shape.drop_back().back()))
    return success();
  return emitOptionalError(loc, "expected square matrices, but got ",
                           describeShape(shape));
}

LogicalResult CholeskyOp::inferReturnTypes(MLIRContext *,
                                           std::optional<Location> loc,
                                           Adaptor op,
                                           SmallVectorImpl<Type> &results) {
  results.push_back(op.getInput().getType());
  return checkSquare(loc, op.getInput()); // (C1)
}

LogicalResult
TriangularSolveOp::inferReturnTypes(MLIRContext *, std::optional<Location> loc,
                                    Adaptor op,
                                    SmallVectorImpl<Type> &results) {
  if (failed(checkSquare(loc, op.getMatrix()))) // (C1)
    return failure();
  ArrayRef<int64_t> matrix = shapeOf(op.getMatrix()),
                    rhs = shapeOf(op.getRhs());
  if (rhs.size() != matrix.size() || // (C2)
      failed(verifyCompatibleShape(rhs.drop_back(), matrix.drop_back())))
    return emitOptionalError(loc, "right-hand sides of ", describeShape(rhs),
                             " do not fit matrices of ", describeShape(matrix));
  results.push_back(op.getRhs().getType());
  return checkSameElements(loc, {op.getMatrix(), op.getRhs()});
}

#define GET_OP_CLASSES
#include "exg/IR/MatrixOps.cpp.inc"

void ExgDialect::registerMatrixOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/MatrixOps.cpp.inc"
      >();
}
