//===- ExactPacking.cpp - Searching for a packing within a capacity -------===//
//
// The arena is filled from the bottom. Time is cut into sections in which the
// same buffers are live, and each section has a floor: the lowest offset that
// an unplaced buffer could take there. In some packing, if there is any, every
// buffer rests on another. So it is enough to pick a section in a valley of the
// floors, and to try each buffer that could rest on it, and then none.
//
// Four things make that fast. A section fails as soon as its buffers cannot be
// stacked above their lowest offsets. What the placed buffers have cut apart in
// time is solved apart. Failed states are remembered. And the search restarts
// often, turning first to the sections that have failed most.
//
// The first two follow Moffitt, "MiniMalloc", ASPLOS 2023.
//
//===----------------------------------------------------------------------===//

#include "Planning/ExactPacking.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <random>

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::planning;

namespace {
/// Sections in which a buffer takes the bytes from its offset up to `height`.
struct Run {
  int begin, end;
  int64_t height;
};

struct Item {
  const Run *findRun(int section) const {
    const Run *run =
        find_if(runs, [&](const Run &run) { return section < run.end; });
    return run != runs.end() && run->begin <= section ? run : nullptr;
  }

  SmallVector<Run, 1> runs;
  int begin = 0, end = 0;
  const Buffer *buffer = nullptr;
  double priority = 0;
};

/// An unplaced buffer, and the lowest offset that it can take.
struct Pending {
  int64_t lowest;
  unsigned id;
};
/// Highest first.
using State = SmallVector<Pending, 0>;

class Search {
public:
  Search(ArrayRef<Buffer> buffers, int64_t capacity, int64_t &budget);

  SearchResult run();

private:
  enum class Outcome { Solved, Failed, Interrupted };

  Outcome solveParts(const State &state);
  Outcome solve(const State &state);
  bool findFloors(const State &state, int begin, int end);
  int chooseSection(const State &state, int begin, int end);
  SmallVector<unsigned> findCandidates(const State &state, int section,
                                       int64_t floor);
  State place(const State &state, unsigned id, int64_t offset);
  std::optional<State> leaveEmpty(const State &state, int section,
                                  int64_t floor);
  void prioritize(unsigned restart);

  SmallVector<Item, 0> items;
  int64_t capacity;
  int64_t &budget;
  Offsets offsets;

  /// For each section, as of the last call of `findFloors`.
  std::vector<int64_t> floors, loads;
  /// Scratch, for each section.
  std::vector<int> counts;
  /// For each section, how often it has failed lately.
  std::vector<double> blame;
  DenseSet<std::pair<uint64_t, uint64_t>> failed;
  int64_t nodesLeft = 0;
  /// Seeded by the problem, so that the search is repeatable.
  std::mt19937_64 random;
};
} // namespace

Search::Search(ArrayRef<Buffer> buffers, int64_t capacity, int64_t &budget)
    : capacity(capacity), budget(budget), offsets(buffers.size()),
      random(buffers.size()) {
  // A section starts only where a piece starts after another has ended. Any
  // other would hold no more than its neighbour.
  SmallVector<std::pair<int64_t, bool>> events;
  for (const Buffer &buffer : buffers)
    for (const Piece &piece : buffer.pieces)
      events.append({{piece.times.begin, true}, {piece.times.end, false}});
  sort(events);
  SmallVector<int64_t> times;
  for (auto [event, next] : zip(events, drop_begin(events)))
    if (event.second && !next.second)
      times.push_back(event.first);
  auto getSection = [&](int64_t time) -> int {
    return lower_bound(times, time) - times.begin();
  };

  for (const Buffer &buffer : buffers) {
    Item &item = items.emplace_back();
    for (const Piece &piece : buffer.pieces)
      item.runs.push_back({getSection(piece.times.begin),
                           getSection(piece.times.end), piece.bytes.end});
    item.begin = item.runs.front().begin;
    item.end = item.runs.back().end;
    item.buffer = &buffer;
  }
  floors.resize(times.size());
  loads.resize(times.size());
  counts.resize(times.size() + 1);
  blame.resize(times.size());
}

/// Returns how much of `below` lies under `above`, or zero if they never meet.
static int64_t getSharedHeight(const Item &below, const Item &above) {
  if (below.end <= above.begin || above.end <= below.begin)
    return 0;
  int64_t height = 0;
  for (const Run &a : below.runs)
    for (const Run &b : above.runs)
      if (a.begin < b.end && b.begin < a.end)
        height = std::max(height, a.height);
  return height;
}

static bool isHigher(const Pending &a, const Pending &b) {
  return std::pair(a.lowest, a.id) > std::pair(b.lowest, b.id);
}

/// Stacks the buffers of each section from the top. Fails if some do not fit.
bool Search::findFloors(const State &state, int begin, int end) {
  std::fill(&loads[begin], &loads[begin] + (end - begin), 0);
  std::fill(&floors[begin], &floors[begin] + (end - begin), INT64_MAX);
  for (auto [lowest, id] : state) {
    const Item &item = items[id];
    int64_t room = capacity - lowest;
    if (item.buffer->size > room ||
        lowest > item.buffer->fixedOffset.value_or(lowest)) {
      ++blame[item.begin];
      return false;
    }
    budget -= int64_t{3} * (item.end - item.begin + 16);
    for (const Run &run : item.runs) {
      // Without a branch, the loop is vectorized.
      int64_t signs = 0, height = run.height;
      for (int section : seq(run.begin, run.end)) {
        signs |= room - (loads[section] += height);
        floors[section] = lowest;
      }
      if (signs >= 0)
        continue;
      auto overfull =
          filter_to_vector(seq(run.begin, run.end),
                           [&](int section) { return loads[section] > room; });
      for (int section : overfull)
        blame[section] += 1.0 / overfull.size();
      return false;
    }
  }
  return true;
}

/// Returns a section on whose floor a buffer can rest without covering a
/// hollow.
int Search::chooseSection(const State &state, int begin, int end) {
  constexpr int kUnsafe = 1 << 16;
  std::fill(&counts[begin], &counts[end], 0);
  for (auto [lowest, id] : state) {
    const Item &item = items[id];
    int64_t deepest = lowest;
    int resting = 0;
    for (const Run &run : item.runs)
      for (int section : seq(run.begin, run.end)) {
        deepest = std::min(deepest, floors[section]);
        resting |= floors[section] == lowest;
      }
    if (!resting)
      continue;
    for (const Run &run : item.runs)
      for (int section : seq(run.begin, run.end))
        if (floors[section] == lowest)
          counts[section] = deepest < lowest ? kUnsafe : counts[section] + 1;
  }
  int best = -1;
  double bestScore = 0;
  for (int section : seq(begin, end)) {
    if (counts[section] == 0 || counts[section] >= kUnsafe)
      continue;
    int64_t slack = capacity - floors[section] - loads[section];
    int choices = counts[section] + (slack > 0);
    double score = choices == 1 ? HUGE_VAL : (1 + blame[section]) / choices;
    if (best < 0 || score > bestScore)
      std::tie(best, bestScore) = std::pair(section, score);
  }
  return best;
}

/// Those that reach to the walls of the valley come first: they leave no slot.
SmallVector<unsigned> Search::findCandidates(const State &state, int section,
                                             int64_t floor) {
  auto isWall = [&](size_t next) -> int {
    return next >= floors.size() || floors[next] != floor;
  };
  SmallVector<std::pair<double, unsigned>> ranked;
  for (auto [lowest, id] : state)
    if (lowest == floor && items[id].findRun(section)) {
      const Item &item = items[id];
      int flush = isWall(item.begin - 1) + isWall(item.end);
      ranked.emplace_back(-item.priority * (1 + flush), id);
    }
  sort(ranked);
  return to_vector(make_second_range(ranked));
}

static void raise(Pending &pending, const Item &item, int64_t offset) {
  if (offset > pending.lowest)
    pending.lowest = item.buffer->alignment == 1
                         ? offset
                         : alignTo(offset, item.buffer->alignment);
}

static void restoreOrder(State &state) {
  for (size_t i = 1; i < state.size(); ++i)
    if (isHigher(state[i], state[i - 1]))
      std::rotate(
          std::upper_bound(state.begin(), &state[i], state[i], isHigher),
          &state[i], &state[i] + 1);
}

State Search::place(const State &state, unsigned id, int64_t offset) {
  State next;
  next.reserve(state.size());
  for (Pending pending : state) {
    if (pending.id == id)
      continue;
    if (int64_t height = getSharedHeight(items[id], items[pending.id]))
      raise(pending, items[pending.id], offset + height);
    next.push_back(pending);
  }
  offsets[id] = offset;
  restoreOrder(next);
  return next;
}

/// The lowest buffer of `section` then rests on one that is not live there.
std::optional<State> Search::leaveEmpty(const State &state, int section,
                                        int64_t floor) {
  int64_t support = INT64_MAX;
  for (auto [lowest, id] : state) {
    const Item &item = items[id];
    if (!item.findRun(section))
      continue;
    if (lowest > floor) {
      support = std::min(support, lowest);
      continue;
    }
    if (item.buffer->fixedOffset)
      return std::nullopt;
    budget -= state.size();
    for (auto [otherLowest, other] : state)
      if (int64_t height = getSharedHeight(items[other], item);
          height && !items[other].findRun(section))
        support = std::min(support, otherLowest + height);
  }
  if (support == INT64_MAX)
    return std::nullopt;
  State next = state;
  for (Pending &pending : next) {
    const Item &item = items[pending.id];
    if (!item.findRun(section))
      continue;
    // It would be no worse to drop this one into the hole.
    if (pending.lowest == floor && item.end - item.begin == 1 &&
        floor + item.buffer->size <= support)
      return std::nullopt;
    raise(pending, item, support);
  }
  restoreOrder(next);
  return next;
}

/// The finalizer of SplitMix64.
static uint64_t mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

Search::Outcome Search::solve(const State &state) {
  if (--nodesLeft < 0 || budget <= 0)
    return Outcome::Interrupted;
  int begin = INT_MAX, end = 0;
  std::pair<uint64_t, uint64_t> key;
  for (auto [lowest, id] : state) {
    begin = std::min(begin, items[id].begin);
    end = std::max(end, items[id].end);
    uint64_t hash = mix(mix(id + 1) + lowest);
    key = {key.first + hash, key.second + mix(hash)};
  }
  if (failed.contains(key) || !findFloors(state, begin, end))
    return Outcome::Failed;

  int section = chooseSection(state, begin, end);
  int64_t floor = floors[section];
  bool hasSlack = floor + loads[section] < capacity;
  Outcome outcome = Outcome::Failed;
  for (unsigned id : findCandidates(state, section, floor))
    if (outcome == Outcome::Failed)
      outcome = solveParts(place(state, id, floor));
  if (outcome == Outcome::Failed && hasSlack)
    if (std::optional<State> next = leaveEmpty(state, section, floor))
      outcome = solve(*next);
  if (outcome == Outcome::Failed)
    failed.insert(key);
  return outcome;
}

Search::Outcome Search::solveParts(const State &state) {
  if (state.empty())
    return Outcome::Solved;
  int begin = INT_MAX, end = 0;
  for (Pending pending : state) {
    begin = std::min(begin, items[pending.id].begin);
    end = std::max(end, items[pending.id].end);
  }
  // Each section learns how far the buffers that start in it reach, then its
  // part.
  std::fill(&counts[begin], &counts[end], 0);
  for (Pending pending : state) {
    const Item &item = items[pending.id];
    counts[item.begin] = std::max(counts[item.begin], item.end);
  }
  SmallVector<std::pair<double, State>, 2> parts;
  for (int section = begin, reach = begin; section < end; ++section) {
    if (section >= reach && counts[section] != 0)
      parts.emplace_back();
    reach = std::max(reach, counts[section]);
    counts[section] = parts.size() - 1;
    parts.back().first = std::max(parts.back().first, blame[section]);
  }
  if (parts.size() == 1)
    return solve(state);
  for (Pending pending : state)
    parts[counts[items[pending.id].begin]].second.push_back(pending);
  if (!findFloors(state, begin, end))
    return Outcome::Failed;
  stable_sort(parts,
              [](const auto &a, const auto &b) { return a.first > b.first; });
  for (auto &[weight, part] : parts)
    if (Outcome outcome = solve(part); outcome != Outcome::Solved)
      return outcome;
  return Outcome::Solved;
}

/// Prefers long, bulky and large buffers in turn, with some noise.
void Search::prioritize(unsigned restart) {
  constexpr double kNoise = 0.3, kBlameKept = 0.2;
  for (Item &item : items) {
    double length = item.end - item.begin, size = item.buffer->size;
    std::array<double, 3> measures = {length, length * size, size};
    item.priority =
        measures[restart % 3] * (1 + kNoise * (random() % 1024) / 1024);
  }
  for (double &weight : blame)
    weight *= kBlameKept;
}

/// Returns the sequence 1 1 2 1 1 2 4 1 1 2 ... of Luby, Sinclair and
/// Zuckerman.
static int64_t getRestartLength(uint64_t number) {
  while (!isMask_64(number))
    number -= bit_floor(number) - 1;
  return (number + 1) / 2;
}

SearchResult Search::run() {
  State state;
  for (auto [id, item] : enumerate(items))
    state.push_back(
        {item.buffer->fixedOffset.value_or(0), static_cast<unsigned>(id)});
  sort(state, isHigher);
  for (unsigned restart = 0; budget > 0; ++restart) {
    prioritize(restart);
    nodesLeft = 2 * items.size() * getRestartLength(restart + 1);
    Outcome outcome = solveParts(state);
    if (outcome == Outcome::Solved)
      return {offsets};
    if (outcome == Outcome::Failed)
      return {std::nullopt, true};
  }
  return {};
}

SearchResult planning::searchPacking(ArrayRef<Buffer> buffers, int64_t capacity,
                                     int64_t &budget) {
  // The states along one path take memory quadratic in the number of buffers.
  constexpr size_t kMaxBuffers = 2048;
  if (buffers.size() > kMaxBuffers)
    return {};
  SearchResult result = Search(buffers, capacity, budget).run();
  // The search takes a piece to start at its buffer's offset.
  for (const Buffer &buffer : buffers)
    for (const Piece &piece : buffer.pieces)
      result.isImpossible &= piece.bytes.begin == 0;
  return result;
}
