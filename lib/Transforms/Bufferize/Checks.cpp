//===- Checks.cpp - What can be bufferized --------------------------------===//

#include "Transforms/Bufferize/Checks.h"

#include "Analysis/Shapes.h"
#include "Analysis/Structure.h"
#include "IR/OpenDims.h"
#include "IR/Sizes.h"
#include "Transforms/Bufferize/Draft.h"
#include "Transforms/Bufferize/Views.h"
#include "exg/IR/SequenceOpInterface.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/ParallelCombiningOpInterface.h"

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

/// Whether `block` ends in a terminator, and uses no value before it is made.
static bool isSequence(Block &block) {
  if (!block.mightHaveTerminator())
    return false;
  return !mayBeGraphRegion(*block.getParent()) ||
         llvm::all_of(block, [&](Operation &op) {
           return llvm::all_of(op.getUsers(), [&](Operation *user) {
             Operation *step = block.findAncestorOpInBlock(*user);
             return !step || op.isBeforeInBlock(step);
           });
         });
}

bool exg::hasOpaqueRegions(Operation *op) {
  // What the terminator of a parallel loop holds is rewritten with the loop.
  if (op->getNumRegions() == 0 || hasChannels(op) ||
      isa<InParallelOpInterface>(op))
    return false;
  return op->hasTrait<OpTrait::IsIsolatedFromAbove>() ||
         llvm::any_of(op->getRegions(), [](Region &region) {
           return !region.empty() &&
                  !(region.hasOneBlock() && isSequence(region.front()));
         });
}

bool exg::lacksBufferForm(Operation *op) {
  if (isa_and_present<ExgDialect>(op->getDialect()) || hasChannels(op) ||
      isProbe(op))
    return false;
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return isTensor(select.getCondition());
  return hasOpaqueRegions(op) ||
         !isa<bufferization::BufferizableOpInterface, func::CallOp,
              linalg::PackOp, linalg::UnPackOp>(op);
}

static LogicalResult checkTensorType(Operation *op, TensorType type,
                                     const BufferizePassOptions &options) {
  auto ranked = dyn_cast<RankedTensorType>(type);
  Attribute encoding = ranked ? ranked.getEncoding() : nullptr;
  auto complain = [&] { return op->emitOpError() << "has " << type; };
  if (!BaseMemRefType::isValidElementType(type.getElementType()))
    return complain() << ", whose elements no buffer can hold";
  if (!encoding)
    return success();
  if (encoding.getDialect().getNamespace() == "sparse_tensor")
    return complain()
           << ", which has no dense buffer; run sparsification first";
  if (options.useEncodingForMemorySpace && !isMemorySpace(encoding))
    return complain() << ", whose encoding is no memory space";
  return success();
}

static LogicalResult checkOp(Operation *op, GraphOp graph,
                             const BufferizePassOptions &options) {
  SmallVector<Type> types = getTensorTypes(op);
  bool isOurs = isa_and_present<ExgDialect>(op->getDialect());
  for (Type type : types) {
    if (failed(checkTensorType(op, cast<TensorType>(type), options)))
      return failure();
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
  // What the op refers to by name may become a buffer.
  bool mayStay = options.allowUnknownOps && !graph &&
                 (!isa<SymbolUserOpInterface>(op) || isa<CallOpInterface>(op));
  if (types.empty() || mayStay || op->hasTrait<OpTrait::IsTerminator>() ||
      isa<func::FuncOp>(op) || !lacksBufferForm(op))
    return success();
  return op->emitOpError(
      "cannot be bufferized: it lacks a BufferizableOpInterface");
}

static LogicalResult checkAddresses(FunctionOpInterface function) {
  WalkResult walk = function.walk([](func::ConstantOp op) {
    auto type = cast<FunctionType>(op.getType());
    if (llvm::none_of(
            llvm::concat<const Type>(type.getInputs(), type.getResults()),
            llvm::IsaPred<TensorType>))
      return WalkResult::advance();
    return WalkResult(op.emitOpError("takes the address of a function on "
                                     "tensors; call it directly"));
  });
  return failure(walk.wasInterrupted());
}

/// A call that is not drafted would be left with the callee's old signature.
static LogicalResult checkCalls(ModuleOp module) {
  WalkResult walk = module.walk([&](func::CallOp call) {
    if (getTensorTypes(call).empty() ||
        SymbolTable::getNearestSymbolTable(call) != module)
      return WalkResult::advance();
    Operation *op = call;
    while (op->getParentOp() != module && !hasOpaqueRegions(op))
      op = op->getParentOp();
    if (isa<GraphOp, func::FuncOp>(op) && op->getParentOp() == module)
      return WalkResult::advance();
    return WalkResult(call.emitOpError(
        "passes tensors where they cannot be bufferized; move it "
        "into a function, or set bufferize-function-boundaries=false"));
  });
  return failure(walk.wasInterrupted());
}

LogicalResult exg::checkBufferizable(ModuleOp module,
                                     const FunctionOrder &functions,
                                     const BufferizePassOptions &options) {
  if (options.bufferizeFunctionBoundaries && failed(checkCalls(module)))
    return failure();
  for (FunctionOpInterface function : functions.calleesFirst) {
    auto graph = dyn_cast<GraphOp>(function.getOperation());
    bool isDrafted = needsBufferization(function);
    if ((function.isExternal() || isDrafted) &&
        failed(checkOutsideKernels(function, [&](Operation *op) {
          return checkOp(op, graph, options);
        })))
      return failure();
    if (Operation *jump = isDrafted ? findUnknownJump(function) : nullptr)
      return jump->emitOpError("must only forward operands to its successors, "
                               "and say so by BranchOpInterface");
    if (graph && !getSizesGraph(graph) &&
        llvm::any_of(getTensorTypes(graph), isOpen))
      return function.emitOpError("has open extents that nothing checks; run "
                                  "exg-import and exg-check-extents first");
    if (graph && functions.recursive.contains(function))
      return function.emitOpError(
          "calls itself, which is not supported; write it as a loop");
    if (options.bufferizeFunctionBoundaries && failed(checkAddresses(function)))
      return failure();
  }
  return success();
}
