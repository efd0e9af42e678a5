//===- Checks.cpp - What can be bufferized --------------------------------===//

#include "Transforms/Bufferize/Checks.h"

#include "Analysis/Shapes.h"
#include "Analysis/Structure.h"
#include "IR/OpenDims.h"
#include "IR/Sizes.h"
#include "Transforms/Bufferize/Draft.h"
#include "exg/IR/SequenceOpInterface.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the tensor types of the operands, results or signature of `op`.
static SmallVector<Type> getTensorTypes(Operation *op) {
  SmallVector<Type> types(op->getResultTypes());
  llvm::append_range(types, op->getOperandTypes());
  if (auto function = dyn_cast<FunctionOpInterface>(op)) {
    llvm::append_range(types, function.getArgumentTypes());
    llvm::append_range(types, function.getResultTypes());
  }
  llvm::erase_if(types, [](Type type) { return !isa<TensorType>(type); });
  return types;
}

bool exg::needsBufferization(FunctionOpInterface function) {
  return !function.isExternal() &&
         failed(checkOutsideKernels(function, [](Operation *op) {
           return success(getTensorTypes(op).empty());
         }));
}

bool exg::isOpenGraph(FunctionOpInterface function) {
  return isa<GraphOp>(function) &&
         (!getOpenDims(function).empty() ||
          failed(checkOutsideKernels(function, [](Operation *op) {
            return failure(llvm::any_of(op->getResultTypes(), isOpen));
          })));
}

static bool isUnexpanded(Operation *op) {
  return isa<SequenceOpInterface>(op) ||
         (isa<IfOp>(op) && op->getNumOperands() != 1) ||
         (isa<ConditionOp, IfOp>(op) &&
          !op->getOperand(0).getType().isInteger(1));
}

static LogicalResult checkOp(Operation *op, GraphOp graph) {
  SmallVector<Type> types = getTensorTypes(op);
  bool isOurs = isa_and_present<ExgDialect>(op->getDialect());
  for (Type type : types) {
    auto ranked = dyn_cast<RankedTensorType>(type);
    if (ranked && ranked.getEncoding())
      return op->emitOpError()
             << "has " << type << ", whose encoding has no buffer form";
    // Only an entry point can have open extents, and no call can pass them.
    bool mayBeOpen = graph && graph.isPublic() && !isa<CallOp>(op);
    if ((graph || isOurs) &&
        !(mayBeOpen ? canHaveByteSize : hasByteSize)(cast<ShapedType>(type)))
      return op->emitOpError()
             << "has " << type << ", which has no static size in bytes";
  }
  if (isUnexpanded(op))
    return op->emitOpError(
        "has no buffer form; run exg-expand-sequences first");
  if (llvm::any_of(op->getRegions(), [](Region &region) {
        return !region.empty() && !region.hasOneBlock();
      }))
    return op->emitOpError("has unstructured control flow; run lift-cf-to-scf "
                           "first");
  if (types.empty() || isOurs || isStructured(op) ||
      op->hasTrait<OpTrait::IsTerminator>() ||
      isa<func::CallOp, func::FuncOp, bufferization::BufferizableOpInterface>(
          op) ||
      isProbe(op))
    return success();
  return op->emitOpError(
      "cannot be bufferized: it lacks a BufferizableOpInterface");
}

LogicalResult exg::checkBufferizable(const FunctionOrder &functions) {
  for (FunctionOpInterface function : functions.calleesFirst) {
    auto graph = dyn_cast<GraphOp>(function.getOperation());
    if ((function.isExternal() || needsBufferization(function)) &&
        failed(checkOutsideKernels(
            function, [&](Operation *op) { return checkOp(op, graph); })))
      return failure();
    if (graph && !getSizesGraph(graph) &&
        llvm::any_of(getTensorTypes(graph), isOpen))
      return function.emitOpError("has open extents that nothing checks; run "
                                  "exg-import and exg-check-extents first");
    if (graph && functions.recursive.contains(function))
      return function.emitOpError(
          "calls itself, which is not supported; write it as a loop");
    for (unsigned position : llvm::seq(function.getNumArguments()))
      if (function.getArgAttr(
              position,
              bufferization::BufferizationDialect::kBufferLayoutAttrName))
        return function.emitOpError()
               << "asks for a layout for argument #" << position
               << ", but arguments are dense; pass a memref and use "
                  "bufferization.to_tensor";
    WalkResult walk = function.walk([](func::ConstantOp op) {
      auto type = cast<FunctionType>(op.getType());
      if (llvm::none_of(
              llvm::concat<const Type>(type.getInputs(), type.getResults()),
              llvm::IsaPred<TensorType>))
        return WalkResult::advance();
      return WalkResult(op.emitOpError("takes the address of a function on "
                                       "tensors; call it directly"));
    });
    if (walk.wasInterrupted())
      return failure();
  }
  return success();
}
