//===- Batch.cpp - Independent systems in one loop ------------------------===//

#include "Transforms/Registers/Batch.h"

#include "Analysis/Indexing.h"
#include "Analysis/Structure.h"
#include "IR/Carries.h"
#include "IR/Inference.h"
#include "Transforms/Lanewise.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

bool Batch::holds(Operation *op) const {
  return members.contains(root->getBlock()->findAncestorOpInBlock(*op));
}

bool Batch::holdsDefinition(Value value) const {
  Operation *op = value.getDefiningOp();
  return holds(op ? op : value.getParentBlock()->getParentOp());
}

namespace {
/// Marks tensors as batched. Each method returns whether nothing is mixed.
class Follower {
public:
  explicit Follower(Batch &batch);

  bool mark(Value tensor, unsigned dim);
  /// Follows the batched tensors of an op that has just become a member.
  void revisit(Operation *member);
  bool finish();

private:
  /// `op` makes or uses `tensor`.
  bool follow(Operation *op, Value tensor);
  bool followLoop(linalg::GenericOp op, AffineExpr loop);
  bool followChannels(Operation *op, Value tensor);
  template <typename SliceOp>
  bool followSlice(SliceOp op, Value whole, Value part, Value tensor);
  bool followReshape(ArrayRef<ReassociationIndices> groups, Value collapsed,
                     Value expanded, Value tensor);

  Batch &batch;
  SmallVector<Value> pending;
  /// Only those in the batch: a weight may have thousands of others.
  DenseMap<Value, SmallVector<Operation *>> users;
  DenseMap<Operation *, SmallVector<Channel>> channels;
};
} // namespace

Follower::Follower(Batch &batch) : batch(batch) {
  for (Operation *member : batch.members)
    member->walk([&](Operation *op) {
      for (Value operand : op->getOperands())
        if (isa<TensorType>(operand.getType()))
          users[operand].push_back(op);
    });
}

bool Follower::mark(Value tensor, unsigned dim) {
  auto [entry, isNew] = batch.dims.try_emplace(tensor, dim);
  if (isNew)
    pending.push_back(tensor);
  return entry->second == dim && tensorTypeOf(tensor).hasStaticShape() &&
         shapeOf(tensor)[dim] == batch.size;
}

void Follower::revisit(Operation *member) {
  auto isBatched = [&](Value value) { return batch.dims.contains(value); };
  llvm::copy_if(member->getResults(), std::back_inserter(pending), isBatched);
  member->walk([&](Operation *op) {
    llvm::copy_if(op->getOperands(), std::back_inserter(pending), isBatched);
  });
}

bool Follower::finish() {
  while (!pending.empty()) {
    Value tensor = pending.pop_back_val();
    Operation *source = tensor.getDefiningOp();
    if (batch.holdsDefinition(tensor) &&
        !follow(source ? source : tensor.getParentBlock()->getParentOp(),
                tensor))
      return false;
    for (Operation *user : users.lookup(tensor))
      if (!follow(user, tensor))
        return false;
  }
  return true;
}

bool Follower::followLoop(linalg::GenericOp op, AffineExpr loop) {
  auto plain = dyn_cast<AffineDimExpr>(loop);
  if (!plain || !LoopNest::get(op) || !hasLanewiseBody(op))
    return false;
  unsigned number = plain.getPosition();
  if (auto [entry, isNew] = batch.loops.try_emplace(op, number); !isNew)
    return entry->second == number;
  for (OpOperand &operand : op->getOpOperands()) {
    for (auto [dim, index] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults()))
      if (index.isFunctionOfDim(number) &&
          (index != loop || !mark(operand.get(), dim)))
        return false;
    if (op.isDpsInit(&operand) &&
        !(op.getMatchingIndexingMap(&operand).isFunctionOfDim(number) &&
          mark(op.getTiedOpResult(&operand), batch.dims.lookup(operand.get()))))
      return false;
  }
  for (auto read : op.getBody()->getOps<tensor::ExtractOp>())
    for (auto [dim, index] : llvm::enumerate(read.getIndices()))
      if (auto own = index.getDefiningOp<linalg::IndexOp>();
          own && own.getDim() == number && !mark(read.getTensor(), dim))
        return false;
  return true;
}

bool Follower::followChannels(Operation *op, Value tensor) {
  auto [entry, isNew] = channels.try_emplace(op);
  if (isNew)
    entry->second = getChannels(op);
  unsigned dim = batch.dims.lookup(tensor);
  for (const Channel &channel : entry->second) {
    SmallVector<Value> values(channel.targets.begin(), channel.targets.end());
    for (OpOperand *source : channel.sources)
      values.push_back(source->get());
    if (llvm::is_contained(values, tensor) &&
        !llvm::all_of(values, [&](Value value) { return mark(value, dim); }))
      return false;
  }
  return true;
}

template <typename SliceOp>
bool Follower::followSlice(SliceOp op, Value whole, Value part, Value tensor) {
  llvm::SmallBitVector dropped = op.getDroppedDims();
  SmallVector<unsigned> kept;
  for (unsigned dim : llvm::seq<unsigned>(dropped.size()))
    if (!dropped[dim])
      kept.push_back(dim);
  unsigned dim = batch.dims.lookup(tensor);
  dim = tensor == part ? kept[dim] : dim;
  // A slice that is as long as the whole has nowhere else to lie.
  return !dropped[dim] && mark(whole, dim) &&
         mark(part, llvm::find(kept, dim) - kept.begin());
}

bool Follower::followReshape(ArrayRef<ReassociationIndices> groups,
                             Value collapsed, Value expanded, Value tensor) {
  unsigned dim = batch.dims.lookup(tensor);
  for (auto [position, group] : llvm::enumerate(groups))
    for (int64_t own : group)
      if (tensor == expanded ? own == dim
                             : position == dim && shapeOf(expanded)[own] != 1)
        return mark(collapsed, position) && mark(expanded, own);
  return false;
}

bool Follower::follow(Operation *op, Value tensor) {
  unsigned dim = batch.dims.lookup(tensor);
  if (isa<ConditionOp, YieldOp>(op))
    op = op->getParentOp();
  return TypeSwitch<Operation *, bool>(op)
      .Case<ForOp, IfOp, WhileOp>(
          [&](Operation *) { return followChannels(op, tensor); })
      .Case([&](linalg::GenericOp generic) {
        auto result = dyn_cast<OpResult>(tensor);
        if (result && result.getOwner() == op)
          return followLoop(
              generic,
              generic.getIndexingMapMatchingResult(result).getResult(dim));
        return llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
          return operand.get() != tensor ||
                 followLoop(
                     generic,
                     generic.getMatchingIndexingMap(&operand).getResult(dim));
        });
      })
      .Case([&](tensor::ExtractOp read) {
        auto loop = read.getIndices()[dim].getDefiningOp<linalg::IndexOp>();
        auto generic = dyn_cast<linalg::GenericOp>(op->getParentOp());
        return loop && generic &&
               followLoop(generic,
                          getAffineDimExpr(loop.getDim(), op->getContext()));
      })
      .Case([&](tensor::ExtractSliceOp slice) {
        return followSlice(slice, slice.getSource(), slice, tensor);
      })
      .Case([&](tensor::InsertSliceOp slice) {
        Value given = tensor == slice.getResult() ? slice.getDest() : tensor;
        return (tensor != slice.getResult() || mark(given, dim)) &&
               followSlice(slice, slice.getDest(), slice.getSource(), given) &&
               mark(slice, batch.dims.lookup(slice.getDest()));
      })
      .Case([&](tensor::CollapseShapeOp reshape) {
        return followReshape(reshape.getReassociationIndices(), reshape,
                             reshape.getSrc(), tensor);
      })
      .Case([&](tensor::ExpandShapeOp reshape) {
        return followReshape(reshape.getReassociationIndices(),
                             reshape.getSrc(), reshape, tensor);
      })
      .Case([&](tensor::PadOp pad) {
        return isUniformPad(pad) && op->getNumOperands() == 1 &&
               mark(pad, dim) && mark(pad.getSource(), dim);
      })
      .Default(isUniformTensor);
}

std::optional<Batch> Batch::find(OpResult result, unsigned dim) {
  Batch batch;
  batch.size = shapeOf(result)[dim];
  batch.root = result.getOwner();
  batch.members.insert(batch.root);
  Follower follower(batch);
  if (!follower.mark(result, dim) || !follower.finish())
    return std::nullopt;
  return batch;
}

void Batch::grow(function_ref<bool(const Batch &, Operation *)> mayJoin) {
  // Each attempt copies the batch.
  constexpr int kMostAttempts = 64;
  int attempts = 0;
  auto tryJoin = [&](Operation *op, Operation *newRoot) {
    if (++attempts > kMostAttempts || !isMemoryEffectFree(op))
      return false;
    Batch larger = *this;
    larger.members.insert(op);
    larger.root = newRoot;
    Follower follower(larger);
    follower.revisit(op);
    if (!follower.finish() || !mayJoin(larger, op))
      return false;
    *this = std::move(larger);
    return true;
  };
  auto isBatched = [&](Value value) { return dims.contains(value); };
  while (root->hasOneUse() && isMemoryEffectFree(root)) {
    OpOperand &use = *root->use_begin();
    Operation *user = use.getOwner();
    if (user->getBlock() != root->getBlock() || !isBatched(use.get()) ||
        user->hasTrait<OpTrait::IsTerminator>() || !tryJoin(user, user))
      break;
  }
  for (Operation *op = root->getPrevNode(); op && attempts < kMostAttempts;
       op = op->getPrevNode())
    if (!members.contains(op) && llvm::any_of(op->getResults(), isBatched) &&
        !isUniformTensor(op) && !getFillValue(op->getResult(0)) &&
        llvm::all_of(op->getUsers(),
                     [&](Operation *user) { return holds(user); }))
      tryJoin(op, root);
}
