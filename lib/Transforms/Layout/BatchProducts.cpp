//===- BatchProducts.cpp - Products for all trips at once -----------------===//
//
// Rewrites what TripProducts.h has found. The products, and the ops that feed
// them, run once ahead of the loop:
//
//   for t: h = f(h, x[t] @ w)    =>    p = x @ w
//                                      for t: h = f(h, p[t])
//
// A tensor that changes with the counter gains a first dimension for the trips.
// A scalar that does is computed again in each body that uses it.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Layout/TripProducts.h"

#include "Transforms/Expand/SequenceBuilder.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class Batcher : public ImplicitLocOpBuilder {
public:
  explicit Batcher(const TripProducts &found)
      : ImplicitLocOpBuilder(found.loop->getLoc(), found.loop), found(found),
        loop(found.loop) {}

  void hoist(Operation *op);
  void replaceByRow(Operation *product);

private:
  RankedTensorType getBatchedType(Value tensor) const;
  IRMapping recomputeScalars();
  Value batch(linalg::GenericOp op);
  Value batch(tensor::ExtractSliceOp op);
  Value gather(tensor::ExtractSliceOp op);

  const TripProducts &found;
  ForOp loop;
  /// What stands for the values of the body ahead of the loop.
  IRMapping hoisted;
  SmallVector<Operation *> varyingScalars;
};
} // namespace

RankedTensorType Batcher::getBatchedType(Value tensor) const {
  return RankedTensorType::Builder(tensorTypeOf(tensor))
      .insertDim(found.trips, 0);
}

/// Builds the scalars of the trip that the first loop of a generic is at.
IRMapping Batcher::recomputeScalars() {
  IRMapping mapping = hoisted;
  Value trip = linalg::IndexOp::create(*this, 0);
  mapping.map(loop.getCounter(),
              createOrFold<arith::AddIOp>(
                  createOrFold<arith::MulIOp>(trip, loop.getStep()),
                  loop.getLowerBound()));
  for (Operation *op : varyingScalars)
    clone(*op, mapping);
  return mapping;
}

Value Batcher::batch(linalg::GenericOp op) {
  SmallVector<Value> operands;
  SmallVector<AffineMap> maps;
  for (OpOperand &operand : op->getOpOperands()) {
    Value value = hoisted.lookupOrDefault(operand.get());
    bool varies = found.varying.contains(operand.get());
    AffineMap map = op.getMatchingIndexingMap(&operand).shiftDims(1);
    if (op.isDpsInit(&operand) && !varies)
      value = buildRearrangement(
          *this, getLoc(), getBatchedType(value), value,
          getMultiDimIdentityMap(op.getRank(&operand)).shiftDims(1));
    if (op.isDpsInit(&operand) || varies)
      map = map.insertResult(getAffineDimExpr(0), 0);
    operands.push_back(value);
    maps.push_back(map);
  }
  SmallVector<utils::IteratorType> loops = op.getIteratorTypesArray();
  loops.insert(loops.begin(), utils::IteratorType::parallel);
  auto buildBody = [&](OpBuilder &, Location, ValueRange elements) {
    IRMapping mapping = recomputeScalars();
    mapping.map(op.getBody()->getArguments(), elements);
    for (Operation &step : *op.getBody())
      clone(step, mapping)->walk([](linalg::IndexOp index) {
        index.setDim(index.getDim() + 1);
      });
  };
  return linalg::GenericOp::create(*this, operands.back().getType(),
                                   ArrayRef(operands).drop_back(),
                                   operands.back(), maps, loops, buildBody)
      .getResult(0);
}

/// Builds all slices that the trips take from a tensor that stays the same.
Value Batcher::gather(tensor::ExtractSliceOp op) {
  auto read = [&](OpBuilder &, ValueRange) -> Value {
    IRMapping mapping = recomputeScalars();
    llvm::SmallBitVector dropped = op.getDroppedDims();
    SmallVector<Value> indices;
    int64_t nextLoop = 1;
    for (auto [dim, offset, stride] :
         llvm::enumerate(op.getMixedOffsets(), op.getStaticStrides())) {
      Value index = mapping.lookupOrDefault(
          getValueOrCreateConstantIndexOp(*this, getLoc(), offset));
      if (!dropped[dim] && op.getType().getDimSize(nextLoop++ - 1) != 1) {
        Value step = createOrFold<arith::MulIOp>(
            linalg::IndexOp::create(*this, nextLoop - 1),
            arith::ConstantIndexOp::create(*this, stride));
        index = createOrFold<arith::AddIOp>(step, index);
      }
      indices.push_back(index);
    }
    return tensor::ExtractOp::create(
        *this, hoisted.lookupOrDefault(op.getSource()), indices);
  };
  return buildElementwise(*this, getLoc(), getBatchedType(op), {}, read);
}

Value Batcher::batch(tensor::ExtractSliceOp op) {
  if (!found.varying.contains(op.getSource()))
    return gather(op);
  auto prepend = [&](int64_t first, SmallVector<OpFoldResult> rest) {
    rest.insert(rest.begin(), getIndexAttr(first));
    return rest;
  };
  return tensor::ExtractSliceOp::create(
      *this, getBatchedType(op), hoisted.lookup(op.getSource()),
      prepend(0, op.getMixedOffsets()),
      prepend(found.trips, op.getMixedSizes()),
      prepend(1, op.getMixedStrides()));
}

void Batcher::hoist(Operation *op) {
  setLoc(op->getLoc());
  Value result = op->getResult(0);
  if (!found.varying.contains(result)) {
    clone(*op, hoisted);
    return;
  }
  if (!isa<TensorType>(result.getType()))
    return varyingScalars.push_back(op);
  hoisted.map(
      result,
      TypeSwitch<Operation *, Value>(op)
          .Case<linalg::GenericOp, tensor::ExtractSliceOp>(
              [&](auto typed) { return batch(typed); })
          .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
              [&](auto reshape) -> Value {
                Value source = hoisted.lookup(reshape.getSrc());
                RankedTensorType type = getBatchedType(result);
                SmallVector<ReassociationIndices> groups = {{0}};
                for (const ReassociationIndices &group :
                     reshape.getReassociationIndices())
                  groups.push_back(llvm::to_vector<2>(
                      llvm::seq(group.front() + 1, group.back() + 2)));
                // Rank zero has no group, so its dimensions of size one join
                // the trips.
                if (groups.size() == 1)
                  groups.front().assign(llvm::to_vector(llvm::seq(std::max(
                      type.getRank(), tensorTypeOf(source).getRank()))));
                return decltype(reshape)::create(*this, type, source, groups);
              }));
}

void Batcher::replaceByRow(Operation *product) {
  setInsertionPoint(product);
  setLoc(product->getLoc());
  Value rows = hoisted.lookup(product->getResult(0));
  Value trip = createOrFold<arith::DivUIOp>(
      createOrFold<arith::SubIOp>(loop.getCounter(), loop.getLowerBound()),
      loop.getStep());
  Value result = product->getResult(0);
  result.replaceAllUsesWith(
      UnitSlice(*this, getLoc(), rows.getType())
          .narrow(0, {trip})
          .extract(*this, getLoc(), tensorTypeOf(result), rows));
}

void exg::batchProducts(const TripProducts &found) {
  Batcher batcher(found);
  for (Operation *op : found.ops)
    batcher.hoist(op);
  for (Operation *product : found.products)
    batcher.replaceByRow(product);
}
