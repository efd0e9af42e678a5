//===- StridedRegionTest.cpp - Tests of the region algebra ----------------===//

#include "Analysis/StridedRegion.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "gtest/gtest.h"

#include <random>

using namespace mlir;
using namespace mlir::exg;

namespace {
/// A view of a 4x6x6 buffer, and the elements that it lists.
struct Sample {
  StridedRegion region;
  std::vector<int64_t> elements;
};
} // namespace

static Sample drawSample(std::minstd_rand &random, MLIRContext &context) {
  const std::array<std::vector<int64_t>, 3> shapes = {
      {{4, 6, 6}, {12, 12}, {144}}};
  const std::vector<int64_t> &shape = shapes[random() % shapes.size()];
  SmallVector<int64_t> offsets, sizes, strides;
  std::vector<int64_t> elements = {0};
  for (int64_t extent : shape) {
    bool isWhole = random() % 3 == 0;
    strides.push_back(isWhole ? 1 : 1 + random() % 3);
    offsets.push_back(isWhole ? 0 : random() % extent);
    int64_t most = (extent - offsets.back() - 1) / strides.back() + 1;
    sizes.push_back(isWhole ? extent : 1 + random() % most);
    std::vector<int64_t> next;
    for (int64_t outer : elements)
      for (int64_t index : llvm::seq(sizes.back()))
        next.push_back(outer * extent + offsets.back() +
                       index * strides.back());
    elements = std::move(next);
  }
  std::optional<StridedRegion> region = StridedRegion::getDense(shape).slice(
      getAsIndexOpFoldResult(&context, offsets), sizes, strides);
  EXPECT_TRUE(region);
  return {region.value_or(StridedRegion()), elements};
}

TEST(StridedRegion, AgreesWithListsOfElements) {
  MLIRContext context;
  int numContained = 0;
  for (int round = 0; round < 50'000; ++round) {
    std::minstd_rand random(round + 1);
    random.discard(3);
    Sample a = drawSample(random, context), b = drawSample(random, context);
    std::vector<int64_t> shared;
    std::set_intersection(a.elements.begin(), a.elements.end(),
                          b.elements.begin(), b.elements.end(),
                          std::back_inserter(shared));
    ASSERT_EQ(a.region.mayOverlap(b.region), !shared.empty()) << round;
    // These may say no when in doubt.
    ASSERT_TRUE(!a.region.contains(b.region) || shared == b.elements) << round;
    ASSERT_TRUE(!a.region.isSameView(b.region) || a.elements == b.elements)
        << round;
    ASSERT_TRUE(!a.region.isSameOrDisjoint(b.region) || shared.empty() ||
                a.elements == b.elements)
        << round;
    numContained += a.region.contains(b.region);

    int64_t modulus = random() % 40;
    StridedRegion::Span span = a.region.project(modulus);
    for (int64_t element : a.elements) {
      int64_t position = (modulus ? element % modulus : element) - span.first;
      ASSERT_TRUE(0 <= position && position < span.length) << round;
    }
  }
  EXPECT_GT(numContained, 5000);
}
