//===- Gathers.cpp - Reads of a few elements of a table -------------------===//

#include "Transforms/Gathers.h"

#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::exg;

bool exg::isGather(Operation *op) {
  constexpr int64_t kMinRows = 16;
  auto slice = dyn_cast<tensor::ExtractSliceOp>(op);
  return isa<tensor::ExtractOp>(op) ||
         (slice && slice.hasUnitStride() && slice.getType().hasStaticShape() &&
          slice.getSourceType().hasStaticShape() &&
          slice.getType().getNumElements() * kMinRows <=
              slice.getSourceType().getNumElements());
}

tensor::ExtractOp exg::gatherElements(RewriterBase &rewriter,
                                      Operation *gather) {
  auto slice = dyn_cast<tensor::ExtractSliceOp>(gather);
  if (!slice)
    return cast<tensor::ExtractOp>(gather);
  rewriter.setInsertionPoint(slice);
  Location loc = slice.getLoc();
  llvm::SmallBitVector dropped = slice.getDroppedDims();
  tensor::ExtractOp element;
  auto read = [&](OpBuilder &body, ValueRange) -> Value {
    SmallVector<Value> at =
        getValueOrCreateConstantIndexOp(body, loc, slice.getMixedOffsets());
    int64_t loop = 0;
    for (auto [dim, index] : llvm::enumerate(at))
      if (!dropped[dim])
        index = arith::AddIOp::create(
            body, loc, index, linalg::IndexOp::create(body, loc, loop++));
    return element =
               tensor::ExtractOp::create(body, loc, slice.getSource(), at);
  };
  rewriter.replaceOp(
      slice, buildElementwise(rewriter, loc, slice.getType(), {}, read));
  return element;
}
