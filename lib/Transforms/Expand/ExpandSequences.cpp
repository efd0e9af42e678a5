//===- ExpandSequences.cpp - The Expand phase -----------------------------===//
//
// Each op is folded, or else replaced by simpler ones, which are visited in
// turn until only generics, views and control flow are left:
//
//   exg.softmax  =>  exg.reduce, exg.elementwise ...  =>  linalg.generic ...
//
// Our ops expand through `SequenceOpInterface`, and upstream's through
// patterns. The other files of this folder hold both.
//
// The greedy driver cannot tell how an op came about, so an endless expansion
// would only be noticed as a failure to converge. This worklist knows the depth
// of each op.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Shapes.h"
#include "Transforms/DeadOps.h"
#include "Transforms/EmptyTensors.h"
#include "Transforms/Expand/DataSizes.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/ExtentRules.h"
#include "Transforms/Expand/GrowingConcats.h"
#include "Transforms/ExtentBuilders.h"
#include "exg/IR/SequenceOpInterface.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Rewrite/PatternApplicator.h"

namespace mlir::exg {
#define GEN_PASS_DEF_EXPANDSEQUENCESPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

/// No op may come from more expansions than this.
static constexpr unsigned kMaxDepth = 64;

static bool isNamedIn(Operation *op, ArrayRef<std::string> names) {
  auto sequence = dyn_cast<SequenceOp>(op);
  return llvm::is_contained(names, op->getName().getStringRef()) ||
         (sequence && llvm::is_contained(names, sequence.getLabel()));
}

namespace {
class Expander : RewriterBase::Listener {
public:
  Expander(MLIRContext *context, const FrozenRewritePatternSet &patterns,
           ArrayRef<std::string> keep, ArrayRef<std::string> only)
      : rewriter(context), applicator(patterns), keep(keep), only(only) {
    rewriter.setListener(this);
    applicator.applyDefaultCostModel();
  }

  LogicalResult run(Operation *root);

private:
  void notifyOperationInserted(Operation *op,
                               OpBuilder::InsertPoint previous) final;
  void notifyOperationErased(Operation *op) final;

  /// Replaces `current` by the next level of ops, if it has one.
  LogicalResult expandOnce();
  LogicalResult replaceBySequence(SequenceOpInterface op);
  bool fold(Operation *op);
  bool putBehindItsBody(Operation *op);

  PatternRewriter rewriter;
  PatternApplicator applicator;
  ArrayRef<std::string> keep, only;
  DataSizes dataSizes;

  /// The ops to visit, last first. One that has no depth was erased or visited.
  SmallVector<Operation *> stack;
  DenseMap<Operation *, unsigned> depths;
  /// The op being expanded, until it is erased.
  Operation *current = nullptr;
  unsigned depth = 0;
  bool hasBuilt = false;
};
} // namespace

void Expander::notifyOperationInserted(Operation *op,
                                       OpBuilder::InsertPoint previous) {
  hasBuilt = true;
  // An op that was only moved out of a region stays as deep as it was.
  if (previous.isSet())
    return;
  stack.push_back(op);
  depths[op] = depth + 1;
}

void Expander::notifyOperationErased(Operation *op) {
  depths.erase(op);
  if (op == current)
    current = nullptr;
}

bool Expander::fold(Operation *op) {
  SmallVector<Value> results;
  if (failed(rewriter.tryFold(op, results)) || results.empty())
    return false;
  rewriter.replaceOp(op, results);
  return true;
}

LogicalResult Expander::replaceBySequence(SequenceOpInterface op) {
  Location original = op.getLoc();
  auto sequence = dyn_cast<SequenceOp>(*op);
  op->setLoc(NameLoc::get(sequence ? sequence.getLabelAttr()
                                   : op->getName().getIdentifier(),
                          original));
  hasBuilt = false;
  FailureOr<SmallVector<Value>> results = op.expand(rewriter);
  op->setLoc(original);
  if (failed(results))
    return failure();
  if (!hasBuilt)
    return op.emitOpError(
        "has an empty expansion; an op that does nothing should fold instead");
  for (auto [result, type] : llvm::zip(*results, op->getResultTypes()))
    if (result.getType() != type &&
        tensor::CastOp::areCastCompatible(result.getType(), type))
      result = tensor::CastOp::create(rewriter, op.getLoc(), type, result);
  if (ValueRange(*results).getTypes() != op->getResultTypes())
    return op.emitOpError() << "has the results (" << op->getResultTypes()
                            << "), but its expansion gives ("
                            << ValueRange(*results).getTypes() << ")";
  rewriter.replaceOp(op, *results);
  return success();
}

LogicalResult Expander::expandOnce() {
  if (depth > kMaxDepth)
    return current->emitOpError()
           << "comes from more than " << kMaxDepth
           << " expansions in a row; one of them does not end";
  rewriter.setInsertionPoint(current);
  // It is about to be removed, but its operands must still agree.
  if (auto generic = dyn_cast<linalg::GenericOp>(current);
      generic && generic->getParentOfType<GraphOp>() &&
      llvm::is_contained(generic.getStaticLoopRanges(), 0))
    admitExtentsOf(generic);
  if (llvm::any_of(current->getResultTypes(), llvm::IsaPred<TensorType>) &&
      fold(current))
    return success();
  dataSizes.check(rewriter, current);
  // Of the canonical forms, only this one needs another op.
  if (auto op = dyn_cast<ElementwiseOp>(current);
      op && succeeded(ElementwiseOp::canonicalize(op, rewriter)))
    return success();
  if (auto op = dyn_cast<SoftmaxOp>(current);
      op && keep.empty() && only.empty() &&
      succeeded(divideAfterProduct(op, rewriter)))
    return success();
  if (auto op = dyn_cast<SequenceOpInterface>(current))
    return replaceBySequence(op);
  if (succeeded(applicator.matchAndRewrite(current, rewriter)) && current)
    notifyOperationInserted(current, {});
  return success();
}

/// A scan learns the open sizes of its rows from its body, so it must wait.
bool Expander::putBehindItsBody(Operation *op) {
  if (!isa<ScanOp>(op) || llvm::none_of(op->getResultTypes(), isOpen))
    return false;
  auto outside = llvm::find_if(llvm::reverse(stack), [&](Operation *next) {
    return depths.contains(next) && !op->isAncestor(next);
  });
  if (outside == stack.rbegin())
    return false;
  stack.insert(outside.base(), op);
  return true;
}

LogicalResult Expander::run(Operation *root) {
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isNamedIn(op, keep))
      return WalkResult::skip();
    stack.push_back(op);
    depths[op] = 0;
    return WalkResult::advance();
  });
  // Producers go first, so that an op sees what its operands have folded to.
  for (size_t ordered = 0; !stack.empty();) {
    std::reverse(stack.begin() + ordered, stack.end());
    current = stack.pop_back_val();
    ordered = stack.size();
    auto found = depths.find(current);
    if (found == depths.end())
      continue;
    if (putBehindItsBody(current)) {
      ordered = stack.size();
      continue;
    }
    depth = found->second;
    depths.erase(found);
    bool isSelected =
        !isNamedIn(current, keep) && (only.empty() || isNamedIn(current, only));
    if (isSelected && failed(expandOnce()))
      return failure();
  }
  return success();
}

namespace {
struct ExpandSequences : exg::impl::ExpandSequencesPassBase<ExpandSequences> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerSequenceExpansions(registry);
  }

  void runOnOperation() override {
    if (keep.empty() && only.empty())
      shareGrowingConcats(getOperation());
    RewritePatternSet set(&getContext());
    populateEmptyTensorRemoval(set);
    populateExtentResolution(set);
    populateExtentRemoval(set);
    populateStructureExpansions(set);
    populateSliceExpansions(set);
    populateUpstreamExpansions(set);
    populateNarrowSumWidening(set);
    FrozenRewritePatternSet patterns(std::move(set));
    if (failed(
            Expander(&getContext(), patterns, keep, only).run(getOperation())))
      return signalPassFailure();
    eraseDeadOps(getOperation());
  }
};
} // namespace
