//===- FlatBuffer.cpp - Loading and storing lanes -------------------------===//

#include "CodeGen/Elements/FlatBuffer.h"

#include "Analysis/Shapes.h"
#include "IR/Sizes.h"
#include "Target/Target.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace mlir;
using namespace mlir::exg;

bool FlatBuffer::canFlatten(MemRefType type) {
  return canHaveByteSize(type) && type.isStrided();
}

FlatBuffer::FlatBuffer(OpBuilder &builder, Value buffer, int64_t alignment,
                       Value original)
    : alignment(alignment) {
  Location loc = buffer.getLoc();
  auto type = cast<MemRefType>(buffer.getType());
  auto [stated, offset] = type.getStridesAndOffset();
  if (llvm::is_contained(type.getShape(), 0))
    llvm::fill(stated, 0);
  // The length of an open row is never asked for.
  int64_t span = hasOpenLayout(type) ? Index::kOpen : 1;
  for (auto [dim, extent, stride] : llvm::enumerate(type.getShape(), stated)) {
    strides.push_back(ShapedType::isStatic(stride)
                          ? stride
                          : Index::of(memref::ExtractStridedMetadataOp::create(
                                          builder, loc, original)
                                          .getStrides()[dim]));
    if (!hasOpenLayout(type))
      span += (extent - 1) * stride;
  }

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

Index FlatBuffer::getOffset(LaneBuilder &builder,
                            ArrayRef<Index> indices) const {
  Index offset = origin;
  for (auto [dim, index] : llvm::enumerate(indices))
    offset = offset + builder.multiply(ring && ring->first == dim
                                           ? builder.wrap(index, ring->second)
                                           : index,
                                       strides[dim]);
  return offset.undoDivisions();
}

bool FlatBuffer::hasOpenLaneStride(const LaneBuilder &builder,
                                   ArrayRef<Index> indices) const {
  return !builder.mask &&
         llvm::none_of(indices, std::mem_fn(&Index::isIrregular)) &&
         llvm::any_of(llvm::seq(indices.size()), [&](size_t dim) {
           return indices[dim].laneStride != 0 && !strides[dim].isConstant();
         });
}

static SmallVector<Index> atLane(ArrayRef<Index> indices, int64_t lane) {
  return llvm::map_to_vector(
      indices, [&](const Index &index) { return index.atLane(lane); });
}

static Value buildActiveLanes(LaneBuilder &builder) {
  return builder.mask
             ? builder.mask
             : builder.broadcast(builder.create<arith::ConstantIntOp>(1, 1));
}

llvm::MaybeAlign FlatBuffer::getAlignment(const Index &offset,
                                          int64_t lanes) const {
  if (alignment == 0)
    return std::nullopt;
  return llvm::commonAlignment(llvm::Align(alignment),
                               std::gcd(offset.getKnownDivisor(), lanes) *
                                   getElementBytes(elementType));
}

/// Loads all elements from the first lane's to the last's, and no others.
Value FlatBuffer::loadAndShuffle(LaneBuilder &builder,
                                 const Index &offset) const {
  int64_t lanes = builder.lanes, span = (lanes - 1) * offset.laneStride + 1;
  Value picked;
  for (int64_t next = 0; next < span; next += lanes) {
    int64_t start = std::min(next, span - lanes);
    Value loaded =
        loadStored(builder, offset.atLane(0) + start + Index::lane());
    auto mask = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
      int64_t place = lane * offset.laneStride - start;
      return place >= 0 && place < lanes ? lanes + place : lane;
    });
    picked = builder.create<vector::ShuffleOp>(picked ? picked : loaded, loaded,
                                               mask);
  }
  return picked;
}

Value FlatBuffer::loadStored(LaneBuilder &builder, const Index &offset) const {
  Value start = builder.buildUniformPart(offset);
  if (offset.isUniform())
    return builder.create<memref::LoadOp>(row, start);

  VectorType type = builder.getVectorType(storedType);
  if (offset.isIrregular() || (builder.mask && offset.laneStride != 1)) {
    Value steps = builder.buildLanePart(offset),
          active = buildActiveLanes(builder);
    Value zeros =
        builder.create<arith::ConstantOp>(builder.builder.getZeroAttr(type));
    return builder.create<vector::GatherOp>(type, row, start, steps, active,
                                            zeros);
  }
  if (builder.mask)
    return builder.create<vector::MaskedLoadOp>(
        type, row, start, builder.mask,
        builder.create<arith::ConstantOp>(builder.builder.getZeroAttr(type)));
  if (offset.laneStride == 1)
    return builder.create<vector::LoadOp>(type, row, start,
                                          /*nontemporal=*/false,
                                          getAlignment(offset, builder.lanes));
  // A GPU's other threads may be writing the elements in between.
  if (alignment == 0 && offset.laneStride > 1 &&
      offset.laneStride <= kMaxShuffledStride &&
      offset.laneStride < builder.lanes)
    return loadAndShuffle(builder, offset);
  SmallVector<Value> elements;
  for (int64_t lane : llvm::seq(builder.lanes))
    elements.push_back(loadStored(builder, offset.atLane(lane)));
  return builder.create<vector::FromElementsOp>(type, elements);
}

Value FlatBuffer::load(LaneBuilder &builder, ArrayRef<Index> indices) const {
  if (hasOpenLaneStride(builder, indices))
    return builder.create<vector::FromElementsOp>(
        builder.getVectorType(elementType),
        llvm::map_to_vector(llvm::seq(builder.lanes), [&](int64_t lane) {
          return load(builder, atLane(indices, lane));
        }));
  Value value = loadStored(builder, getOffset(builder, indices));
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
        row,
        builder.buildUniformPart(getOffset(builder, indices) + distance + done),
        /*isWrite=*/false, /*localityHint=*/2, /*isDataCache=*/true);
}

std::optional<FlatBuffer> FlatBuffer::selectRow(LaneBuilder &builder,
                                                Value condition,
                                                ArrayRef<Index> indices,
                                                const FlatBuffer &other) const {
  if ((ring && ring->first >= indices.size()) ||
      !llvm::equal(ArrayRef(strides).drop_front(indices.size()),
                   ArrayRef(other.strides).drop_front(),
                   [](const Index &a, const Index &b) {
                     return a.isConstant() && a.constant == b.constant;
                   }))
    return std::nullopt;
  // Neighbouring rows then share their choice, and differ by a constant.
  int64_t length = cast<MemRefType>(other.row.getType()).getNumElements(),
          rowLength = other.strides.front().constant;
  Index offset = getOffset(builder, indices);
  const Index &stride = strides[indices.size() - 1];
  int64_t distance =
      offset.terms.empty() || !stride.isConstant() ||
              stride.constant != rowLength
          ? 0
          : llvm::mod(indices.back().constant * rowLength, length);
  offset.constant -= distance;
  auto anyRow = MemRefType::get(
      ShapedType::kDynamic, elementType,
      StridedLayoutAttr::get(row.getContext(), ShapedType::kDynamic, {1}));
  OpFoldResult start = builder.buildUniformPart(offset);
  OpFoldResult size = builder.build(length);
  OpFoldResult one = builder.builder.getIndexAttr(1);
  Value own = builder.create<memref::SubViewOp>(anyRow, row, start, size, one);
  FlatBuffer selected = other;
  selected.strides.erase(selected.strides.begin());
  selected.origin = distance;
  selected.row = builder.create<arith::SelectOp>(
      condition, own, builder.create<memref::CastOp>(anyRow, other.row));
  return selected;
}

void FlatBuffer::storeStored(LaneBuilder &builder, const Index &offset,
                             Value value) const {
  if (offset.isUniform()) {
    builder.create<memref::StoreOp>(value, row,
                                    builder.buildUniformPart(offset));
    return;
  }
  value = builder.broadcast(value);
  // LLVM 22 for AArch64 loses one of three bytes that it narrows from 64 bits.
  bool isThreeBytes = builder.lanes == 3 && storedType.isInteger(8);
  if (offset.isIrregular() || (builder.mask && offset.laneStride != 1)) {
    Value start = builder.buildUniformPart(offset),
          steps = builder.buildLanePart(offset);
    builder.create<vector::ScatterOp>(Type(), row, start, steps,
                                      buildActiveLanes(builder), value);
  } else if (builder.mask) {
    builder.create<vector::MaskedStoreOp>(row, builder.buildUniformPart(offset),
                                          builder.mask, value);
  } else if (offset.laneStride == 1 && !isThreeBytes) {
    builder.create<vector::StoreOp>(
        value, row, builder.buildUniformPart(offset), /*nontemporal=*/false,
        getAlignment(offset, builder.lanes));
  } else {
    for (int64_t lane : llvm::seq(builder.lanes))
      storeStored(builder, offset.atLane(lane),
                  builder.create<vector::ExtractOp>(value, lane));
  }
}

void FlatBuffer::store(LaneBuilder &builder, ArrayRef<Index> indices,
                       Value value) const {
  if (hasOpenLaneStride(builder, indices)) {
    value = builder.broadcast(value);
    for (int64_t lane : llvm::seq(builder.lanes))
      store(builder, atLane(indices, lane),
            builder.create<vector::ExtractOp>(value, lane));
    return;
  }
  if (storedType != elementType)
    value =
        builder.create<arith::ExtUIOp>(withElement(value, storedType), value);
  storeStored(builder, getOffset(builder, indices), value);
}
