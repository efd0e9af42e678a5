//===- Signedness.cpp - Making integers signless --------------------------===//

#include "Conversion/Import/Steps.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

static void markUnsignedInterface(GraphOp graph) {
  auto unit = UnitAttr::get(graph.getContext());
  for (auto [position, type] : llvm::enumerate(graph.getArgumentTypes()))
    if (getElementTypeOrSelf(type).isUnsignedInteger())
      graph.setArgAttr(position, ExgDialect::kUnsignedAttrName, unit);
  for (auto [position, type] : llvm::enumerate(graph.getResultTypes()))
    if (getElementTypeOrSelf(type).isUnsignedInteger())
      graph.setResultAttr(position, ExgDialect::kUnsignedAttrName, unit);
}

static void replaceTypes(AttrTypeReplacer &replacer, ModuleOp module) {
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

void exg::removeQuantization(ModuleOp module) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](quant::QuantizedType type) -> std::optional<Type> {
    return IntegerType::get(
        type.getContext(), type.getStorageTypeIntegralWidth(),
        type.isSigned() ? IntegerType::Signless : IntegerType::Unsigned);
  });
  if (module.getContext()->getLoadedDialect<quant::QuantDialect>())
    replaceTypes(replacer, module);
}

void exg::removeSignedness(ModuleOp module) {
  for (GraphOp graph : module.getOps<GraphOp>())
    if (graph.isPublic())
      markUnsignedInterface(graph);
  for (VariableOp variable : module.getOps<VariableOp>())
    if (variable.getType().getElementType().isUnsignedInteger())
      variable->setAttr(ExgDialect::kUnsignedAttrName,
                        UnitAttr::get(module.getContext()));

  AttrTypeReplacer replacer;
  replacer.addReplacement([](IntegerType type) -> std::optional<Type> {
    return IntegerType::get(type.getContext(), type.getWidth());
  });
  replacer.addReplacement([&](DenseIntElementsAttr value) -> Attribute {
    return value.bitcast(replacer.replace(value.getElementType()));
  });
  replacer.addReplacement([&](DenseResourceElementsAttr value) -> Attribute {
    return DenseResourceElementsAttr::get(
        cast<ShapedType>(replacer.replace(value.getType())),
        value.getRawHandle());
  });
  replaceTypes(replacer, module);

  // The casts between signed and signless are now between equal types.
  module.walk([](UnrealizedConversionCastOp cast) {
    if (cast.getOperandTypes() != cast.getResultTypes())
      return;
    cast->replaceAllUsesWith(cast.getInputs());
    cast.erase();
  });
}
