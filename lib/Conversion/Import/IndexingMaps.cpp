//===- IndexingMaps.cpp - Checking that linalg ops stay in bounds ---------===//
//
// Upstream's verifier tries only the first and the last iteration, which says
// little about a map that reverses a loop or takes a remainder.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Import/Steps.h"
#include "IR/AffineValues.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;

static bool hasPositiveDivisors(AffineExpr index) {
  bool positive = true;
  index.walk([&](AffineExpr expr) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
    if (!binary || expr.getKind() == AffineExprKind::Add ||
        expr.getKind() == AffineExprKind::Mul)
      return;
    auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
    positive &= divisor && divisor.getValue() > 0;
  });
  return positive;
}

/// Returns a range that holds all values of `expr`, though maybe not tightly.
static std::pair<double, double> estimateRange(AffineExpr expr,
                                               ArrayRef<int64_t> loops) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return {constant.getValue(), constant.getValue()};
  if (auto loop = dyn_cast<AffineDimExpr>(expr))
    return {0, loops[loop.getPosition()] - 1};
  auto binary = cast<AffineBinaryOpExpr>(expr);
  auto [low, high] = estimateRange(binary.getLHS(), loops);
  auto [rhs, rhsHigh] = estimateRange(binary.getRHS(), loops);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return {low + rhs, high + rhsHigh};
  case AffineExprKind::Mul:
    return std::minmax({low * rhs, high * rhs});
  case AffineExprKind::Mod:
    return {0, rhs - 1};
  default:
    return {std::floor(low / rhs), expr.getKind() == AffineExprKind::CeilDiv
                                       ? std::ceil(high / rhs)
                                       : std::floor(high / rhs)};
  }
}

/// Whether `index` is known to lie in [0, extent) on every iteration.
static bool staysWithin(AffineExpr index, ArrayRef<int64_t> loops,
                        int64_t extent) {
  if (!hasPositiveDivisors(index))
    return false;
  // Open extents are checked on entry.
  if (ShapedType::isDynamic(extent) || ShapedType::isDynamicShape(loops))
    return true;
  if (auto [low, high] = estimateRange(index, loops); low >= 0 && high < extent)
    return true;

  constexpr int kMaxTries = 1 << 20;
  SmallVector<int64_t> at(loops.size(), 0);
  for (int tries = 0; tries < kMaxTries; ++tries) {
    if (int64_t value = exg::evaluate(index, at, at.size());
        value < 0 || value >= extent)
      return false;
    size_t loop = 0;
    while (loop < at.size() &&
           (!index.isFunctionOfDim(loop) || ++at[loop] == loops[loop]))
      at[loop++] = 0;
    if (loop == at.size())
      return true;
  }
  return false;
}

static LogicalResult checkMaps(linalg::LinalgOp op) {
  SmallVector<int64_t> loops = op.getStaticLoopRanges();
  if (llvm::is_contained(loops, 0))
    return success();
  for (OpOperand &operand : op->getOpOperands())
    for (auto [dim, index, extent] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults(),
                         op.getShape(&operand)))
      if (!staysWithin(index, loops, extent))
        return op->emitOpError()
               << "may index dimension " << dim << " of operand #"
               << operand.getOperandNumber() << " outside [0, " << extent
               << "), or divides by a number that is not positive";
  return success();
}

LogicalResult exg::checkIndexingMaps(ModuleOp module) {
  WalkResult walk = module.walk(
      [](linalg::LinalgOp op) { return WalkResult(checkMaps(op)); });
  return failure(walk.wasInterrupted());
}
