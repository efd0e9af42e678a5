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

std::optional<Contraction::Factor>
Contraction::Factor::read(linalg::GenericOp op, Value value) {
  Factor factor{value, llvm::SmallBitVector(op.getNumLoops()), {}};
  SetVector<Value> needed;
  needed.insert(value);
  for (unsigned next = 0; next < needed.size(); ++next) {
    Value part = needed[next];
    Operation *step = part.getDefiningOp();
    if (part.getParentBlock() != op.getBody())
      continue;
    if (step && (isa<tensor::ExtractOp>(step) || step->getNumRegions() != 0))
      return std::nullopt;
    if (step) {
      if (auto loop = dyn_cast<linalg::IndexOp>(step))
        factor.loops.set(loop.getDim());
      needed.insert_range(step->getOperands());
      continue;
    }
    OpOperand *input = op.getMatchingOpOperand(cast<BlockArgument>(part));
    factor.loops |= ~getUnusedDimsBitVector(op.getMatchingIndexingMap(input));
    if (isa<ShapedType>(input->get().getType()))
      factor.inputs.push_back(input);
  }
  return factor;
}

static void findFactors(Contraction &contraction) {
  linalg::GenericOp op = contraction.op;
  Operation *multiplication = findMultiplication(op);
  if (!multiplication)
    return;
  auto left = Contraction::Factor::read(op, multiplication->getOperand(0));
  auto right = Contraction::Factor::read(op, multiplication->getOperand(1));
  if (!left || !right)
    return;
  contraction.multiplication = multiplication;
  contraction.factors = {*left, *right};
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
  findFactors(contraction);
  return contraction;
}

bool Contraction::variesAlong(Value value, unsigned loop) const {
  return value && Factor::read(op, value)->loops.test(loop);
}

bool Contraction::variesAlongDepth(Value value) const {
  return llvm::any_of(nest.getReductionLoops(),
                      [&](unsigned loop) { return variesAlong(value, loop); });
}

std::optional<int64_t> Contraction::countTerms() const {
  Extent terms = 1;
  for (unsigned loop : nest.getReductionLoops())
    terms = terms * nest.getExactExtents()[loop];
  return terms.getConstant();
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
