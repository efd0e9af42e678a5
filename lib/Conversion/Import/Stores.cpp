//===- Stores.cpp - Passing on tensors whose sizes change -----------------===//
//
// Such a tensor is passed as a *store*, which has its capacity and holds it at
// the start, and as an index for each size that changes. So the channels keep
// their shapes, and later phases see only slices:
//
//   for carry (%c = %init) {      for carry (%s = stow %init, %n = dim %init) {
//     %next = f(%c)          =>     %next = f(%s[0 .. %n])
//     yield %next                   yield stow %next, dim %next
//   }                             }
//
// To *stow* is to insert into an empty store. Analysis/Appends.h finds where
// the old store can serve instead.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Appends.h"
#include "Analysis/Structure.h"
#include "Conversion/Import/Steps.h"
#include "Transforms/ChannelBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class Store {
public:
  explicit Store(Channel channel) : channel(std::move(channel)) {}

  /// Lets `dim` change, up to a new capacity.
  void open(unsigned dim, Operation *op);
  /// Makes source `position` a store, and appends the sizes that go with it.
  void stow(size_t position, SmallVectorImpl<Value> &sizes) const;
  /// Gives the users of `store` what it holds. Takes its sizes from the front
  /// of `sizes`.
  void unpack(OpBuilder &builder, Value store, ArrayRef<Value> &sizes) const;

private:
  Channel channel;
  llvm::SmallMapVector<unsigned, Value, 1> capacities;
};
} // namespace

void Store::open(unsigned dim, Operation *op) {
  OpBuilder builder(
      op->getParentWithTrait<OpTrait::IsIsolatedFromAbove>()->getRegion(0));
  capacities[dim] = CapacityOp::create(
      builder, op->getLoc(), builder.getIndexType(), /*label=*/nullptr);
}

/// Returns the sizes of `tensor`, of which only those of a `?` are values.
static SmallVector<OpFoldResult> buildSizes(ImplicitLocOpBuilder &builder,
                                            Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  SmallVector<Value> open;
  for (int64_t dim : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dim))
      open.push_back(tensor::DimOp::create(builder, tensor, dim));
  return getMixedValues(type.getShape(), open, builder);
}

static SmallVector<OpFoldResult> repeat(Builder &builder, int64_t index,
                                        size_t count) {
  return SmallVector<OpFoldResult>(count, builder.getIndexAttr(index));
}

/// Upstream's verifier refuses the slices of such a tensor.
static bool hasNoElements(Value tensor) {
  return llvm::is_contained(cast<ShapedType>(tensor.getType()).getShape(), 0);
}

void Store::stow(size_t position, SmallVectorImpl<Value> &sizes) const {
  OpOperand &source = *channel.sources[position];
  Operation *sender = source.getOwner();
  auto type = cast<RankedTensorType>(source.get().getType());
  ImplicitLocOpBuilder builder(sender->getLoc(), sender);
  // Ahead of its other users, which can then read it from the store.
  Value value = skipTensorCasts(source.get());
  if (!tensor::CastOp::areCastCompatible(value.getType(), type))
    value = source.get();
  if (isa<OpResult>(value) && value.getParentBlock() == sender->getBlock())
    builder.setInsertionPointAfterValue(value);
  value = builder.createOrFold<tensor::CastOp>(type, value);

  SmallVector<OpFoldResult> own = buildSizes(builder, value), room = own;
  for (auto [dim, capacity] : capacities) {
    sizes.push_back(ExtentOp::create(builder, cast<Value>(own[dim]), capacity));
    own[dim] = sizes.back();
    room[dim] = capacity;
  }
  Value empty = tensor::EmptyOp::create(builder, room, type.getElementType());
  source.set(hasNoElements(value)
                 ? empty
                 : tensor::InsertSliceOp::create(
                       builder, value, empty, repeat(builder, 0, own.size()),
                       own, repeat(builder, 1, own.size())));
}

void Store::unpack(OpBuilder &at, Value store, ArrayRef<Value> &sizes) const {
  auto uses = llvm::to_vector(llvm::make_pointer_range(store.getUses()));
  ImplicitLocOpBuilder builder(store.getLoc(), at);
  SmallVector<OpFoldResult> own = buildSizes(builder, store);
  for (auto [dim, capacity] : capacities)
    own[dim] =
        ExtentOp::create(builder, sizes.consume_front(), capacity).getResult();
  Value held;
  if (hasNoElements(store))
    held = tensor::EmptyOp::create(builder, own, getElementTypeOrSelf(store));
  else
    held = tensor::ExtractSliceOp::create(builder, store,
                                          repeat(builder, 0, own.size()), own,
                                          repeat(builder, 1, own.size()));
  for (OpOperand *use : uses)
    use->set(held);
}

void exg::giveStores(ArrayRef<ChannelDim> dims) {
  Operation *op = dims.front().op;
  SmallVector<Channel> channels = getChannels(op);
  llvm::MapVector<unsigned, Store> stores;
  for (const ChannelDim &changing : dims)
    stores.try_emplace(changing.result, channels[changing.result])
        .first->second.open(changing.dim, op);

  IRRewriter rewriter(op);
  size_t nextSource = 0;
  auto stowAll = [&] {
    SmallVector<Value> sizes;
    for (const Store &store : llvm::make_second_range(stores))
      store.stow(nextSource, sizes);
    ++nextSource;
    return sizes;
  };
  auto unpackAll = [&](ValueRange targets, ArrayRef<Value> sizes) {
    for (const auto &[result, store] : stores)
      store.unpack(rewriter, targets[result], sizes);
  };

  bool isLoop = hasCarries(op);
  size_t numResults = op->getNumResults();
  ChannelBuilder sizes(
      op,
      isLoop ? stowAll()
             : SmallVector<Value>(dims.size(), arith::ConstantIndexOp::create(
                                                   rewriter, op->getLoc(), 0)));
  for (Region &region : op->getRegions()) {
    SmallVector<Value> carries(region.getArguments().take_back(numResults));
    SmallVector<Value> entering = sizes.enter(region.front());
    rewriter.setInsertionPointToStart(&region.front());
    if (isLoop)
      unpackAll(carries, entering);
    sizes.leave(region.front(), stowAll());
  }
  SmallVector<Value> leaving = sizes.finish(rewriter);
  rewriter.setInsertionPointAfter(sizes.getOp());
  unpackAll(sizes.getOp()->getResults(), leaving);
}
