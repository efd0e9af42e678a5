//===- ChannelsLast.cpp - The order of an image's dimensions --------------===//
//
// One forward walk gives each convolution a result with its channels last, and
// lets the ops that read such a tensor inherit its order. Each op that takes
// the new order is followed by a transpose back to the old one, so the IR is
// right at every point. Those that the next op looks through die, and most
// others fuse:
//
//   conv, relu, conv    =>    conv', relu', conv', transpose
//
//===----------------------------------------------------------------------===//

#include "Transforms/Layout/ChannelsLast.h"

#include "Analysis/Convolution.h"
#include "Analysis/Estimates.h"
#include "Analysis/Indexing.h"
#include "Analysis/Shapes.h"
#include "Analysis/Structure.h"
#include "IR/Inference.h"
#include "IR/Sizes.h"
#include "Target/Target.h"
#include "Transforms/Layout/ChannelGroups.h"
#include "Transforms/Simplify/Patterns.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

/// For each dimension as it is stored, the one of the program's tensor.
using Order = SmallVector<int64_t>;

namespace {
struct Reordered {
  Value stored;
  Order order;
};

class Reorderer {
public:
  explicit Reorderer(GraphOp graph)
      : builder(graph.getLoc(), graph.getContext()),
        vectorBytes(TargetDescription::of(graph).vectorBytes) {}

  /// Returns the order that suits `op`, if it is a convolution without it.
  std::optional<Order> findChannelOrder(Operation *op) const;
  void visit(Operation *op);

private:
  std::optional<Order> findInheritedOrder(linalg::GenericOp op) const;
  Value getInOrder(Value tensor, const Order &order);

  using Result = std::optional<Reordered>;
  Result reorder(linalg::GenericOp op);
  Result reorder(tensor::InsertSliceOp op);
  Result reorder(tensor::PadOp op, const Reordered &source);
  Result reorder(tensor::ExtractSliceOp op, const Reordered &source);
  Result reorder(tensor::ExpandShapeOp op, const Reordered &source);
  Result reorder(tensor::CollapseShapeOp op, const Reordered &source);

  ImplicitLocOpBuilder builder;
  int64_t vectorBytes;
  DenseMap<Value, Reordered> reordered;
};
} // namespace

static RankedTensorType permuteType(Type type, const Order &order) {
  auto tensor = cast<RankedTensorType>(type);
  return tensor.clone(applyPermutation(tensor.getShape(), order));
}

static AffineMap permuteResults(AffineMap map, const Order &order) {
  return AffineMap::get(map.getNumDims(), 0,
                        applyPermutation(map.getResults(), order),
                        map.getContext());
}

//===----------------------------------------------------------------------===//
// Deciding
//===----------------------------------------------------------------------===//

std::optional<Order> Reorderer::findChannelOrder(Operation *op) const {
  std::optional<Convolution> convolution = Convolution::find(op);
  if (!convolution)
    return std::nullopt;
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  Order order, channels;
  int64_t channelBytes = getElementBytes(type.getElementType());
  for (auto [dim, index] :
       llvm::enumerate(convolution->resultMap.getResults())) {
    bool isChannel =
        index != 0 &&
        llvm::is_contained(convolution->filterMap.getResults(), index);
    (isChannel ? channels : order).push_back(dim);
    channelBytes *=
        isChannel ? estimateTrips(findExtent(op->getResult(0), dim)) : 1;
  }
  llvm::append_range(order, channels);
  if (channelBytes < vectorBytes || isIdentityPermutation(order))
    return std::nullopt;
  return order;
}

/// Returns the order for a transpose at `access` of a tensor in the order
/// `source`, if that leaves it an image. It changes the dimensions `moved`.
static std::optional<Order> findShuffledOrder(const Order &source,
                                              AffineMap access,
                                              ArrayRef<int64_t> moved) {
  constexpr int64_t kChannelDim = 1;
  if (source.size() <= kChannelDim || source[kChannelDim] == kChannelDim)
    return std::nullopt;
  // A shuffle of channels among themselves.
  if (!llvm::is_contained(moved, source[kChannelDim]) &&
      std::is_permutation(moved.begin(), moved.end(),
                          source.end() - moved.size()))
    return source;
  // Some channels become pixels, as after a transposed convolution.
  if (llvm::is_contained(moved, kChannelDim) &&
      !access.getResult(source.back()).isFunctionOfDim(kChannelDim))
    return std::nullopt;
  Order order = llvm::to_vector(llvm::seq<int64_t>(source.size()));
  std::rotate(&order[kChannelDim], &order[kChannelDim] + 1, order.end());
  return order;
}

/// An op that keeps each dimension of an input in its place, as pooling and
/// elementwise ops do, keeps its order too.
std::optional<Order> Reorderer::findInheritedOrder(linalg::GenericOp op) const {
  if (!LoopNest::get(op) || op.getNumResults() != 1)
    return std::nullopt;
  auto type = cast<RankedTensorType>(op.getResult(0).getType());
  AffineMap identity = getIdentityAccess(type);
  for (OpOperand *input : op.getDpsInputOperands()) {
    auto source = reordered.find(input->get());
    if (source == reordered.end() || op.getRank(input) != type.getRank())
      continue;
    AffineMap access = getAccess(*input, identity);
    auto moved =
        llvm::filter_to_vector(llvm::seq(type.getRank()), [&](int64_t dim) {
          return type.getDimSize(dim) != 1 &&
                 !access.getResult(dim).isFunctionOfDim(dim);
        });
    if (moved.empty())
      return source->second.order;
    if (getForwardedInput(op) == input)
      return findShuffledOrder(source->second.order, access, moved);
  }
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

Value Reorderer::getInOrder(Value tensor, const Order &order) {
  auto known = reordered.find(tensor);
  return known != reordered.end() && known->second.order == order
             ? known->second.stored
             : buildTranspose(builder, builder.getLoc(), tensor, order);
}

Reorderer::Result Reorderer::reorder(linalg::GenericOp op) {
  std::optional<Order> order =
      Convolution::find(op) ? findChannelOrder(op) : findInheritedOrder(op);
  if (!order)
    return std::nullopt;
  Value init = getInOrder(op.getDpsInits().front(), *order);
  auto clone = cast<linalg::GenericOp>(builder.clone(*op));
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.back() = permuteResults(maps.back(), *order);
  clone.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
  clone.setDpsInitOperand(0, init);
  clone.getResult(0).setType(init.getType());
  return Reordered{clone.getResult(0), *order};
}

Reorderer::Result Reorderer::reorder(tensor::PadOp op,
                                     const Reordered &source) {
  if (!isUniformPad(op))
    return std::nullopt;
  auto clone = cast<tensor::PadOp>(builder.clone(*op));
  clone.getSourceMutable().set(source.stored);
  clone.setStaticLow(applyPermutation(op.getStaticLow(), source.order));
  auto [high, openHigh] = decomposeMixedValues(
      applyPermutation(op.getMixedHighPad(), source.order));
  clone.setStaticHigh(high);
  clone.getHighMutable().assign(openHigh);
  clone.getResult().setType(permuteType(op.getType(), source.order));
  return Reordered{clone, source.order};
}

Reorderer::Result Reorderer::reorder(tensor::ExtractSliceOp op,
                                     const Reordered &source) {
  const Order &order = source.order;
  if (op.getType().getRank() != op.getSourceType().getRank())
    return std::nullopt;
  return Reordered{tensor::ExtractSliceOp::create(
                       builder, source.stored,
                       applyPermutation(op.getMixedOffsets(), order),
                       applyPermutation(op.getMixedSizes(), order),
                       applyPermutation(op.getMixedStrides(), order)),
                   order};
}

/// A concatenation takes the order of its first part.
Reorderer::Result Reorderer::reorder(tensor::InsertSliceOp op) {
  bool isFirst = op.getDest().getDefiningOp<tensor::EmptyOp>();
  Order order = reordered.lookup(isFirst ? op.getSource() : op.getDest()).order;
  if (order.empty() || op.getType().getRank() != op.getSourceType().getRank())
    return std::nullopt;
  Value part = getInOrder(op.getSource(), order);
  return Reordered{tensor::InsertSliceOp::create(
                       builder, part, getInOrder(op.getDest(), order),
                       applyPermutation(op.getMixedOffsets(), order),
                       applyPermutation(op.getMixedSizes(), order),
                       applyPermutation(op.getMixedStrides(), order)),
                   order};
}

Reorderer::Result Reorderer::reorder(tensor::ExpandShapeOp op,
                                     const Reordered &source) {
  Order order;
  SmallVector<ReassociationIndices> groups;
  for (const ReassociationIndices &group :
       applyPermutation(op.getReassociationIndices(), source.order)) {
    groups.push_back(llvm::to_vector<2>(
        llvm::seq<int64_t>(order.size(), order.size() + group.size())));
    llvm::append_range(order, group);
  }
  return Reordered{
      tensor::ExpandShapeOp::create(
          builder, permuteType(op.getType(), order), source.stored, groups,
          applyPermutation(getMixedValues(op.getStaticOutputShape(),
                                          op.getOutputShape(), builder),
                           order)),
      order};
}

/// The dimensions of each group must still be neighbours, but for those of one,
/// which may join any group.
Reorderer::Result Reorderer::reorder(tensor::CollapseShapeOp op,
                                     const Reordered &source) {
  SmallVector<int64_t> groupOf;
  for (auto [position, group] : llvm::enumerate(op.getReassociationIndices()))
    groupOf.append(group.size(), position);
  if (groupOf.empty())
    return std::nullopt;
  SmallVector<ReassociationIndices> groups(1);
  Order order;
  int64_t previous = -1;
  for (auto [stored, dim] : llvm::enumerate(source.order)) {
    int64_t group = groupOf[dim];
    bool isStarted = llvm::is_contained(order, group);
    bool isFree = op.getSrcType().getDimSize(dim) == 1 &&
                  (isStarted || op.getType().getDimSize(group) != 1);
    if (!isFree) {
      if (isStarted && (group != order.back() || dim < previous))
        return std::nullopt;
      if (!isStarted)
        order.push_back(group);
      previous = dim;
    }
    groups.resize(std::max<size_t>(order.size(), 1));
    groups.back().push_back(stored);
  }
  if (order.size() != static_cast<size_t>(op.getType().getRank()))
    return std::nullopt;
  return Reordered{
      tensor::CollapseShapeOp::create(builder, source.stored, groups), order};
}

void Reorderer::visit(Operation *op) {
  auto type = op->getNumResults() == 1
                  ? dyn_cast<RankedTensorType>(op->getResult(0).getType())
                  : nullptr;
  if (!type)
    return;
  builder.setInsertionPoint(op);
  builder.setLoc(op->getLoc());
  Result result =
      TypeSwitch<Operation *, Result>(op)
          .Case<linalg::GenericOp, tensor::InsertSliceOp>(
              [&](auto typed) { return reorder(typed); })
          .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp,
                tensor::ExtractSliceOp, tensor::PadOp>(
              [&](auto view) -> Result {
                Reordered source = reordered.lookup(op->getOperand(0));
                return source.stored ? reorder(view, source) : std::nullopt;
              })
          .Default(std::nullopt);
  if (!result)
    return;
  Value restored = result->stored;
  if (!isIdentityPermutation(result->order)) {
    restored = buildTranspose(builder, builder.getLoc(), restored,
                              invertPermutationVector(result->order));
    reordered[restored] = *result;
  }
  op->getResult(0).replaceAllUsesWith(restored);
  op->erase();
}

/// Orders the reduction loops as the image is stored, so that the innermost
/// runs along a row of it.
static void followImage(const Convolution &convolution) {
  AffineMap map = convolution.imageMap;
  auto getRank = [&](unsigned loop) -> int64_t {
    if (convolution.resultMap.isFunctionOfDim(loop))
      return -1;
    return llvm::find_if(
               map.getResults(),
               [&](AffineExpr index) { return index.isFunctionOfDim(loop); }) -
           map.getResults().begin();
  };
  auto loops = llvm::to_vector(llvm::seq(map.getNumDims()));
  llvm::stable_sort(
      loops, [&](unsigned a, unsigned b) { return getRank(a) < getRank(b); });
  IRRewriter rewriter(convolution.op);
  (void)linalg::interchangeGenericOp(rewriter, convolution.op, loops);
}

/// Returns the index along which the elements of `tensor` are neighbours.
static AffineExpr getLastIndex(Value tensor, AffineMap map) {
  for (auto [index, size] :
       llvm::reverse(llvm::zip_equal(map.getResults(), shapeOf(tensor))))
    if (size != 1)
      return index;
  return nullptr;
}

void exg::storeFilterChannelsLast(const Convolution &convolution,
                                  ScratchBudget &budget) {
  Value filter = convolution.filter->get();
  ArrayRef<int64_t> shape = shapeOf(filter);
  auto order = llvm::to_vector(llvm::seq<int64_t>(shape.size()));
  auto isChannel = [&](int64_t dim) {
    AffineExpr index = convolution.filterMap.getResult(dim);
    return shape[dim] != 1 &&
           llvm::is_contained(convolution.resultMap.getResults(), index);
  };
  auto channels = llvm::filter_to_vector(order, isChannel);
  if (channels.size() != 1 || !hasByteSize(tensorTypeOf(filter)) ||
      llvm::product_of(shape.drop_front(channels[0] + 1)) == 1 ||
      getLastIndex(convolution.image->get(), convolution.imageMap) !=
          convolution.filterMap.getResult(channels[0]) ||
      (!matchPattern(filter, m_Constant()) &&
       !budget.trySpend(estimateBytes(filter))))
    return;
  std::stable_partition(order.begin(), order.end(), std::not_fn(isChannel));
  OpBuilder builder(convolution.op);
  setInput(*convolution.filter,
           buildTranspose(builder, convolution.op->getLoc(), filter, order),
           permuteResults(convolution.filterMap, order));
}

void exg::storeChannelsLast(GraphOp graph, ScratchBudget &budget) {
  Reorderer reorderer(graph);
  int64_t largest = 0;
  visitOutsideKernels(graph, [&](Operation *op) {
    if (reorderer.findChannelOrder(op))
      largest = std::max(largest, estimateBytes(op->getResult(0)));
  });
  // An image that is needed in both orders is stored twice.
  if (largest == 0 || !budget.trySpend(largest))
    return;
  ungroupChannels(graph);
  SmallVector<Operation *> ops;
  visitOutsideKernels(graph, [&](Operation *op) {
    // The ops in a body go with the op that is replaced.
    if (!op->getParentOfType<linalg::GenericOp>() &&
        !op->getParentOfType<tensor::PadOp>())
      ops.push_back(op);
  });
  for (Operation *op : ops)
    reorderer.visit(op);

  RewritePatternSet patterns(graph.getContext());
  populateTensorSimplifications(patterns);
  (void)applyPatternsGreedily(graph, std::move(patterns));
  visitOutsideKernels(graph, [](Operation *op) {
    if (std::optional<Convolution> convolution = Convolution::find(op))
      followImage(*convolution);
  });
}
