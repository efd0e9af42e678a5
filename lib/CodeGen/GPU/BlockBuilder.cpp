//===- BlockBuilder.cpp - Building the code of a thread block -------------===//

#include "CodeGen/GPU/BlockBuilder.h"

#include "CodeGen/GPU/Machine.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::exg;

BlockBuilder::BlockBuilder(OpBuilder &builder, Location loc, const Grid &grid,
                           Value usedBlocks)
    : LaneBuilder(builder, loc, 1), grid(grid) {
  Value one = build(1), blocks = build(grid.blocks),
        threads = build(grid.threads);
  if (usedBlocks)
    blocks = create<arith::MinUIOp>(usedBlocks, blocks);
  launch = create<gpu::LaunchOp>(blocks, one, one, threads, one, one);
  builder.setInsertionPointToStart(&launch.getBody().front());
  builder.setInsertionPoint(create<gpu::TerminatorOp>());

  // Unlike the launch's arguments, these ops survive its inlining.
  constexpr gpu::Dimension kX = gpu::Dimension::x;
  thread =
      Index::of(create<gpu::ThreadIdOp>(kX, builder.getIndexAttr(grid.threads)),
                grid.threads);
  if (grid.blocks > 1)
    block =
        Index::of(create<gpu::BlockIdOp>(kX, builder.getIndexAttr(grid.blocks)),
                  grid.blocks);
}

Value BlockBuilder::viewShared(int64_t offset, ArrayRef<int64_t> shape,
                               Type element) {
  auto space =
      builder.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup);
  auto type = MemRefType::get(shape, element, AffineMap(), space);
  if (int64_t end = offset + getByteSize(type); end > sharedBytes) {
    assert(end <= nvidia::kMaxSharedBytes && "the tiles are too large");
    sharedBytes = end;
    OpBuilder outside(launch);
    launch.getDynamicSharedMemorySizeMutable().assign(
        arith::ConstantIntOp::create(outside, loc, sharedBytes, 32));
  }
  Value bytes = create<gpu::DynamicSharedMemoryOp>(MemRefType::get(
      ShapedType::kDynamic, builder.getI8Type(), AffineMap(), space));
  return create<memref::ViewOp>(type, bytes, build(offset), ValueRange());
}

//===----------------------------------------------------------------------===//
// Shuffles
//===----------------------------------------------------------------------===//

/// A shuffle moves 32 bits.
Value BlockBuilder::shuffle(Value value, gpu::ShuffleMode mode, Value operand) {
  constexpr unsigned kWordBits = 32;
  auto move = [&](Value part) { return shuffle(part, mode, operand); };
  Type type = value.getType();
  if (type.isIndex())
    return create<arith::IndexCastOp>(
        type, move(create<arith::IndexCastOp>(builder.getI64Type(), value)));
  unsigned width = type.getIntOrFloatBitWidth();
  if (width == kWordBits)
    return create<gpu::ShuffleOp>(
               value, operand,
               create<arith::ConstantIntOp>(nvidia::kWarpSize, kWordBits), mode)
        .getShuffleResult();
  if (type.isFloat()) {
    Value bits = create<arith::BitcastOp>(builder.getIntegerType(width), value);
    return create<arith::BitcastOp>(type, move(bits));
  }
  Type word = builder.getI32Type();
  if (width < kWordBits)
    return create<arith::TruncIOp>(type,
                                   move(create<arith::ExtUIOp>(word, value)));
  auto moveLow = [&](Value bits) -> Value {
    return create<arith::ExtUIOp>(type,
                                  move(create<arith::TruncIOp>(word, bits)));
  };
  Value shift = create<arith::ConstantIntOp>(type, kWordBits);
  Value low = moveLow(value);
  Value high = moveLow(create<arith::ShRUIOp>(value, shift));
  return create<arith::OrIOp>(low, create<arith::ShLIOp>(high, shift));
}

Value BlockBuilder::exchange(Value value, int64_t distance) {
  Value bit = create<arith::ConstantIntOp>(distance, 32);
  auto type = dyn_cast<VectorType>(value.getType());
  if (!type)
    return shuffle(value, gpu::ShuffleMode::XOR, bit);
  Values elements;
  for (int64_t lane : llvm::seq(type.getNumElements()))
    elements.push_back(shuffle(create<vector::ExtractOp>(value, lane),
                               gpu::ShuffleMode::XOR, bit));
  return create<vector::FromElementsOp>(type, elements);
}

Value BlockBuilder::readLane(Value value, Value lane) {
  return shuffle(value, gpu::ShuffleMode::IDX,
                 create<arith::IndexCastOp>(builder.getI32Type(), lane));
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

Value BlockBuilder::buildIsBelow(const Index &index, const Extent &extent) {
  if (getRange(index).second < extent.getConstant())
    return nullptr;
  Value value = build(index);
  return create<arith::CmpIOp>(arith::CmpIPredicate::ult, value,
                               build(evaluate(extent)));
}

BlockBuilder::Clamped BlockBuilder::clamp(const Index &index,
                                          const Extent &extent) {
  Value isInside = buildIsBelow(index, extent);
  if (!isInside)
    return {index, nullptr};
  Value value = build(index);
  return {Index::of(create<arith::MinUIOp>(value, build(evaluate(extent) + -1)),
                    extent.getConstant().value_or(Index::kOpen)),
          isInside};
}

Value BlockBuilder::buildBoth(Value first, Value second) {
  if (first && second)
    return create<arith::AndIOp>(first, second);
  return first ? first : second;
}

void BlockBuilder::buildIf(Value condition, function_ref<void()> body) {
  OpBuilder::InsertionGuard guard(builder);
  if (condition)
    builder.setInsertionPoint(create<scf::IfOp>(condition).thenYield());
  body();
}

BlockBuilder::Values BlockBuilder::buildLoop(const Index &first,
                                             const Extent &end, int64_t step,
                                             ValueRange carried,
                                             LoopBody body) {
  if (end == 0)
    return carried;
  if (end == step)
    return body(first, carried);
  // Equal trips in all threads let LLVM unroll without a remainder.
  int64_t most = end.getConstant().value_or(Index::kOpen);
  bool isEven = end.getConstant() && most % step == 0;
  Value begin = build(isEven ? 0 : first),
        limit = build(isEven ? most / step : evaluate(end));
  Value stride = build(isEven ? 1 : step);
  auto loop = create<scf::ForOp>(
      begin, limit, stride, carried,
      [&](OpBuilder &, Location, Value counter, ValueRange values) {
        Index index = isEven ? Index::of(counter, most / step) * step + first
                             : Index::of(counter, most);
        create<scf::YieldOp>(body(index, values));
      });
  return loop.getResults();
}

void BlockBuilder::buildLoop(int64_t count,
                             function_ref<void(const Index &)> body) {
  buildLoop(0, count, 1, {}, [&](const Index &index, ValueRange) {
    body(index);
    return Values();
  });
}

void BlockBuilder::forEachTile(const Extent &count,
                               function_ref<void(const Index &)> body) {
  buildLoop(block, count, grid.blocks, {}, [&](const Index &tile, ValueRange) {
    body(tile);
    if (sharedBytes != 0 && count != grid.blocks)
      barrier();
    return Values();
  });
}

void BlockBuilder::forEachInBlock(int64_t count,
                                  function_ref<void(const Index &)> body) {
  buildLoop(thread, count, grid.threads, {},
            [&](const Index &step, ValueRange) {
              body(step);
              return Values();
            });
}
