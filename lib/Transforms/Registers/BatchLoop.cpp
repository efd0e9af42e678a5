//===- BatchLoop.cpp - Putting a batch into the lanes ---------------------===//

#include "Transforms/Registers/BatchLoop.h"

#include "Analysis/Indexing.h"
#include "IR/Inference.h"
#include "Transforms/Retyping.h"
#include "Transforms/TensorBuilders.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns `list` with its entry `dim` at the end.
template <typename T>
static SmallVector<T> moveLast(ArrayRef<T> list, unsigned dim) {
  SmallVector<T> moved(list);
  std::rotate(moved.begin() + dim, moved.begin() + dim + 1, moved.end());
  return moved;
}

/// Returns the order of a transpose that moves dimension `dim` last.
static SmallVector<int64_t> getOrder(int64_t rank, unsigned dim) {
  return moveLast<int64_t>(llvm::to_vector(llvm::seq(rank)), dim);
}

/// Reshapes all but the last dimension.
static Value buildReshape(ImplicitLocOpBuilder &builder, Value source,
                          RankedTensorType type) {
  auto getGroups = [](int64_t rank) -> SmallVector<ReassociationIndices> {
    return {llvm::to_vector<2>(llvm::seq(rank - 1)), {rank - 1}};
  };
  int64_t from = tensorTypeOf(source).getRank(), to = type.getRank();
  ReassociationIndices all = llvm::to_vector<2>(llvm::seq(std::max(from, to)));
  if (to == 1)
    return from == 1 ? source
                     : tensor::CollapseShapeOp::create(builder, source, all);
  if (from == 1)
    return tensor::ExpandShapeOp::create(builder, type, source, all);
  if (from > 2)
    source = tensor::CollapseShapeOp::create(builder, source, getGroups(from));
  return to == 2 ? source
                 : tensor::ExpandShapeOp::create(builder, type, source,
                                                 getGroups(to));
}

namespace {
/// Builds the members of a batch anew, for `width` systems from `first` on.
class GroupBuilder {
public:
  GroupBuilder(ImplicitLocOpBuilder &builder, const Batch &batch, int64_t width,
               OpFoldResult first)
      : builder(builder), batch(batch), width(width), first(first) {}

  /// Returns the results of the root, with those of this group put into
  /// `wholes`.
  SmallVector<Value> build(ValueRange wholes);

private:
  RankedTensorType getLaneType(Value batched) const;
  UnitSlice getSlice(Value batched) const;
  Value buildInput(Value batched);
  /// Makes `clone` agree with the new types of its tensors.
  void adapt(Operation *op, Operation *clone);
  void adaptGeneric(linalg::GenericOp op, linalg::GenericOp clone);
  UnitSlice adaptSlice(OffsetSizeAndStrideOpInterface clone,
                       unsigned dim) const;

  ImplicitLocOpBuilder &builder;
  const Batch &batch;
  int64_t width;
  OpFoldResult first;
  IRMapping clones;
};
} // namespace

RankedTensorType GroupBuilder::getLaneType(Value batched) const {
  Shape shape = moveLast(shapeOf(batched), batch.dims.lookup(batched));
  shape.back() = width;
  return tensorTypeOf(batched).clone(shape);
}

UnitSlice GroupBuilder::getSlice(Value batched) const {
  UnitSlice slice(builder, builder.getLoc(), batched.getType());
  unsigned dim = batch.dims.lookup(batched);
  slice.offsets[dim] = first;
  slice.sizes[dim] = builder.getIndexAttr(width);
  return slice;
}

Value GroupBuilder::buildInput(Value batched) {
  Location loc = builder.getLoc();
  if (Value fill = getFillValue(batched))
    return buildFill(builder, loc, getLaneType(batched), fill);
  if (Operation *op = batched.getDefiningOp(); op && isUniformTensor(op)) {
    Value uniform = builder.clone(*op)->getResult(0);
    retype(uniform, getLaneType(batched));
    return uniform;
  }
  UnitSlice slice = getSlice(batched);
  RankedTensorType type = slice.getType(tensorTypeOf(batched).getElementType());
  return buildTranspose(builder, loc,
                        slice.extract(builder, loc, type, batched),
                        getOrder(type.getRank(), batch.dims.lookup(batched)));
}

void GroupBuilder::adaptGeneric(linalg::GenericOp op, linalg::GenericOp clone) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (auto [map, operand] : llvm::zip_equal(maps, op->getOperands()))
    if (batch.dims.contains(operand))
      map =
          AffineMap::get(map.getNumDims(), 0,
                         moveLast(map.getResults(), batch.dims.lookup(operand)),
                         map.getContext());
  clone.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));

  // Arithmetic on the number of a system counts from the start of the batch.
  for (auto index : clone.getBody()->getOps<linalg::IndexOp>()) {
    if (index.getDim() != batch.loops.lookup(op) || isa<Attribute>(first))
      continue;
    OpBuilder body(index->getBlock(), std::next(index->getIterator()));
    auto number =
        arith::AddIOp::create(body, index.getLoc(), index, cast<Value>(first));
    index.getResult().replaceUsesWithIf(number, [&](OpOperand &use) {
      return use.getOwner() != number &&
             !isa<tensor::ExtractOp>(use.getOwner());
    });
  }
}

UnitSlice GroupBuilder::adaptSlice(OffsetSizeAndStrideOpInterface clone,
                                   unsigned dim) const {
  UnitSlice slice(builder, builder.getLoc(), clone->getResult(0).getType());
  slice.offsets = moveLast<OpFoldResult>(clone.getMixedOffsets(), dim);
  slice.sizes = moveLast<OpFoldResult>(clone.getMixedSizes(), dim);
  slice.strides = moveLast<OpFoldResult>(clone.getMixedStrides(), dim);
  slice.offsets.back() = builder.getIndexAttr(0);
  slice.sizes.back() = builder.getIndexAttr(width);
  return slice;
}

void GroupBuilder::adapt(Operation *op, Operation *clone) {
  if (auto generic = dyn_cast<linalg::GenericOp>(op);
      generic && batch.loops.contains(op))
    return adaptGeneric(generic, cast<linalg::GenericOp>(clone));
  if (op->getNumOperands() == 0 || !batch.dims.contains(op->getOperand(0)))
    return;
  IRRewriter rewriter(clone);
  ImplicitLocOpBuilder at(op->getLoc(), clone);
  unsigned dim = batch.dims.lookup(op->getOperand(0));
  auto replaceBy = [&](Value value) {
    clones.map(op->getResult(0), value);
    rewriter.replaceOp(clone, value);
  };
  TypeSwitch<Operation *>(clone)
      .Case([&](tensor::ExtractOp read) {
        read.getIndicesMutable().assign(
            moveLast<Value>(llvm::to_vector(read.getIndices()), dim));
      })
      .Case([&](tensor::ExtractSliceOp slice) {
        replaceBy(
            adaptSlice(slice, dim)
                .extract(at, at.getLoc(), slice.getType(), slice.getSource()));
      })
      .Case([&](tensor::InsertSliceOp slice) {
        replaceBy(
            adaptSlice(slice, batch.dims.lookup(op->getResult(0)))
                .insert(at, at.getLoc(), slice.getSource(), slice.getDest()));
      })
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp>([&](auto reshape) {
        replaceBy(buildReshape(at, reshape.getSrc(), reshape.getResultType()));
      })
      .Case([&](tensor::PadOp pad) {
        pad.setStaticLow(moveLast(pad.getStaticLow(), dim));
        pad.setStaticHigh(moveLast(pad.getStaticHigh(), dim));
      });
}

SmallVector<Value> GroupBuilder::build(ValueRange wholes) {
  Location loc = builder.getLoc();
  for (Value batched : batch.dims.keys())
    if (!batch.holdsDefinition(batched))
      clones.map(batched, buildInput(batched));
  SmallVector<Operation *> members(batch.members.getArrayRef());
  llvm::sort(members,
             [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  for (Operation *member : members)
    builder.clone(*member, clones);
  for (Value batched : batch.dims.keys())
    retype(clones.lookup(batched), getLaneType(batched));
  for (Operation *member : members)
    member->walk([&](Operation *op) { adapt(op, clones.lookup(op)); });

  SmallVector<Value> results;
  for (auto [result, whole] :
       llvm::zip_equal(batch.root->getResults(), wholes)) {
    Value own = clones.lookup(result);
    if (batch.dims.contains(result)) {
      SmallVector<int64_t> order =
          getOrder(shapeOf(result).size(), batch.dims.lookup(result));
      own = getSlice(result).insert(
          builder, loc,
          buildTranspose(builder, loc, own, invertPermutationVector(order)),
          whole);
    }
    results.push_back(own);
  }
  return results;
}

void exg::runInLanes(const Batch &batch, int64_t width) {
  ImplicitLocOpBuilder builder(batch.root->getLoc(), batch.root);
  // Each trip overwrites a result that is not batched.
  auto results =
      llvm::map_to_vector(batch.root->getResults(), [&](Value result) -> Value {
        if (isa<TensorType>(result.getType()))
          return buildEmpty(builder, builder.getLoc(), result.getType());
        return arith::ConstantOp::create(builder,
                                         builder.getZeroAttr(result.getType()));
      });
  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(builder, value);
  };
  auto buildTrip = [&](Value first, ValueRange wholes) {
    if (batch.size % width != 0)
      first = arith::MinUIOp::create(builder, first, index(batch.size - width));
    return GroupBuilder(builder, batch, width, first).build(wholes);
  };
  if (width == batch.size) {
    results = GroupBuilder(builder, batch, width, builder.getIndexAttr(0))
                  .build(results);
  } else {
    Value begin = index(0), end = index(batch.size);
    results = buildCountedLoop(builder, builder.getLoc(), begin, end,
                               index(width), results, buildTrip);
  }
  batch.root->replaceAllUsesWith(results);
  for (Operation *member : batch.members)
    member->dropAllUses();
  for (Operation *member : batch.members)
    member->erase();
}
