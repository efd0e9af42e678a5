//===- Chain.cpp - Deciding which kernels share a loop over tiles ---------===//
//
// A chain grows backward from its root. A producer joins if all its users have
// joined and want the same dimension of it, so nothing is computed twice.
//
// The *width* of a kernel is its largest tensor that follows the cut. The
// *core* of a chain is what hangs together with the root by tensors of about
// that width. A chain keeps to its core, and to the kernels in between.
// Attention is then cut by heads, whatever would suit the products around it,
// and a chain along a batch does not run on, to end in the middle of the layer
// before.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Tile/Chain.h"

#include "Analysis/Bounds.h"
#include "Analysis/Capacities.h"
#include "Analysis/Estimates.h"
#include "Analysis/Shapes.h"
#include "IR/Sizes.h"
#include "Transforms/Tile/PassedUpdates.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include <numeric>

using namespace mlir;
using namespace mlir::exg;

/// Returns zero for a scalar, and for a tensor that no buffer can hold.
static int64_t countBytes(Value value, Assume open = Assume::Large) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && canHaveByteSize(type) ? estimateBytes(value, open) : 0;
}

/// Returns the inputs and results of `op` that follow `cut`, with the
/// dimension.
static SmallVector<std::pair<Value, unsigned>> listFollowing(Operation *op,
                                                             const Cut &cut) {
  SmallVector<std::pair<Value, unsigned>> following;
  for (auto [input, dim] : llvm::zip(op->getOperands(), cut.inputDims))
    if (dim)
      following.emplace_back(input, *dim);
  for (Value result : op->getResults())
    following.emplace_back(result, cut.dims.lookup(result));
  return following;
}

static int64_t getWidth(Operation *op, const Cut &cut,
                        Assume open = Assume::Large) {
  int64_t width = 0;
  for (auto [tensor, dim] : listFollowing(op, cut))
    width = std::max(width, countBytes(tensor, open));
  return width;
}

/// Whether `cut` is along an open dimension that all open inputs have.
static bool isAlongBatch(KernelOp kernel, const Cut &cut) {
  Value result = kernel.getResult(0);
  return cast<ShapedType>(result.getType())
             .isDynamicDim(cut.dims.lookup(result)) &&
         llvm::all_of(llvm::zip(kernel.getInputs(), cut.inputDims),
                      [](auto input) {
                        return std::get<1>(input) ||
                               !isOpen(std::get<0>(input).getType());
                      });
}

namespace {
/// A chain along one dimension of its root, and what speaks for it.
class Candidate {
public:
  Candidate(KernelOp root, unsigned dim, TileSize size);

  bool isWorthTiling() const {
    return paysForLoop && chain.shares >= 2 * chain.sharesPerTile;
  }
  bool isBetterThan(const Candidate &other) const {
    return std::pair(savedBytes, -rereadBytes) >
           std::pair(other.savedBytes, -other.rereadBytes);
  }

  Chain chain;

private:
  bool tryJoin(Operation *op, unsigned dim);
  void grow(KernelOp root);
  DenseSet<Operation *> findCore() const;
  void keepToCore();
  void weighTraffic();
  int64_t countWantedBytes() const;
  int64_t countLeastShares() const;
  void sizeOpenTiles();

  TileSize size;
  int64_t width = 0;
  /// The large tensors that a kernel will find in the cache.
  int64_t savedBytes = 0;
  bool paysForLoop = false;
  /// The largest input that each tile reads whole.
  int64_t rereadBytes = 0;
};
} // namespace

static bool isLarge(Value tensor, TileSize size, Assume open = Assume::Large) {
  return countBytes(tensor, open) >= kMinTiles * size.wanted;
}

/// Any open tensor may be large. It is worth a loop if that typically has
/// several trips along `dim`, or if it would set the size of the arena.
static bool isWorthALoop(Value tensor, KernelOp root, TileSize size,
                         std::optional<unsigned> dim = std::nullopt) {
  if (!isLarge(tensor, size))
    return false;
  Extent shares = dim ? findExtent(tensor, *dim) : kMinTiles;
  return (isLarge(tensor, size, Assume::Typical) &&
          (shares.getConstant() || estimate(shares) >= kMinTiles)) ||
         countBytes(tensor) > kMaxWidthRatio * countBytes(root.getResult(0));
}

bool Candidate::tryJoin(Operation *op, unsigned dim) {
  std::optional<Cut> cut = Cut::find(op, dim);
  if (!cut)
    return false;
  int64_t shares = std::gcd(chain.shares, cut->countShares(op));
  int64_t ownWidth = getWidth(op, *cut);
  if (shares == 1 ||
      (!chain.members.empty() && ownWidth > kMaxWidthRatio * width))
    return false;
  chain.members.push_back(op);
  chain.cuts[op] = std::move(*cut);
  chain.shares = shares;
  width = std::max(width, ownWidth);
  return true;
}

void Candidate::grow(KernelOp root) {
  size_t gap = 0;
  PassedUpdates updates;
  for (Operation *op = root->getPrevNode();
       op && chain.members.size() < kMaxMembers && gap < kMaxGap;
       op = op->getPrevNode()) {
    std::optional<unsigned> dim = Cut::findWantedDim(op, chain.cuts);
    gap = dim && !updates.reach(op) && tryJoin(op, *dim) ? 0 : gap + 1;
    updates.add(op);
  }
  std::reverse(chain.members.begin(), chain.members.end());
}

DenseSet<Operation *> Candidate::findCore() const {
  KernelOp root = chain.getRoot();
  const Cut &rootCut = chain.cuts.at(root);
  // Which of two open tensors is the wider may depend on the call. Along a
  // batch, it costs nothing to take in those that are in short calls.
  SmallVector<std::pair<Assume, int64_t>> rootWidths = {
      {Assume::Large, getWidth(root, rootCut)}};
  if (isAlongBatch(root, rootCut))
    rootWidths.emplace_back(Assume::Small,
                            getWidth(root, rootCut, Assume::Small));
  auto isWide = [&](Value tensor) {
    return llvm::any_of(rootWidths, [&](auto at) {
      return kMaxWidthRatio * countBytes(tensor, at.first) >= at.second;
    });
  };

  DenseSet<Operation *> core;
  DenseSet<Value> links;
  for (Operation *op : llvm::reverse(chain.members)) {
    SmallVector<Value> wide;
    for (auto [tensor, dim] : listFollowing(op, chain.cuts.at(op)))
      if (isWide(tensor))
        wide.push_back(tensor);
    if (op != root && llvm::none_of(wide, [&](Value tensor) {
          return links.contains(tensor);
        }))
      continue;
    core.insert(op);
    links.insert_range(wide);
  }
  return core;
}

/// A view at the start stays outside too: a slice of it costs nothing, but a
/// reshape of a slice may be a copy.
void Candidate::keepToCore() {
  DenseSet<Operation *> core = findCore();
  chain.shares = width = 0;
  for (Operation *op : std::exchange(chain.members, {})) {
    bool isStart = llvm::none_of(op->getOperands(), [&](Value input) {
      return chain.cuts.contains(input.getDefiningOp());
    });
    if (isStart && !(isa<KernelOp>(op) && core.contains(op))) {
      chain.cuts.erase(op);
      continue;
    }
    const Cut &cut = chain.cuts.at(op);
    chain.members.push_back(op);
    chain.shares = std::gcd(chain.shares, cut.countShares(op));
    width = std::max(width, getWidth(op, cut));
  }
}

void Candidate::weighTraffic() {
  DenseSet<Value> touched;
  for (Operation *op : chain.members) {
    if (auto kernel = dyn_cast<KernelOp>(op)) {
      for (auto [input, argument, dim] :
           llvm::zip_equal(kernel.getInputs(), kernel.getBody()->getArguments(),
                           chain.cuts.at(op).inputDims)) {
        if (dim && isLarge(input, size) && !touched.insert(input).second) {
          savedBytes += countBytes(input);
          paysForLoop |= isWorthALoop(input, chain.getRoot(), size, dim);
        }
        // A gather reads only some of its table.
        if (!dim && !llvm::all_of(argument.getUsers(),
                                  llvm::IsaPred<tensor::ExtractOp>))
          rereadBytes = std::max(rereadBytes, countBytes(input));
      }
    }
    touched.insert_range(op->getResults());
  }
}

/// A tile saves its write and its read. With weights larger than both, it would
/// move more than before.
int64_t Candidate::countWantedBytes() const {
  return std::clamp(rereadBytes / 2, size.wanted, size.most);
}

/// A slice of columns needs rows that are long enough to be fetched ahead.
int64_t Candidate::countLeastShares() const {
  int64_t least = 1, minRunBytes = std::min<int64_t>(size.wanted, 1024);
  for (Operation *op : chain.members) {
    for (auto [tensor, dim] : listFollowing(op, chain.cuts.at(op))) {
      Operation *producer = tensor.getDefiningOp();
      bool isSlice =
          producer == chain.getRoot() || !chain.cuts.contains(producer);
      if (!isSlice || kMaxWidthRatio * countBytes(tensor) < width)
        continue;
      Extents shape = findShape(tensor);
      int64_t runBytes = getElementBytes(getElementTypeOrSelf(tensor)) *
                         estimate(multiplyAll(ArrayRef(shape).drop_front(dim)),
                                  Assume::Large) /
                         chain.shares;
      least = std::max(least, llvm::divideCeilSigned(
                                  minRunBytes, std::max<int64_t>(runBytes, 1)));
    }
  }
  return least;
}

/// The bytes of a share may be open too, as a row of scores is. In a tensor
/// with a bound they count at that, so that a tile has a bound as well.
void Candidate::sizeOpenTiles() {
  Extent shareBytes;
  for (Operation *op : chain.members) {
    for (auto [tensor, dim] : listFollowing(op, chain.cuts.at(op))) {
      if (countBytes(tensor) != width)
        continue;
      Extents shape = findShape(tensor);
      shareBytes = getElementBytes(getElementTypeOrSelf(tensor));
      shape.erase(shape.begin() + dim);
      bool isBounded = findMostBytes(tensor).has_value();
      for (const Extent &extent : shape)
        shareBytes =
            shareBytes * (isBounded ? *findGreatest(extent)
                                    : findCapacity(extent).value_or(1));
    }
  }
  Extent wanted = Extent::max(Extent(countWantedBytes()).floorDiv(shareBytes),
                              countLeastShares());
  KernelOp root = chain.getRoot();
  Value result = root.getResult(0);
  chain.open = {findExtent(result, chain.cuts.at(root).dims.lookup(result)),
                wanted};
}

/// Returns a size near `wanted`. One that divides `shares` leaves no last tile
/// that needs code of its own, and one that fills vectors leaves no lane idle.
static int64_t roundTile(int64_t wanted, int64_t shares) {
  constexpr int64_t kMaxDistance = 1024;
  for (int64_t multiple : {Chain::kLanes, int64_t{1}})
    for (int64_t distance :
         llvm::seq_inclusive<int64_t>(0, std::min(wanted / 3, kMaxDistance)))
      for (int64_t size : {wanted - distance, wanted + distance})
        if (size % multiple == 0 && shares % size == 0)
          return size;
  return wanted < Chain::kLanes ? wanted
                                : wanted / Chain::kLanes * Chain::kLanes;
}

Candidate::Candidate(KernelOp root, unsigned dim, TileSize size) : size(size) {
  if (!tryJoin(root, dim))
    return;
  grow(root);
  keepToCore();
  weighTraffic();
  int64_t wanted =
      std::max(countWantedBytes() / std::max<int64_t>(width / chain.shares, 1),
               countLeastShares());
  chain.sharesPerTile = roundTile(std::min(wanted, chain.shares), chain.shares);
  if (cast<ShapedType>(root.getType(0)).isDynamicDim(dim) && isWorthTiling())
    sizeOpenTiles();
}

std::optional<Chain> Chain::find(KernelOp root, TileSize size) {
  if (root.getNumResults() == 0 ||
      llvm::none_of(root.getOperands(), [&](Value operand) {
        return isWorthALoop(operand, root, size);
      }))
    return std::nullopt;
  std::optional<Candidate> best;
  for (unsigned dim : llvm::seq(cast<ShapedType>(root.getType(0)).getRank()))
    if (Candidate next(root, dim, size);
        next.isWorthTiling() && (!best || next.isBetterThan(*best)))
      best = std::move(next);
  return best ? std::optional(std::move(best->chain)) : std::nullopt;
}
