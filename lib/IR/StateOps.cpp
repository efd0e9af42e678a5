//===- StateOps.cpp - Variables -------------------------------------------===//

#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::exg;

LogicalResult VariableOp::verify() {
  if (!isa<RankedTensorType>(getType())) // (C1)
    return emitOpError() << "must hold a tensor, but holds " << getType();
  if (getSymName().empty()) // (C2)
    return emitOpError("must have a name");
  return success();
}

/// (C1) of exg.read and exg.write.
static LogicalResult verifyAccess(Operation *op, FlatSymbolRefAttr name,
                                  Type type, SymbolTableCollection &symbols) {
  auto variable = symbols.lookupNearestSymbolFrom<VariableOp>(op, name);
  if (!variable)
    return op->emitOpError()
           << "names " << name << ", which is not an 'exg.variable'";
  if (variable.getType() == type)
    return success();
  InFlightDiagnostic diag = op->emitOpError()
                            << "accesses " << name << " as " << type;
  diag.attachNote(variable.getLoc()) << "it holds " << variable.getType();
  return diag;
}

LogicalResult ReadOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyAccess(*this, getVariableAttr(), getType(), symbols);
}

LogicalResult WriteOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyAccess(*this, getVariableAttr(), getValue().getType(), symbols);
}

#define GET_OP_CLASSES
#include "exg/IR/StateOps.cpp.inc"

void ExgDialect::registerStateOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/StateOps.cpp.inc"
      >();
}
