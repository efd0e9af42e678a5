//===- StackingTest.cpp - Tests of stacking orders ------------------------===//

#include "Planning/Stacking.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "gtest/gtest.h"

#include <random>

using namespace mlir::exg::planning;

static Sample drawSizes(llvm::ArrayRef<Interval> lives, std::mt19937 &random) {
  Sample sample;
  for (Interval life : lives)
    sample.push_back(Buffer::get(life, 1 + random() % 100));
  return sample;
}

static Offsets place(const Stacking &stacking, const Sample &sample) {
  Offsets offsets(sample.size(), 0);
  for (unsigned id : stacking.order)
    for (unsigned lower : stacking.below[id])
      offsets[id] = std::max(offsets[id], offsets[lower] + sample[lower].size);
  return offsets;
}

TEST(Stacking, NothingOverlapsAtSizesThatWereNotSampled) {
  for (unsigned seed : llvm::seq(200U)) {
    std::mt19937 random(seed);
    llvm::SmallVector<Interval> lives(1 + random() % 12);
    for (Interval &life : lives) {
      life.begin = random() % 10;
      life.end = life.begin + 1 + random() % 5;
    }
    Stacking stacking = stack(drawSizes(lives, random));
    Sample other = drawSizes(lives, random);
    Offsets offsets = place(stacking, other);
    EXPECT_EQ(stacking.getHeight(other), getPackedSize(other, offsets));
    for (size_t a : llvm::seq(lives.size()))
      for (size_t b : llvm::seq(a))
        EXPECT_TRUE(!lives[a].overlaps(lives[b]) ||
                    offsets[a] + other[a].size <= offsets[b] ||
                    offsets[b] + other[b].size <= offsets[a])
            << "seed " << seed;
  }
}

TEST(Stacking, BuffersThatAreNeverLiveTogetherShareTheirPlace) {
  Sample sample = {Buffer::get(Interval{0, 4}, 8),
                   Buffer::get(Interval{0, 2}, 64),
                   Buffer::get(Interval{2, 4}, 32)};
  Stacking stacking = stack(sample);
  EXPECT_EQ(stacking.getHeight(sample), 8 + 64);
  sample[2].size = 1000;
  EXPECT_EQ(stacking.getHeight(sample), 8 + 1000);
}
