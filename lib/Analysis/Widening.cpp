//===- Widening.cpp - Generics that only widen a tensor -------------------===//

#include "Analysis/Widening.h"

#include "Analysis/Estimates.h"
#include "Analysis/Indexing.h"
#include "IR/Sizes.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

static bool isCheapStep(Operation &step) {
  return isa<arith::AndIOp, arith::ConstantOp, arith::ExtFOp, arith::ExtSIOp,
             arith::ExtUIOp, arith::IndexCastOp, arith::MulFOp, arith::MulIOp,
             arith::ShRUIOp, arith::SIToFPOp, arith::SubFOp, arith::SubIOp,
             arith::TruncFOp, arith::UIToFPOp, arith::XOrIOp, linalg::IndexOp>(
             step) ||
         (isa<arith::RemUIOp>(step) &&
          getConstantIntValue(step.getOperand(1)) == 2);
}

static bool extendsFloats(const Widening &widening) {
  linalg::GenericOp op = widening.op;
  auto extension = widening.getElement().getDefiningOp<arith::ExtFOp>();
  return extension && op->getNumOperands() == 2 &&
         op.getBody()->getOperations().size() == 2 &&
         extension.getIn() == op.getBody()->getArgument(0) &&
         isa<TensorType>(op->getOperand(0).getType());
}

/// Whether `input` has narrow integers, and is not broadcast.
static bool holdsIntegers(const LoopNest &nest, OpOperand &input) {
  auto type = dyn_cast<IntegerType>(getElementTypeOrSelf(input.get()));
  AffineMap map =
      cast<linalg::GenericOp>(input.getOwner()).getMatchingIndexingMap(&input);
  return type && type.getWidth() > 1 && type.getWidth() <= 16 &&
         llvm::all_of(llvm::enumerate(nest.getExtents()), [&](auto loop) {
           return loop.value() == 1 || map.isFunctionOfDim(loop.index());
         });
}

static bool widensIntegers(linalg::GenericOp op) {
  constexpr size_t kMaxSteps = 20;
  if (op.getBody()->getOperations().size() > kMaxSteps ||
      !llvm::all_of(op.getBody()->without_terminator(), isCheapStep))
    return false;
  LoopNest nest = *LoopNest::get(op);
  int64_t bytes = 0;
  bool hasIntegers = false;
  for (OpOperand *input : op.getDpsInputOperands()) {
    auto type = dyn_cast<ShapedType>(input->get().getType());
    if (!type)
      continue;
    if (!canHaveByteSize(type))
      return false;
    bytes += estimateBytes(input->get());
    hasIntegers |= holdsIntegers(nest, *input);
  }
  return hasIntegers && bytes < estimateBytes(op.getResult(0));
}

std::optional<Widening> Widening::find(Value tensor) {
  auto op = tensor.getDefiningOp<linalg::GenericOp>();
  auto isNarrow = [](Type type) {
    Type element = getElementTypeOrSelf(type);
    return element.isIntOrFloat() && element.getIntOrFloatBitWidth() < 64;
  };
  if (!op || llvm::none_of(op.getInputs().getTypes(), isNarrow) ||
      !exg::isElementwise(op) ||
      !op.getRegionOutputArgs().front().use_empty() ||
      !canHaveByteSize(cast<ShapedType>(tensor.getType())))
    return std::nullopt;
  Widening widening{op};
  if (!extendsFloats(widening) && !widensIntegers(op))
    return std::nullopt;
  return widening;
}
