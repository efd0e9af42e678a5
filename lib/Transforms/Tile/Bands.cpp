//===- Bands.cpp - Deciding which windows share a loop --------------------===//
//
// The wide middle of a MobileNet block lies between two windows, so it has no
// cut. It can still be computed in *bands* of rows, if neighbouring bands both
// compute the rows that they share, the *halo*. Each window that a chain takes
// in widens the halos before it. So a chain grows backward from its root for as
// long as bands that fit the cache do little work twice.
//
// The bands that reach into a padding have code of their own. All others share
// a loop.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Tile/Bands.h"

#include "Analysis/KernelSpace.h"
#include "IR/Inference.h"
#include "IR/Sizes.h"
#include "Transforms/Tile/PassedUpdates.h"

using namespace mlir;
using namespace mlir::exg;

/// The share of the work that the halos may add.
static constexpr double kMostRepeatedWork = 0.1;

static int64_t countBytes(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && hasByteSize(type) ? getByteSize(type) : 0;
}

namespace {
/// What the members of a chain, as far as they are added, need of other ops.
class Demands {
public:
  /// Returns false, and changes nothing, if `op` cannot give just these rows.
  bool add(Operation *op, const Rows &rows);
  /// Returns the rows that serve all readers of `op`, if those have been added.
  Part findWanted(Operation *op) const;

  bool hasWindow = false, hasPadding = false;
  /// The largest input that each band reads whole.
  int64_t rereadBytes = 0;

private:
  DenseSet<Operation *> members;
  DenseMap<Value, Part> wanted;
};
} // namespace

bool Demands::add(Operation *op, const Rows &rows) {
  std::optional<Needs> needs = Needs::find(op, rows);
  if (!needs)
    return false;
  members.insert(op);
  hasWindow |= needs->hasWindow;
  hasPadding |= needs->hasPadding;
  for (auto [tensor, part] : needs->parts) {
    if (!part)
      rereadBytes = std::max(rereadBytes, countBytes(tensor));
    Part &all = wanted.try_emplace(tensor, part).first->second;
    // A stencil reads several slices of one tensor.
    hasWindow |= all && part && !(all == part);
    all = all && part ? all->unite(*part) : std::nullopt;
  }
  return true;
}

Part Demands::findWanted(Operation *op) const {
  bool isInside = op->getNumResults() == 1 &&
                  llvm::all_of(op->getUsers(), [&](Operation *user) {
                    return members.contains(user);
                  });
  return isInside ? wanted.lookup(op->getResult(0)) : std::nullopt;
}

namespace {
/// A member, and the rows of it that one row of the root needs.
struct Member {
  int64_t countRows(int64_t rootRows) const {
    return rows.count() + rows.pace * (rootRows - 1);
  }
  int64_t getExtent() const { return shapeOf(op->getResult(0))[rows.dim]; }

  Operation *op;
  Rows rows;
  /// Zero for a view.
  double work = 0;
};
} // namespace

static Member describe(Operation *op, const Rows &rows) {
  auto kernel = dyn_cast<KernelOp>(op);
  std::optional<KernelSpace> space =
      kernel ? KernelSpace::get(kernel) : std::nullopt;
  return {op, rows, space ? llvm::product_of(space->extents, 1.0) : 0};
}

/// Returns the rows of the root in a band, unless no number is good. The root
/// is the first of `members`.
static std::optional<int64_t>
chooseHeight(ArrayRef<Member> members, int64_t wantedBytes, int64_t mostBytes) {
  int64_t extent = members.front().getExtent();
  auto countBandBytes = [&](int64_t height) {
    int64_t bytes = 0;
    for (const Member &member : members)
      bytes =
          std::max(bytes, countBytes(member.op->getResult(0)) /
                              member.getExtent() * member.countRows(height));
    return bytes;
  };
  auto isEfficient = [&](int64_t height) {
    double once = 0, banded = 0;
    for (const Member &member : members) {
      once += member.work;
      banded += member.work * member.countRows(height) / member.getExtent() *
                extent / height;
    }
    return banded <= once * (1 + kMostRepeatedWork);
  };
  int64_t height = 1;
  for (int64_t step = llvm::bit_floor<uint64_t>(extent); step != 0; step /= 2)
    if (!isEfficient(height + step - 1) ||
        countBandBytes(height + step) <= wantedBytes)
      height += step;
  // The last band should not be much lower than the others.
  height = llvm::divideCeil(extent, llvm::divideCeil(extent, height));
  if (height * kMinTiles > extent || countBandBytes(height) > mostBytes)
    return std::nullopt;
  return height;
}

/// Returns the band that gives `rows` of the last of `members`, and whether it
/// meets a padding.
static std::optional<std::pair<Band, bool>>
planBand(ArrayRef<Operation *> members, const Rows &rows) {
  Demands demands;
  Band band;
  for (Operation *op : llvm::reverse(members)) {
    Part own = op == members.back() ? rows : demands.findWanted(op);
    if (!own || !demands.add(op, *own))
      return std::nullopt;
    band.rows.insert(band.rows.begin(), *own);
  }
  return std::pair(band, demands.hasPadding);
}

/// Works inward from both ends, until it finds bands that meet no padding.
static LogicalResult planBands(BandedChain &chain, unsigned dim,
                               int64_t height) {
  constexpr size_t kMostEdgeBands = 8;
  int64_t extent = shapeOf(chain.members.back()->getResult(0))[dim];
  auto plan = [&](int64_t number) {
    return planBand(
        chain.members,
        {dim, number * height, std::min((number + 1) * height, extent) - 1});
  };
  int64_t begin = 0, end = llvm::divideCeil(extent, height);
  SmallVector<Band, 0> trailing;
  for (; begin < end; --end) {
    auto last = plan(end - 1);
    if (!last || trailing.size() == kMostEdgeBands)
      return failure();
    if (!last->second && end * height <= extent)
      break;
    trailing.push_back(last->first);
  }
  for (; begin < end; begin += chain.bands.back().count) {
    auto first = plan(begin);
    if (!first || chain.bands.size() == kMostEdgeBands)
      return failure();
    chain.bands.push_back(first->first);
    chain.bands.back().count = first->second ? 1 : end - begin;
  }
  llvm::append_range(chain.bands, llvm::reverse(trailing));
  return success();
}

/// Whether the result of `op` is worth keeping from memory.
static bool isWide(Operation *op, KernelOp root, TileSize size) {
  int64_t bytes = countBytes(op->getResult(0));
  return bytes >= kMinTiles * size.wanted &&
         bytes * kMaxWidthRatio >= countBytes(root.getResult(0));
}

static std::optional<BandedChain> findAlong(KernelOp root, unsigned dim,
                                            TileSize size) {
  int64_t middle = shapeOf(root.getResult(0))[dim] / 2;
  SmallVector<Member> members{describe(root, {dim, middle, middle})};
  Demands demands;
  if (!demands.add(root, members.front().rows))
    return std::nullopt;

  size_t bestLength = 0, gap = 0;
  int64_t bestHeight = 0;
  PassedUpdates updates;
  for (Operation *op = root->getPrevNode();
       op && members.size() < kMaxMembers && gap < kMaxGap;
       updates.add(op), op = op->getPrevNode(), ++gap) {
    Part rows = demands.findWanted(op);
    if (!rows || !isWide(op, root, size) || updates.reach(op) ||
        !demands.add(op, *rows))
      continue;
    gap = 0;
    members.push_back(describe(op, *rows));
    // With weights larger than a band, it would move more than before.
    int64_t wanted =
        std::clamp(demands.rereadBytes / 2, size.wanted, size.most);
    std::optional<int64_t> height = chooseHeight(
        members, wanted, std::min(kMinTiles * wanted - 1, size.most));
    if (height && demands.hasWindow && isa<KernelOp>(op))
      std::tie(bestLength, bestHeight) = std::pair(members.size(), *height);
  }
  if (bestLength == 0)
    return std::nullopt;
  BandedChain chain;
  for (const Member &member :
       llvm::reverse(ArrayRef(members).take_front(bestLength)))
    chain.members.push_back(member.op);
  return succeeded(planBands(chain, dim, bestHeight)) ? std::optional(chain)
                                                      : std::nullopt;
}

std::optional<BandedChain> BandedChain::find(KernelOp root, TileSize size) {
  if (root.getNumResults() != 1 || countBytes(root.getResult(0)) == 0 ||
      llvm::none_of(root.getInputs(), [&](Value input) {
        return countBytes(input) >= kMinTiles * size.wanted;
      }))
    return std::nullopt;
  for (auto [dim, extent] : llvm::enumerate(shapeOf(root.getResult(0))))
    if (extent >= kMinTiles)
      if (std::optional<BandedChain> chain = findAlong(root, dim, size))
        return chain;
  return std::nullopt;
}
