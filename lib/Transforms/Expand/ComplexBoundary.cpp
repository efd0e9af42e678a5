//===- ComplexBoundary.cpp - Complex tensors as callers hold them ---------===//

#include "Transforms/Expand/ComplexBoundary.h"

#include "IR/Sizes.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

using namespace mlir;
using namespace mlir::exg;

bool exg::hasComplexSignature(GraphOp graph) {
  return llvm::any_of(graph.getArgumentTypes(), isComplex) ||
         llvm::any_of(graph.getResultTypes(), isComplex);
}

Value exg::joinParts(OpBuilder &builder, Type type, ValueRange parts) {
  return UnrealizedConversionCastOp::create(builder, parts.front().getLoc(),
                                            type, parts)
      .getResult(0);
}

bool exg::isJoin(Operation *op) {
  return isa<UnrealizedConversionCastOp>(op) && op->getNumOperands() == 2 &&
         op->getNumResults() == 1 && isComplex(op->getResult(0).getType());
}

static void splitInput(GraphOp entry, BlockArgument input) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(input.getLoc(), entry.getBody());
  unsigned position = input.getArgNumber();
  entry.setArgAttr(position, ExgDialect::kComplexAttrName,
                   builder.getUnitAttr());
  if (auto dims = entry.getArgAttrOfType<ArrayAttr>(
          position, ExgDialect::kDimsAttrName)) {
    SmallVector<Attribute> names(dims.getValue());
    names.push_back(builder.getStringAttr(""));
    entry.setArgAttr(position, ExgDialect::kDimsAttrName,
                     builder.getArrayAttr(names));
  }

  RankedTensorType type = tensorTypeOf(input);
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(input.getUses()));
  input.setType(getPairsType(type));
  RankedTensorType partType = type.clone(getElementTypeOrSelf(input));
  auto parts = llvm::map_to_vector(llvm::seq(2), [&](int64_t part) {
    // The verifier would refuse a slice of an empty tensor.
    if (llvm::is_contained(type.getShape(), 0))
      return buildEmpty(
          builder, input.getLoc(),
          TensorSpec::fit(partType, ArrayRef(findShape(input)).drop_back()));
    return UnitSlice(builder, input.getLoc(), TensorSpec::of(input))
        .narrow(type.getRank(), {builder.getIndexAttr(part)})
        .extract(builder, input.getLoc(), partType, input);
  });
  Value whole = joinParts(builder, type, parts);
  for (OpOperand *use : uses)
    use->set(whole);
}

static void splitResult(GraphOp entry, OpOperand &result) {
  ImplicitLocOpBuilder builder(result.get().getLoc(), result.getOwner());
  Location loc = builder.getLoc();
  entry.setResultAttr(result.getOperandNumber(), ExgDialect::kComplexAttrName,
                      builder.getUnitAttr());
  Value whole = result.get();
  TensorSpec part =
      TensorSpec::of(whole).with(getPartType(getElementTypeOrSelf(whole)));
  Extents shape = part.shape;
  shape.emplace_back(2);
  TensorSpec type = TensorSpec::fit(getPairsType(whole.getType()), shape);
  Value pairs = buildEmpty(builder, loc, type);
  for (int64_t position :
       llvm::seq(llvm::is_contained(type.type.getShape(), 0) ? 0 : 2)) {
    Value values = buildElementwise(
        builder, loc, part, whole,
        [&](OpBuilder &body, ValueRange number) -> Value {
          if (position == 0)
            return complex::ReOp::create(body, loc, number.front());
          return complex::ImOp::create(body, loc, number.front());
        });
    pairs = UnitSlice(builder, loc, type)
                .narrow(part.shape.size(), {builder.getIndexAttr(position)})
                .insert(builder, loc, values, pairs);
  }
  result.set(pairs);
}

/// Gives the graphs that call `entry` a copy of it.
static void detachCallers(GraphOp entry, ModuleOp module) {
  if (entry.symbolKnownUseEmpty(module))
    return;
  GraphOp copy = entry.clone();
  copy.setPrivate();
  (void)entry.replaceAllSymbolUses(SymbolTable(module).insert(copy), module);
}

LogicalResult exg::splitBoundaries(ModuleOp module) {
  for (VariableOp variable : module.getOps<VariableOp>())
    if (isComplex(variable.getType()))
      return variable.emitError("a variable cannot be complex; keep its real "
                                "and imaginary parts in two");
  for (GraphOp graph : llvm::to_vector(module.getOps<GraphOp>())) {
    if (!hasComplexSignature(graph))
      continue;
    if (graph.isExternal())
      return graph.emitError(
          "a graph without a body cannot take or give complex numbers; pass "
          "their real and imaginary parts");
    if (!graph.isPublic())
      continue;
    detachCallers(graph, module);
    Block *body = graph.getBody();
    for (BlockArgument input : body->getArguments())
      if (isComplex(input.getType()) && isa<TensorType>(input.getType()))
        splitInput(graph, input);
    for (OpOperand &result : body->back().getOpOperands())
      if (isComplex(result.get().getType()) &&
          isa<TensorType>(result.get().getType()))
        splitResult(graph, result);
    graph.setFunctionType(graph.getFunctionType().clone(
        body->getArgumentTypes(), body->back().getOperandTypes()));
  }
  return success();
}
