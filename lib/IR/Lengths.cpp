//===- Lengths.cpp - Variables that grow ----------------------------------===//

#include "IR/Lengths.h"

#include "exg/IR/Ops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns null unless `op` is a variable, as a tensor or as a buffer.
static ShapedType getVariableType(Operation *op) {
  if (auto variable = dyn_cast_if_present<VariableOp>(op))
    return variable.getType();
  auto global = dyn_cast_if_present<memref::GlobalOp>(op);
  return global && !global.getConstant() ? global.getType() : ShapedType();
}

LogicalResult exg::verifyLengths(Operation *op, Attribute value) {
  auto dims = dyn_cast<DictionaryAttr>(value);
  ShapedType type = getVariableType(op);
  if (!dims || !type || !type.getElementType().isSignlessInteger(64) ||
      type.getShape() != ArrayRef<int64_t>(dims.size()))
    return op->emitError() << ExgDialect::kLengthsAttrName
                           << " must be a dictionary, on a variable with an "
                              "i64 for each of its entries";
  for (NamedAttribute entry : dims) {
    ShapedType grown = getVariableType(
        SymbolTable::lookupNearestSymbolFrom(op, entry.getName()));
    auto dim = dyn_cast<IntegerAttr>(entry.getValue());
    if (!grown || !dim || !dim.getType().isSignlessInteger(64) ||
        dim.getValue().uge(grown.getRank()))
      return op->emitError()
             << ExgDialect::kLengthsAttrName << " gives " << entry.getValue()
             << " for " << entry.getName()
             << ", which is no dimension of a variable of that name";
  }
  return success();
}
