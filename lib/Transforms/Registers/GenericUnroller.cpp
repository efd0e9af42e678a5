//===- GenericUnroller.cpp - A generic as straight code -------------------===//

#include "Transforms/Registers/GenericUnroller.h"

#include "Analysis/Shapes.h"
#include "Analysis/Sums.h"
#include "IR/Inference.h"
#include "Transforms/Lanewise.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::exg;

bool GenericUnroller::canUnroll(linalg::GenericOp op) {
  auto isStatic = [](Type type) { return !isOpen(type); };
  return LoopNest::get(op) && llvm::all_of(op->getOperandTypes(), isStatic) &&
         hasLanewiseBody(op);
}

/// Whether `op` has a function that takes dozens of instructions.
static bool isCostly(linalg::GenericOp op) {
  return llvm::any_of(*op.getBody(), [](Operation &step) {
    return isa_and_present<math::MathDialect>(step.getDialect()) &&
           !isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp,
                math::FloorOp, math::FmaOp, math::IsFiniteOp, math::IsInfOp,
                math::IsNaNOp, math::RsqrtOp, math::SqrtOp>(step);
  });
}

GenericUnroller::GenericUnroller(linalg::GenericOp op, const Packing &packing)
    : op(op), nest(*LoopNest::get(op)), builder(op.getLoc(), op) {
  ArrayRef<int64_t> shape = shapeOf(op.getResult(0));
  laneDim = packing.findLaneDim(shape);
  groups = isCostly(op)
               ? packing.getFullGroups(ShapedType::getNumElements(shape))
               : packing.getGroups(shape);
  resultStrides = computeStrides(shape);
  auto extents =
      llvm::map_to_vector(nest.getReductionLoops(), [&](unsigned loop) {
        return nest.getExtents()[loop];
      });
  tripStrides = computeStrides(extents);
  trips = ShapedType::getNumElements(extents);

  // A shorter chain ends sooner than a sum across the lanes.
  constexpr int64_t kMinReductionLanes = 8;
  int64_t lanes =
      std::min<int64_t>(packing.getLanes(), llvm::bit_floor<uint64_t>(trips));
  Operation *combiner = findAssociativeCombiner(op);
  if (!laneDim && !isCostly(op) && trips >= kMinReductionLanes && lanes > 1 &&
      combiner && arith::getNeutralElement(combiner) &&
      linalg::getCombinerOpKind(combiner)) {
    reductionLanes = lanes;
    tripsInLanes = trips / lanes * lanes;
  }
}

int64_t GenericUnroller::countSteps() const {
  constexpr int64_t kStepsOfFunction = 16;
  linalg::GenericOp generic = op;
  int64_t steps =
      groups.size() * (tripsInLanes / reductionLanes + trips - tripsInLanes);
  steps *= isCostly(op) ? kStepsOfFunction : 1;
  steps += llvm::range_size(generic.getBody()->getOps<tensor::ExtractOp>()) *
           trips * tensorTypeOf(generic.getResult(0)).getNumElements();
  if (!laneDim)
    return steps;
  AffineExpr laneLoop =
      generic.getIndexingMapsArray().back().getResult(*laneDim);
  for (OpOperand *input : generic.getDpsInputOperands()) {
    auto type = dyn_cast<RankedTensorType>(input->get().getType());
    // What the loop does not change is packed ahead of it.
    if (!type || input->get().getParentRegion() != generic->getParentRegion())
      continue;
    ArrayRef<AffineExpr> indices =
        generic.getMatchingIndexingMap(input).getResults();
    const AffineExpr *along = llvm::find(indices, laneLoop);
    if (along != indices.end() &&
        computeStrides(type.getShape())[along - indices.begin()] >=
            Packing::kMinLanes)
      steps += type.getNumElements();
  }
  return steps;
}

GenericUnroller::Point GenericUnroller::getPoint(int64_t position,
                                                 int64_t trip) const {
  Point point(nest.getExtents().size(), 0);
  linalg::GenericOp generic = op;
  for (auto [index, value] : llvm::zip_equal(
           generic.getMatchingIndexingMap(generic.getDpsInitOperand(0))
               .getResults(),
           delinearize(position, resultStrides)))
    if (auto loop = dyn_cast<AffineDimExpr>(index))
      point[loop.getPosition()] = value;
  for (auto [loop, value] : llvm::zip_equal(nest.getReductionLoops(),
                                            delinearize(trip, tripStrides)))
    point[loop] = value;
  return point;
}

Value GenericUnroller::read(OpOperand &operand, ArrayRef<Point> points) {
  Value tensor = operand.get();
  if (!isa<TensorType>(tensor.getType()))
    return tensor;
  AffineMap access = op.getMatchingIndexingMap(&operand);
  SmallVector<int64_t> strides = computeStrides(shapeOf(tensor));
  Group positions = llvm::map_to_vector<4>(points, [&](const Point &point) {
    return linearize(access.compose(point), strides);
  });
  Value &pack = knownPacks[{operand.getOperandNumber(), positions}];
  if (!pack)
    pack = buildPack(
        builder, llvm::map_to_vector(positions, [&](int64_t position) {
          Value &element = elements[{tensor, position}];
          return element =
                     element ? element : readElement(builder, tensor, position);
        }));
  return pack;
}

Value GenericUnroller::extract(tensor::ExtractOp extract,
                               const IRMapping &packs, int64_t lanes) {
  auto indices = llvm::map_to_vector(extract.getIndices(), [&](Value index) {
    return packs.lookupOrDefault(index);
  });
  if (llvm::none_of(ValueRange(indices).getTypes(), llvm::IsaPred<VectorType>))
    lanes = 1;
  SmallVector<SmallVector<Value>> places(lanes);
  for (Value index : indices)
    for (auto [place, scalar] :
         llvm::zip_equal(places, takeApart(builder, index, lanes)))
      place.push_back(scalar);
  return buildPack(builder, llvm::map_to_vector(places, [&](ValueRange place) {
                     return builder.createOrFold<tensor::ExtractOp>(
                         extract.getTensor(), place);
                   }));
}

void GenericUnroller::cloneOnPacks(Operation &step, IRMapping &packs,
                                   int64_t lanes) {
  auto operands = llvm::map_to_vector(step.getOperands(), [&](Value operand) {
    return packs.lookupOrDefault(operand);
  });
  bool hasLanes =
      llvm::any_of(ValueRange(operands).getTypes(), llvm::IsaPred<VectorType>);
  // A condition that all lanes share stays a scalar, which may fold.
  for (Value &operand :
       llvm::drop_begin(operands, isa<arith::SelectOp>(step) ? 1 : 0))
    operand = hasLanes ? spread(builder, operand, lanes) : operand;
  Operation *clone = builder.clone(step, packs);
  clone->setOperands(operands);
  for (Value result : clone->getResults())
    if (hasLanes)
      result.setType(VectorType::get(lanes, result.getType()));
  if (SmallVector<Value> folded;
      succeeded(builder.tryFold(clone, folded)) && !folded.empty()) {
    packs.map(step.getResults(), folded);
    clone->erase();
  } else if (auto power = dyn_cast<math::PowFOp>(clone);
             power && groups.size() == 1 && lanes == 1) {
    // The next trip may wait for it, and the C library's has the shortest
    // chain.
    power.setFastmath(power.getFastmath() | arith::FastMathFlags::afn);
  }
}

SmallVector<Value> GenericUnroller::evaluate(ArrayRef<Point> points,
                                             ValueRange accumulators) {
  IRMapping packs;
  if (!accumulators.empty())
    packs.map(op.getRegionOutputArgs(), accumulators);
  for (OpOperand &operand : op->getOpOperands())
    if (Value argument = op.getMatchingBlockArgument(&operand);
        !argument.use_empty() && !packs.contains(argument))
      packs.map(argument, read(operand, points));
  for (Operation &step : op.getBody()->without_terminator()) {
    if (auto loop = dyn_cast<linalg::IndexOp>(step)) {
      auto values = llvm::map_to_vector(
          points, [&](const Point &point) { return point[loop.getDim()]; });
      TypedAttr value = builder.getIndexAttr(values.front());
      if (!llvm::all_equal(values))
        value = builder.getIndexVectorAttr(values);
      packs.map(loop.getResult(),
                arith::ConstantOp::create(builder, value).getResult());
    } else if (auto read = dyn_cast<tensor::ExtractOp>(step)) {
      packs.map(read, extract(read, packs, points.size()));
    } else {
      cloneOnPacks(step, packs, points.size());
    }
  }
  return llvm::map_to_vector(
      op.getBody()->back().getOperands(),
      [&](Value value) { return packs.lookupOrDefault(value); });
}

Value GenericUnroller::reduceInLanes(int64_t position, Value init) {
  Operation *combiner = findAssociativeCombiner(op);
  Value partial =
      arith::ConstantOp::create(builder, *arith::getNeutralElement(combiner));
  for (int64_t first = 0; first < tripsInLanes; first += reductionLanes)
    partial =
        evaluate(llvm::map_to_vector(
                     llvm::seq(first, first + reductionLanes),
                     [&](int64_t trip) { return getPoint(position, trip); }),
                 spread(builder, partial, reductionLanes))
            .front();
  vector::CombiningKind kind = *linalg::getCombinerOpKind(combiner);
  for (int64_t half = reductionLanes / 2; half != 0; half /= 2) {
    SmallVector<Value> lanes = takeApart(builder, partial, 2 * half);
    Value low = spread(
        builder, buildPack(builder, ArrayRef(lanes).take_front(half)), half);
    Value high = spread(
        builder, buildPack(builder, ArrayRef(lanes).take_back(half)), half);
    partial = vector::makeArithReduction(builder, op.getLoc(), kind, low, high);
  }
  return vector::makeArithReduction(builder, op.getLoc(), kind, init, partial);
}

SmallVector<SmallVector<Value>> GenericUnroller::unroll() {
  if (nest.isReduction())
    llvm::for_each(op.getBody()->back().getOperands(), relaxAccumulation);
  SmallVector<SmallVector<Value>> results(
      op.getNumResults(),
      SmallVector<Value>(tensorTypeOf(op.getResult(0)).getNumElements()));
  for (const Group &group : groups) {
    auto getPoints = [&](int64_t trip) {
      return llvm::map_to_vector(
          group, [&](int64_t position) { return getPoint(position, trip); });
    };
    SmallVector<Value> packs;
    if (tripsInLanes != 0)
      packs = {reduceInLanes(group.front(),
                             read(*op.getDpsInitOperand(0), getPoints(0)))};
    for (int64_t trip : llvm::seq(tripsInLanes, trips))
      packs = evaluate(getPoints(trip), packs);
    for (auto [result, pack] : llvm::zip_equal(results, packs))
      for (auto [position, scalar] :
           llvm::zip_equal(group, takeApart(builder, pack, group.size())))
        result[position] = scalar;
  }
  return results;
}
