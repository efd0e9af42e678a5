//===- Indexing.cpp - Which elements an op reads --------------------------===//

#include "Analysis/Indexing.h"

#include "Analysis/Estimates.h"
#include "Analysis/Shapes.h"
#include "IR/Limits.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

//===----------------------------------------------------------------------===//
// LoopNest
//===----------------------------------------------------------------------===//

/// Open extents of one loop are checked to agree, but a `?` that is indexed by
/// zero need not be one.
static bool covers(ArrayRef<Extent> loops, Value result) {
  return llvm::all_of(
      llvm::enumerate(cast<ShapedType>(result.getType()).getShape()),
      [&](auto size) {
        const Extent &loop = loops[size.index()];
        return size.value() == loop.getStatic() ||
               findExtent(result, size.index()) == loop;
      });
}

static AffineMap getResultMap(linalg::GenericOp op) {
  return op.getIndexingMapMatchingResult(op->getResult(0));
}

/// This goes by the types alone, as it is asked for each element that is built.
static SmallVector<unsigned> findReductionLoops(linalg::GenericOp op) {
  SmallVector<unsigned> loops;
  AffineMap resultMap = getResultMap(op);
  for (auto [loop, extent] : llvm::enumerate(op.getStaticLoopRanges()))
    if (extent != 1 && !resultMap.isFunctionOfDim(loop))
      loops.push_back(loop);
  return loops;
}

static AffineMap findLoopsAt(AffineMap resultMap,
                             ArrayRef<unsigned> reductionLoops,
                             AffineMap resultAccess) {
  MLIRContext *context = resultMap.getContext();
  SmallVector<AffineExpr> loops(resultMap.getNumDims(),
                                getAffineConstantExpr(0, context));
  for (auto [index, value] :
       llvm::zip_equal(resultMap.getResults(), resultAccess.getResults()))
    if (auto loop = dyn_cast<AffineDimExpr>(index))
      loops[loop.getPosition()] = value;
  unsigned numDims = resultAccess.getNumDims();
  for (unsigned loop : reductionLoops)
    loops[loop] = getAffineDimExpr(numDims++, context);
  return AffineMap::get(numDims, 0, loops, context);
}

std::optional<LoopNest> LoopNest::get(Operation *op) {
  auto generic = dyn_cast_if_present<linalg::GenericOp>(op);
  if (!generic || generic.getNumResults() == 0)
    return std::nullopt;

  LoopNest nest;
  nest.exactExtents = findLoopExtents(op);
  for (const Extent &extent : nest.exactExtents)
    nest.extents.push_back(estimateTrips(extent));
  nest.resultMap = getResultMap(generic);
  if (!selectsDims(nest.resultMap))
    return std::nullopt;
  Extents covered;
  for (AffineExpr index : nest.resultMap.getResults()) {
    auto loop = dyn_cast<AffineDimExpr>(index);
    covered.push_back(loop ? nest.exactExtents[loop.getPosition()] : 1);
  }
  for (OpResult result : op->getResults())
    if (generic.getIndexingMapMatchingResult(result) != nest.resultMap ||
        !covers(covered, result))
      return std::nullopt;

  nest.reductionLoops = findReductionLoops(generic);
  return nest;
}

AffineMap LoopNest::getLoopsAt(AffineMap resultAccess) const {
  return findLoopsAt(resultMap, reductionLoops, resultAccess);
}

//===----------------------------------------------------------------------===//
// Kinds of op
//===----------------------------------------------------------------------===//

bool exg::isElementwise(Operation *op) {
  std::optional<LoopNest> nest = LoopNest::get(op);
  return nest && !nest->isReduction() && op->getNumResults() == 1;
}

/// Whether `op` merges only dimensions of size one into others. Undoing any
/// other merge takes a division.
static bool dropsOnlyUnitDims(tensor::CollapseShapeOp op) {
  ArrayRef<int64_t> shape = op.getSrcType().getShape();
  return llvm::all_of(op.getReassociationIndices(), [&](const auto &group) {
    return llvm::count_if(group, [&](int64_t d) { return shape[d] != 1; }) <= 1;
  });
}

/// Whether only the first dimension of each group is open. Any other is a
/// factor of the index.
static bool hasStaticStrides(tensor::ExpandShapeOp op) {
  ArrayRef<int64_t> shape = op.getResultType().getShape();
  return llvm::all_of(
      op.getReassociationIndices(), [&](ArrayRef<int64_t> group) {
        ArrayRef<int64_t> sizes = shape.slice(group.front(), group.size());
        const int64_t *first =
            llvm::find_if(sizes, [](int64_t size) { return size != 1; });
        return first == sizes.end() ||
               std::none_of(first + 1, sizes.end(), ShapedType::isDynamic);
      });
}

bool exg::isLinearView(Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case(dropsOnlyUnitDims)
      .Case(hasStaticStrides)
      .Case([](tensor::ExtractSliceOp slice) {
        return slice.getOffsets().empty() && slice.getStrides().empty();
      })
      .Default(false);
}

bool exg::isUniformPad(Operation *op) {
  auto pad = dyn_cast<tensor::PadOp>(op);
  return pad && pad.getConstantPaddingValue() && pad.getLow().empty() &&
         (pad.getHigh().empty() || !pad.getSourceType().hasStaticShape());
}

unsigned exg::getPaddingRowRank(Operation *op) {
  auto pad = cast<tensor::PadOp>(op);
  RankedTensorType type = pad.getSourceType();
  if (!canHaveByteSize(type))
    return 0;
  Type element = type.getElementType();
  unsigned rank = 0;
  for (auto [low, high, size] : llvm::reverse(llvm::zip_equal(
           pad.getStaticLow(), pad.getStaticHigh(), type.getShape()))) {
    if (low != 0 || high != 0 || ShapedType::isDynamic(size))
      break;
    ++rank;
  }
  int64_t bytes = getByteSize(type.clone(type.getShape().take_back(rank)));
  bool fillsItsBytes = getBitWidth(element) == 8 * getElementBytes(element);
  return matchPattern(pad.getConstantPaddingValue(), m_Constant()) &&
                 fillsItsBytes && bytes != 0 && bytes <= kMaxKernelStackBytes
             ? rank
             : 0;
}

bool exg::isUniformTensor(Operation *op) {
  SplatElementsAttr splat;
  return isa<tensor::EmptyOp>(op) || matchPattern(op, m_Constant(&splat));
}

static Value getYielded(linalg::GenericOp op) {
  return op.getBody()->getTerminator()->getOperand(0);
}

OpOperand *exg::getForwardedInput(Operation *op) {
  if (!isElementwise(op))
    return nullptr;
  auto generic = cast<linalg::GenericOp>(op);
  for (OpOperand *input : generic.getDpsInputOperands())
    if (generic.getMatchingBlockArgument(input) == getYielded(generic))
      return input;
  return nullptr;
}

Value exg::getFillValue(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (!isElementwise(op))
    return nullptr;
  if (OpOperand *input = getForwardedInput(op))
    return isa<ShapedType>(input->get().getType()) ? nullptr : input->get();
  Value yielded = getYielded(cast<linalg::GenericOp>(op));
  return yielded.getParentRegion() == &op->getRegion(0) ? nullptr : yielded;
}

bool exg::readsElements(OpOperand &operand) {
  if (!isa<TensorType>(operand.get().getType()))
    return false;
  auto generic = dyn_cast<linalg::GenericOp>(operand.getOwner());
  if (!generic || generic.payloadUsesValueFromOperand(&operand))
    return true;
  // A reduction starts from its init even if no trip looks at it.
  return generic.isDpsInit(&operand) && !findReductionLoops(generic).empty();
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

using Indices = SmallVector<AffineExpr>;

static Indices getSourceIndices(tensor::ExtractSliceOp op,
                                ArrayRef<AffineExpr> result, AffineExpr zero) {
  llvm::SmallBitVector dropped = op.getDroppedDims();
  Indices source;
  for (auto [dim, offset, stride] :
       llvm::enumerate(op.getStaticOffsets(), op.getStaticStrides()))
    source.push_back((dropped[dim] ? zero : result.consume_front()) * stride +
                     offset);
  return source;
}

static Indices getSourceIndices(tensor::ExpandShapeOp op,
                                ArrayRef<AffineExpr> result, AffineExpr zero) {
  Indices source;
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    AffineExpr &index = source.emplace_back(zero);
    for (int64_t dim : group)
      if (int64_t size = op.getResultType().getDimSize(dim);
          ShapedType::isStatic(size))
        index = index * size + result[dim];
      else // Only dimensions of one precede it.
        index = result[dim];
  }
  return source;
}

static Indices getSourceIndices(tensor::CollapseShapeOp op,
                                ArrayRef<AffineExpr> result, AffineExpr zero) {
  Indices source(op.getSrcType().getRank(), zero);
  for (auto [group, index] : llvm::zip(op.getReassociationIndices(), result))
    for (int64_t dim : group)
      if (op.getSrcType().getDimSize(dim) != 1)
        source[dim] = index;
  return source;
}

static Indices getSourceIndices(tensor::PadOp op, ArrayRef<AffineExpr> result,
                                AffineExpr) {
  Indices source;
  for (auto [index, low] : llvm::zip_equal(result, op.getStaticLow()))
    source.push_back(index - low);
  return source;
}

AffineMap exg::getAccess(OpOperand &operand, AffineMap resultAccess) {
  Operation *op = operand.getOwner();
  if (auto generic = dyn_cast<linalg::GenericOp>(op)) {
    if (generic.isDpsInit(&operand))
      return resultAccess;
    AffineMap loops = findLoopsAt(getResultMap(generic),
                                  findReductionLoops(generic), resultAccess);
    return simplifyAffineMap(
        generic.getMatchingIndexingMap(&operand).compose(loops));
  }
  AffineExpr zero = getAffineConstantExpr(0, op->getContext());
  Indices source =
      TypeSwitch<Operation *, Indices>(op)
          .Case<tensor::ExtractSliceOp, tensor::ExpandShapeOp,
                tensor::CollapseShapeOp, tensor::PadOp>([&](auto view) {
            return getSourceIndices(view, resultAccess.getResults(), zero);
          });
  return simplifyAffineMap(
      AffineMap::get(resultAccess.getNumDims(), 0, source, op->getContext()));
}

bool exg::selectsDims(AffineMap map) {
  llvm::SmallDenseSet<AffineExpr> seen;
  return llvm::all_of(map.getResults(), [&](AffineExpr index) {
    return index == 0 ||
           (isa<AffineDimExpr>(index) && seen.insert(index).second);
  });
}

AffineMap exg::getIdentityAccess(ShapedType type) {
  MLIRContext *context = type.getContext();
  Indices indices;
  for (auto [dim, extent] : llvm::enumerate(type.getShape()))
    indices.push_back(extent == 1 ? getAffineConstantExpr(0, context)
                                  : getAffineDimExpr(dim, context));
  return AffineMap::get(type.getRank(), 0, indices, context);
}

bool exg::isLinear(AffineMap access) {
  bool linear = true;
  access.walkExprs([&](AffineExpr expr) {
    linear &=
        !llvm::is_contained({AffineExprKind::CeilDiv, AffineExprKind::FloorDiv,
                             AffineExprKind::Mod},
                            expr.getKind());
  });
  return linear;
}

std::optional<Interval> exg::findInterval(AffineExpr index,
                                          ArrayRef<Interval> box) {
  AffineMap map = AffineMap::get(box.size(), 0, index);
  if (!isLinear(map))
    return std::nullopt;
  auto corner = llvm::map_to_vector(box, std::mem_fn(&Interval::least));
  int64_t origin = map.compose(corner).front();
  Interval values{origin, origin};
  for (auto [loop, side] : llvm::zip_equal(corner, box)) {
    loop = side.greatest;
    int64_t change = map.compose(corner).front() - origin;
    (change < 0 ? values.least : values.greatest) += change;
    loop = side.least;
  }
  return values;
}
