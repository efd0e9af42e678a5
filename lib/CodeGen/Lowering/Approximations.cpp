//===- Approximations.cpp - Math functions as arithmetic ------------------===//

#include "CodeGen/Lowering/Approximations.h"

#include "CodeGen/Lowering/Functions.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::exg;

using namespace mlir::exg::reals;

/// Builds `near`, but for a huge `x` the C library's `Exact`.
template <typename Exact>
static Value buildUnlessHuge(Real x, Real near) {
  Value isHuge = x.abs() > kLargestAngle, hasHuge = isHuge;
  if (isa<VectorType>(isHuge.getType()))
    hasHuge = x.create<vector::ReductionOp>(vector::CombiningKind::OR, isHuge);
  auto mix = [&](OpBuilder &arm, Location loc) {
    // No lane's result may depend on its neighbours.
    Value mixed = arith::SelectOp::create(
        arm, loc, isHuge, Exact::create(arm, loc, x.value), near.value);
    scf::YieldOp::create(arm, loc, mixed);
  };
  auto keep = [&](OpBuilder &arm, Location loc) {
    scf::YieldOp::create(arm, loc, near.value);
  };
  return scf::IfOp::create(*x.builder, hasHuge, mix, keep).getResult(0);
}

namespace {

class Approximations {
public:
  explicit Approximations(RewritePatternSet &patterns) : patterns(patterns) {}

  template <typename Op, auto Function, typename Exact = void>
  Approximations &add() {
    names.insert(Op::getOperationName());
    patterns.add(replace<Op, Function, Exact>);
    return *this;
  }
  void addWidening() {
    populateMathF32ExpansionPatterns(
        patterns, [&](StringRef name) { return names.contains(name); });
  }

private:
  template <typename Op, auto Function, typename Exact>
  static LogicalResult replace(Op op, PatternRewriter &rewriter) {
    Type element = getElementTypeOrSelf(op);
    if (!(element.isF32() || element.isF64()) ||
        (!std::is_void_v<Exact> && !LLVM::isCompatibleType(op.getType())))
      return failure();
    ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
    Real x(builder, op->getOperand(0));
    if constexpr (Op::template hasTrait<OpTrait::NOperands<2>::Impl>())
      rewriter.replaceOp(op, Function(x, x.with(op->getOperand(1))).value);
    else if constexpr (std::is_void_v<Exact>)
      rewriter.replaceOp(op, Function(x).value);
    else
      rewriter.replaceOp(op, buildUnlessHuge<Exact>(x, Function(x)));
    return success();
  }

  RewritePatternSet &patterns;
  llvm::StringSet<> names;
};
} // namespace

/// For one number the C library's `pow` needs fewer steps, as it has tables.
static LogicalResult callLibraryPower(math::PowFOp op,
                                      PatternRewriter &rewriter) {
  if (!bitEnumContainsAll(op.getFastmath(), arith::FastMathFlags::afn) ||
      !isa<Float32Type, Float64Type>(op.getType()))
    return failure();
  rewriter.replaceOpWithNewOp<LLVM::PowOp>(op, op.getLhs(), op.getRhs());
  return success();
}

void exg::populateApproximations(RewritePatternSet &patterns) {
  patterns.add(callLibraryPower, /*benefit=*/2);
  Approximations(patterns)
      .add<math::AcosOp, reals::acos>()
      .add<math::AcoshOp, reals::acosh>()
      .add<math::AsinOp, reals::asin>()
      .add<math::AsinhOp, reals::asinh>()
      .add<math::Atan2Op, reals::atan2>()
      .add<math::AtanOp, reals::atan>()
      .add<math::AtanhOp, reals::atanh>()
      .add<math::CbrtOp, reals::cbrt>()
      .add<math::CosOp, reals::cos, LLVM::CosOp>()
      .add<math::CoshOp, reals::cosh>()
      .add<math::ErfOp, reals::erf>()
      .add<math::ErfcOp, reals::erfc>()
      .add<math::Exp2Op, reals::exp2>()
      .add<math::ExpM1Op, reals::expm1>()
      .add<math::ExpOp, reals::exp>()
      .add<math::Log10Op, reals::log10>()
      .add<math::Log1pOp, reals::log1p>()
      .add<math::Log2Op, reals::log2>()
      .add<math::LogOp, reals::log>()
      .add<math::PowFOp, reals::pow>()
      .add<math::SinOp, reals::sin, LLVM::SinOp>()
      .add<math::SinhOp, reals::sinh>()
      .add<math::TanOp, reals::tan, LLVM::TanOp>()
      .add<math::TanhOp, reals::tanh>()
      .addWidening();
}
