//===- WideProducts.cpp - The middle of a product of 32-bit lanes ---------===//
//
// Fixed-point scaling takes 32 bits from the middle of a product of 64. As it
// is written, that widens two vectors and narrows one, which takes many
// shuffles. x86 multiplies the even lanes where they lie, and so the odd ones
// after a shift. Helium has no lanes of 64 bits, but an instruction for the
// upper half.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/WideProducts.h"

#include "CodeGen/Elements/Index.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
struct WideProduct {
  static std::optional<WideProduct> find(arith::TruncIOp op);

  /// Each is a vector or a scalar. The second may be a constant of 64 bits.
  Value left, right;
  /// The addend is 0, or half of what the shift drops.
  int64_t addend, shift;
};

class ProductBuilder : public LaneBuilder {
public:
  using LaneBuilder::LaneBuilder;

  Value buildFromEvenLanes(const WideProduct &product);
  Value buildFromHalves(const WideProduct &product);

private:
  template <typename Op>
  Value apply(Value vector, int64_t number) {
    return create<Op>(vector, createScalarOrSplatConstant(
                                  builder, loc, vector.getType(), number));
  }
};
} // namespace

static Value skipBroadcast(Value value) {
  auto broadcast = value.getDefiningOp<vector::BroadcastOp>();
  return broadcast && broadcast.getSourceType().isInteger()
             ? broadcast.getSource()
             : value;
}

static Value findExtended(Value wide) {
  auto extension = skipBroadcast(wide).getDefiningOp<arith::ExtSIOp>();
  if (extension && getElementTypeOrSelf(extension.getIn()).isInteger(32))
    return extension.getIn();
  return nullptr;
}

static std::optional<int64_t> findNumber(Value value) {
  return getConstantIntValue(skipBroadcast(value));
}

std::optional<WideProduct> WideProduct::find(arith::TruncIOp op) {
  auto shifted = op.getIn().getDefiningOp<arith::ShRUIOp>();
  if (!shifted || !getElementTypeOrSelf(op).isInteger(32) ||
      !getElementTypeOrSelf(shifted).isInteger(64))
    return std::nullopt;
  auto sum = shifted.getLhs().getDefiningOp<arith::AddIOp>();
  auto product =
      (sum ? sum.getLhs() : shifted.getLhs()).getDefiningOp<arith::MulIOp>();
  if (!product)
    return std::nullopt;
  WideProduct found{findExtended(product.getLhs()),
                    findExtended(product.getRhs()),
                    sum ? findNumber(sum.getRhs()).value_or(-1) : 0,
                    findNumber(shifted.getRhs()).value_or(0)};
  if (llvm::isInt<32>(findNumber(product.getRhs()).value_or(INT64_MAX)))
    found.right = skipBroadcast(product.getRhs());
  bool fits =
      found.left && found.right && found.shift > 1 && found.shift < 32 &&
      (found.addend == 0 || found.addend == int64_t{1} << (found.shift - 1));
  return fits ? std::optional(found) : std::nullopt;
}

Value ProductBuilder::buildFromEvenLanes(const WideProduct &product) {
  auto words = getVectorType(builder.getI32Type());
  auto pairs = VectorType::get(lanes / 2, builder.getI64Type());
  auto multiply = [&](bool isOdd) {
    auto extend = [&](Value factor) {
      factor = broadcast(factor);
      if (isOdd)
        factor = create<vector::ShuffleOp>(
            factor, factor,
            llvm::map_to_vector(llvm::seq(lanes),
                                [](int64_t lane) { return lane | 1; }));
      Value both = create<vector::BitCastOp>(pairs, factor);
      return apply<arith::ShRSIOp>(apply<arith::ShLIOp>(both, 32), 32);
    };
    Value left = extend(product.left), right = extend(product.right);
    Value sum = apply<arith::AddIOp>(create<arith::MulIOp>(left, right),
                                     product.addend);
    return create<vector::BitCastOp>(
        words, isOdd ? apply<arith::ShLIOp>(sum, 32 - product.shift)
                     : apply<arith::ShRUIOp>(sum, product.shift));
  };
  Value even = multiply(/*isOdd=*/false), odd = multiply(/*isOdd=*/true);
  return create<vector::ShuffleOp>(
      even, odd, llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
        return lane + lane % 2 * lanes;
      }));
}

Value ProductBuilder::buildFromHalves(const WideProduct &product) {
  Value left = broadcast(product.left), right = broadcast(product.right);
  Value isUnsigned = create<arith::ConstantIntOp>(0, 32);
  Value high = create<LLVM::CallIntrinsicOp>(
                   left.getType(), builder.getStringAttr("llvm.arm.mve.vmulh"),
                   ValueRange{left, right, isUnsigned})
                   .getResult(0);
  Value halves = apply<arith::ShRUIOp>(create<arith::MulIOp>(left, right),
                                       product.shift - 1);
  Value low = apply<arith::ShRUIOp>(
      apply<arith::AddIOp>(halves, product.addend != 0), 1);
  return create<arith::AddIOp>(apply<arith::ShLIOp>(high, 32 - product.shift),
                               low);
}

void exg::rewriteWideProducts(Operation *kernel,
                              const TargetDescription &target) {
  if (target.wideProducts == WideProducts::Plain)
    return;
  kernel->walk([&](arith::TruncIOp op) {
    auto type = dyn_cast<VectorType>(op.getType());
    bool hasEvenLanes = target.wideProducts == WideProducts::EvenLanes;
    if (!type ||
        (hasEvenLanes ? type.getNumElements() % 2 != 0
                      : 4 * type.getNumElements() != target.vectorBytes))
      return;
    std::optional<WideProduct> product = WideProduct::find(op);
    if (!product)
      return;
    OpBuilder builder(op);
    ProductBuilder lanes(builder, op.getLoc(), type.getNumElements());
    if (product->right.getType().isInteger(64))
      product->right =
          lanes.create<arith::TruncIOp>(builder.getI32Type(), product->right);
    op.replaceAllUsesWith(hasEvenLanes ? lanes.buildFromEvenLanes(*product)
                                       : lanes.buildFromHalves(*product));
  });
}
