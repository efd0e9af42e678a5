//===- PackResults.cpp - Results whose shapes depend on data --------------===//

#include "Transforms/Expand/PackResults.h"

#include "Analysis/Capacities.h"
#include "Analysis/Shapes.h"
#include "Transforms/ExtentBuilders.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::exg;

static Value buildElements(ImplicitLocOpBuilder &builder, Value tensor) {
  Extents shape = findShape(tensor);
  Extent room = 1;
  for (const Extent &extent : shape)
    room = room * Extent::max(*findCapacity(extent), 0);
  // Upstream refuses slices of a tensor whose type says that it is empty.
  if (room == 0)
    room = 1;
  if (shape.size() != 1)
    tensor =
        tensor::CollapseShapeOp::create(builder, tensor,
                                        ReassociationIndices(llvm::to_vector<2>(
                                            llvm::seq<int64_t>(shape.size()))));
  TensorSpec flat = TensorSpec::of(tensor);
  Value empty = buildEmpty(builder, builder.getLoc(), flat.with(room));
  return UnitSlice(builder, builder.getLoc(), flat)
      .insert(builder, builder.getLoc(), tensor, empty);
}

static Value buildShape(ImplicitLocOpBuilder &builder, Value tensor) {
  return tensor::FromElementsOp::create(
      builder, llvm::map_to_vector(
                   findShape(tensor), [&](const Extent &extent) -> Value {
                     return arith::IndexCastOp::create(
                         builder, builder.getI64Type(),
                         buildExtent(builder, builder.getLoc(), extent));
                   }));
}

void exg::packResults(GraphOp entry) {
  Operation *terminator = entry.getBody()->getTerminator();
  ImplicitLocOpBuilder builder(terminator->getLoc(), terminator);
  for (unsigned position :
       llvm::reverse(llvm::seq(terminator->getNumOperands()))) {
    Value result = terminator->getOperand(position);
    if (!isOpen(result.getType()) ||
        llvm::all_of(findShape(result), [](const Extent &extent) {
          return isKnownOnEntry(extent);
        }))
      continue;
    Value shape = buildShape(builder, result);
    terminator->setOperand(position, buildElements(builder, result));
    terminator->insertOperands(position + 1, shape);
    (void)entry.insertResult(position + 1, shape.getType(),
                             builder.getDictionaryAttr({}));
    entry.setResultAttr(
        position, ExgDialect::kPackedAttrName,
        TypeAttr::get(
            TensorSpec(findShape(result), getElementTypeOrSelf(result)).type));
  }
  entry.updateTypeFromBody();
}
