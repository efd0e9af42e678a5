//===- ChannelShapes.cpp - Which channels keep one shape ------------------===//
//
// A proof by induction. Assume that each channel has the shape of its first
// source, and then check its other sources under all those assumptions. A
// channel that fails is given up, and the rest are tried again without it.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Bufferize/ChannelShapes.h"

#include "Analysis/Shapes.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::exg;

/// Whether a buffer of `shape` can be made ahead of `op` in the place of
/// `first`. A scalar may hold anything while a jump keeps it from being used.
static bool canPrecede(Operation *op, ArrayRef<Extent> shape, Value first) {
  bool mayBeSkipped = isa<scf::ExecuteRegionOp>(op) &&
                      !op->getRegion(0).hasOneBlock() &&
                      op->isAncestor(first.getParentBlock()->getParentOp());
  return llvm::all_of(shape, [&](const Extent &extent) {
    return liesOutside(extent, op) && extent.allLeaves([&](Extent::Leaf leaf) {
      return leaf.dim || !mayBeSkipped;
    });
  });
}

namespace {
struct Induction {
  Extents getShape(OpOperand *source) const;
  std::optional<Extents> assume(const Channel &channel);

  Operation *op;
  const DenseMap<Value, Value> &placeholders;
  function_ref<Value(Value)> bufferOf;
  /// A graph has checked on entry that no shape changes.
  bool isChecked = op->getParentOfType<GraphOp>() != nullptr;
  /// By the targets of the channels.
  DenseMap<Value, Extents> assumed = DenseMap<Value, Extents>();
};
} // namespace

Extents Induction::getShape(OpOperand *source) const {
  auto substitute = [&](Extent::Leaf leaf) {
    if (auto found = assumed.find(leaf.value);
        found != assumed.end() && leaf.dim)
      return found->second[*leaf.dim];
    return Extent::of(
        {placeholders.lookup_or(leaf.value, leaf.value), leaf.dim});
  };
  return llvm::map_to_vector(
      findShape(bufferOf(source->get())),
      [&](const Extent &extent) { return extent.substitute(substitute); });
}

std::optional<Extents> Induction::assume(const Channel &channel) {
  auto type = cast<TensorType>(channel.targets.front().getType());
  if (type.hasStaticShape())
    return toExtents(type.getShape());
  if (!type.hasRank() || channel.sources.empty())
    return std::nullopt;
  OpOperand *first = channel.sources.front();
  Extents shape = getShape(first);
  if (!isChecked && !canPrecede(op, shape, bufferOf(first->get())))
    return std::nullopt;
  for (Value target : channel.targets)
    assumed[target] = shape;
  return shape;
}

SmallVector<std::optional<Extents>>
exg::findChannelShapes(Operation *op, ArrayRef<Channel> channels,
                       const DenseMap<Value, Value> &placeholders,
                       function_ref<Value(Value)> bufferOf) {
  SmallVector<std::optional<Extents>> shapes(channels.size(), Extents());
  for (bool isSettled = false; !std::exchange(isSettled, true);) {
    Induction induction{op, placeholders, bufferOf};
    for (auto [channel, shape] : llvm::zip_equal(channels, shapes))
      if (shape)
        shape = induction.assume(channel);
    for (auto [channel, shape] : llvm::zip_equal(channels, shapes)) {
      if (induction.isChecked ||
          !induction.assumed.contains(channel.targets.front()))
        continue;
      if (llvm::any_of(channel.sources,
                       [&, &assumed = shape](OpOperand *source) {
                         return induction.getShape(source) != assumed;
                       })) {
        shape.reset();
        isSettled = false;
      }
    }
  }
  return shapes;
}
