//===- PackingTest.cpp - Tests of the arena packer ------------------------===//

#include "Planning/Packing.h"

#include "gtest/gtest.h"

#include <random>

using namespace mlir::exg::planning;

static void expectValid(llvm::ArrayRef<Buffer> buffers,
                        const Packing &packing) {
  ASSERT_EQ(packing.offsets.size(), buffers.size());
  for (size_t i = 0; i < buffers.size(); ++i) {
    const Buffer &a = buffers[i];
    int64_t offset = packing.offsets[i];
    EXPECT_GE(offset, 0);
    EXPECT_EQ(offset % a.alignment, 0);
    EXPECT_LE(offset + a.size, packing.size);
    for (size_t j = 0; j < i; ++j) {
      const Buffer &b = buffers[j];
      int64_t other = packing.offsets[j];
      bool shareTime = a.start < b.end && b.start < a.end;
      bool shareBytes =
          std::max(offset, other) < std::min(offset + a.size, other + b.size);
      EXPECT_FALSE(shareTime && shareBytes) << "buffers " << i << " and " << j;
    }
  }
}

TEST(Packing, NothingNeedsNoSpace) { EXPECT_EQ(pack({}).size, 0); }

TEST(Packing, BuffersThatOnlyTouchInTimeShareSpace) {
  std::vector<Buffer> buffers = {{0, 2, 100}, {2, 4, 100}};
  EXPECT_EQ(getLowerBound(buffers), 100);
  EXPECT_EQ(pack(buffers).size, 100);
}

TEST(Packing, AChainNeedsOnlyItsLargestPair) {
  std::vector<Buffer> buffers = {
      {0, 2, 30}, {1, 3, 50}, {2, 4, 20}, {3, 5, 40}};
  Packing packing = pack(buffers);
  expectValid(buffers, packing);
  EXPECT_EQ(packing.size, 80);
}

TEST(Packing, AlignmentLeavesAGapThatSmallBuffersFill) {
  std::vector<Buffer> buffers = {{0, 1, 72, 64}, {0, 1, 64, 64}, {0, 1, 8, 8}};
  Packing packing = pack(buffers);
  expectValid(buffers, packing);
  EXPECT_LE(packing.size, 192);
}

TEST(Packing, RandomProblemsAreValidAndReproducible) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  for (int problem = 0; problem < 300; ++problem) {
    std::vector<Buffer> buffers(random() % 40);
    for (Buffer &buffer : buffers) {
      buffer.start = random() % 30;
      buffer.end = buffer.start + 1 + random() % 10;
      buffer.size = random() % 500;
      buffer.alignment = int64_t{1} << (random() % 7);
    }
    Packing packing = pack(buffers);
    expectValid(buffers, packing);
    EXPECT_GE(packing.size, getLowerBound(buffers));
    EXPECT_EQ(packing.offsets, pack(buffers).offsets);
  }
}
