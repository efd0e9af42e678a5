//===- Contraction.cpp - Reductions that combine several inputs -----------===//

#include "Analysis/Contraction.h"

#include "Analysis/Sums.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the multiplication whose results `op` adds up.
static Operation *findMultiplication(linalg::GenericOp op) {
  Operation *sum = findAssociativeCombiner(op);
  if (!isa_and_present<arith::AddFOp, arith::AddIOp>(sum))
    return nullptr;
  bool isFirst = sum->getOperand(0) == op.getRegionOutputArgs().front();
  Operation *term = sum->getOperand(isFirst ? 1 : 0).getDefiningOp();
  return isa_and_present<arith::MulFOp, arith::MulIOp>(term) &&
                 term->getBlock() == sum->getBlock()
             ? term
             : nullptr;
}

/// Returns nothing unless `value` comes from the inputs by arithmetic alone.
static std::optional<Contraction::Factor> readFactor(linalg::GenericOp op,
                                                     Value value) {
  Contraction::Factor factor{value, llvm::SmallBitVector(op.getNumLoops())};
  SetVector<Value> needed;
  needed.insert(value);
  for (unsigned next = 0; next < needed.size(); ++next) {
    Value part = needed[next];
    Operation *step = part.getDefiningOp();
    if (part.getParentBlock() != op.getBody())
      continue;
    if (isa_and_present<linalg::IndexOp, tensor::ExtractOp>(step))
      return std::nullopt;
    if (step) {
      needed.insert_range(step->getOperands());
      continue;
    }
    OpOperand *input = op.getMatchingOpOperand(cast<BlockArgument>(part));
    factor.loops |=
        getUnusedDimsBitVector(op.getMatchingIndexingMap(input)).flip();
  }
  return factor;
}

/// Takes the factors before they are widened to f32, if both are half floats.
static void keepNarrow(Value &left, Value &right) {
  auto first = left.getDefiningOp<arith::ExtFOp>();
  auto second = right.getDefiningOp<arith::ExtFOp>();
  if (first && second && left.getType().isF32() &&
      isa<Float16Type, BFloat16Type>(first.getIn().getType()) &&
      first.getIn().getType() == second.getIn().getType())
    std::tie(left, right) = std::pair(first.getIn(), second.getIn());
}

static SmallVector<Contraction::Factor, 2> findFactors(linalg::GenericOp op) {
  Operation *multiplication = findMultiplication(op);
  if (!multiplication)
    return {};
  auto left = readFactor(op, multiplication->getOperand(0));
  auto right = readFactor(op, multiplication->getOperand(1));
  if (!left || !right)
    return {};
  keepNarrow(left->value, right->value);
  return {*left, *right};
}

std::optional<Contraction> Contraction::find(Operation *op) {
  std::optional<LoopNest> nest = LoopNest::get(op);
  if (!nest || op->getNumResults() != 1)
    return std::nullopt;
  auto generic = cast<linalg::GenericOp>(op);
  Contraction contraction{generic, *nest};
  for (OpOperand *input : generic.getDpsInputOperands())
    if (llvm::any_of(nest->getReductionLoops(), [&](unsigned loop) {
          return generic.getMatchingIndexingMap(input).isFunctionOfDim(loop);
        }))
      contraction.reducedInputs.push_back(input);
  if (contraction.reducedInputs.size() < 2)
    return std::nullopt;
  contraction.factors = findFactors(generic);
  return contraction;
}

bool Contraction::isPlainSumOfProducts() const {
  Block &body = op->getRegion(0).front();
  // The two steps and the yield.
  return !factors.empty() && body.getOperations().size() == 3 &&
         factors[0].value != factors[1].value &&
         llvm::all_of(factors, [&](const Factor &factor) {
           return llvm::is_contained(body.getArguments(), factor.value);
         });
}
