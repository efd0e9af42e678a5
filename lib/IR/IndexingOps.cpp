//===- IndexingOps.cpp - Gather and scatter -------------------------------===//

#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the type of the slices that `indices` select from `table`.
static FailureOr<RankedTensorType>
inferSelectedType(std::optional<Location> loc, Type table, Type indices,
                  int64_t axis, int64_t batchDims) {
  auto tableType = dyn_cast<RankedTensorType>(table);
  auto indexType = dyn_cast<RankedTensorType>(indices);
  if (!tableType || !indexType)
    return emitOptionalError(loc, "expected ranked tensors");
  ArrayRef<int64_t> shape = tableType.getShape();
  ArrayRef<int64_t> indexShape = indexType.getShape();

  if (batchDims < 0 || batchDims > axis || axis >= tableType.getRank()) // (C1)
    return emitOptionalError(
        loc, "expected 0 <= batch_dims <= axis < rank, but they are ",
        batchDims, ", ", axis, " and ", tableType.getRank());
  if (failed(verifyCompatibleShape(shape.take_front(batchDims), // (C2)
                                   indexShape.take_front(batchDims))))
    return emitOptionalError(loc, "the first ", batchDims, " dimensions of ",
                             table, " and ", indices, " must agree");

  SmallVector<int64_t> selected(shape.take_front(axis));
  llvm::append_range(selected, indexShape.drop_front(batchDims));
  llvm::append_range(selected, shape.drop_front(axis + 1));
  return tableType.clone(selected);
}

LogicalResult GatherOp::inferReturnTypes(MLIRContext *,
                                         std::optional<Location> loc,
                                         Adaptor adaptor,
                                         SmallVectorImpl<Type> &results) {
  FailureOr<RankedTensorType> type = inferSelectedType(
      loc, adaptor.getSource().getType(), adaptor.getIndices().getType(),
      adaptor.getAxis(), adaptor.getBatchDims());
  if (failed(type))
    return failure();
  results.push_back(*type);
  return success();
}

LogicalResult ScatterOp::verify() {
  FailureOr<RankedTensorType> type =
      inferSelectedType(getLoc(), getDest().getType(), getIndices().getType(),
                        getAxis(), getBatchDims());
  if (failed(type))
    return failure();
  if (failed(verifyCompatibleShape(getUpdates().getType(), *type)) ||
      getElementTypeOrSelf(getUpdates()) != type->getElementType()) // (C3)
    return emitOpError() << "expects updates of type " << *type << ", but has "
                         << getUpdates().getType();
  return success();
}

#define GET_OP_CLASSES
#include "exg/IR/IndexingOps.cpp.inc"

void ExgDialect::registerIndexingOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/IndexingOps.cpp.inc"
      >();
}
