//===- WarpInstructions.cpp - What a warp computes together ---------------===//
//
// The layouts are those of the PTX ISA, under `shfl.sync`, `ldmatrix` and
// "Matrix Fragments" for `mma.m16n8k16` and `mma.m16n8k32`.
//
//===----------------------------------------------------------------------===//

#include "Execution/GpuSimulator/Instructions.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::sim;

/// One register of a fragment.
using Pair = std::array<uint16_t, 2>;

/// The operands are a mask, the value, the other lane or how it differs, and a
/// clamp. The kernels always shuffle whole warps.
template <bool IsButterfly>
static void shuffleLanes(Thread *warp) {
  for (unsigned lane : seq(kWarpSize)) {
    unsigned other =
        ((IsButterfly ? lane : 0) ^ warp[lane].get<uint32_t>(2)) % kWarpSize;
    warp[lane].set(0, warp[other].get<uint32_t>(1));
  }
  for (unsigned lane : seq(kWarpSize))
    warp[lane].set(1, true);
}

template <unsigned Count, bool Transposes>
static void loadMatrices(Thread *warp) {
  using Line = std::array<uint16_t, 8>;
  std::array<std::array<Line, 8>, Count> matrices;
  for (unsigned lane : seq(8 * Count))
    std::memcpy(&matrices[lane / 8][lane % 8],
                warp[lane].access(warp[lane].get<uint64_t>(0), sizeof(Line),
                                  sizeof(Line), /*isWrite=*/false),
                sizeof(Line));
  for (unsigned lane : seq(kWarpSize)) {
    unsigned group = lane / 4, first = lane % 4 * 2;
    for (auto [position, matrix] : enumerate(matrices))
      warp[lane].set(
          position, Transposes
                        ? Pair{matrix[first][group], matrix[first + 1][group]}
                        : Pair{matrix[group][first], matrix[group][first + 1]});
  }
}

/// The operands are four registers of A, two of B and four of C.
template <const fltSemantics &(*Semantics)()>
static void multiplyMatrices(Thread *warp) {
  std::array<std::array<float, 16>, 16> a;
  std::array<std::array<float, 8>, 16> b;
  for (unsigned lane : seq(kWarpSize)) {
    auto element = [&](unsigned firstRegister, unsigned i) {
      uint16_t bits = warp[lane].get<Pair>(firstRegister + i / 2)[i % 2];
      return APFloat(Semantics(), APInt(16, bits)).convertToFloat();
    };
    unsigned group = lane / 4, first = lane % 4 * 2;
    for (unsigned i : seq(8U))
      a[group + (i % 4 < 2 ? 0 : 8)][first + i % 2 + (i < 4 ? 0 : 8)] =
          element(0, i);
    for (unsigned i : seq(4U))
      b[first + i % 2 + (i < 2 ? 0 : 8)][group] = element(4, i);
  }
  for (unsigned lane : seq(kWarpSize)) {
    for (unsigned i : seq(4U)) {
      unsigned row = lane / 4 + (i < 2 ? 0 : 8), column = lane % 4 * 2 + i % 2;
      auto sum = warp[lane].get<float>(6 + i);
      for (unsigned k : seq(16U))
        sum += a[row][k] * b[k][column];
      warp[lane].set(i, sum);
    }
  }
}

/// The same for bytes, whose sums wrap.
template <typename A, typename B>
static void multiplyByteMatrices(Thread *warp) {
  std::array<std::array<A, 32>, 16> a;
  std::array<std::array<B, 8>, 32> b;
  for (unsigned lane : seq(kWarpSize)) {
    unsigned group = lane / 4, first = lane % 4 * 4;
    for (unsigned i : seq(16U))
      a[group + (i % 8 < 4 ? 0 : 8)][first + i % 4 + (i < 8 ? 0 : 16)] =
          warp[lane].get<std::array<A, 4>>(i / 4)[i % 4];
    for (unsigned i : seq(8U))
      b[first + i % 4 + (i < 4 ? 0 : 16)][group] =
          warp[lane].get<std::array<B, 4>>(4 + i / 4)[i % 4];
  }
  for (unsigned lane : seq(kWarpSize)) {
    for (unsigned i : seq(4U)) {
      unsigned row = lane / 4 + (i < 2 ? 0 : 8), column = lane % 4 * 2 + i % 2;
      auto sum = warp[lane].get<uint32_t>(6 + i);
      for (unsigned k : seq(32U))
        sum += a[row][k] * b[k][column];
      warp[lane].set(i, sum);
    }
  }
}

Instruction sim::findWarpInstruction(StringRef name) {
  return StringSwitch<Instruction>(name)
      .StartsWith("shfl.sync.bfly.", shuffleLanes<true>)
      .StartsWith("shfl.sync.idx.", shuffleLanes<false>)
      .StartsWith("ldmatrix.sync.aligned.m8n8.x2.b16", loadMatrices<2, false>)
      .StartsWith("ldmatrix.sync.aligned.m8n8.x4.b16", loadMatrices<4, false>)
      .StartsWith("ldmatrix.sync.aligned.m8n8.x2.trans.b16",
                  loadMatrices<2, true>)
      .StartsWith("ldmatrix.sync.aligned.m8n8.x4.trans.b16",
                  loadMatrices<4, true>)
      .Case("mma.m16n8k16.row.col.f32.f32", multiplyMatrices<APFloat::IEEEhalf>)
      .Case("mma.m16n8k16.row.col.bf16", multiplyMatrices<APFloat::BFloat>)
      .Case("mma.m16n8k32.row.col.s8", multiplyByteMatrices<int8_t, int8_t>)
      .Case("mma.m16n8k32.row.col.u8", multiplyByteMatrices<uint8_t, uint8_t>)
      .Case("mma.m16n8k32.row.col.s8.u8", multiplyByteMatrices<int8_t, uint8_t>)
      .Case("mma.m16n8k32.row.col.u8.s8", multiplyByteMatrices<uint8_t, int8_t>)
      .Default(nullptr);
}
