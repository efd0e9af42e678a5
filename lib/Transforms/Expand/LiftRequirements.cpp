//===- LiftRequirements.cpp - Checking ahead of a computation -------------===//
//
// A kernel must be pure, so an `exg.require` cannot stay in the body of a
// generic. It first leaves the `scf` ops around it, whose results then tell
// whether its condition held. It then leaves the generic, for a second one that
// only evaluates the condition:
//
//   generic { require %c; ... }    =>    %all = generic { and of all %c }
//                                        require %all
//                                        generic { ... }
//
// The body runs ahead of the check that it held, so its indices and divisors
// must be clamped already.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Expand/LiftRequirements.h"

#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

static bool isAmongStructure(Operation *op) {
  while ((op = op->getParentOp()) && !isa<FunctionOpInterface>(op))
    if (!isa_and_present<ExgDialect, scf::SCFDialect>(op->getDialect()))
      return false;
  return true;
}

/// Returns the generic that `op` can be lifted out of, if it lies in one.
static linalg::GenericOp findGenericToLeave(RequireOp op) {
  Operation *parent = op->getParentOp();
  while (isa<scf::ForOp, scf::IfOp, scf::WhileOp>(parent))
    parent = parent->getParentOp();
  return parent->getNumResults() != 0 && isAmongStructure(parent)
             ? dyn_cast<linalg::GenericOp>(parent)
             : nullptr;
}

LogicalResult exg::checkLiftable(ModuleOp module) {
  WalkResult walk = module.walk([](RequireOp op) -> WalkResult {
    if (isAmongStructure(op) || findGenericToLeave(op))
      return WalkResult::advance();
    return emitError(op.getLoc(),
                     "this assertion is not supported: inside a linalg op it "
                     "may lie in an scf.if, scf.for or scf.while, but in no "
                     "other region");
  });
  return failure(walk.wasInterrupted());
}

/// Makes the condition a further result of `branch`, true in the other arm.
static void liftOutOf(scf::IfOp branch, RequireOp op) {
  IRRewriter rewriter(branch);
  Location loc = op.getLoc();
  Value always = arith::ConstantIntOp::create(rewriter, loc, 1, 1);
  SmallVector<Type> types(branch.getResultTypes());
  types.push_back(always.getType());
  auto extended = scf::IfOp::create(rewriter, branch.getLoc(), types,
                                    branch.getCondition());
  for (auto [from, to] :
       llvm::zip(branch->getRegions(), extended->getRegions())) {
    to.takeBody(from);
    scf::IfOp::ensureTerminator(to, rewriter, loc);
    Operation *yield = to.front().getTerminator();
    yield->insertOperands(yield->getNumOperands(), op->getParentRegion() == &to
                                                       ? op.getCondition()
                                                       : always);
  }
  rewriter.replaceOp(branch, extended.getResults().drop_back());
  op.getConditionMutable().set(extended.getResults().back());
  op->moveAfter(extended);
}

/// Carries whether the condition has held on every trip of `loop`.
static void liftOutOf(scf::ForOp loop, RequireOp op) {
  IRRewriter rewriter(loop);
  Value always = arith::ConstantIntOp::create(rewriter, op.getLoc(), 1, 1);
  auto accumulate = [&](OpBuilder &body, Location loc,
                        ArrayRef<BlockArgument> held) -> SmallVector<Value> {
    return {arith::AndIOp::create(body, loc, held.front(), op.getCondition())};
  };
  Operation *extended = *loop.replaceWithAdditionalYields(
      rewriter, always, /*replaceInitOperandUsesInLoop=*/false, accumulate);
  op.getConditionMutable().set(extended->getResults().back());
  op->moveAfter(extended);
}

/// Carries the same through `loop`, and ends it once the condition has failed:
/// on clamped values it might never end.
static void liftOutOf(scf::WhileOp loop, RequireOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), loop);
  Value always = arith::ConstantIntOp::create(builder, 1, 1);
  SmallVector<Value> inits(loop.getInits());
  SmallVector<Type> types(loop.getResultTypes());
  inits.push_back(always);
  types.push_back(always.getType());
  auto extended = scf::WhileOp::create(builder, loop.getLoc(), types, inits);
  for (auto [from, to] :
       llvm::zip_equal(loop->getRegions(), extended->getRegions())) {
    to.takeBody(from);
    Operation *end = to.front().getTerminator();
    builder.setInsertionPoint(end);
    Value held = to.addArgument(always.getType(), op.getLoc());
    if (op->getParentRegion() == &to)
      held = arith::AndIOp::create(builder, held, op.getCondition());
    end->insertOperands(end->getNumOperands(), held);
    if (auto test = dyn_cast<scf::ConditionOp>(end))
      test.getConditionMutable().set(
          arith::AndIOp::create(builder, test.getCondition(), held));
  }
  IRRewriter(builder).replaceOp(loop, extended.getResults().drop_back());
  op.getConditionMutable().set(extended.getResults().back());
  op->moveAfter(extended);
}

static bool dependsOnAccumulator(linalg::GenericOp generic, Value value) {
  if (generic.getNumReductionLoops() == 0)
    return false;
  llvm::SmallDenseSet<Value> accumulated(llvm::from_range,
                                         generic.getRegionOutputArgs());
  for (Operation &step : *generic.getBody())
    step.walk([&](Operation *nested) {
      if (llvm::any_of(nested->getOperands(), [&](Value operand) {
            return accumulated.contains(operand);
          }))
        accumulated.insert_range(step.getResults());
    });
  return accumulated.contains(value);
}

/// Clones the body of `generic` for `arguments`, without its requirements.
static IRMapping recompute(OpBuilder &builder, linalg::GenericOp generic,
                           ValueRange arguments) {
  IRMapping mapping;
  mapping.map(generic.getBody()->getArguments(), arguments);
  for (Operation &step : generic.getBody()->without_terminator())
    builder.clone(step, mapping)->walk([](RequireOp other) { other.erase(); });
  return mapping;
}

/// Repeats the reduction with a further result that tells, for each element,
/// whether `condition` held on every trip.
static Value buildHeldThroughout(OpBuilder &builder, linalg::GenericOp generic,
                                 Value condition) {
  Location loc = condition.getLoc();
  SmallVector<Value> inits(generic.getDpsInits());
  SmallVector<AffineMap> maps = generic.getIndexingMapsArray();
  TensorSpec flags = TensorSpec::of(inits.back()).with(builder.getI1Type());
  inits.push_back(buildFill(builder, loc, flags,
                            arith::ConstantIntOp::create(builder, loc, 1, 1)));
  maps.push_back(AffineMap(maps.back()));
  auto buildBody = [&](OpBuilder &body, Location, ValueRange arguments) {
    IRMapping mapping = recompute(body, generic, arguments);
    Value held = arith::AndIOp::create(body, loc, arguments.back(),
                                       mapping.lookupOrDefault(condition));
    Operation *yield = body.clone(generic.getBody()->back(), mapping);
    yield->insertOperands(yield->getNumOperands(), held);
  };
  return linalg::GenericOp::create(builder, loc, TypeRange(ValueRange(inits)),
                                   generic.getInputs(), inits, maps,
                                   generic.getIteratorTypesArray(), buildBody)
      .getResults()
      .back();
}

/// Evaluates the condition for all trips of `generic` before it runs.
static void liftOutOf(linalg::GenericOp generic, RequireOp op) {
  OpBuilder builder(generic);
  Value condition = op.getCondition(), all;
  if (dependsOnAccumulator(generic, condition)) {
    Value held = buildHeldThroughout(builder, generic, condition);
    all = buildAllOf(
        builder, op.getLoc(), held,
        builder.getMultiDimIdentityMap(
            cast<ShapedType>(held.getType()).getRank()),
        [](OpBuilder &, ValueRange elements) { return elements.front(); });
  } else {
    all = buildAllOf(
        builder, op.getLoc(), generic->getOperands(),
        generic.getIndexingMapsArray(),
        [&](OpBuilder &body, ValueRange elements) {
          return recompute(body, generic, elements).lookupOrDefault(condition);
        });
  }
  op.getConditionMutable().set(all);
  op->moveBefore(generic);
}

LogicalResult exg::dissolve(KernelOp kernel) {
  if (kernel.getNumResults() == 0)
    return kernel.emitOpError("is on buffers, so it cannot check a condition");
  IRRewriter rewriter(kernel);
  Operation *yield = kernel.getBody()->getTerminator();
  rewriter.inlineBlockBefore(kernel.getBody(), kernel, kernel.getInputs());
  rewriter.replaceOp(kernel, yield->getOperands());
  rewriter.eraseOp(yield);
  return success();
}

LogicalResult exg::liftRequirements(ModuleOp module) {
  SmallVector<RequireOp> requirements;
  module.walk([&](RequireOp op) { requirements.push_back(op); });
  // All loops must end on any failure before one is computed ahead.
  for (RequireOp op : requirements)
    while (findGenericToLeave(op) && !isa<linalg::GenericOp>(op->getParentOp()))
      TypeSwitch<Operation *>(op->getParentOp())
          .Case<scf::ForOp, scf::IfOp, scf::WhileOp>(
              [&](auto parent) { liftOutOf(parent, op); });
  for (RequireOp op : requirements) {
    if (linalg::GenericOp generic = findGenericToLeave(op))
      liftOutOf(generic, op);
    while (auto kernel = op->getParentOfType<KernelOp>())
      if (failed(dissolve(kernel)))
        return failure();
  }
  return success();
}
