//===- CheckExtents.cpp - Checking all extents on entry -------------------===//
//
// An entry point with open dimensions means, in each call, what it would mean
// with those extents as static shapes. What a verifier would refuse then is
// refused on entry, before any work. So no later phase need keep a check ahead
// of an access.
//
// 1. Each extent must be known on entry, and each tensor not too large.
// 2. ExtentRules.h adds an `exg.admit` for each rule that cannot be proved.
// 3. All those move to the entry point's sizes graph (IR/OpenDims.h). One that
//    fails whatever the extents are is an error now.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Bounds.h"
#include "Analysis/Capacities.h"
#include "Analysis/Estimates.h"
#include "Analysis/Shapes.h"
#include "Analysis/Structure.h"
#include "IR/OpenDims.h"
#include "IR/Sizes.h"
#include "Transforms/DeadOps.h"
#include "Transforms/Expand/Admission.h"
#include "Transforms/Expand/ExtentRules.h"
#include "Transforms/Expand/LiftRequirements.h"
#include "Transforms/ExtentBuilders.h"
#include "Transforms/TensorBuilders.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::exg;

namespace mlir::exg {
#define GEN_PASS_DEF_CHECKEXTENTSPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

/// Whether the sizes graph, which gets only the open dimensions, can compute
/// `scalar`.
static bool followsFromShapes(Value scalar) {
  return isKnownOnEntry(
      scalar, [](Value argument) { return getOpenDim(argument) != nullptr; });
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

/// Multiplies in floats, which cannot wrap around. As for a static shape, an
/// empty dimension counts as one.
static void admitSize(OpBuilder &at, Value tensor, ArrayRef<Extent> shape) {
  ImplicitLocOpBuilder builder(tensor.getLoc(), at);
  for (const Extent &extent : shape)
    Admission(builder, tensor.getLoc()).atMost(0, extent, "a size is negative");
  if (findMostBytes(tensor))
    return;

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
  AdmitOp::create(builder,
                  arith::CmpFOp::create(builder, arith::CmpFPredicate::OLE,
                                        bytes, buildFloat(kMaxBufferBytes)),
                  "a tensor of [" + llvm::join(texts, ", ") +
                      "] exceeds the limit of " +
                      std::to_string(kMaxBufferBytes) + " bytes",
                  numbers);
}

static LogicalResult admitShapes(GraphOp graph) {
  SmallVector<std::pair<Type, Extents>> seen;
  auto admit = [&](Value tensor, Operation *before) -> LogicalResult {
    if (!isa<TensorType>(tensor.getType()) || !isOpen(tensor.getType()))
      return success();
    std::pair<Type, Extents> key(tensor.getType(), findShape(tensor));
    if (llvm::is_contained(seen, key))
      return success();
    auto isKnown = [&](const Extent &extent) {
      return extent.allLeaves([](Extent::Leaf leaf) {
        return !leaf.dim && followsFromShapes(leaf.value);
      });
    };
    if (!graph.isPublic() || !llvm::all_of(key.second, isKnown)) {
      InFlightDiagnostic diag = emitError(tensor.getLoc());
      if (Operation *op = tensor.getDefiningOp())
        diag << "the result of '" << op->getName() << "'";
      else
        diag << "an argument";
      return diag << " has type " << tensor.getType()
                  << ", a dynamic shape that does not follow from the shapes "
                     "of the inputs; no size may depend on data";
    }
    OpBuilder builder(before);
    admitSize(builder, tensor, key.second);
    seen.push_back(std::move(key));
    return success();
  };

  Operation *first = hoistEntryScalars(graph);
  for (Value input : graph.getArguments())
    if (failed(admit(input, first)))
      return failure();
  return checkOutsideKernels(graph, [&](Operation *op) {
    for (Value result : op->getResults())
      if (failed(admit(result, op)))
        return failure();
    admitExtentsOf(op);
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
    if (getOpenDims(graph).empty())
      for (Extent &extent : shape)
        extent = estimate(extent);
    Type type = TensorSpec(shape, getElementTypeOrSelf(result.get())).type;
    if (type != result.get().getType())
      result.set(tensor::CastOp::create(builder, terminator->getLoc(), type,
                                        result.get()));
  }
  graph.updateTypeFromBody();
}

//===----------------------------------------------------------------------===//
// The sizes graph
//===----------------------------------------------------------------------===//

/// Fails if `op` cannot be tested on entry, or is sure to refuse every call.
static LogicalResult checkAdmission(AdmitOp op) {
  if (!op->getParentOfType<GraphOp>().isPublic() &&
      !foldScalar(op.getCondition()))
    return op.emitOpError("must lie in an entry point; run exg-import first");
  if (!llvm::all_of(op.getOperands(), followsFromShapes))
    return emitError(op.getLoc())
           << "a condition that does not follow from the shapes of the inputs "
              "cannot be checked on entry: "
           << op.getMessage();
  if (foldScalar(op.getCondition()) != 0)
    return success();
  return emitError(
      op.getLoc(),
      op.format(llvm::map_to_vector(op.getNumbers(), [](Value number) {
        std::optional<int64_t> value = foldScalar(number);
        return value ? std::to_string(*value) : "?";
      })));
}

static void admitBound(ImplicitLocOpBuilder &builder, Value extent,
                       BlockArgument dim) {
  int64_t bound = getOpenDim(dim).getBound().value_or(kMaxBufferBytes);
  Value isWithin =
      arith::CmpIOp::create(builder, arith::CmpIPredicate::ule, extent,
                            arith::ConstantIndexOp::create(builder, bound));
  AdmitOp::create(
      builder, isWithin,
      ("an extent is out of bounds: " + Admission::name(Extent::of({dim})) +
       " = " + AdmitOp::kPlaceholder + " must be from 0 to " + Twine(bound))
          .str(),
      extent);
}

/// Many ops ask for the same.
static void removeRepeatedAdmissions(GraphOp sizes) {
  IRRewriter rewriter(sizes.getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, sizes);
  DenseSet<Value> conditions;
  sizes.walk([&](AdmitOp op) {
    if (!conditions.insert(op.getCondition()).second ||
        foldScalar(op.getCondition()))
      op.erase();
  });
  eraseDeadOps(sizes);
}

static void buildSizesGraph(GraphOp entry, ArrayRef<AdmitOp> admissions,
                            SymbolTable &symbols) {
  Operation *terminator = entry.getBody()->getTerminator();
  ImplicitLocOpBuilder builder(entry.getLoc(), terminator);
  SmallVector<Value> extents;
  for (Value result : terminator->getOperands())
    if (isOpen(result.getType()))
      extents.append(buildOpenSizes(builder, entry.getLoc(),
                                    cast<ShapedType>(result.getType()),
                                    findShape(result)));

  ArrayRef<BlockArgument> dims = getOpenDims(entry);
  builder.setInsertionPoint(entry);
  auto sizes = GraphOp::create(
      builder, (entry.getName() + "_sizes").str(),
      builder.getFunctionType(ValueRange(dims), ValueRange(extents)));
  sizes.setPrivate();
  entry->setAttr(ExgDialect::kSizesAttrName,
                 FlatSymbolRefAttr::get(symbols.insert(sizes)));

  builder.setInsertionPointToStart(sizes.addEntryBlock());
  IRMapping mapping;
  mapping.map(dims, sizes.getArguments());
  for (BlockArgument dim : dims)
    admitBound(builder, mapping.lookup(dim), dim);
  for (AdmitOp op : admissions) {
    for (Value operand : op.getOperands())
      cloneComputation(builder, operand, mapping);
    builder.clone(*op, mapping);
  }
  ReturnOp::create(builder, llvm::map_to_vector(extents, [&](Value extent) {
                     return cloneComputation(builder, extent, mapping);
                   }));
  removeRepeatedAdmissions(sizes);
}

static bool needsCheck(GraphOp graph) {
  return !graph.isExternal() && !getSizesGraph(graph) &&
         (!getOpenDims(graph).empty() ||
          failed(checkOutsideKernels(graph, [](Operation *op) {
            return failure(isa<AdmitOp>(op) ||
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
  if (failed(admitShapes(graph)))
    return failure();

  SmallVector<AdmitOp> admissions;
  graph.walk([&](AdmitOp op) { admissions.push_back(op); });
  if (!llvm::all_of(admissions,
                    [](AdmitOp op) { return succeeded(checkAdmission(op)); }))
    return failure();
  refineResults(graph);
  if (!getOpenDims(graph).empty())
    buildSizesGraph(graph, admissions, symbols);
  for (AdmitOp op : admissions) {
    // A division by zero does not fold.
    if (getOpenDims(graph).empty() && !foldScalar(op.getCondition()))
      return emitError(op.getLoc(), "a size cannot be computed");
    op.erase();
  }
  eraseDeadOps(graph);
  return success();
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
