//===- Allocate.cpp - Allocating a buffer of any type ---------------------===//

#include "Transforms/Bufferize/Allocate.h"

#include "Analysis/Shapes.h"
#include "Transforms/Bufferize/Views.h"
#include "Transforms/ExtentBuilders.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::exg;

Value exg::buildAlloc(OpBuilder &builder, Location loc, MemRefType type,
                      ValueRange sizes, uint64_t alignment) {
  return memref::AllocOp::create(
      builder, loc, type, sizes,
      alignment ? builder.getI64IntegerAttr(alignment) : nullptr);
}

bool exg::canAllocate(BaseMemRefType type) {
  auto ranked = dyn_cast<MemRefType>(type);
  if (!ranked)
    return true;
  if (!ranked.isStrided())
    return ranked.getLayout().getAffineMap().getNumSymbols() == 0;
  auto [numbers, offset] = ranked.getStridesAndOffset();
  numbers.push_back(offset);
  return llvm::all_of(numbers, [](int64_t number) {
    return number >= 0 || ShapedType::isDynamic(number);
  });
}

static Value buildFlat(OpBuilder &builder, Location loc, BaseMemRefType type,
                       const Extent &count, uint64_t alignment) {
  auto flat =
      MemRefType::get(count.getStatic(), type.getElementType(),
                      MemRefLayoutAttrInterface(), type.getMemorySpace());
  return buildAlloc(builder, loc, flat,
                    buildOpenSizes(builder, loc, flat, count), alignment);
}

static Value buildUnranked(OpBuilder &builder, Location loc, Value like,
                           BaseMemRefType type, uint64_t alignment) {
  Value rank = memref::RankOp::create(builder, loc, like);
  Value shape = memref::AllocOp::create(
      builder, loc,
      MemRefType::get(ShapedType::kDynamic, builder.getIndexType()), rank);
  Value zero = buildExtent(builder, loc, 0), one = buildExtent(builder, loc, 1);
  auto count = scf::ForOp::create(
      builder, loc, zero, rank, one, one,
      [&](OpBuilder &body, Location, Value dim, ValueRange product) {
        Value size = memref::DimOp::create(body, loc, like, dim);
        memref::StoreOp::create(body, loc, size, shape, dim);
        Value next = arith::MulIOp::create(body, loc, product.front(), size);
        scf::YieldOp::create(body, loc, next);
      });
  Value flat = buildFlat(builder, loc, type, Extent::of({count.getResult(0)}),
                         alignment);
  Value buffer = memref::ReshapeOp::create(builder, loc, type, flat, shape);
  memref::DeallocOp::create(builder, loc, shape);
  return buffer;
}

/// Upstream lowers no allocation that has strides of its own. Those that the
/// type leaves open are chosen to step over all the others.
static Value buildStrided(OpBuilder &builder, Location loc, MemRefType type,
                          ValueRange openSizes, uint64_t alignment) {
  auto [stated, offset] = type.getStridesAndOffset();
  offset = ShapedType::isStatic(offset) ? offset : 0;
  SmallVector<OpFoldResult> sizes =
      getMixedValues(type.getShape(), openSizes, builder);
  auto getSize = [&](size_t dim) {
    return Extent::max(findExtent(sizes[dim]), 1);
  };
  Extent span = 1;
  for (auto [dim, stride] : llvm::enumerate(stated))
    if (ShapedType::isStatic(stride))
      span += (getSize(dim) - 1) * stride;
  SmallVector<OpFoldResult> strides =
      getAsIndexOpFoldResult(builder.getContext(), stated);
  for (size_t dim : llvm::reverse(llvm::seq(stated.size())))
    if (ShapedType::isDynamic(stated[dim]))
      strides[dim] =
          buildExtent(builder, loc, std::exchange(span, span * getSize(dim)));
  return memref::ReinterpretCastOp::create(
      builder, loc, type,
      buildFlat(builder, loc, type, span + offset, alignment),
      type.getStridesAndOffset().second == offset
          ? OpFoldResult(builder.getIndexAttr(offset))
          : buildExtent(builder, loc, offset),
      sizes, strides);
}

Value exg::buildAllocLike(OpBuilder &builder, Location loc, Value like,
                          BaseMemRefType type, uint64_t alignment) {
  auto ranked = dyn_cast<MemRefType>(type);
  if (!ranked)
    return buildUnranked(builder, loc, like, type, alignment);
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(type.getRank()))
    if (ranked.isDynamicDim(dim))
      sizes.push_back(builder.createOrFold<memref::DimOp>(loc, like, dim));
  if (!ranked.isStrided())
    return buildAlloc(builder, loc, ranked, sizes, alignment);
  auto dense = cast<MemRefType>(getDenseBufferType(type));
  if (isAlwaysCastable(dense, type))
    return buildCast(builder, buildAlloc(builder, loc, dense, sizes, alignment),
                     type);
  return buildStrided(builder, loc, ranked, sizes, alignment);
}
