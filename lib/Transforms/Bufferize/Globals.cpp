//===- Globals.cpp - Constants and variables as buffers -------------------===//

#include "Transforms/Bufferize/Globals.h"

#include "Analysis/BufferAliases.h"
#include "Transforms/Bufferize/Views.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::exg;

void exg::replaceByGlobal(RewriterBase &rewriter, VariableOp op) {
  rewriter.setInsertionPoint(op);
  memref::GlobalOp::create(
      rewriter, op.getLoc(), op.getSymName(), /*sym_visibility=*/nullptr,
      cast<MemRefType>(getDenseBufferType(op.getType())), op.getInitialValue(),
      /*constant=*/false, /*alignment=*/nullptr)
      ->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  rewriter.eraseOp(op);
}

memref::GlobalOp Globals::findRoot(Value buffer) const {
  auto root = memref::skipViewLikeOps(cast<MemrefValue>(buffer))
                  .getDefiningOp<memref::GetGlobalOp>();
  return root ? lookup(root.getNameAttr().getAttr()) : nullptr;
}

/// The initial value of a global has no encoding.
static ElementsAttr dropEncoding(ElementsAttr value) {
  auto plain = RankedTensorType::get(value.getShapedType().getShape(),
                                     value.getElementType());
  if (auto dense = dyn_cast<DenseElementsAttr>(value))
    return dense.reshape(plain);
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value))
    return DenseResourceElementsAttr::get(plain, resource.getRawHandle());
  if (auto sparse = dyn_cast<SparseElementsAttr>(value))
    return SparseElementsAttr::get(plain, sparse.getIndices(),
                                   sparse.getValues());
  return value;
}

memref::GlobalOp Globals::getConstant(ElementsAttr value, MemRefType type,
                                      uint64_t alignment, Operation *user) {
  memref::GlobalOp &global = constants[value];
  if (global)
    return global;
  // Numbered here, since the symbol table would try every number in turn.
  std::string name = "constant";
  if (constants.size() > 1)
    name += "_" + std::to_string(constants.size() - 2);
  OpBuilder builder(user->getParentOfType<FunctionOpInterface>());
  global = memref::GlobalOp::create(
      builder, user->getLoc(), name, builder.getStringAttr("private"), type,
      dropEncoding(value), /*constant=*/true,
      alignment ? builder.getI64IntegerAttr(alignment) : nullptr);
  symbols.insert(global);
  return global;
}
