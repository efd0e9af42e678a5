//===- QuantizationExpansions.cpp - Integers that stand for reals ---------===//
//
// Each op becomes one generic. Blocks and packed pairs are read through an
// index such as `k floordiv 32`, and not through a reshape, so a product can
// take the generic into its own loops.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Expand/Broadcasting.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// The elements of the operands of a quantize or dequantize, and their
/// arithmetic.
class ScalingBody : public ImplicitLocOpBuilder {
public:
  ScalingBody(const ImplicitLocOpBuilder &builder, bool isUnsigned)
      : ImplicitLocOpBuilder(builder), isUnsigned(isUnsigned) {}

  Value dequantize(Value integer, Value scale, Value zeroPoint);
  Value quantize(Value real, Value scale, Value zeroPoint, Type type);

private:
  Value convert(Value value, Type type) {
    return convertScalarToDtype(*this, getLoc(), value, type, isUnsigned);
  }
  Value widen(Value real) {
    return convert(real, getComputeType(real.getType()));
  }

  bool isUnsigned;
};
} // namespace

Value ScalingBody::dequantize(Value integer, Value scale, Value zeroPoint) {
  Type exact = integer.getType().isInteger(32) ? getI64Type() : getI32Type();
  Value steps = convert(integer, exact);
  if (zeroPoint)
    steps = arith::SubIOp::create(*this, steps, convert(zeroPoint, exact));
  Value wideScale = widen(scale);
  Value real = arith::SIToFPOp::create(*this, wideScale.getType(), steps);
  return convert(arith::MulFOp::create(*this, real, wideScale),
                 scale.getType());
}

Value ScalingBody::quantize(Value real, Value scale, Value zeroPoint,
                            Type type) {
  Value wideReal = widen(real);
  Value steps = arith::DivFOp::create(*this, wideReal, widen(scale));
  Value offset = zeroPoint ? convert(zeroPoint, getI32Type())
                           : arith::ConstantIntOp::create(*this, 0, 32);
  // Unlike a minimum or maximum, this also replaces NaN.
  auto limit = [&](arith::CmpFPredicate isInside, int64_t integer) {
    Value distance = arith::SubIOp::create(
        *this, arith::ConstantIntOp::create(*this, integer, 32), offset);
    Value bound = arith::SIToFPOp::create(*this, steps.getType(), distance);
    steps = arith::SelectOp::create(
        *this, arith::CmpFOp::create(*this, isInside, steps, bound), steps,
        bound);
  };
  unsigned bits = type.getIntOrFloatBitWidth();
  limit(arith::CmpFPredicate::OGT, isUnsigned ? 0 : llvm::minIntN(bits));
  limit(arith::CmpFPredicate::OLT, llvm::maxIntN(bits + isUnsigned));
  Value whole = arith::FPToSIOp::create(
      *this, getI32Type(), math::RoundEvenOp::create(*this, steps));
  return convert(arith::AddIOp::create(*this, whole, offset), type);
}

template <typename Op>
static SmallVector<Value> expandScaling(Op op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  TensorSpec result =
      TensorSpec::of(op.getInput()).with(op.getType().getElementType());
  SmallVector<AffineExpr> loops =
      getLoops(op.getContext(), 0, result.shape.size());
  Extents blocks = result.shape;
  SmallVector<AffineExpr> block = loops;
  if (std::optional<uint64_t> axis = op.getAxis()) {
    auto size = static_cast<int64_t>(*op.getBlock());
    blocks[*axis] = blocks[*axis].ceilDiv(size);
    block[*axis] = block[*axis].floorDiv(size);
  }
  SmallVector<IndexedTensor> inputs{{op.getInput(), loops}};
  for (Value parameter : op.getOperands().drop_front()) {
    Extents shape = findShape(parameter);
    // An index with a division asks only for enough entries.
    for (auto [own, wanted] :
         llvm::zip(llvm::reverse(shape), llvm::reverse(blocks)))
      if (own != 1 && own.getConstant())
        builder.admit().equal(own, wanted, "a scale does not fit its tensor");
    inputs.push_back(readBroadcast(builder, parameter, blocks, block));
  }

  auto compute = [&](ImplicitLocOpBuilder &nested,
                     ValueRange elements) -> SmallVector<Value> {
    ScalingBody body(nested, op.getIsUnsigned());
    Value zeroPoint = op.getZeroPoint() ? elements[2] : nullptr;
    if constexpr (std::is_same_v<Op, DequantizeOp>)
      return {body.dequantize(elements[0], elements[1], zeroPoint)};
    else
      return {body.quantize(elements[0], elements[1], zeroPoint,
                            result.type.getElementType())};
  };
  IndexedTensor init{buildEmpty(builder, op.getLoc(), result), loops};
  return buildGeneric(builder, loops.size(), inputs, init, compute);
}

static SmallVector<Value> expandUnpack(UnpackOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  uint64_t axis = op.getAxis();
  Extents shape = findShape(op.getInput());
  shape[axis] = shape[axis] * 2;
  SmallVector<AffineExpr> loops = getLoops(op.getContext(), 0, shape.size());
  IndexedTensor bytes{op.getInput(), loops};
  bytes.indices[axis] = loops[axis].floorDiv(2);

  auto compute = [&](ImplicitLocOpBuilder &body,
                     ValueRange elements) -> SmallVector<Value> {
    auto byte = [&](int64_t value) -> Value {
      return arith::ConstantIntOp::create(body, value, 8);
    };
    Value position = linalg::IndexOp::create(body, axis);
    Value half = arith::IndexCastOp::create(
        body, body.getI8Type(),
        arith::RemUIOp::create(body, position,
                               arith::ConstantIndexOp::create(body, 2)));
    Value shifted = arith::ShRUIOp::create(
        body, elements[0], arith::MulIOp::create(body, half, byte(4)));
    Value nibble = arith::AndIOp::create(body, shifted, byte(15));
    if (op.getIsUnsigned())
      return {nibble};
    // Vectors of bytes have no arithmetic shift to extend the sign with.
    Value sign = byte(8);
    return {arith::SubIOp::create(
        body, arith::XOrIOp::create(body, nibble, sign), sign)};
  };
  IndexedTensor init{
      buildEmpty(builder, op.getLoc(), TensorSpec::fit(op.getType(), shape)),
      loops};
  return buildGeneric(builder, loops.size(), bytes, init, compute);
}

void exg::attachQuantizationSequences(MLIRContext *context) {
  attachSequences<expandScaling<DequantizeOp>, expandScaling<QuantizeOp>,
                  expandUnpack>(context);
}
