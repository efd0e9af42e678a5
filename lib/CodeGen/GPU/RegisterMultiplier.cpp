//===- RegisterMultiplier.cpp - Products on the plain cores ---------------===//
//
// A thread holds squares of four by four sums. Those of neighbouring threads
// are neighbours, so that a warp reads shared memory without conflicts.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/TileMultiplier.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class RegisterMultiplier final : public TileMultiplier {
public:
  RegisterMultiplier(BlockBuilder &block, const ProductTiling &tiling,
                     Type element);

  Values buildZeros() override {
    return exg::buildZeros(block, lanes.getVectorType(element),
                           rows.size() * kSide * columns.size());
  }
  Values multiply(const SharedTile &left, const SharedTile &right,
                  const Index &copy, ValueRange sums) override;
  void store(ValueRange sums, const FlatBuffer &results) override;

private:
  static constexpr int64_t kSide = 4;

  Value multiplyAdd(Value a, Value b, Value sum);

  BlockBuilder &block;
  LaneBuilder lanes;
  ProductTiling tiling;
  Type element;
  Index slice;
  /// Where this thread's squares start. The sums are a vector for each row and
  /// each of `columns`.
  SmallVector<Index> rows, columns;
};
} // namespace

RegisterMultiplier::RegisterMultiplier(BlockBuilder &block,
                                       const ProductTiling &tiling,
                                       Type element)
    : block(block), lanes(block.withLanes(kSide)), tiling(tiling),
      element(element) {
  slice = block.thread;
  auto spread = [&](int64_t extent, int64_t each, SmallVector<Index> &starts) {
    int64_t threads = extent / each;
    Index position;
    std::tie(slice, position) = block.divide(slice, threads);
    for (int64_t square : llvm::seq(each / kSide))
      starts.push_back((position + square * threads) * kSide);
  };
  spread(tiling.columns, tiling.threadColumns, columns);
  spread(tiling.rows, tiling.threadRows, rows);
}

Value RegisterMultiplier::multiplyAdd(Value a, Value b, Value sum) {
  if (element.isFloat())
    return block.create<vector::FMAOp>(a, b, sum);
  return block.create<arith::AddIOp>(block.create<arith::MulIOp>(a, b), sum);
}

TileMultiplier::Values RegisterMultiplier::multiply(const SharedTile &left,
                                                    const SharedTile &right,
                                                    const Index &copy,
                                                    ValueRange sums) {
  Values next = sums;
  for (int64_t first = 0; first < tiling.depth; first += tiling.countSlices()) {
    auto load = [&](const SharedTile &tile, ArrayRef<Index> starts) {
      return llvm::map_to_vector(starts, [&](const Index &start) {
        return tile.buffer.load(
            lanes, tile.locate(copy, start + Index::lane(), slice + first));
      });
    };
    Values lefts = load(left, rows), rights = load(right, columns);
    Value *sum = next.begin();
    for (Value square : lefts) {
      for (int64_t row : llvm::seq(kSide)) {
        Value a = lanes.broadcast(block.create<vector::ExtractOp>(square, row));
        for (Value b : rights) {
          *sum = multiplyAdd(a, b, *sum);
          ++sum;
        }
      }
    }
  }
  return next;
}

void RegisterMultiplier::store(ValueRange sums, const FlatBuffer &results) {
  auto sum = sums.begin();
  for (const Index &square : rows)
    for (int64_t row : llvm::seq(kSide))
      for (const Index &column : columns)
        results.store(lanes, {slice, square + row, column + Index::lane()},
                      *sum++);
}

BlockBuilder::Values exg::buildZeros(BlockBuilder &block, Type type,
                                     int64_t count) {
  return BlockBuilder::Values(
      count, block.create<arith::ConstantOp>(block.builder.getZeroAttr(type)));
}

std::unique_ptr<TileMultiplier>
TileMultiplier::onRegisters(BlockBuilder &block, const ProductTiling &tiling,
                            Type element) {
  return std::make_unique<RegisterMultiplier>(block, tiling, element);
}
