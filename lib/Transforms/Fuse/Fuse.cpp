//===- Fuse.cpp - The Fuse phase ------------------------------------------===//
//
// Wraps all arithmetic on tensors in kernels. Grouping.h decides which ops
// share one; this file only builds them. A tensor inside a kernel is never
// stored: its elements are computed where they are read.
//
//   %p = generic (product of %x, %w)        %y = exg.kernel ins(%x, %w, %b) {
//   %s = generic (%p + %b)             =>     the same three generics
//   %y = generic (max(%s, 0))               }
//
// It assumes that Expand has run, so that all arithmetic is in generics.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Indexing.h"
#include "Analysis/KernelSpace.h"
#include "Analysis/Shapes.h"
#include "IR/Carries.h"
#include "IR/Collectives.h"
#include "Transforms/DeadOps.h"
#include "Transforms/ExtentBuilders.h"
#include "Transforms/Fuse/Grouping.h"
#include "Transforms/TensorBuilders.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::exg {
#define GEN_PASS_DEF_FUSEPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

/// Gives `op` a fill of its own for each uniform tensor that it would otherwise
/// have to copy from a shared buffer.
static void refillOperands(Operation *op) {
  if (!isLoop(op) && !isa<ConditionOp, PutOp, ReturnOp, WriteOp, YieldOp,
                          tensor::InsertOp, tensor::InsertSliceOp>(op))
    return;
  OpBuilder builder(op);
  for (OpOperand &operand : op->getOpOperands()) {
    Value tensor = operand.get();
    auto type = dyn_cast<RankedTensorType>(tensor.getType());
    if (!type || llvm::is_contained(type.getShape(), 0))
      continue;
    Value scalar = getFillValue(tensor);
    OpOperand *broadcast = getForwardedInput(tensor.getDefiningOp());
    if (SplatElementsAttr splat;
        !scalar &&
        matchPattern(broadcast ? broadcast->get() : tensor, m_Constant(&splat)))
      scalar = arith::ConstantOp::create(builder, op->getLoc(),
                                         splat.getSplatValue<TypedAttr>());
    if (scalar)
      operand.set(
          buildFill(builder, op->getLoc(), TensorSpec::of(tensor), scalar));
  }
}

/// Clones `group` into `body`, and makes arguments of the values that it needs
/// from outside. Returns those values.
static SmallVector<Value> cloneGroup(const FusionGroup &group, Block &body) {
  OpBuilder builder = OpBuilder(group.back()->getContext());
  builder.setInsertionPointToEnd(&body);
  // An irregular generic runs on buffers, so all its tensors must be stored.
  bool isRegular = isUniformPad(group.back()) || isCollective(group.back()) ||
                   LoopNest::get(group.back());

  IRMapping mapping;
  SmallVector<Value> inputs;
  std::function<void(Value)> provide = [&](Value value) {
    if (mapping.contains(value))
      return;
    Operation *op = value.getDefiningOp();
    bool isScalar = !isa<ShapedType>(value.getType());
    if (op && (isScalar ? matchPattern(op, m_Constant())
                        : isRegular && isUniformTensor(op))) {
      llvm::for_each(op->getOperands(), provide);
      builder.clone(*op, mapping);
      return;
    }
    mapping.map(value, body.addArgument(value.getType(), value.getLoc()));
    inputs.push_back(value);
  };
  auto buildEmptyLike = [&](Operation *user, Value tensor) -> Value {
    OpBuilder outside(user);
    auto type = cast<ShapedType>(tensor.getType());
    SmallVector<Value> sizes =
        buildOpenSizes(outside, user->getLoc(), type, findShape(tensor));
    for (Value &size : sizes) {
      provide(size);
      size = mapping.lookup(size);
    }
    return tensor::EmptyOp::create(builder, user->getLoc(), type, sizes);
  };

  for (Operation *op : group) {
    visitUsedValuesDefinedAbove(op->getRegions(),
                                [&](OpOperand *use) { provide(use->get()); });
    SmallVector<Value> operands;
    for (OpOperand &operand : op->getOpOperands()) {
      Type type = operand.get().getType();
      if (isRegular && isa<TensorType>(type) && !readsElements(operand)) {
        operands.push_back(buildEmptyLike(op, operand.get()));
        continue;
      }
      provide(operand.get());
      operands.push_back(mapping.lookup(operand.get()));
    }
    builder.clone(*op, mapping)->setOperands(operands);
  }
  YieldOp::create(builder, group.back()->getLoc(), body.back().getResults());
  return inputs;
}

/// Returns what `group` does if that is only to move data.
static std::optional<StringRef> getCopyReason(const FusionGroup &group) {
  std::optional<StringRef> reason;
  for (Operation *op : group) {
    if (isLinearView(op) || getFillValue(op->getResult(0)))
      continue;
    if (isUniformPad(op))
      reason = "a tensor is padded";
    else if (getForwardedInput(op))
      reason = reason.value_or("a tensor is transposed, broadcast or repacked");
    else if (isElementwise(op) && op->getRegion(0)
                                      .front()
                                      .back()
                                      .getOperand(0)
                                      .getDefiningOp<tensor::ExtractOp>())
      reason = "elements are gathered";
    else
      return std::nullopt;
  }
  return reason;
}

static SmallVector<int64_t> findInPlaceInputs(KernelOp kernel) {
  if (OpOperand *updated = findUpdatedInput(kernel))
    return {updated->getOperandNumber()};
  SmallVector<int64_t> positions;
  if (std::optional<KernelSpace> space = KernelSpace::get(kernel))
    for (BlockArgument input : kernel.getBody()->getArguments())
      if (llvm::any_of(kernel.getOutputs(),
                       [&](Value output) {
                         return output.getType() == input.getType() &&
                                haveSameShape(
                                    output,
                                    kernel.getInputs()[input.getArgNumber()]);
                       }) &&
          space->isReadInPlace(input))
        positions.push_back(input.getArgNumber());
  return positions;
}

static void buildKernel(const FusionGroup &group) {
  Operation *root = group.back();
  auto body = std::make_unique<Block>();
  SmallVector<Value> inputs = cloneGroup(group, *body);

  OpBuilder builder(root);
  Location loc = root->getLoc();
  SmallVector<Value> outputs;
  for (Value result : root->getResults())
    outputs.push_back(buildEmpty(builder, loc, TensorSpec::of(result)));
  auto kernel = KernelOp::create(builder, loc, root->getResultTypes(), inputs,
                                 outputs, ArrayRef<int64_t>(), StringAttr());
  kernel.getBodyRegion().push_back(body.release());
  kernel.setInPlace(findInPlaceInputs(kernel));
  kernel.setCopyReason(getCopyReason(group));
  root->replaceAllUsesWith(kernel.getResults());
}

/// Turns a pad that is stored into a fill and an insertion, so that the kernel
/// before it can write straight into the middle. Returns the fill.
static Operation *splitPad(tensor::PadOp pad) {
  OpBuilder builder(pad);
  Value fill = buildPaddingFill(builder, pad);
  pad.replaceAllUsesWith(buildPadInsertion(builder, pad, fill));
  return fill.getDefiningOp();
}

static void buildKernelOrInsertion(const FusionGroup &group) {
  auto pad = dyn_cast<tensor::PadOp>(group.back());
  if (pad && pad.getSource().getDefiningOp<linalg::GenericOp>())
    return buildKernel({splitPad(pad)});
  buildKernel(group);
}

namespace {
struct Fuse : exg::impl::FusePassBase<Fuse> {
  using Base::Base;

  void runOnOperation() override {
    for (GraphOp graph : getOperation().getOps<GraphOp>()) {
      graph.walk(refillOperands);
      eraseDeadOps(graph);
      // Consumers come first, so a group is cloned before any of its members is
      // replaced by a kernel of its own.
      llvm::for_each(findFusionGroups(graph),
                     copyPads ? buildKernel : buildKernelOrInsertion);
      eraseDeadOps(graph);
    }
  }
};
} // namespace
