//===- OrderOps.cpp - Order that data does not imply ----------------------===//

#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::exg;

OpFoldResult AfterOp::fold(FoldAdaptor) {
  return getDependences().empty() ? getValue() : OpFoldResult();
}

#define GET_OP_CLASSES
#include "exg/IR/OrderOps.cpp.inc"

void ExgDialect::registerOrderOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/OrderOps.cpp.inc"
      >();
}
