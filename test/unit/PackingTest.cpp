//===- PackingTest.cpp - Tests of the packer ------------------------------===//

#include "Planning/Packing.h"

#include "Planning/ExactPacking.h"
#include "Planning/PackingChecker.h"
#include "llvm/ADT/STLExtras.h"
#include "gtest/gtest.h"

#include <random>

using namespace mlir::exg::planning;

using Buffers = std::vector<Buffer>;

static bool collide(const Buffer &a, int64_t offsetA, const Buffer &b,
                    int64_t offsetB) {
  for (const Piece &p : a.pieces)
    for (const Piece &q : b.pieces)
      if (p.times.overlaps(q.times) &&
          offsetA + p.bytes.begin < offsetB + q.bytes.end &&
          offsetB + q.bytes.begin < offsetA + p.bytes.end)
        return true;
  return false;
}

/// Tries every offset for every buffer from `offsets.size()` on.
static bool fitsByBruteForce(const Buffers &buffers, int64_t capacity,
                             Offsets &offsets) {
  if (offsets.size() == buffers.size())
    return true;
  const Buffer &buffer = buffers[offsets.size()];
  for (int64_t offset = 0; offset + buffer.size <= capacity;
       offset += buffer.alignment) {
    if (offset != buffer.fixedOffset.value_or(offset) ||
        llvm::any_of(llvm::zip(buffers, offsets), [&](auto other) {
          return collide(buffer, offset, std::get<0>(other),
                         std::get<1>(other));
        }))
      continue;
    offsets.push_back(offset);
    if (fitsByBruteForce(buffers, capacity, offsets))
      return true;
    offsets.pop_back();
  }
  return false;
}

static int64_t packByBruteForce(const Buffers &buffers) {
  for (int64_t capacity = getPeakBytes(buffers);; ++capacity)
    if (Offsets offsets; fitsByBruteForce(buffers, capacity, offsets))
      return capacity;
}

namespace {
struct Generator {
  explicit Generator(unsigned seed) : random(seed) {}
  int64_t draw(int64_t least, int64_t most) {
    return least + random() % (most - least + 1);
  }

  /// With `hasExtras`, some buffers are aligned or have a gap, and one may be
  /// fixed.
  Buffers drawSmallProblem(bool hasExtras) {
    Buffers buffers;
    for (int64_t count = draw(2, 7); count != 0; --count) {
      int64_t begin = draw(0, 5), end = begin + draw(1, 4);
      Buffer buffer =
          Buffer::get({{begin, end}}, draw(1, 4), hasExtras ? draw(1, 3) : 1);
      if (hasExtras && draw(0, 2) == 0) {
        int64_t window = draw(0, buffer.size), resume = end + draw(1, 2);
        if (window != 0)
          buffer.pieces.push_back({{end, resume}, {0, window}});
        buffer.pieces.push_back({{resume, resume + 1}, {0, buffer.size}});
      }
      buffers.push_back(buffer);
    }
    if (hasExtras && draw(0, 1) == 0)
      buffers.front().fixedOffset = buffers.front().alignment * draw(0, 3);
    return buffers;
  }

  /// Cuts a full rectangle into pieces, so that its height is the least size.
  void cut(Interval times, int64_t size, int depth, Buffers &buffers) {
    if (depth == 0 || times.getLength() < 2 || size < 2)
      return buffers.push_back(Buffer::get(times, size));
    if (draw(0, 1) == 0) {
      int64_t middle = draw(times.begin + 1, times.end - 1);
      cut({times.begin, middle}, size, depth - 1, buffers);
      cut({middle, times.end}, size, depth - 1, buffers);
    } else {
      int64_t part = draw(1, size - 1);
      cut(times, part, depth - 1, buffers);
      cut(times, size - part, depth - 1, buffers);
    }
  }

  std::mt19937 random;
};
} // namespace

TEST(Packing, MatchesBruteForce) {
  int aboveThePeak = 0;
  for (unsigned seed = 0; seed < 4000; ++seed) {
    SCOPED_TRACE(seed);
    Buffers buffers = Generator(seed).drawSmallProblem(seed % 4 != 0);
    int64_t least = packByBruteForce(buffers);
    Packing packing = pack(buffers);
    ASSERT_TRUE(isValidPacking(buffers, packing.offsets));
    ASSERT_EQ(packing.size, least);
    ASSERT_EQ(packing.lowerBound, least);
    aboveThePeak += least > getPeakBytes(buffers);

    // The heuristics settle most problems, so the search is also asked alone.
    int64_t budget = INT32_MAX;
    Offsets offsets =
        searchPacking(buffers, least, budget).offsets.value_or(Offsets());
    ASSERT_EQ(offsets.size(), buffers.size());
    ASSERT_TRUE(isValidPacking(buffers, offsets));
    ASSERT_LE(getPackedSize(buffers, offsets), least);
    ASSERT_TRUE(searchPacking(buffers, least - 1, budget).isImpossible);
  }
  EXPECT_GT(aboveThePeak, 500);
}

TEST(Packing, ReassemblesARectangle) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Generator generator(seed);
    Buffers buffers;
    generator.cut({0, 1000}, 4096, 7, buffers);
    std::shuffle(buffers.begin(), buffers.end(), generator.random);
    Packing packing = pack(buffers, {4096, 2'000'000'000});
    EXPECT_TRUE(isValidPacking(buffers, packing.offsets));
    EXPECT_EQ(packing.size, 4096) << seed;
  }
}

TEST(Packing, ComesCloseToTheBoundOnManyBuffers) {
  Generator generator(0);
  Buffers buffers;
  for (int count = 0; count < 20'000; ++count) {
    int64_t begin = generator.draw(0, 20'000),
            end = begin + generator.draw(1, 200);
    buffers.push_back(Buffer::get({{begin, end}}, generator.draw(1, 65'536)));
  }
  Packing packing = pack(buffers);
  EXPECT_TRUE(isValidPacking(buffers, packing.offsets));
  EXPECT_LE(packing.size, packing.lowerBound * 105 / 100);
}

TEST(Packing, ProvesNothingWithoutABudget) {
  Buffers buffers = {Buffer::get({{0, 1}}, 1, 4), Buffer::get({{0, 1}}, 1, 4)};
  EXPECT_EQ(pack(buffers, {4, 0}).lowerBound, 2);
  EXPECT_EQ(pack(buffers, {4, 1'000'000}).lowerBound, 5);
}

TEST(Packing, InterlocksWindows) {
  Buffers buffers = {{{{{0, 5}, {0, 1}}, {{5, 10}, {0, 2}}}, 2},
                     {{{{0, 5}, {0, 2}}, {{5, 10}, {1, 2}}}, 2}};
  EXPECT_EQ(pack(buffers).offsets, Offsets({0, 1}));
}

TEST(Packing, HandlesNothing) {
  EXPECT_EQ(pack({}).size, 0);
  EXPECT_EQ(pack(Buffer::get({{0, 3}}, 0)).size, 0);
}

TEST(PackingChecker, AgreesWithAComparisonOfAllPairs) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    Generator generator(seed);
    Buffers buffers = generator.drawSmallProblem(/*hasExtras=*/true);
    Offsets offsets;
    bool hasOverlap = false;
    for (const Buffer &buffer : buffers) {
      int64_t offset = generator.draw(0, 20);
      for (auto [other, otherOffset] : llvm::zip(buffers, offsets))
        hasOverlap |= collide(buffer, offset, other, otherOffset);
      offsets.push_back(offset);
    }
    ASSERT_EQ(findOverlap(buffers, offsets).has_value(), hasOverlap) << seed;
  }
}
