//===- PlacementTest.cpp - Tests of placement in tiers --------------------===//

#include "Planning/Placement.h"

#include "Planning/PlacementChecker.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "gtest/gtest.h"

#include <random>

using namespace mlir::exg::planning;

static bool collide(const Buffer &a, int64_t here, const Buffer &b,
                    int64_t there) {
  return Interval{here, here + a.size}.overlaps({there, there + b.size}) &&
         llvm::any_of(a.pieces, [&](const Piece &first) {
           return llvm::any_of(b.pieces, [&](const Piece &second) {
             return first.times.overlaps(second.times);
           });
         });
}

/// Tries every tier and every offset for the tenants that `partial` lacks.
static void searchAll(const PlacementProblem &problem, Placement &partial,
                      uint64_t cost, std::optional<uint64_t> &least) {
  size_t id = partial.tiers.size();
  if (least && cost >= *least)
    return;
  if (id == problem.tenants.size()) {
    least = cost;
    return;
  }
  const Tenant &tenant = problem.tenants[id];
  for (auto [position, tier] : llvm::enumerate(problem.tiers)) {
    int64_t last = tier.capacity ? *tier.capacity - tenant.buffer.size : 0;
    if (tenant.fixedTier && *tenant.fixedTier != position)
      continue;
    for (int64_t offset = 0; offset <= last;
         offset += tenant.buffer.alignment) {
      bool isFree = true;
      for (size_t other : llvm::seq(id))
        isFree &= !tier.capacity || partial.tiers[other] != position ||
                  !collide(tenant.buffer, offset, problem.tenants[other].buffer,
                           partial.offsets[other]);
      if (!isFree)
        continue;
      partial.tiers.push_back(position);
      partial.offsets.push_back(offset);
      searchAll(problem, partial, cost + tenant.traffic * tier.cost, least);
      partial.tiers.pop_back();
      partial.offsets.pop_back();
    }
  }
}

static PlacementProblem drawProblem(std::mt19937 &random, unsigned count,
                                    unsigned times) {
  auto draw = [&](int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random() % (most - least + 1));
  };
  PlacementProblem problem;
  problem.tiers.resize(draw(2, 3));
  for (Tier &tier : problem.tiers)
    tier = {draw(2, 9), static_cast<uint64_t>(draw(1, 9))};
  if (draw(0, 7) != 0)
    problem.tiers.back() = {std::nullopt, 10};
  problem.tenants.resize(count);
  for (Tenant &tenant : problem.tenants) {
    int64_t begin = draw(0, times), end = begin + draw(1, 4);
    llvm::SmallVector<Interval> lives = {{begin, end}};
    if (draw(0, 4) == 0)
      lives.push_back({end + 1, end + draw(2, 3)});
    tenant = {Buffer::get(lives, draw(1, 5), int64_t{1} << draw(0, 2)),
              static_cast<uint64_t>(draw(0, 100))};
    if (draw(0, 11) == 0)
      tenant.fixedTier = problem.tiers.size() - draw(1, count < 10 ? 2 : 1);
  }
  return problem;
}

TEST(Placement, EqualsExhaustiveSearch) {
  unsigned numBetterThanFirstCome = 0, numImpossible = 0;
  for (unsigned seed : llvm::seq(1000U)) {
    std::mt19937 random(seed);
    PlacementProblem problem = drawProblem(random, 3 + seed % 6, 5);
    Placement partial;
    std::optional<uint64_t> least;
    searchAll(problem, partial, 0, least);

    std::optional<Placement> placement = place(problem);
    ASSERT_EQ(placement.has_value(), least.has_value()) << "seed " << seed;
    numImpossible += !least;
    if (!placement)
      continue;
    EXPECT_TRUE(isValidPlacement(problem, *placement)) << "seed " << seed;
    uint64_t cost = 0;
    for (auto [tenant, tier] :
         llvm::zip_equal(problem.tenants, placement->tiers))
      cost += tenant.traffic * problem.tiers[tier].cost;
    EXPECT_EQ(cost, least) << "seed " << seed;
    std::optional<Placement> firstCome = placeFirstCome(problem);
    numBetterThanFirstCome += !firstCome || cost < firstCome->cost;
  }
  EXPECT_GT(numBetterThanFirstCome, 300U);
  EXPECT_GT(numImpossible, 10U);
}

TEST(Placement, LargeProblemsAreValidAndBeatFirstCome) {
  for (unsigned times : {3U, 100U, 2000U}) {
    std::mt19937 random(times);
    PlacementProblem problem = drawProblem(random, 2000, times);
    problem.tiers.back() = {std::nullopt, 10};
    Placement placement = place(problem).value_or(Placement());
    ASSERT_EQ(placement.tiers.size(), problem.tenants.size());
    EXPECT_TRUE(isValidPlacement(problem, placement));
    EXPECT_LT(placement.cost,
              placeFirstCome(problem).value_or(Placement()).cost);
  }
}

TEST(Placement, TheCheckerFindsEachFault) {
  Buffer buffer = Buffer::get(Interval{0, 1}, 4, 2);
  PlacementProblem problem{{{8, 1}, {std::nullopt, 2}},
                           {{buffer, 1, 0}, {buffer, 1}}};
  EXPECT_TRUE(isValidPlacement(problem, {{0, 0}, {0, 4}}));
  EXPECT_TRUE(isValidPlacement(problem, {{0, 1}, {0, 0}}));
  EXPECT_FALSE(isValidPlacement(problem, {{0, 0}, {0, 2}})) << "overlap";
  EXPECT_FALSE(isValidPlacement(problem, {{0, 0}, {0, 6}})) << "capacity";
  EXPECT_FALSE(isValidPlacement(problem, {{0, 1}, {1, 0}})) << "alignment";
  EXPECT_FALSE(isValidPlacement(problem, {{1, 0}, {0, 0}})) << "fixed tier";
}
