//===- Sizes.cpp - How many bytes a value occupies ------------------------===//

#include "IR/Sizes.h"

#include "llvm/Support/MathExtras.h"

using namespace mlir;

bool exg::isStorableElement(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return integer.getWidth() >= 1 && integer.getWidth() <= 64;
  return isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type>(
      type);
}

Type exg::getPartType(Type element) {
  auto complex = dyn_cast<ComplexType>(element);
  return complex && (complex.getElementType().isF32() ||
                     complex.getElementType().isF64())
             ? complex.getElementType()
             : element;
}

RankedTensorType exg::getPairsType(Type complex) {
  auto tensor = cast<RankedTensorType>(complex);
  SmallVector<int64_t> shape(tensor.getShape());
  shape.push_back(2);
  return RankedTensorType::get(shape, getPartType(tensor.getElementType()));
}

unsigned exg::getBitWidth(Type type) {
  return type.isIndex() ? IndexType::kInternalStorageBitWidth
                        : type.getIntOrFloatBitWidth();
}

int64_t exg::getElementBytes(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * getElementBytes(complex.getElementType());
  return llvm::PowerOf2Ceil(llvm::divideCeil(getBitWidth(type), 8));
}

bool exg::hasByteSize(ShapedType type) {
  return type.hasStaticShape() && canHaveByteSize(type);
}

bool exg::canHaveByteSize(ShapedType type) {
  if (!type.hasRank() || !isStorableElement(getPartType(type.getElementType())))
    return false;
  // An empty dimension counts as one, since the strides must not overflow.
  uint64_t bytes = getElementBytes(type.getElementType());
  for (int64_t extent : type.getShape())
    bytes =
        llvm::SaturatingMultiply<uint64_t>(bytes, std::max<int64_t>(extent, 1));
  return bytes <= kMaxBufferBytes;
}

int64_t exg::getByteSize(Type type) {
  auto shaped = cast<ShapedType>(type);
  assert(hasByteSize(shaped) && "the type has no size");
  return shaped.getNumElements() * getElementBytes(shaped.getElementType());
}

int64_t exg::getAlignment(int64_t bytes) {
  return std::clamp<int64_t>(llvm::PowerOf2Ceil(bytes), 1, kStorageAlignment);
}
