//===- CheckExtents.cpp - Checking all extents ----------------------------===//
//
// An entry point with open dimensions means, in each call, what it would mean
// with those extents as static shapes. What a verifier would refuse then is
// refused on entry, before any work, if that is known by then. Otherwise a
// barrier (Analysis/Structure.h) refuses it during the call.
//
// 1. ExtentRules.h adds an `exg.admit` for each rule that cannot be proved. One
//    that fails whatever the extents are is an error now, unless
//    FailingBlocks.h excuses it.
// 2. PlaceAdmissions.h decides which are tested on entry.
// 3. AssignCapacities.h bounds the sizes that depend on data, and PackResults.h
//    the results that have them. No tensor may be too large at its capacity.
// 4. What is tested on entry moves to the sizes graph.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Bounds.h"
#include "Analysis/Capacities.h"
#include "Analysis/Estimates.h"
#include "Analysis/Shapes.h"
#include "Analysis/Structure.h"
#include "IR/OpenDims.h"
#include "IR/Sizes.h"
#include "Target/Target.h"
#include "Transforms/DeadOps.h"
#include "Transforms/Expand/Admission.h"
#include "Transforms/Expand/AssignCapacities.h"
#include "Transforms/Expand/ExtentRules.h"
#include "Transforms/Expand/FailingBlocks.h"
#include "Transforms/Expand/LiftRequirements.h"
#include "Transforms/Expand/PackResults.h"
#include "Transforms/Expand/PlaceAdmissions.h"
#include "Transforms/Expand/SizesGraph.h"
#include "Transforms/ExtentBuilders.h"
#include "Transforms/TensorBuilders.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::exg;

namespace mlir::exg {
#define GEN_PASS_DEF_CHECKEXTENTSPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

/// Multiplies in floats, which cannot wrap around. As for a static shape, an
/// empty dimension counts as one.
static AdmitOp admitSize(OpBuilder &at, Value tensor, ArrayRef<Extent> shape) {
  ImplicitLocOpBuilder builder(tensor.getLoc(), at);
  auto buildFloat = [&](const Extent &extent) -> Value {
    Value integer = arith::IndexCastOp::create(
        builder, builder.getI64Type(),
        buildExtent(builder, tensor.getLoc(), extent));
    return arith::SIToFPOp::create(builder, builder.getF64Type(), integer);
  };
  Value bytes = buildFloat(getElementBytes(getElementTypeOrSelf(tensor)));
  SmallVector<Value> numbers;
  SmallVector<std::string> texts;
  for (const Extent &extent : shape) {
    bytes = arith::MulFOp::create(builder, bytes,
                                  buildFloat(Extent::max(extent, 1)));
    texts.push_back(Admission::name(extent));
    if (extent.getConstant())
      continue;
    texts.back() += (" = " + AdmitOp::kPlaceholder).str();
    numbers.push_back(buildExtent(builder, tensor.getLoc(), extent));
  }
  int64_t most = TargetDescription::of(at.getBlock()->getParentOp()).mostBytes;
  return AdmitOp::create(
      builder,
      arith::CmpFOp::create(builder, arith::CmpFPredicate::OLE, bytes,
                            buildFloat(most)),
      "a tensor of [" + llvm::join(texts, ", ") + "] exceeds the limit of " +
          std::to_string(most) + " bytes",
      numbers);
}

/// Visits the open tensors of `graph`, each with the op that it is ready for.
static LogicalResult
visitOpenTensors(GraphOp graph,
                 function_ref<LogicalResult(Value, Operation *)> visit) {
  auto visitAll = [&](ValueRange values, Operation *before) {
    return success(llvm::all_of(values, [&](Value value) {
      return !isa<TensorType>(value.getType()) || !isOpen(value.getType()) ||
             succeeded(visit(value, before));
    }));
  };
  if (failed(visitAll(graph.getArguments(), hoistEntryScalars(graph))))
    return failure();
  return checkOutsideKernels(
      graph, [&](Operation *op) { return visitAll(op->getResults(), op); });
}

static LogicalResult admitShapes(GraphOp graph) {
  SmallVector<std::pair<Extent, Block *>> seen;
  auto admit = [&](Value tensor, Operation *before) -> LogicalResult {
    for (const Extent &extent : findShape(tensor)) {
      if (!graph.isPublic() || !extent.allLeaves([](Extent::Leaf leaf) {
            return !leaf.dim && (isa_and_present<CapacityOp, ExtentOp>(
                                     leaf.value.getDefiningOp()) ||
                                 followsFromShapes(leaf.value));
          })) {
        InFlightDiagnostic diag = emitError(tensor.getLoc());
        if (Operation *op = tensor.getDefiningOp())
          diag << "the result of '" << op->getName() << "'";
        else
          diag << "an argument";
        return diag << " has type " << tensor.getType()
                    << ", a dynamic shape that does not follow from the sizes "
                       "that ops are given";
      }
      if (extent.isNatural() || llvm::any_of(seen, [&](auto &other) {
            return other.first == extent &&
                   isWithin(before->getBlock(), other.second);
          }))
        continue;
      OpBuilder builder(before);
      Admission(builder, tensor.getLoc())
          .atMost(0, extent, "a size is negative");
      seen.emplace_back(extent, before->getBlock());
    }
    return success();
  };
  if (failed(visitOpenTensors(graph, admit)))
    return failure();
  visitOutsideKernels(graph, admitExtentsOf);
  return success();
}

/// Adds the admissions that keep each tensor, at its capacity, within the
/// limit.
static void admitCapacities(GraphOp graph,
                            SmallVectorImpl<AdmitOp> &admissions) {
  SmallVector<std::pair<Type, Extents>> seen;
  (void)visitOpenTensors(graph, [&](Value tensor, Operation *before) {
    std::pair<Type, Extents> key(tensor.getType(), findShape(tensor));
    for (Extent &extent : key.second)
      extent = *findCapacity(extent);
    if (llvm::is_contained(seen, key))
      return success();
    OpBuilder builder(before);
    if (!findMostBytes(tensor))
      admissions.push_back(admitSize(builder, tensor, key.second));
    seen.push_back(std::move(key));
    return success();
  });
}

/// States the extents of the results that turn out to be constants.
static void refineResults(GraphOp graph) {
  Operation *terminator = graph.getBody()->getTerminator();
  OpBuilder builder(terminator);
  for (OpOperand &result : terminator->getOpOperands()) {
    if (!isOpen(result.get().getType()))
      continue;
    Extents shape = findShape(result.get());
    for (Extent &extent : shape)
      if (getOpenDims(graph).empty() && isKnownOnEntry(extent))
        extent = estimate(extent);
    Type type = TensorSpec(shape, getElementTypeOrSelf(result.get())).type;
    if (type != result.get().getType())
      result.set(tensor::CastOp::create(builder, terminator->getLoc(), type,
                                        result.get()));
  }
  graph.updateTypeFromBody();
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

/// Fails if `op` cannot be tested on entry, or is sure to refuse every call.
static LogicalResult checkAdmission(AdmitOp op) {
  if (!op->getParentOfType<GraphOp>().isPublic() &&
      !foldScalar(op.getCondition()))
    return op.emitOpError("must lie in an entry point; run exg-import first");
  if (foldScalar(op.getCondition()) != 0)
    return success();
  return emitError(op.getLoc(), describeFailure(op));
}

static LogicalResult checkBarrier(Operation *op) {
  if (isBarrier(op) && !op->getParentOfType<GraphOp>().isPublic())
    return op->emitOpError("must lie in an entry point; run exg-import first");
  for (Operation *around = op->getParentOp();
       isBarrier(op) && !isa<GraphOp>(around); around = around->getParentOp())
    if (!isa<ForOp, IfOp, WhileOp>(around))
      return op->emitOpError()
             << "depends on data, so it cannot lie in '" << around->getName()
             << "'; use exg.require there";
  return success();
}

static bool needsCheck(GraphOp graph) {
  return !graph.isExternal() && !getSizesGraph(graph) &&
         (!getOpenDims(graph).empty() ||
          graph->hasAttr(ExgDialect::kBoundsAttrName) ||
          failed(checkOutsideKernels(graph, [](Operation *op) {
            return failure(isa<AdmitOp, CapacityOp, ExtentOp>(op) ||
                           llvm::any_of(op->getResultTypes(), isOpen));
          })));
}

static LogicalResult check(GraphOp graph, SymbolTable &symbols) {
  WalkResult walk = graph.walk([](KernelOp kernel) {
    return WalkResult(llvm::any_of(kernel.getOperandTypes(), isOpen)
                          ? dissolve(kernel)
                          : success());
  });
  if (walk.wasInterrupted())
    return failure();
  hoistEntryScalars(graph);
  RewritePatternSet patterns(graph.getContext());
  populateExtentResolution(patterns);
  walkAndApplyPatterns(graph, std::move(patterns));
  shareCapacities(graph);
  if (failed(admitShapes(graph)))
    return failure();
  hoistEntryScalars(graph);
  emptyFailingBlocks(graph);
  SmallVector<AdmitOp> admissions = placeAdmissions(graph);
  if (failed(assignCapacities(graph)))
    return failure();
  refineResults(graph);
  packResults(graph);
  admitCapacities(graph, admissions);
  if (!llvm::all_of(admissions,
                    [](AdmitOp op) { return succeeded(checkAdmission(op)); }))
    return failure();
  if (!getOpenDims(graph).empty())
    buildSizesGraph(graph, admissions, symbols);
  for (AdmitOp op : admissions) {
    // A division by zero does not fold.
    if (getOpenDims(graph).empty() && !foldScalar(op.getCondition()))
      return emitError(op.getLoc(), "a size cannot be computed");
    op.erase();
  }
  eraseDeadOps(graph);
  return failure(
      graph.walk([](Operation *op) { return WalkResult(checkBarrier(op)); })
          .wasInterrupted());
}

namespace {
struct CheckExtents : exg::impl::CheckExtentsPassBase<CheckExtents> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    SetVector<GraphOp> graphs;
    for (GraphOp graph : getOperation().getOps<GraphOp>()) {
      if (needsCheck(graph))
        graphs.insert(graph);
      else if (GraphOp sizes = getSizesGraph(graph))
        graphs.remove(sizes);
    }
    for (GraphOp graph : graphs)
      if (failed(check(graph, symbols)))
        return signalPassFailure();
  }
};
} // namespace
