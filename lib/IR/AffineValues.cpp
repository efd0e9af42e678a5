//===- AffineValues.cpp - Affine expressions on integers ------------------===//

#include "IR/AffineValues.h"

#include "llvm/Support/MathExtras.h"

using namespace mlir;

int64_t exg::evaluate(AffineExpr expr, ArrayRef<int64_t> values,
                      unsigned numDims) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return values[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return values[numDims + symbol.getPosition()];
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  auto binary = cast<AffineBinaryOpExpr>(expr);
  int64_t lhs = evaluate(binary.getLHS(), values, numDims),
          rhs = evaluate(binary.getRHS(), values, numDims);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return static_cast<uint64_t>(lhs) + rhs;
  case AffineExprKind::Mul:
    return static_cast<uint64_t>(lhs) * rhs;
  case AffineExprKind::Mod:
    return llvm::mod(lhs, rhs);
  case AffineExprKind::FloorDiv:
    return llvm::divideFloorSigned(lhs, rhs);
  default:
    return llvm::divideCeilSigned(lhs, rhs);
  }
}
