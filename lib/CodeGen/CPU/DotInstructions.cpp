//===- DotInstructions.cpp - The target's dot products of bytes -----------===//
//
// LLVM does not find these instructions in plain arithmetic, and upstream's
// dialects lack most of them, so this calls their intrinsics.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/DotInstructions.h"

#include "Analysis/DotProduct.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::exg;

static Value call(LaneBuilder &builder, const Twine &name, Type type,
                  ValueRange operands) {
  return builder
      .create<LLVM::CallIntrinsicOp>(
          type, builder.builder.getStringAttr("llvm." + name), operands)
      .getResult(0);
}

namespace {
/// Builds the instructions of x86 for one register.
class X86Builder : public LaneBuilder {
public:
  explicit X86Builder(const LaneBuilder &builder) : LaneBuilder(builder) {}

  Value dotAtOnce(Value sums, Value unsignedBytes, Value signedBytes);
  /// The sum of each pair must fit 16 bits.
  Value dotByPairs(Value sums, Value unsignedBytes, Value signedBytes);
  /// Widens the even and the odd bytes to 16 bits.
  Value dotByHalves(Value sums, Value unsignedBytes, Value signedBytes);

private:
  int64_t getBits() const { return lanes * 32; }
  VectorType getHalvesType() const {
    return VectorType::get(2 * lanes, builder.getI16Type());
  }
  Value buildHalves(int64_t value) {
    return createScalarOrSplatConstant(builder, loc, getHalvesType(), value);
  }
  /// Takes the name for each width of register.
  StringRef choose(StringRef bits128, StringRef bits256,
                   StringRef bits512) const {
    return getBits() == 128 ? bits128 : (getBits() == 256 ? bits256 : bits512);
  }
  Value addProductsOfHalves(Value sums, Value a, Value b);
};
} // namespace

Value X86Builder::dotAtOnce(Value sums, Value unsignedBytes,
                            Value signedBytes) {
  return call(*this, "x86.avx512.vpdpbusd." + Twine(getBits()), sums.getType(),
              {sums, unsignedBytes, signedBytes});
}

Value X86Builder::addProductsOfHalves(Value sums, Value a, Value b) {
  StringRef name = choose("x86.sse2.pmadd.wd", "x86.avx2.pmadd.wd",
                          "x86.avx512.pmaddw.d.512");
  return create<arith::AddIOp>(sums, call(*this, name, sums.getType(), {a, b}));
}

Value X86Builder::dotByPairs(Value sums, Value unsignedBytes,
                             Value signedBytes) {
  StringRef name = choose("x86.ssse3.pmadd.ub.sw.128", "x86.avx2.pmadd.ub.sw",
                          "x86.avx512.pmaddubs.w.512");
  Value pairs =
      call(*this, name, getHalvesType(), {unsignedBytes, signedBytes});
  return addProductsOfHalves(sums, pairs, buildHalves(1));
}

Value X86Builder::dotByHalves(Value sums, Value unsignedBytes,
                              Value signedBytes) {
  Value a = create<vector::BitCastOp>(getHalvesType(), unsignedBytes);
  Value b = create<vector::BitCastOp>(getHalvesType(), signedBytes);
  Value byte = buildHalves(8);
  Value evenA = create<arith::AndIOp>(a, buildHalves(UINT8_MAX));
  Value evenB = create<arith::ShRSIOp>(create<arith::ShLIOp>(b, byte), byte);
  Value oddA = create<arith::ShRUIOp>(a, byte);
  Value oddB = create<arith::ShRSIOp>(b, byte);
  return addProductsOfHalves(addProductsOfHalves(sums, evenA, evenB), oddA,
                             oddB);
}

/// Takes one lane. Each quad becomes two pairs of 16 bits: the even bytes, and
/// the odd ones.
static Value buildArmHalves(LaneBuilder &builder, Value sums, Quads a,
                            Quads b) {
  Type word = builder.builder.getI32Type();
  auto widen = [&](Quads quads, int rotation) {
    Value bytes = builder.create<LLVM::BitcastOp>(word, quads.bytes);
    bytes = builder.create<LLVM::FshrOp>(
        bytes, bytes, builder.create<arith::ConstantIntOp>(rotation, 32));
    return call(builder, quads.isUnsigned ? "arm.uxtb16" : "arm.sxtb16", word,
                bytes);
  };
  Value sum = builder.create<vector::ExtractOp>(sums, 0);
  for (int rotation : {0, 8}) {
    Value first = widen(a, rotation), second = widen(b, rotation);
    sum = call(builder, "arm.smlad", word, {first, second, sum});
  }
  return builder.create<vector::BroadcastOp>(sums.getType(), sum);
}

static Value buildInRegister(LaneBuilder &builder, DotInstructions instructions,
                             Value sums, Quads a, Quads b, bool pairsFit) {
  if (instructions == DotInstructions::ArmHalves)
    return buildArmHalves(builder, sums, a, b);
  if (!a.isUnsigned)
    std::swap(a, b);
  if (instructions == DotInstructions::X86Vnni)
    return X86Builder(builder).dotAtOnce(sums, a.bytes, b.bytes);
  if (instructions == DotInstructions::X86Pairs)
    return pairsFit ? X86Builder(builder).dotByPairs(sums, a.bytes, b.bytes)
                    : X86Builder(builder).dotByHalves(sums, a.bytes, b.bytes);
  StringRef signs = b.isUnsigned ? "u" : (a.isUnsigned ? "us" : "s");
  return call(builder, "aarch64.neon." + signs + "dot", sums.getType(),
              {sums, a.bytes, b.bytes});
}

/// Returns `count` elements of `vector` from `first` on. Beyond its end they
/// are arbitrary.
static Value buildPart(LaneBuilder &builder, Value vector, int64_t first,
                       int64_t count) {
  int64_t size = cast<VectorType>(vector.getType()).getNumElements();
  if (count == size)
    return vector;
  auto mask = llvm::map_to_vector(llvm::seq(first, first + count),
                                  [&](int64_t at) { return at % size; });
  return builder.create<vector::ShuffleOp>(vector, vector, mask);
}

Value exg::buildDot(LaneBuilder &builder, const TargetDescription &target,
                    Value sums, Quads a, Quads b, bool pairsFit) {
  constexpr int64_t kLeastLanes = 4;
  LaneBuilder one(
      builder.builder, builder.loc,
      std::min(std::max(builder.lanes, kLeastLanes), target.dotBytes / kQuad));
  Value joined;
  for (int64_t first = 0; first < builder.lanes; first += one.lanes) {
    auto part = [&](Quads quads) {
      return Quads{
          buildPart(one, quads.bytes, first * kQuad, one.lanes * kQuad),
          quads.isUnsigned};
    };
    Value own = buildPart(one, sums, first, one.lanes);
    Quads ownA = part(a), ownB = part(b);
    own = buildInRegister(one, target.dots, own, ownA, ownB, pairsFit);
    joined =
        joined ? one.create<vector::InsertStridedSliceOp>(own, joined, first, 1)
               : buildPart(one, own, 0, builder.lanes);
  }
  return joined;
}
