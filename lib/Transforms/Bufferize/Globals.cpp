//===- Globals.cpp - Constants and variables as buffers -------------------===//

#include "Transforms/Bufferize/Globals.h"

#include "Analysis/BufferAliases.h"
#include "Transforms/Bufferize/Views.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"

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

memref::GlobalOp Globals::getConstant(ElementsAttr value, Operation *user) {
  memref::GlobalOp &global = constants[value];
  if (global)
    return global;
  // Numbered here, since the symbol table would try every number in turn.
  std::string name = "constant";
  if (constants.size() > 1)
    name += "_" + std::to_string(constants.size() - 2);
  OpBuilder builder(user->getParentOfType<FunctionOpInterface>());
  global = memref::GlobalOp::create(
      builder, user->getLoc(), name, builder.getStringAttr("private"),
      cast<MemRefType>(getDenseBufferType(value.getType())), value,
      /*constant=*/true, /*alignment=*/nullptr);
  symbols.insert(global);
  return global;
}
