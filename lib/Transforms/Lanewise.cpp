//===- Lanewise.cpp - Running the body of a generic in lanes --------------===//

#include "Transforms/Lanewise.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::exg;

bool exg::hasLanewiseBody(linalg::GenericOp op) {
  return llvm::all_of(op.getBody()->without_terminator(), [](Operation &step) {
    return isa<arith::ConstantOp, linalg::IndexOp, tensor::ExtractOp>(step) ||
           (OpTrait::hasElementwiseMappableTraits(&step) &&
            llvm::all_of(step.getResultTypes(),
                         [](Type type) { return type.isIntOrIndexOrFloat(); }));
  });
}

void exg::relaxAccumulation(Value accumulated) {
  if (auto step = accumulated.getDefiningOp<arith::MaximumFOp>())
    step.setFastmath(step.getFastmath() | arith::FastMathFlags::nsz);
  if (auto step = accumulated.getDefiningOp<arith::MinimumFOp>())
    step.setFastmath(step.getFastmath() | arith::FastMathFlags::nsz);
  auto allow = [](auto op) {
    op.setFastmath(op.getFastmath() | arith::FastMathFlags::contract);
  };
  auto sum = accumulated.getDefiningOp<arith::AddFOp>();
  if (!sum)
    return;
  allow(sum);
  for (Value term : sum.getOperands())
    if (auto product = term.getDefiningOp<arith::MulFOp>())
      allow(product);
}
