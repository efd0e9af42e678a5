//===- TensorCoreMultiplier.cpp - Products on the tensor cores ------------===//
//
// Each warp computes its part of the tile with `mma.m16n8k16`, whose operands
// are matrices of eight by eight spread over the warp's registers: lane l holds
// two neighbours along the depth, from 2 * (l % 4) on, in row or column l / 4.
// The sums are spread likewise, with columns in place of the depth. See "Matrix
// Fragments for mma.m16n8k16" in the PTX ISA.
//
// For bytes, `mma.m16n8k32` has four neighbours in place of the two.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Machine.h"
#include "CodeGen/GPU/TileMultiplier.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class TensorCoreMultiplier final : public TileMultiplier {
public:
  TensorCoreMultiplier(BlockBuilder &block, const ProductTiling &tiling,
                       const Product &product);

  Values buildZeros() override {
    return exg::buildZeros(block, product.getSumType(),
                           rows.size() * columns.size() * kSums);
  }
  Values multiply(const SharedTile &left, const SharedTile &right,
                  const Index &copy, ValueRange sums) override;
  void store(ValueRange sums, const FlatBuffer &results) override;

private:
  static constexpr int64_t kRows = 16, kColumns = 8, kSide = 8;
  /// The bytes along the depth of a matrix, and of an instruction.
  static constexpr int64_t kLineBytes = 16, kDepthBytes = 32;
  /// The sums of one instruction that a thread holds.
  static constexpr int64_t kSums = 4;

  Values loadOperand(const SharedTile &tile, const Index &copy,
                     const Index &own, int64_t ownExtent, int64_t depth);
  void multiplyAdd(ValueRange a, ValueRange b, MutableArrayRef<Value> sums);

  BlockBuilder &block;
  const Product &product;
  int64_t elementBytes, stepDepth;
  Index lane;
  /// Where this warp's instructions start.
  SmallVector<Index> rows, columns;
};
} // namespace

TensorCoreMultiplier::TensorCoreMultiplier(BlockBuilder &block,
                                           const ProductTiling &tiling,
                                           const Product &product)
    : block(block), product(product),
      elementBytes(getElementBytes(product.getFactorType())),
      stepDepth(tiling.depth) {
  constexpr int64_t kWarpsDown = 2;
  constexpr int64_t kWarpsAcross =
      nvidia::kBlockThreads / nvidia::kWarpSize / kWarpsDown;
  Index warp;
  std::tie(warp, lane) = block.divide(block.thread, nvidia::kWarpSize);
  auto [down, across] = block.divide(warp, kWarpsAcross);
  int64_t height = tiling.rows / kWarpsDown,
          width = tiling.columns / kWarpsAcross;
  for (int64_t row = 0; row < height; row += kRows)
    rows.push_back(down * height + row);
  for (int64_t column = 0; column < width; column += kColumns)
    columns.push_back(across * width + column);
}

/// Returns the registers of an operand; its matrices go along `own` first.
TileMultiplier::Values TensorCoreMultiplier::loadOperand(const SharedTile &tile,
                                                         const Index &copy,
                                                         const Index &own,
                                                         int64_t ownExtent,
                                                         int64_t depth) {
  // Each eight lanes give the addresses of the lines of one matrix.
  int64_t across = ownExtent / kSide, count = across * kDepthBytes / kLineBytes;
  auto [matrix, line] = block.divide(lane, kSide);
  auto [deep, along] = block.divide(block.divide(matrix, count).second, across);
  Index ownAt = own + along * kSide,
        depthAt = deep * (kLineBytes / elementBytes) + depth;
  Index &lineAt = tile.isDepthLast ? ownAt : depthAt;
  lineAt = lineAt + line;
  Values indices = llvm::map_to_vector(
      tile.locate(copy, ownAt, depthAt),
      [&](const Index &index) { return block.build(index); });

  Type element = getElementTypeOrSelf(tile.memory);
  Value matrices = block.create<nvgpu::LdMatrixOp>(
      VectorType::get({count, 4 / elementBytes}, element), tile.memory, indices,
      /*transpose=*/!tile.isDepthLast, count);
  Values registers;
  for (int64_t position : llvm::seq(count)) {
    Value held = block.create<vector::ExtractOp>(matrices, position);
    if (!element.isF16())
      held = block.create<LLVM::BitcastOp>(block.builder.getI32Type(), held);
    registers.push_back(held);
  }
  return registers;
}

static NVVM::MMATypes getKind(const Product::Factor &factor) {
  Type type = factor.value.getType();
  if (type.isInteger())
    return factor.isUnsigned ? NVVM::MMATypes::u8 : NVVM::MMATypes::s8;
  return type.isBF16() ? NVVM::MMATypes::bf16 : NVVM::MMATypes::f16;
}

/// `nvgpu.mma.sync` has no lowering for bf16 or unsigned bytes.
void TensorCoreMultiplier::multiplyAdd(ValueRange a, ValueRange b,
                                       MutableArrayRef<Value> sums) {
  auto type = LLVM::LLVMStructType::getLiteral(
      block.builder.getContext(),
      SmallVector<Type>(kSums, product.getSumType()));
  std::optional<NVVM::MMAIntOverflow> overflow;
  if (product.multipliesBytes)
    overflow = NVVM::MMAIntOverflow::wrapped;
  Value result = block.create<NVVM::MmaOp>(
      type, a, b, ValueRange(sums),
      ArrayRef<int64_t>{kRows, kColumns, kDepthBytes / elementBytes},
      /*b1Op=*/std::nullopt, overflow,
      std::array{getKind(product.left), getKind(product.right)},
      std::array{NVVM::MMALayout::row, NVVM::MMALayout::col});
  for (auto [position, sum] : llvm::enumerate(sums))
    sum = block.create<LLVM::ExtractValueOp>(result, position);
}

TileMultiplier::Values TensorCoreMultiplier::multiply(const SharedTile &left,
                                                      const SharedTile &right,
                                                      const Index &copy,
                                                      ValueRange sums) {
  Values next = sums;
  for (int64_t depth = 0; depth < stepDepth;
       depth += kDepthBytes / elementBytes) {
    SmallVector<Values> rights;
    for (const Index &column : columns)
      rights.push_back(loadOperand(right, copy, column, kColumns, depth));
    MutableArrayRef<Value> rest = next;
    for (const Index &row : rows) {
      Values a = loadOperand(left, copy, row, kRows, depth);
      for (const Values &b : rights) {
        multiplyAdd(a, b, rest.take_front(kSums));
        rest = rest.drop_front(kSums);
      }
    }
  }
  return next;
}

void TensorCoreMultiplier::store(ValueRange sums, const FlatBuffer &results) {
  LaneBuilder pairs = block.withLanes(2);
  auto [line, pair] = block.divide(lane, kSide / 2);
  for (const Index &row : rows) {
    for (const Index &column : columns) {
      for (int64_t half = 0; half < kRows; half += kSide) {
        results.store(
            pairs, {0, row + line + half, column + pairs.getLanesOf(pair)},
            block.create<vector::FromElementsOp>(
                pairs.getVectorType(sums[0].getType()), sums.take_front(2)));
        sums = sums.drop_front(2);
      }
    }
  }
}

std::unique_ptr<TileMultiplier>
TileMultiplier::onTensorCores(BlockBuilder &block, const ProductTiling &tiling,
                              const Product &product) {
  return std::make_unique<TensorCoreMultiplier>(block, tiling, product);
}
