//===- Checks.cpp - Whether a module is ready to be lowered ---------------===//

#include "CodeGen/Lowering/Checks.h"

#include "Analysis/Constants.h"
#include "Analysis/Plan/Checker.h"
#include "Analysis/Shapes.h"
#include "CodeGen/Elements/FlatBuffer.h"
#include "CodeGen/Lowering/Symbols.h"
#include "IR/OpenDims.h"
#include "IR/Sizes.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::exg;

bool exg::isPassable(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  return buffer ? FlatBuffer::canFlatten(buffer) : isStorableElement(type);
}

/// Returns the phase that must still run before `op` can be lowered, if any.
static std::optional<StringRef> findMissingPhase(Operation *op,
                                                 StringRef generatePass) {
  if (auto kernel = dyn_cast<KernelOp>(op);
      kernel && kernel.getNumResults() == 0 && kernel.hasValueForm())
    return generatePass;
  if (bufferization::hasTensorSemantics(op) || isa<VariableOp>(op))
    return "exg-bufferize";
  if (auto extent = dyn_cast<ExtentOp>(op);
      isa<CapacityOp>(op) || (extent && !extent.getBound()))
    return "exg-check-extents";
  if (isa<func::FuncOp>(op))
    return "exg-import";
  if (isa<memref::AllocOp>(op))
    return "exg-plan-memory";
  return std::nullopt;
}

static LogicalResult checkOp(Operation *op, StringRef generatePass) {
  if (std::optional<StringRef> pass = findMissingPhase(op, generatePass))
    return op->emitOpError() << "cannot be lowered; run " << *pass << " first";
  if (auto arena = dyn_cast<ArenaOp>(op); arena && arena.getMemorySpace())
    return op->emitOpError(
        "lies in a memory space that compiled code does not have");
  if (auto arena = dyn_cast<ArenaOp>(op);
      arena && arena.getType().isOpen() && !getSizesGraph(arena.getParentOp()))
    return op->emitOpError(
        "has no static size, but its graph has no open dimensions");
  if (auto global = dyn_cast<memref::GlobalOp>(op)) {
    auto value =
        dyn_cast_if_present<ElementsAttr>(global.getInitialValueAttr());
    if (global.isExternal() || !hasByteSize(global.getType()) ||
        (value && !hasBytes(value)))
      return op->emitOpError("has no data");
  }

  SmallVector<Type> passed;
  auto graph = dyn_cast<GraphOp>(op);
  if (graph)
    llvm::append_range(passed, graph.getArgumentTypes());
  else if (isa<CallOp, CopyOp, KernelOp, ReturnOp>(op))
    llvm::append_range(passed, op->getOperandTypes());
  // Only a kernel is told an open layout, and an entry point can work it out.
  bool mayBeOpen = isa<CopyOp, KernelOp>(op) || (graph && getSizesGraph(graph));
  for (Type type : passed)
    if (!isPassable(type) || (!mayBeOpen && hasOpenLayout(type)))
      return op->emitOpError() << "cannot pass " << type;
  if (graph && graph.isPublic() &&
      (graph.getNumResults() != 0 ||
       !llvm::all_of(ArrayRef(passed).drop_front(
                         getSizesGraph(graph) ? getOpenDims(graph).size() : 0),
                     llvm::IsaPred<MemRefType>)))
    return op->emitOpError("is an entry point, so it may only take buffers");
  return success();
}

/// LLVM 22 aborts or hangs on these.
static WalkResult refuseHalfFloats(Operation *op) {
  for (Type type :
       llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
    if (Type element = getElementTypeOrSelf(type);
        element.isF16() || element.isBF16())
      return emitError(op->getLoc())
             << "WebAssembly has no " << element << "; use f32";
  return WalkResult::advance();
}

LogicalResult exg::checkLowerable(ModuleOp module, StringRef generatePass) {
  if (module.lookupSymbol(kConstantsName))
    return emitError(module.getLoc(), "this module is already lowered");
  auto target = module->getAttrOfType<TargetAttr>(ExgDialect::kTargetAttrName);
  if (target && llvm::Triple(target.getTriple()).isWasm() &&
      module.walk(refuseHalfFloats).wasInterrupted())
    return failure();
  WalkResult walk = module.walk<WalkOrder::PreOrder>(
      [&](Operation *op) { return WalkResult(checkOp(op, generatePass)); });
  return failure(walk.wasInterrupted() || failed(checkPlan(module)));
}
