//===- SizeOps.cpp - Sizes that depend on data ----------------------------===//

#include "IR/Sizes.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::exg;

static ConstantIntRanges getSizesUpTo(int64_t most) {
  return ConstantIntRanges::fromSigned(
      APInt(64, 0), APInt(64, std::clamp<int64_t>(most, 0, kMaxBufferBytes)));
}

void CapacityOp::inferResultRanges(ArrayRef<ConstantIntRanges>,
                                   SetIntRangeFn setRange) {
  setRange(getResult(), getSizesUpTo(kMaxBufferBytes));
}

void ExtentOp::inferResultRanges(ArrayRef<ConstantIntRanges> operands,
                                 SetIntRangeFn setRange) {
  // The count or the bound, whichever comes last, limits the result.
  setRange(getResult(), getSizesUpTo(operands.back().smax().getSExtValue()));
}

LogicalResult ExtentOp::verify() {
  if (getCapacity() && !getBound()) // (C1)
    return emitOpError("names a capacity, but has no bound");
  return success();
}

std::string ExtentOp::describeOutgrown() {
  return "a size of {} outgrows the capacity '" +
         AdmitOp::escape(getCapacity()->str()) + "', which is {}";
}

#define GET_OP_CLASSES
#include "exg/IR/SizeOps.cpp.inc"

void ExgDialect::registerSizeOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/SizeOps.cpp.inc"
      >();
}
