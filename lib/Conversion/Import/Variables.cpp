//===- Variables.cpp - Importing TOSA variables and ml_program globals ----===//
//
// TOSA's variables do not go through ml_program as they do upstream, where a
// later write changes a value that was read before.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Import/Steps.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "llvm/ADT/TypeSwitch.h"

#include "IR/Sizes.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class VariableImporter {
public:
  explicit VariableImporter(MLIRContext *context) : rewriter(context) {}

  LogicalResult importDeclaration(Operation *op);
  LogicalResult importAccess(Operation *op);

private:
  LogicalResult declare(Operation *op, Type type, Attribute value,
                        bool isMutable);
  LogicalResult read(Operation *op, StringRef name);
  LogicalResult write(Operation *op, StringRef name, Value value);
  Value cast(Value value, Type type);

  struct Declared {
    ElementsAttr value;
    bool isMutable;
  };
  IRRewriter rewriter;
  llvm::StringMap<Declared> declared;
};
} // namespace

LogicalResult VariableImporter::declare(Operation *op, Type type,
                                        Attribute value, bool isMutable) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || !hasByteSize(tensor))
    return op->emitOpError()
           << "must hold a tensor of static size, but holds " << type;
  auto elements =
      dyn_cast<ElementsAttr>(value ? value : rewriter.getZeroAttr(tensor));
  if (!elements || elements.getType() != type)
    return op->emitOpError() << "needs an initial value of type " << type;

  StringAttr name = SymbolTable::getSymbolName(op);
  declared[name] = {elements, isMutable};
  rewriter.setInsertionPoint(op);
  if (isMutable)
    VariableOp::create(rewriter, op->getLoc(), name, elements);
  rewriter.eraseOp(op);
  return success();
}

Value VariableImporter::cast(Value value, Type type) {
  return rewriter.createOrFold<tensor::CastOp>(value.getLoc(), type, value);
}

LogicalResult VariableImporter::read(Operation *op, StringRef name) {
  auto [value, isMutable] = declared.lookup(name);
  if (!value)
    return op->emitOpError()
           << "reads the undeclared variable '" << name << "'";
  Location loc = op->getLoc();
  Value result;
  if (isMutable)
    result = ReadOp::create(rewriter, loc, value.getType(), name);
  else
    result = arith::ConstantOp::create(rewriter, loc, value);
  rewriter.replaceOp(op, cast(result, op->getResult(0).getType()));
  return success();
}

LogicalResult VariableImporter::write(Operation *op, StringRef name,
                                      Value value) {
  Declared variable = declared.lookup(name);
  if (!variable.value)
    return op->emitOpError()
           << "writes the undeclared variable '" << name << "'";
  rewriter.replaceOpWithNewOp<WriteOp>(op, /*token=*/Type(), name,
                                       cast(value, variable.value.getType()));
  return success();
}

LogicalResult VariableImporter::importDeclaration(Operation *op) {
  if (auto variable = dyn_cast<tosa::VariableOp>(op))
    return declare(op, tosa::getVariableType(variable),
                   variable.getInitialValueAttr(), /*isMutable=*/true);
  if (auto global = dyn_cast<ml_program::GlobalOp>(op))
    return declare(op, global.getType(), global.getValueAttr(),
                   global.getIsMutable());
  return success();
}

LogicalResult VariableImporter::importAccess(Operation *op) {
  rewriter.setInsertionPoint(op);
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case([&](tosa::VariableReadOp load) { return read(op, load.getName()); })
      .Case([&](tosa::VariableWriteOp store) {
        return write(op, store.getName(), store.getInput1());
      })
      .Case<ml_program::GlobalLoadOp, ml_program::GlobalLoadConstOp>(
          [&](auto load) {
            return read(op, load.getGlobal().getLeafReference());
          })
      .Case([&](ml_program::GlobalStoreOp store) {
        return write(op, store.getGlobal().getLeafReference(),
                     store.getValue());
      })
      .Default(success());
}

LogicalResult exg::importVariables(ModuleOp module) {
  VariableImporter importer(module.getContext());
  for (Operation &op : llvm::make_early_inc_range(*module.getBody()))
    if (failed(importer.importDeclaration(&op)))
      return failure();
  WalkResult walk = module.walk(
      [&](Operation *op) { return WalkResult(importer.importAccess(op)); });
  return failure(walk.wasInterrupted());
}
