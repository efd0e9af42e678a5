//===- HalfFloats.cpp - Rounding to f16 and bf16 exactly once -------------===//
//
// Rounding to nearest twice can differ from rounding once: the first may land
// exactly halfway for the second. So where a conversion goes by way of `f32`,
// that step rounds *to odd*: it cuts, and sets the last bit if anything was
// lost.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Lowering/HalfFloats.h"

#include "CodeGen/Elements/Index.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace mlir::exg;

static constexpr unsigned kSingleDigits = 24, kDoubleDigits = 53;

static Value buildConstant(ImplicitLocOpBuilder &builder, Value like,
                           int64_t number) {
  return createScalarOrSplatConstant(builder, builder.getLoc(), like.getType(),
                                     number);
}

/// Clears the low `count` bits of `value`, and sets the next if any was set.
/// Unlike rounding to nearest, this does not change a later, coarser rounding.
static Value roundToOdd(ImplicitLocOpBuilder &builder, Value value,
                        unsigned count) {
  int64_t step = int64_t{1} << count;
  Value mask = buildConstant(builder, value, step - 1);
  Value carry = arith::AddIOp::create(
      builder, arith::AndIOp::create(builder, value, mask), mask);
  Value sticky = arith::OrIOp::create(builder, value, carry);
  return arith::AndIOp::create(builder, sticky,
                               buildConstant(builder, value, -step));
}

static Value truncateToOddSingle(ImplicitLocOpBuilder &builder, Value wide) {
  Value bits = arith::BitcastOp::create(
      builder, withElement(wide, builder.getI64Type()), wide);
  Value odd = arith::BitcastOp::create(
      builder, wide.getType(),
      roundToOdd(builder, bits, kDoubleDigits - kSingleDigits));
  return arith::TruncFOp::create(builder,
                                 withElement(wide, builder.getF32Type()), odd);
}

/// LLVM would call a helper that not every process has loaded.
static LogicalResult convertDoubleToHalf(arith::TruncFOp op,
                                         PatternRewriter &rewriter) {
  if (!getElementTypeOrSelf(op.getIn()).isF64() ||
      !getElementTypeOrSelf(op.getType()).isF16() || op.getRoundingmode())
    return failure();
  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  rewriter.replaceOpWithNewOp<arith::TruncFOp>(
      op, op.getType(), truncateToOddSingle(builder, op.getIn()));
  return success();
}

/// LLVM converts an integer by way of the nearest f32, which rounds a wide one
/// twice. This goes by way of the odd f64 and the odd f32.
template <typename Op>
static LogicalResult convertWideInteger(Op op, PatternRewriter &rewriter) {
  Value value = op.getIn();
  unsigned width = getElementTypeOrSelf(value).getIntOrFloatBitWidth();
  if (!getElementTypeOrSelf(op.getType()).isBF16() || width <= kSingleDigits)
    return failure();
  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  if (width == 64) {
    constexpr int64_t kExact = int64_t{1} << (kDoubleDigits - 1);
    Value shifted = arith::AddIOp::create(
        builder, value,
        buildConstant(builder, value,
                      std::is_same_v<Op, arith::SIToFPOp> ? kExact : 0));
    Value isExact =
        arith::CmpIOp::create(builder, arith::CmpIPredicate::ult, shifted,
                              buildConstant(builder, value, 2 * kExact));
    value =
        arith::SelectOp::create(builder, isExact, value,
                                roundToOdd(builder, value, 64 - kDoubleDigits));
  }
  Value wide =
      Op::create(builder, withElement(value, builder.getF64Type()), value);
  rewriter.replaceOpWithNewOp<arith::TruncFOp>(
      op, op.getType(), truncateToOddSingle(builder, wide));
  return success();
}

void exg::populateHalfFloatConversions(RewritePatternSet &patterns) {
  patterns.add(convertDoubleToHalf)
      .add(convertWideInteger<arith::SIToFPOp>)
      .add(convertWideInteger<arith::UIToFPOp>);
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
