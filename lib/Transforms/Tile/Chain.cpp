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

#include "IR/Sizes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include <numeric>

using namespace mlir;
using namespace mlir::exg;

/// Kernels whose widths differ by more than this belong to different chains.
static constexpr int64_t kMaxWidthRatio = 2;

/// Returns zero for a scalar, and for a tensor that no buffer can hold.
static int64_t countBytes(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && hasByteSize(type) ? getByteSize(type) : 0;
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

static int64_t getWidth(Operation *op, const Cut &cut) {
  int64_t width = 0;
  for (auto [tensor, dim] : listFollowing(op, cut))
    width = std::max(width, countBytes(tensor));
  return width;
}

static Value skipViews(Value tensor) {
  while (isa_and_present<tensor::CollapseShapeOp, tensor::ExpandShapeOp,
                         tensor::ExtractSliceOp>(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

namespace {
/// What the ops between a kernel and the root may update in place. If the
/// kernel read that after them, it would need a copy.
class PassedUpdates {
public:
  void add(Operation *op) {
    if (isa<KernelOp>(op) ||
        (op->getNumRegions() == 0 &&
         !isa<CallOp, WriteOp, tensor::InsertOp, tensor::InsertSliceOp>(op)))
      return;
    op->walk([&](Operation *nested) {
      mayWriteVariables |= isa<CallOp, WriteOp>(nested);
      tensors.insert_range(llvm::map_range(nested->getOperands(), skipViews));
    });
  }
  bool reach(Operation *kernel) const {
    return llvm::any_of(
        llvm::map_range(kernel->getOperands(), skipViews), [&](Value input) {
          return isa<TensorType>(input.getType()) &&
                 !matchPattern(input, m_Constant()) &&
                 (tensors.contains(input) ||
                  (mayWriteVariables && input.getDefiningOp<ReadOp>()));
        });
  }

private:
  DenseSet<Value> tensors;
  bool mayWriteVariables = false;
};

/// A chain along one dimension of its root, and what speaks for it.
class Candidate {
public:
  Candidate(KernelOp root, unsigned dim, TileSize size);

  bool isWorthTiling() const {
    return savedBytes != 0 && chain.shares >= 2 * chain.sharesPerTile;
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
  int64_t countWantedShares() const;

  TileSize size;
  int64_t width = 0;
  /// The large tensors that a kernel will find in the cache.
  int64_t savedBytes = 0;
  /// The largest input that each tile reads whole.
  int64_t rereadBytes = 0;
};
} // namespace

static bool isLarge(Value tensor, TileSize size) {
  // Fewer tiles gain too little to pay for the loop.
  constexpr int64_t kMinTiles = 3;
  return countBytes(tensor) >= kMinTiles * size.wanted;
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
  // These keep the search linear in the size of the block.
  constexpr size_t kMaxMembers = 32, kMaxGap = 64;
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
  int64_t rootWidth = getWidth(root, chain.cuts.at(root));
  DenseSet<Operation *> core;
  DenseSet<Value> links;
  for (Operation *op : llvm::reverse(chain.members)) {
    SmallVector<Value> wide;
    for (auto [tensor, dim] : listFollowing(op, chain.cuts.at(op)))
      if (kMaxWidthRatio * countBytes(tensor) >= rootWidth)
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
        if (dim && isLarge(input, size) && !touched.insert(input).second)
          savedBytes += countBytes(input);
        // A gather reads only some of its table.
        if (!dim && !llvm::all_of(argument.getUsers(),
                                  llvm::IsaPred<tensor::ExtractOp>))
          rereadBytes = std::max(rereadBytes, countBytes(input));
      }
    }
    touched.insert_range(op->getResults());
  }
}

int64_t Candidate::countWantedShares() const {
  // A tile saves its write and its read. With weights larger than both, it
  // would move more than before.
  int64_t wanted = std::clamp(rereadBytes / 2, size.wanted, size.most) /
                   std::max<int64_t>(width / chain.shares, 1);
  // A slice of columns needs rows that are long enough to be fetched ahead.
  int64_t minRunBytes = std::min<int64_t>(size.wanted, 1024);
  for (Operation *op : chain.members) {
    for (auto [tensor, dim] : listFollowing(op, chain.cuts.at(op))) {
      Operation *producer = tensor.getDefiningOp();
      bool isSlice =
          producer == chain.getRoot() || !chain.cuts.contains(producer);
      if (!isSlice || kMaxWidthRatio * countBytes(tensor) < width)
        continue;
      auto type = cast<ShapedType>(tensor.getType());
      int64_t runBytes =
          getByteSize(type.clone(type.getShape().drop_front(dim))) /
          chain.shares;
      wanted = std::max(wanted, llvm::divideCeilSigned(minRunBytes, runBytes));
    }
  }
  return std::max<int64_t>(wanted, 1);
}

/// Returns a size near `wanted`. One that divides `shares` leaves no last tile
/// that needs code of its own, and one that fills vectors leaves no lane idle.
static int64_t roundTile(int64_t wanted, int64_t shares) {
  constexpr int64_t kLanes = 16, kMaxDistance = 1024;
  for (int64_t multiple : {kLanes, int64_t{1}})
    for (int64_t distance :
         llvm::seq_inclusive<int64_t>(0, std::min(wanted / 3, kMaxDistance)))
      for (int64_t size : {wanted - distance, wanted + distance})
        if (size % multiple == 0 && shares % size == 0)
          return size;
  return wanted < kLanes ? wanted : wanted / kLanes * kLanes;
}

Candidate::Candidate(KernelOp root, unsigned dim, TileSize size) : size(size) {
  if (!tryJoin(root, dim))
    return;
  grow(root);
  keepToCore();
  weighTraffic();
  chain.sharesPerTile =
      roundTile(std::min(countWantedShares(), chain.shares), chain.shares);
}

std::optional<Chain> Chain::find(KernelOp root, TileSize size) {
  if (root.getNumResults() == 0 ||
      llvm::none_of(root.getOperands(),
                    [&](Value operand) { return isLarge(operand, size); }))
    return std::nullopt;
  std::optional<Candidate> best;
  for (unsigned dim : llvm::seq(cast<ShapedType>(root.getType(0)).getRank()))
    if (Candidate next(root, dim, size);
        next.isWorthTiling() && (!best || next.isBetterThan(*best)))
      best = std::move(next);
  return best ? std::optional(std::move(best->chain)) : std::nullopt;
}
