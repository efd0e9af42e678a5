//===- ChannelGroups.cpp - Norms over groups of channels ------------------===//
//
// A group norm reshapes `[batch, channel, pixel...]` to `[batch, group, rest]`,
// which holds the image to that order in memory. Its steps can do without:
//
// - An elementwise step repeats what it has for a group for each of its
// channels.
// - A reduction first combines the pixels of each channel, and then the
// channels of
//   each group.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Layout/ChannelGroups.h"

#include "Analysis/Indexing.h"
#include "Analysis/Structure.h"
#include "Analysis/Sums.h"
#include "Transforms/BodyEditor.h"
#include "Transforms/DeadOps.h"

using namespace mlir;
using namespace mlir::exg;

static constexpr unsigned kBatch = 0, kGroup = 1, kRest = 2, kGroupedRank = 3;

/// Returns the nearest tensor that `tensor` is a reshape of, and that `fits`.
static Value findReshaped(Value tensor, function_ref<bool(Value)> fits) {
  while (isa_and_present<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
      tensor.getDefiningOp())) {
    tensor = tensor.getDefiningOp()->getOperand(0);
    if (fits(tensor))
      return tensor;
  }
  return nullptr;
}

/// Returns the image of which `tensor` is the groups, if it is.
static Value findImage(Value tensor) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (!type || type.getRank() != kGroupedRank || type.getDimSize(kGroup) < 1)
    return nullptr;
  return findReshaped(tensor, [&](Value image) {
    ArrayRef<int64_t> shape = shapeOf(image);
    return shape.size() > kGroupedRank &&
           shape[kGroup] > type.getDimSize(kGroup) &&
           shape[kGroup] % type.getDimSize(kGroup) == 0 &&
           findExtent(image, kBatch) == findExtent(tensor, kBatch);
  });
}

namespace {
/// A generic over `[batch, group, rest]`, in which only images vary along the
/// rest.
class GroupedOp {
public:
  static std::optional<GroupedOp> find(linalg::GenericOp op);
  /// Returns its result.
  Value rebuild(SequenceBuilder &builder);

private:
  Value buildOnImage(SequenceBuilder &builder, const IndexedTensor &init);
  Value repeatForChannels(SequenceBuilder &builder, OpOperand &input);
  Value combineChannels(SequenceBuilder &builder, Value sums);
  Extents getGroupedChannels() const {
    return {shape[kBatch], groups, shape[kGroup].floorDiv(groups)};
  }

  linalg::GenericOp op;
  Extents shape;
  int64_t groups = 0;
  /// For each input, or else null.
  SmallVector<Value> images;
};
} // namespace

std::optional<GroupedOp> GroupedOp::find(linalg::GenericOp op) {
  std::optional<LoopNest> nest =
      op.getNumLoops() == kGroupedRank ? LoopNest::get(op) : std::nullopt;
  if (!nest || op.getNumResults() != 1 ||
      !llvm::all_of(op.getBody()->without_terminator(), [](Operation &step) {
        return isPure(&step) && step.getNumRegions() == 0 &&
               !isa<linalg::IndexOp>(step);
      }))
    return std::nullopt;
  bool suits = nest->isReduction()
                   ? nest->getReductionLoops() == ArrayRef(kRest) &&
                         findAssociativeCombiner(op)
                   : op.getIndexingMapsArray().back().isIdentity() &&
                         op.getRegionOutputArgs().front().use_empty();
  if (!suits)
    return std::nullopt;

  GroupedOp grouped;
  grouped.op = op;
  for (OpOperand *input : op.getDpsInputOperands()) {
    AffineMap map = op.getMatchingIndexingMap(input);
    Value image = grouped.images.emplace_back(
        map.isIdentity() ? findImage(input->get()) : nullptr);
    if (!image && map.isFunctionOfDim(kRest))
      return std::nullopt;
    if (!image)
      continue;
    if (grouped.groups != 0 && findShape(image) != grouped.shape)
      return std::nullopt;
    grouped.shape = findShape(image);
    grouped.groups = shapeOf(input->get())[kGroup];
  }
  return grouped.groups != 0 ? std::optional(grouped) : std::nullopt;
}

/// Returns `input` as `[batch, channel]`.
Value GroupedOp::repeatForChannels(SequenceBuilder &builder, OpOperand &input) {
  Value repeated = buildRearrangement(
      builder, op.getLoc(),
      {getGroupedChannels(), getElementTypeOrSelf(input.get())}, input.get(),
      op.getMatchingIndexingMap(&input));
  return tensor::CollapseShapeOp::create(
      builder, repeated,
      ArrayRef<ReassociationIndices>{{kBatch}, {kGroup, kRest}});
}

Value GroupedOp::buildOnImage(SequenceBuilder &builder,
                              const IndexedTensor &init) {
  SmallVector<std::pair<Value, Value>> substitutes;
  for (auto [input, image] : llvm::zip_equal(op.getDpsInputOperands(), images))
    if (image || op.getMatchingIndexingMap(input).isFunctionOfDim(kGroup))
      substitutes.emplace_back(op.getMatchingBlockArgument(input),
                               image ? image
                                     : repeatForChannels(builder, *input));
  return BodyEditor::build(
      builder, op.getLoc(), shape, init,
      [&](BodyEditor &body, Value accumulator) {
        body.substitute(op.getRegionOutputArgs().front(), accumulator);
        for (auto [element, tensor] : substitutes)
          body.substitute(element,
                          body.read(tensor, getLoops(op.getContext(), 0,
                                                     shapeOf(tensor).size())));
        return body.take(op.getBody()->getTerminator()->getOperand(0),
                         LoopMapping());
      });
}

Value GroupedOp::combineChannels(SequenceBuilder &builder, Value sums) {
  TensorSpec type = TensorSpec::of(sums).with(getGroupedChannels());
  Value grouped = tensor::ExpandShapeOp::create(
      builder, type.type, sums,
      ArrayRef<ReassociationIndices>{{kBatch}, {kGroup, kRest}},
      UnitSlice(builder, op.getLoc(), type).sizes);
  IndexedTensor init{
      op.getDpsInits().front(),
      llvm::to_vector(op.getIndexingMapsArray().back().getResults())};
  return buildAccumulation(
      builder, kGroupedRank,
      {{grouped, getLoops(op.getContext(), 0, kGroupedRank)}}, init,
      [&](ImplicitLocOpBuilder &body, ValueRange elements) {
        Operation *step = body.clone(*findAssociativeCombiner(op));
        step->setOperands({elements[1], elements[0]});
        return step->getResult(0);
      });
}

/// Builds `image` in the shape of `like`, by way of one row.
static Value buildReshape(SequenceBuilder &builder, Value image, Value like) {
  auto all = [](Value tensor) {
    return SmallVector<ReassociationIndices>{
        llvm::to_vector<2>(llvm::seq<int64_t>(shapeOf(tensor).size()))};
  };
  Value row = tensor::CollapseShapeOp::create(builder, image, all(image));
  return tensor::ExpandShapeOp::create(
      builder, like.getType(), row, all(like),
      UnitSlice(builder, builder.getLoc(), TensorSpec::of(like)).sizes);
}

Value GroupedOp::rebuild(SequenceBuilder &builder) {
  Value result = op.getResult(0);
  Type element = getElementTypeOrSelf(result);
  if (exg::isElementwise(op)) {
    IndexedTensor init{buildEmpty(builder, op.getLoc(), {shape, element}),
                       getLoops(op.getContext(), 0, shape.size())};
    return buildReshape(builder, buildOnImage(builder, init), result);
  }
  Value neutral = arith::ConstantOp::create(
      builder, *arith::getNeutralElement(findAssociativeCombiner(op)));
  IndexedTensor init{buildFill(builder, op.getLoc(),
                               {ArrayRef(shape).take_front(kRest), element},
                               neutral),
                     getLoops(op.getContext(), 0, kRest)};
  return combineChannels(builder, buildOnImage(builder, init));
}

void exg::ungroupChannels(GraphOp graph) {
  SmallVector<Operation *> ops;
  visitOutsideKernels(graph, [&](Operation *op) {
    if (isa<linalg::GenericOp, tensor::ExpandShapeOp>(op))
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    IRRewriter rewriter(op);
    SequenceBuilder builder(op, rewriter);
    if (auto generic = dyn_cast<linalg::GenericOp>(op)) {
      if (std::optional<GroupedOp> grouped = GroupedOp::find(generic))
        rewriter.replaceOp(op, grouped->rebuild(builder));
      continue;
    }
    Value result = op->getResult(0);
    if (Value same = findReshaped(result, [&](Value source) {
          return source.getType() == result.getType() &&
                 haveSameShape(source, result);
        }))
      rewriter.replaceOp(op, same);
  }
  eraseDeadOps(graph);
}
