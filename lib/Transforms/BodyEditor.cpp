//===- BodyEditor.cpp - Moving arithmetic between generics ----------------===//

#include "Transforms/BodyEditor.h"

#include "mlir/Dialect/Affine/Utils.h"

using namespace mlir;
using namespace mlir::exg;

LoopMapping exg::mapLoops(ArrayRef<AffineExpr> places) {
  LoopMapping mapping;
  for (auto [loop, place] : llvm::enumerate(places))
    mapping[getAffineDimExpr(loop, place.getContext())] = place;
  return mapping;
}

LoopMapping exg::mapToIndices(AffineMap access) {
  MLIRContext *context = access.getContext();
  LoopMapping mapping = mapLoops(SmallVector<AffineExpr>(
      access.getNumDims(), getAffineConstantExpr(0, context)));
  for (auto [dim, index] : llvm::enumerate(access.getResults()))
    if (!isa<AffineConstantExpr>(index))
      mapping[index] = getAffineDimExpr(dim, context);
  return mapping;
}

BodyEditor::BodyEditor(linalg::GenericOp op, Listener *listener)
    : ImplicitLocOpBuilder(op.getLoc(), op.getBody()->getTerminator(),
                           listener),
      op(op) {}

Value BodyEditor::build(OpBuilder &builder, Location loc,
                        ArrayRef<Extent> loops, const IndexedTensor &init,
                        function_ref<Value(BodyEditor &, Value)> compute) {
  ImplicitLocOpBuilder located(loc, builder);
  Value result = buildAccumulation(
      located, loops.size(), {}, init,
      [](ImplicitLocOpBuilder &, ValueRange elements) { return elements[0]; });
  auto op = result.getDefiningOp<linalg::GenericOp>();
  BodyEditor body(op);
  Value element = compute(body, op.getRegionOutputArgs().front());
  op.getBody()->getTerminator()->setOperand(0, element);
  body.finish(loops);
  return result;
}

Value BodyEditor::buildElementwise(OpBuilder &builder, Location loc,
                                   const TensorSpec &type,
                                   function_ref<Value(BodyEditor &)> compute) {
  IndexedTensor init{buildEmpty(builder, loc, type),
                     getLoops(builder.getContext(), 0, type.shape.size())};
  return build(builder, loc, type.shape, init,
               [&](BodyEditor &body, Value) { return compute(body); });
}

Value BodyEditor::addInput(Value input, AffineMap map) {
  unsigned position = op.getNumDpsInputs();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.insert(maps.begin() + position, map);
  op.setIndexingMapsAttr(getAffineMapArrayAttr(maps));
  op.getInputsMutable().append(input);
  return op.getBody()->insertArgument(position, getElementTypeOrSelf(input),
                                      getLoc());
}

Value BodyEditor::read(Value input, ArrayRef<AffineExpr> indices) {
  auto map = AffineMap::get(op.getNumLoops(), 0, indices, getContext());
  for (OpOperand *known : op.getDpsInputOperands())
    if (known->get() == input && op.getMatchingIndexingMap(known) == map)
      return op.getMatchingBlockArgument(known);
  return addInput(input, map);
}

Value BodyEditor::readInPlace(Value input) {
  return read(input, op.getIndexingMapsArray().back().getResults());
}

Value BodyEditor::buildIndex(AffineExpr index) {
  SmallVector<Value> loops;
  for (unsigned loop : llvm::seq(op.getNumLoops()))
    loops.push_back(linalg::IndexOp::create(*this, loop));
  // No index is negative, which upstream's remainder would allow for.
  if (index.getKind() != AffineExprKind::Mod)
    return affine::expandAffineExpr(*this, getLoc(), index, loops, {});
  auto remainder = cast<AffineBinaryOpExpr>(index);
  Value dividend = buildIndex(remainder.getLHS());
  return arith::RemUIOp::create(*this, dividend,
                                buildIndex(remainder.getRHS()));
}

/// Returns `value` over the loops, if it is a loop's index or its remainder.
static AffineExpr readIndex(Value value) {
  if (auto loop = value.getDefiningOp<linalg::IndexOp>())
    return getAffineDimExpr(loop.getDim(), value.getContext());
  auto remainder = value.getDefiningOp<arith::RemUIOp>();
  if (!remainder || !remainder.getLhs().getDefiningOp<linalg::IndexOp>())
    return nullptr;
  std::optional<int64_t> divisor = getConstantIntValue(remainder.getRhs());
  return divisor > 0 ? readIndex(remainder.getLhs()) % *divisor : nullptr;
}

Value BodyEditor::take(Value value, const LoopMapping &mapping) {
  auto source =
      dyn_cast<linalg::GenericOp>(value.getParentBlock()->getParentOp());
  if (!source || taken.contains(value))
    return taken.lookupOrDefault(value);
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    OpOperand *input = source.getMatchingOpOperand(argument);
    auto indices = llvm::map_to_vector(
        source.getMatchingIndexingMap(input).getResults(),
        [&](AffineExpr index) { return index.replace(mapping); });
    taken.map(value, read(input->get(), indices));
  } else if (AffineExpr index = readIndex(value)) {
    taken.map(value, buildIndex(index.replace(mapping)));
  } else {
    for (Value operand : value.getDefiningOp()->getOperands())
      take(operand, mapping);
    clone(*value.getDefiningOp(), taken);
  }
  return taken.lookup(value);
}

void BodyEditor::eraseUnusedInputs() {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (int64_t position : llvm::reverse(llvm::seq(op.getNumDpsInputs()))) {
    if (!op.getBody()->getArgument(position).use_empty())
      continue;
    op.getBody()->eraseArgument(position);
    op.getInputsMutable().erase(position);
    maps.erase(maps.begin() + position);
  }
  op.setIndexingMapsAttr(getAffineMapArrayAttr(maps));
}

/// A window at offset zero has a plain loop for its index, and linalg takes
/// that for the whole of a dimension.
void BodyEditor::cropInputs(ArrayRef<Extent> loops) {
  OpBuilder outside(op);
  for (OpOperand *input : op.getDpsInputOperands()) {
    if (!isa<TensorType>(input->get().getType()))
      continue;
    TensorSpec whole = TensorSpec::of(input->get());
    Extents shape = whole.shape;
    for (auto [extent, index] :
         llvm::zip_equal(shape, op.getMatchingIndexingMap(input).getResults()))
      if (auto loop = dyn_cast<AffineDimExpr>(index);
          loop && (extent - loops[loop.getPosition()]).getConstant())
        extent = loops[loop.getPosition()];
    if (shape == whole.shape)
      continue;
    TensorSpec part = whole.with(shape);
    input->set(UnitSlice(outside, getLoc(), part)
                   .extract(outside, getLoc(), part.type, input->get()));
  }
}

void BodyEditor::finish(ArrayRef<Extent> loops) {
  for (Operation &step :
       llvm::make_early_inc_range(llvm::reverse(*op.getBody())))
    if (isOpTriviallyDead(&step))
      IRRewriter(*this).eraseOp(&step);
  eraseUnusedInputs();
  cropInputs(loops);

  DenseSet<AffineExpr> given;
  for (AffineMap map : op.getIndexingMapsArray())
    given.insert_range(map.getResults());
  SmallVector<AffineExpr> missing;
  Extents extents;
  for (auto [loop, extent] : llvm::enumerate(loops)) {
    if (given.contains(getAffineDimExpr(loop)))
      continue;
    missing.push_back(getAffineDimExpr(loop));
    extents.push_back(extent);
  }
  if (missing.empty())
    return;
  OpBuilder outside(op);
  addInput(buildEmpty(outside, getLoc(), {extents, getI8Type()}),
           AffineMap::get(loops.size(), 0, missing, getContext()));
}
