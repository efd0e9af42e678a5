//===- RandomExpansions.cpp - Random bits ---------------------------------===//
//
// Threefry-2x32, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers:
// as easy as 1, 2, 3" (SC 2011). It takes only sums, rotations and exclusive
// ors of 32 bits, which every target has in its vectors.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/SequenceBuilder.h"

using namespace mlir;
using namespace mlir::exg;

using Words = std::array<Value, 2>;

static Words split(ImplicitLocOpBuilder &builder, Value bits) {
  Value high = arith::ShRUIOp::create(
      builder, bits, arith::ConstantIntOp::create(builder, 32, 64));
  return {arith::TruncIOp::create(builder, builder.getI32Type(), bits),
          arith::TruncIOp::create(builder, builder.getI32Type(), high)};
}

static Value join(ImplicitLocOpBuilder &builder, Words words) {
  for (Value &word : words)
    word = arith::ExtUIOp::create(builder, builder.getI64Type(), word);
  Value high = arith::ShLIOp::create(
      builder, words[1], arith::ConstantIntOp::create(builder, 32, 64));
  return arith::OrIOp::create(builder, words[0], high);
}

static Words buildThreefry(ImplicitLocOpBuilder &builder, Words key, Words x) {
  constexpr unsigned kRounds = 20, kRoundsPerKey = 4;
  constexpr unsigned kRotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
  constexpr uint32_t kParity = 0x1BD11BDA;
  auto constant = [&](uint32_t value) -> Value {
    return arith::ConstantIntOp::create(builder, value, 32);
  };
  auto add = [&](Value a, Value b) -> Value {
    return arith::AddIOp::create(builder, a, b);
  };
  auto mix = [&](Value a, Value b) -> Value {
    return arith::XOrIOp::create(builder, a, b);
  };
  Value schedule[] = {key[0], key[1],
                      mix(mix(key[0], key[1]), constant(kParity))};
  auto injectKey = [&](unsigned turn) {
    x[0] = add(x[0], schedule[turn % 3]);
    x[1] = add(x[1], add(schedule[(turn + 1) % 3], constant(turn)));
  };

  for (unsigned round : llvm::seq(kRounds)) {
    if (round % kRoundsPerKey == 0)
      injectKey(round / kRoundsPerKey);
    unsigned distance = kRotations[round % std::size(kRotations)];
    x[0] = add(x[0], x[1]);
    Value up = arith::ShLIOp::create(builder, x[1], constant(distance));
    Value down = arith::ShRUIOp::create(builder, x[1], constant(32 - distance));
    x[1] = mix(arith::OrIOp::create(builder, up, down), x[0]);
  }
  injectKey(kRounds / kRoundsPerKey);
  return x;
}

static SmallVector<Value> expandRandomBits(RandomBitsOp op,
                                           RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  TensorSpec type = TensorSpec::of(op.getCounters());
  SmallVector<AffineExpr> loops =
      getLoops(op.getContext(), 0, type.shape.size());
  return buildGeneric(
      builder, loops.size(), {{op.getKey(), {}}, {op.getCounters(), loops}},
      {{buildEmpty(builder, op.getLoc(), type), loops}},
      [](ImplicitLocOpBuilder &body,
         ValueRange elements) -> SmallVector<Value> {
        Words key = split(body, elements[0]);
        return {join(body, buildThreefry(body, key, split(body, elements[1])))};
      });
}

void exg::attachRandomSequences(MLIRContext *context) {
  attachSequences<expandRandomBits>(context);
}
