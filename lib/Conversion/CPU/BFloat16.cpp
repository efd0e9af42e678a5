//===- BFloat16.cpp - Rounding to bf16 exactly once -----------------------===//

#include "Conversion/CPU/BFloat16.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;

/// Rounds a large i64 to an odd multiple of 2^11, which an f64 holds exactly
/// and which rounds on to the same bf16.
static Value roundToOdd(ImplicitLocOpBuilder &builder, Value value,
                        bool isSigned) {
  constexpr int64_t kStep = int64_t{1} << 11, kExactLimit = int64_t{1} << 52;
  auto constant = [&](int64_t number) {
    return createScalarOrSplatConstant(builder, builder.getLoc(),
                                       value.getType(), number);
  };
  // Adding the mask to the low bits carries into the next unless all are zero.
  Value mask = constant(kStep - 1);
  Value carry = arith::AddIOp::create(
      builder, arith::AndIOp::create(builder, value, mask), mask);
  Value odd = arith::AndIOp::create(
      builder, arith::OrIOp::create(builder, value, carry), constant(-kStep));
  Value shifted = arith::AddIOp::create(builder, value,
                                        constant(isSigned ? kExactLimit : 0));
  Value isExact = arith::CmpIOp::create(builder, arith::CmpIPredicate::ult,
                                        shifted, constant(2 * kExactLimit));
  return arith::SelectOp::create(builder, isExact, value, odd);
}

/// By way of f32, which is how LLVM converts, a wide integer would round twice.
template <typename Op>
static LogicalResult convertThroughDouble(Op op, PatternRewriter &rewriter) {
  constexpr unsigned kSinglePrecision = 24;
  Value value = op.getIn();
  unsigned width = getElementTypeOrSelf(value).getIntOrFloatBitWidth();
  if (!getElementTypeOrSelf(op.getType()).isBF16() || width <= kSinglePrecision)
    return failure();
  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  if (width == 64)
    value = roundToOdd(builder, value, std::is_same_v<Op, arith::SIToFPOp>);
  Type wide = builder.getF64Type();
  if (auto vector = dyn_cast<VectorType>(op.getType()))
    wide = vector.clone(wide);
  rewriter.replaceOpWithNewOp<arith::TruncFOp>(
      op, op.getType(), Op::create(builder, wide, value));
  return success();
}

void exg::populateBFloat16Conversions(RewritePatternSet &patterns) {
  patterns.add(convertThroughDouble<arith::SIToFPOp>)
      .add(convertThroughDouble<arith::UIToFPOp>);
}

/// LLVM calls these to round to bf16, and C runtimes before GCC 13 lack them.
/// An f64 first goes to the nearest odd f32, so that it is rounded only once.
static constexpr StringLiteral kBFloat16Helpers = R"mlir(
llvm.func weak hidden @__truncsfbf2(%x: f32) -> bf16 {
  %one = arith.constant 1 : i32
  %shift = arith.constant 16 : i32
  %half = arith.constant 0x7fff : i32
  %quiet = arith.constant 0x7fc00000 : i32
  %bits = arith.bitcast %x : f32 to i32
  %high = arith.shrui %bits, %shift : i32
  %odd = arith.andi %high, %one : i32
  %bias = arith.addi %half, %odd : i32
  %rounded = arith.addi %bits, %bias : i32
  %nan = arith.cmpf uno, %x, %x : f32
  %chosen = arith.select %nan, %quiet, %rounded : i32
  %top = arith.shrui %chosen, %shift : i32
  %short = arith.trunci %top : i32 to i16
  %result = arith.bitcast %short : i16 to bf16
  llvm.return %result : bf16
}
llvm.func weak hidden @__truncdfbf2(%x: f64) -> bf16 {
  %near = arith.truncf %x : f64 to f32
  %back = arith.extf %near : f32 to f64
  %size = math.absf %x : f64
  %backSize = math.absf %back : f64
  %grew = arith.cmpf ogt, %backSize, %size : f64
  %inexact = arith.cmpf one, %back, %x : f64
  %step = arith.extui %grew : i1 to i32
  %sticky = arith.extui %inexact : i1 to i32
  %bits = arith.bitcast %near : f32 to i32
  %cut = arith.subi %bits, %step : i32
  %odd = arith.ori %cut, %sticky : i32
  %single = arith.bitcast %odd : i32 to f32
  %result = llvm.call @__truncsfbf2(%single) : (f32) -> bf16
  llvm.return %result : bf16
})mlir";

LogicalResult exg::defineBFloat16Helpers(ModuleOp module) {
  WalkResult search = module.walk([](Operation *op) {
    return WalkResult(
        success(llvm::none_of(op->getResultTypes(), [](Type type) {
          return getElementTypeOrSelf(type).isBF16();
        })));
  });
  if (!search.wasInterrupted() || module.lookupSymbol("__truncsfbf2"))
    return success();
  return parseSourceString(kBFloat16Helpers, module.getBody(),
                           ParserConfig(module.getContext()));
}
