//===- ExtentTest.cpp - Tests of symbolic extents -------------------------===//

#include "Analysis/Extent.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/MathExtras.h"
#include "gtest/gtest.h"

#include <random>

using namespace mlir;
using exg::Extent;

namespace {
/// An extent, and what it must come to at the chosen sizes.
struct Known {
  Extent extent;
  int64_t value;
};

struct Extents : testing::Test {
  Known draw(std::mt19937 &random, unsigned depth) const;

  MLIRContext context;
  Block block;
  Value tensor = block.addArgument(
      RankedTensorType::get({ShapedType::kDynamic, ShapedType::kDynamic},
                            IndexType::get(&context)),
      UnknownLoc::get(&context));
  Extent n = Extent::of({tensor, 0}), m = Extent::of({tensor, 1});
  std::array<int64_t, 2> sizes = {};
};
} // namespace

Known Extents::draw(std::mt19937 &random, unsigned depth) const {
  if (depth == 0) {
    int64_t constant = static_cast<int64_t>(random() % 12) - 3;
    return std::array<Known, 3>{
        {{n, sizes[0]}, {m, sizes[1]}, {constant, constant}}}[random() % 3];
  }
  Known a = draw(random, depth - 1), b = draw(random, random() % depth);
  int64_t divisor = std::max<int64_t>(b.value, 1);
  switch (random() % 8) {
  case 0:
    return {a.extent + b.extent, a.value + b.value};
  case 1:
    return {a.extent - b.extent, a.value - b.value};
  case 2:
    return {a.extent * b.extent, a.value * b.value};
  case 3:
    return {a.extent.floorDiv(b.extent),
            llvm::divideFloorSigned(a.value, divisor)};
  case 4:
    return {a.extent.ceilDiv(b.extent),
            llvm::divideCeilSigned(a.value, divisor)};
  case 5:
    return {Extent::min(a.extent, b.extent), std::min(a.value, b.value)};
  case 6:
    return {Extent::max(a.extent, b.extent), std::max(a.value, b.value)};
  default:
    return {Extent::stretch(a.extent, b.extent),
            a.value == 1 ? b.value : a.value};
  }
}

TEST_F(Extents, NormalFormsAndProofsAgreeWithArithmetic) {
  for (unsigned seed : llvm::seq(20000U)) {
    std::mt19937 random(seed);
    for (int64_t &size : sizes)
      size = random() % 10;
    auto [extent, value] = draw(random, 3);
    ASSERT_EQ(
        extent.substitute([&](Extent::Leaf leaf) { return sizes[*leaf.dim]; })
            .getConstant(),
        value)
        << "seed " << seed;
    ASSERT_TRUE(!extent.isNatural() || value >= 0) << "seed " << seed;
  }
}

TEST_F(Extents, EqualFormulasCompareEqual) {
  EXPECT_EQ((n + 2) * m - m * n, 2 * m);
  EXPECT_EQ((n * 12 * m).floorDiv(4), 3 * m * n);
  EXPECT_EQ(n.ceilDiv(2).ceilDiv(2), n.ceilDiv(4));
  EXPECT_EQ(Extent::min(n + 1, n), n);
  EXPECT_NE(n, m);
}

TEST_F(Extents, WindowsAreProvedToFit) {
  EXPECT_TRUE((n - n.floorDiv(3) * 3).isNatural());
  EXPECT_TRUE((n.ceilDiv(4) * 4 - n).isNatural());
  EXPECT_TRUE((n - Extent::min(n, 512)).isNatural());
  EXPECT_FALSE((n - 1).isNatural());
}

TEST_F(Extents, DeepFormulasAreToldApart) {
  auto nest = [&](const Extent &start) {
    Extent extent = start;
    for (int64_t level = 0; level < 60; ++level)
      extent = Extent::min(m, extent + 1);
    return extent;
  };
  EXPECT_EQ(nest(n), nest(n));
  EXPECT_NE(nest(n), nest(n + 1));
}
