//===- DraftPacking.cpp - linalg.pack and unpack in a draft ---------------===//
//
// Each becomes one loop nest over its result that loads from the source.
// Upstream's lowering would pad, reshape and transpose, by way of two
// temporaries.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Bufferize/Drafter.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::exg;

static Value buildPaddedLoad(OpBuilder &builder, Location loc, Value source,
                             ValueRange indices, ArrayRef<int64_t> paddedDims,
                             Value padding) {
  Value isInside = arith::ConstantIntOp::create(builder, loc, 1, 1);
  for (int64_t dim : paddedDims) {
    Value size = builder.createOrFold<memref::DimOp>(loc, source, dim);
    Value isBelow = arith::CmpIOp::create(
        builder, loc, arith::CmpIPredicate::ult, indices[dim], size);
    isInside = builder.createOrFold<arith::AndIOp>(loc, isBelow, isInside);
  }
  return scf::IfOp::create(
             builder, loc, isInside,
             [&](OpBuilder &inside, Location) {
               Value element =
                   memref::LoadOp::create(inside, loc, source, indices);
               scf::YieldOp::create(inside, loc, element);
             },
             [&](OpBuilder &outside, Location) {
               scf::YieldOp::create(outside, loc, padding);
             })
      .getResult(0);
}

static Value buildElement(OpBuilder &builder, linalg::PackOp op, Value source,
                          ArrayRef<Value> tiles, ArrayRef<Value> packed) {
  Location loc = op.getLoc();
  SmallVector<Value> indices(packed.drop_back(tiles.size()));
  if (!op.getOuterDimsPerm().empty())
    applyPermutationToVector(indices,
                             invertPermutationVector(op.getOuterDimsPerm()));
  for (auto [dim, tile, inner] : llvm::zip_equal(
           op.getInnerDimsPos(), tiles, packed.take_back(tiles.size()))) {
    Value start = arith::MulIOp::create(builder, loc, indices[dim], tile);
    indices[dim] = arith::AddIOp::create(builder, loc, start, inner);
  }
  if (Value padding = op.getPaddingValue())
    return buildPaddedLoad(builder, loc, source, indices, op.getInnerDimsPos(),
                           padding);
  return memref::LoadOp::create(builder, loc, source, indices);
}

static Value buildElement(OpBuilder &builder, linalg::UnPackOp op, Value source,
                          ArrayRef<Value> tiles, ArrayRef<Value> unpacked) {
  Location loc = op.getLoc();
  SmallVector<Value> outer(unpacked), inner;
  for (auto [dim, tile] : llvm::zip_equal(op.getInnerDimsPos(), tiles)) {
    inner.push_back(arith::RemUIOp::create(builder, loc, outer[dim], tile));
    outer[dim] = arith::DivUIOp::create(builder, loc, outer[dim], tile);
  }
  if (!op.getOuterDimsPerm().empty())
    applyPermutationToVector(outer, op.getOuterDimsPerm());
  llvm::append_range(outer, inner);
  return memref::LoadOp::create(builder, loc, source, outer);
}

template <typename Op>
LogicalResult Drafter::rewritePacking(Op op) {
  Location loc = op.getLoc();
  Value source = bufferOf(op.getSource());
  Value target = replaceDestination(op, bufferOf(op.getDest()));
  SmallVector<Value> tiles =
      getValueOrCreateConstantIndexOp(rewriter, loc, op.getMixedTiles());
  int64_t rank = cast<MemRefType>(target.getType()).getRank();
  linalg::GenericOp::create(
      rewriter, loc, ValueRange(), target,
      rewriter.getMultiDimIdentityMap(rank),
      SmallVector<utils::IteratorType>(rank, utils::IteratorType::parallel),
      [&](OpBuilder &body, Location, ValueRange) {
        SmallVector<Value> indices;
        for (int64_t dim : llvm::seq(rank))
          indices.push_back(linalg::IndexOp::create(body, loc, dim));
        linalg::YieldOp::create(body, loc,
                                buildElement(body, op, source, tiles, indices));
      });
  return replace(op, target);
}

LogicalResult Drafter::rewrite(linalg::PackOp op) { return rewritePacking(op); }

LogicalResult Drafter::rewrite(linalg::UnPackOp op) {
  return rewritePacking(op);
}
