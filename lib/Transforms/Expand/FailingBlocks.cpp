//===- FailingBlocks.cpp - Arms and loop bodies that cannot run -----------===//

#include "Transforms/Expand/FailingBlocks.h"

#include "Analysis/Capacities.h"
#include "Analysis/Estimates.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::exg;

bool exg::isInLoopOverData(Operation *op) {
  while ((op = op->getParentOp())) {
    auto counted = dyn_cast<ForOp>(op);
    if (isa<WhileOp>(op) ||
        (counted && !(isKnownOnEntry(counted.getLowerBound()) &&
                      isKnownOnEntry(counted.getUpperBound()))))
      return true;
  }
  return false;
}

std::string exg::describeFailure(AdmitOp op) {
  return AdmitOp::format(op.getMessage(),
                         llvm::map_to_vector(op.getNumbers(), [](Value number) {
                           std::optional<int64_t> value = foldScalar(number);
                           return value ? std::to_string(*value) : "?";
                         }));
}

/// Builds a value of the type and shape of `like`.
static Value buildAnyValue(ImplicitLocOpBuilder &builder, Value like) {
  if (isa<TensorType>(like.getType()))
    return buildEmpty(builder, builder.getLoc(), TensorSpec::of(like));
  return arith::ConstantOp::create(builder,
                                   builder.getZeroAttr(like.getType()));
}

static void emptyBlock(AdmitOp failing) {
  Block *block = failing->getBlock();
  Operation *terminator = block->getTerminator(),
            *last = terminator->getPrevNode();
  ImplicitLocOpBuilder builder(failing.getLoc(), terminator);
  Value no = arith::ConstantIntOp::create(builder, 0, 1);
  AdmitOp::create(builder, no, describeFailure(failing), ValueRange());
  SmallVector<Value> passed(isa<ConditionOp>(terminator) ? 1 : 0, no);
  for (Value result : block->getParentOp()->getResults())
    passed.push_back(buildAnyValue(builder, result));
  terminator->setOperands(passed);
  while (last)
    std::exchange(last, last->getPrevNode())->erase();
}

void exg::emptyFailingBlocks(GraphOp graph) {
  graph.walk<WalkOrder::PreOrder>([](Block *block) {
    Operation *owner = block->getParentOp();
    if (!isa<ForOp, IfOp, WhileOp>(owner) ||
        llvm::any_of(owner->getResultTypes(), llvm::IsaPred<TokenType>))
      return;
    auto admissions = block->getOps<AdmitOp>();
    auto failing = llvm::find_if(admissions, [](AdmitOp op) {
      return foldScalar(op.getCondition()) == 0;
    });
    if (failing != admissions.end() &&
        ((*failing)->getParentOfType<IfOp>() || isInLoopOverData(*failing)))
      emptyBlock(*failing);
  });
}
