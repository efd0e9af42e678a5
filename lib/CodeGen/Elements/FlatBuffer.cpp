//===- FlatBuffer.cpp - Loading and storing lanes -------------------------===//

#include "CodeGen/Elements/FlatBuffer.h"

#include "IR/Sizes.h"
#include "Target/Target.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace mlir;
using namespace mlir::exg;

bool FlatBuffer::canFlatten(MemRefType type) {
  return hasByteSize(type) && type.isStrided() &&
         (type.getNumElements() == 0 ||
          llvm::none_of(type.getStridesAndOffset().first,
                        ShapedType::isDynamic));
}

FlatBuffer::FlatBuffer(OpBuilder &builder, Value buffer, int64_t alignment)
    : alignment(alignment) {
  Location loc = buffer.getLoc();
  auto type = cast<MemRefType>(buffer.getType());
  int64_t offset = 0;
  std::tie(strides, offset) = type.getStridesAndOffset();
  if (type.getNumElements() == 0)
    llvm::fill(strides, 0);
  int64_t span = 1;
  for (auto [extent, stride] : llvm::zip_equal(type.getShape(), strides))
    span += (extent - 1) * stride;

  OpFoldResult start = builder.getIndexAttr(offset);
  if (ShapedType::isDynamic(offset))
    start = memref::ExtractStridedMetadataOp::create(builder, loc, buffer)
                .getOffset();
  elementType = storedType = type.getElementType();
  auto rowType = MemRefType::get(
      span, elementType, StridedLayoutAttr::get(type.getContext(), offset, {1}),
      type.getMemorySpace());
  OpFoldResult size = builder.getIndexAttr(span), one = builder.getIndexAttr(1);
  row = memref::ReinterpretCastOp::create(builder, loc, rowType, buffer, start,
                                          size, one);

  if (elementType.isInteger())
    storedType = builder.getIntegerType(8 * getElementBytes(elementType));
  // Both types lower to one descriptor, so the cast will vanish.
  if (storedType != elementType)
    row = UnrealizedConversionCastOp::create(
              builder, loc, Type(rowType.clone(storedType)), row)
              .getResult(0);
}

Index FlatBuffer::getOffset(ArrayRef<Index> indices) const {
  Index offset;
  for (auto [index, stride] : llvm::zip_equal(indices, strides))
    offset = offset + index * stride;
  return offset;
}

llvm::MaybeAlign FlatBuffer::getAlignment(const Index &offset,
                                          int64_t lanes) const {
  if (alignment == 0)
    return std::nullopt;
  return llvm::commonAlignment(llvm::Align(alignment),
                               std::gcd(offset.getKnownDivisor(), lanes) *
                                   getElementBytes(elementType));
}

Value FlatBuffer::loadStored(LaneBuilder &builder, const Index &offset) const {
  Value start = builder.buildUniformPart(offset);
  if (offset.isUniform())
    return builder.create<memref::LoadOp>(row, start);

  VectorType type = builder.getVectorType(storedType);
  if (offset.isIrregular()) {
    Value steps = builder.buildLanePart(offset);
    Value all = builder.broadcast(builder.create<arith::ConstantIntOp>(1, 1));
    Value zeros =
        builder.create<arith::ConstantOp>(builder.builder.getZeroAttr(type));
    return builder.create<vector::GatherOp>(type, row, start, steps, all,
                                            zeros);
  }
  if (offset.laneStride == 1)
    return builder.create<vector::LoadOp>(type, row, start,
                                          /*nontemporal=*/false,
                                          getAlignment(offset, builder.lanes));
  SmallVector<Value> elements;
  for (int64_t lane : llvm::seq(builder.lanes))
    elements.push_back(loadStored(builder, offset.atLane(lane)));
  return builder.create<vector::FromElementsOp>(type, elements);
}

Value FlatBuffer::load(LaneBuilder &builder, ArrayRef<Index> indices) const {
  Value value = loadStored(builder, getOffset(indices));
  if (storedType == elementType)
    return value;
  return builder.create<arith::TruncIOp>(withElement(value, elementType),
                                         value);
}

void FlatBuffer::prefetch(LaneBuilder &builder, ArrayRef<Index> indices,
                          const Index &distance, int64_t count) const {
  int64_t line =
      llvm::divideCeil(kCacheLineBytes, getElementBytes(elementType));
  for (int64_t done = 0; done < count; done += line)
    builder.create<memref::PrefetchOp>(
        row, builder.buildUniformPart(getOffset(indices) + distance + done),
        /*isWrite=*/false, /*localityHint=*/2, /*isDataCache=*/true);
}

std::optional<FlatBuffer> FlatBuffer::selectRow(LaneBuilder &builder,
                                                Value condition,
                                                ArrayRef<Index> indices,
                                                const FlatBuffer &other) const {
  if (ArrayRef(strides).drop_front(indices.size()) != ArrayRef(other.strides))
    return std::nullopt;
  Index offset;
  for (auto [index, stride] : llvm::zip(indices, strides))
    offset = offset + index * stride;
  auto anyRow = MemRefType::get(
      ShapedType::kDynamic, elementType,
      StridedLayoutAttr::get(row.getContext(), ShapedType::kDynamic, {1}));
  OpFoldResult start = builder.buildUniformPart(offset);
  OpFoldResult length =
      builder.build(cast<MemRefType>(other.row.getType()).getNumElements());
  OpFoldResult one = builder.builder.getIndexAttr(1);
  Value own =
      builder.create<memref::SubViewOp>(anyRow, row, start, length, one);
  FlatBuffer selected = other;
  selected.row = builder.create<arith::SelectOp>(
      condition, own, builder.create<memref::CastOp>(anyRow, other.row));
  return selected;
}

void FlatBuffer::store(LaneBuilder &builder, ArrayRef<Index> indices,
                       Value value) const {
  if (storedType != elementType)
    value =
        builder.create<arith::ExtUIOp>(withElement(value, storedType), value);

  Index offset = getOffset(indices);
  if (offset.isUniform()) {
    builder.create<memref::StoreOp>(value, row,
                                    builder.buildUniformPart(offset));
    return;
  }
  value = builder.broadcast(value);
  if (offset.laneStride == 1) {
    builder.create<vector::StoreOp>(
        value, row, builder.buildUniformPart(offset), /*nontemporal=*/false,
        getAlignment(offset, builder.lanes));
    return;
  }
  for (int64_t lane : llvm::seq(builder.lanes)) {
    Value element = builder.create<vector::ExtractOp>(value, lane);
    builder.create<memref::StoreOp>(
        element, row, builder.buildUniformPart(offset.atLane(lane)));
  }
}
