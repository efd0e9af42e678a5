//===- ElementEmitter.cpp - Computing elements of fused tensors -----------===//
//
// The emitter is asked for the element of a tensor at an access, and asks the
// same of the operands of the op that defines it. A view only changes the
// access, a generic clones its scalar body, and an input is loaded:
//
//   y = exp(transpose(x))    =>    y[i, j] = exp(load x[j, i])
//
// Answers are remembered, so a tensor with several readers is computed once for
// each access. The loops around the point are the caller's business, which is
// why CPUs and GPUs share this.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Elements/ElementEmitter.h"

#include "Analysis/Indexing.h"
#include "Analysis/Shapes.h"
#include "CodeGen/Elements/PaddedRead.h"
#include "Transforms/Lanewise.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

/// Gives all of `values` vector types if one has. Returns whether it did.
static bool unifyLanes(LaneBuilder &builder, MutableArrayRef<Value> values) {
  if (llvm::none_of(ValueRange(values).getTypes(), llvm::IsaPred<VectorType>))
    return false;
  for (Value &value : values)
    value = builder.broadcast(value);
  return true;
}

static SmallVector<Index> evaluate(LaneBuilder &builder, AffineMap access,
                                   ArrayRef<Index> point) {
  return llvm::map_to_vector(access.getResults(), [&](AffineExpr index) {
    return builder.evaluate(index, point);
  });
}

SmallVector<Index> KernelBindings::locate(LaneBuilder &builder,
                                          AffineMap access,
                                          ArrayRef<Index> point) const {
  if (!band || band->first >= point.size())
    return evaluate(builder, access, point);
  Point moved(point);
  moved[band->first] = moved[band->first] + band->second;
  return evaluate(builder, access, moved);
}

void ElementEmitter::define(linalg::GenericOp op, AffineMap access,
                            ValueRange results) {
  for (auto [tensor, element] : llvm::zip_equal(op.getResults(), results))
    define(tensor, access, element);
}

Value ElementEmitter::emit(Value tensor, AffineMap access) {
  if (!isa<TensorType>(tensor.getType()))
    return bindings.scalars.lookup(tensor);
  if (Value known = emitted.lookup({tensor, access}))
    return known;

  Operation *op = tensor.getDefiningOp();
  if (auto generic = dyn_cast_if_present<linalg::GenericOp>(op)) {
    define(generic, access, emitBody(generic, access));
    return emitted.at({tensor, access});
  }
  Value element;
  if (!op || isUniformTensor(op))
    element = emitLoad(tensor, getIndices(access));
  else if (auto pad = dyn_cast<tensor::PadOp>(op))
    element = emitPad(pad, access);
  else
    element = emit(op->getOperand(0), getAccess(op->getOpOperand(0), access));
  return emitted[{tensor, access}] = element;
}

Value ElementEmitter::emitLoad(Value tensor, ArrayRef<Index> indices) {
  if (auto input = bindings.inputs.find(tensor); input != bindings.inputs.end())
    return input->second.load(builder, indices);
  if (Operation *view = tensor.getDefiningOp(); view && isLinearView(view)) {
    AffineMap source = getAccess(
        view->getOpOperand(0),
        AffineMap::getMultiDimIdentityMap(indices.size(), view->getContext()));
    return emitLoad(view->getOperand(0), evaluate(builder, source, indices));
  }
  // Any value will do for an element of an empty tensor.
  TypedAttr value = builder.builder.getZeroAttr(getElementTypeOrSelf(tensor));
  if (SplatElementsAttr splat; matchPattern(tensor, m_Constant(&splat)))
    value = splat.getSplatValue<TypedAttr>();
  return builder.create<arith::ConstantOp>(value);
}

Value ElementEmitter::emitPad(tensor::PadOp op, AffineMap access) {
  Value padding = op.getConstantPaddingValue();
  padding = padding.getParentRegion() == &op.getRegion()
                ? builder.builder.clone(*padding.getDefiningOp())->getResult(0)
                : bindings.scalars.lookup(padding);
  SmallVector<Index> indices =
      getIndices(getAccess(op.getSourceMutable(), access));
  Extents shape = findShape(op.getSource());
  for (auto [dim, extent] : llvm::enumerate(shape))
    if (!extent.getConstant())
      extent =
          op.getPaddedDims().test(dim) ? seeFromOutside(extent) : kUnpadded;
  if (auto row = bindings.paddingRows.find(op);
      row != bindings.paddingRows.end())
    if (Value element =
            buildPaddedRowRead(builder, indices, shape,
                               bindings.inputs.at(op.getSource()), row->second))
      return element;
  return buildPaddedRead(
      builder, indices, shape, padding,
      [&](ArrayRef<Index> at) { return emitLoad(op.getSource(), at); });
}

Value ElementEmitter::emitExtract(tensor::ExtractOp op, BodyValues &body) {
  SmallVector<Index> indices;
  for (auto [index, extent] :
       llvm::zip_equal(op.getIndices(), op.getTensor().getType().getShape())) {
    auto loop = index.getDefiningOp<linalg::IndexOp>();
    indices.push_back(
        loop ? body.loops[loop.getDim()]
             : Index::of(body.values.lookupOrDefault(index),
                         ShapedType::isStatic(extent) ? extent : Index::kOpen));
  }
  return emitLoad(op.getTensor(), indices);
}

/// Clones `op`, and emits in their place the nested ops that refer to tensors.
void ElementEmitter::emitScalarStep(Operation &op, BodyValues &body) {
  Operation *clone = builder.builder.clone(op, body.values);
  if (clone->getNumRegions() == 0)
    return;
  OpBuilder::InsertionGuard guard(builder.builder);
  clone->walk([&](Operation *nested) {
    if (!isa<linalg::IndexOp, tensor::ExtractOp>(nested))
      return;
    builder.builder.setInsertionPoint(nested);
    emitStep(*nested, body);
    Value result = nested->getResult(0);
    result.replaceAllUsesWith(body.values.lookup(result));
    body.values.erase(result);
    nested->erase();
  });
}

void ElementEmitter::emitStep(Operation &op, BodyValues &body) {
  if (auto loop = dyn_cast<linalg::IndexOp>(op))
    return body.values.map(loop, builder.build(body.loops[loop.getDim()]));
  if (auto extract = dyn_cast<tensor::ExtractOp>(op))
    return body.values.map(extract, emitExtract(extract, body));

  SmallVector<Value> operands = llvm::map_to_vector(
      op.getOperands(), [&](Value value) { return body.values.lookup(value); });
  if (!unifyLanes(builder, operands))
    return emitScalarStep(op, body);
  Operation *clone = builder.builder.clone(op, body.values);
  clone->setOperands(operands);
  for (Value result : clone->getResults())
    result.setType(builder.getVectorType(result.getType()));
}

SmallVector<Value> ElementEmitter::emitBody(linalg::GenericOp op,
                                            AffineMap access,
                                            ValueRange accumulators) {
  BodyValues body{bindings.scalars, {}};
  if (!op.getBody()->getOps<linalg::IndexOp>().empty() || !hasLanewiseBody(op))
    body.loops = getIndices(LoopNest::get(op)->getLoopsAt(access));
  if (!accumulators.empty())
    body.values.map(op.getRegionOutputArgs(), accumulators);
  for (OpOperand &operand : op->getOpOperands()) {
    Value argument = op.getMatchingBlockArgument(&operand);
    if (!argument.use_empty() && !body.values.contains(argument))
      body.values.map(argument,
                      emit(operand.get(), getAccess(operand, access)));
  }
  for (Operation &step : op.getBody()->without_terminator())
    emitStep(step, body);

  SmallVector<Value> results = llvm::map_to_vector(
      op.getBody()->getTerminator()->getOperands(),
      [&](Value value) { return body.values.lookup(value); });
  if (!accumulators.empty())
    llvm::for_each(results, relaxAccumulation);
  return results;
}

void ElementEmitter::emitInBody(linalg::GenericOp op, AffineMap access,
                                Value value, BodyValues &body) {
  if (body.values.contains(value))
    return;
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    OpOperand &operand = *op.getMatchingOpOperand(argument);
    return body.values.map(value,
                           emit(operand.get(), getAccess(operand, access)));
  }
  for (Value operand : value.getDefiningOp()->getOperands())
    emitInBody(op, access, operand, body);
  emitStep(*value.getDefiningOp(), body);
}

Value ElementEmitter::emitInBody(linalg::GenericOp op, AffineMap access,
                                 Value value) {
  BodyValues body{bindings.scalars, {}};
  if (op.hasIndexSemantics())
    body.loops = getIndices(LoopNest::get(op)->getLoopsAt(access));
  emitInBody(op, access, value, body);
  return body.values.lookup(value);
}

void ElementEmitter::storeResults(AffineMap access) {
  // All loads precede the stores, since an output may overwrite an input.
  SmallVector<Value> values = llvm::map_to_vector(
      bindings.results, [&](Value result) { return emit(result, access); });
  SmallVector<Index> indices = evaluate(builder, access, point);
  for (auto [output, value] : llvm::zip_equal(bindings.outputs, values))
    output.store(builder, indices, value);
}
