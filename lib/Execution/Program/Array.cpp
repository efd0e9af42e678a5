//===- Array.cpp - The inputs and outputs of a program --------------------===//

#include "Execution/Program/Array.h"

#include "IR/Sizes.h"
#include "llvm/ADT/APFloat.h"

#include <charconv>
#include <random>

using namespace mlir;
using namespace mlir::exg;

llvm::Expected<Memory> exg::allocate(int64_t bytes, StringRef purpose) {
  if (Memory memory = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
          bytes, purpose, llvm::Align(kStorageAlignment)))
    return memory;
  return llvm::createStringError("out of memory: cannot allocate " +
                                 Twine(bytes) + " bytes for " + purpose);
}

static int64_t countBytes(Type element, ArrayRef<int64_t> shape) {
  // The other extents of an empty array may be huge.
  return llvm::is_contained(shape, 0)
             ? 0
             : llvm::product_of(shape, getElementBytes(element));
}

llvm::Expected<Array> Array::create(Type element, ArrayRef<int64_t> shape) {
  llvm::Expected<Memory> data =
      allocate(countBytes(element, shape), "an array");
  if (!data)
    return data.takeError();
  return Array{element, llvm::to_vector<4>(shape), std::move(*data)};
}

std::string exg::describeType(RankedTensorType type) {
  std::string text;
  llvm::raw_string_ostream os(text);
  for (int64_t extent : type.getShape())
    os << (ShapedType::isDynamic(extent) ? "?" : std::to_string(extent)) << 'x';
  os << type.getElementType();
  return text;
}

/// Prints the shortest text that reads back as `value`.
template <typename Float>
static void printFloat(raw_ostream &os, Float value) {
  std::array<char, 32> text;
  char *end = std::to_chars(text.data(), text.data() + text.size(), value).ptr;
  os.write(text.data(), end - text.data());
}

static void printElement(raw_ostream &os, Type type, const char *data) {
  if (Type part = getPartType(type); part != type) {
    printElement(os << '(', part, data);
    printElement(os << ", ", part, data + getElementBytes(part));
    os << ')';
    return;
  }
  int64_t bytes = getElementBytes(type);
  APInt bits(8 * bytes, 0);
  llvm::LoadIntFromMemory(bits, reinterpret_cast<const uint8_t *>(data), bytes);
  if (type.isInteger(1))
    os << (bits[0] ? "true" : "false");
  else if (type.isF64())
    printFloat(os, bits.bitsToDouble());
  else if (auto real = dyn_cast<FloatType>(type))
    printFloat(os, APFloat(real.getFloatSemantics(), bits).convertToFloat());
  else
    bits.print(os, /*isSigned=*/!type.isUnsignedInteger());
}

/// Prints the elements from `next` on, and moves `next` past them.
static void printNested(raw_ostream &os, ArrayRef<int64_t> shape, Type element,
                        const char *&next) {
  if (shape.empty()) {
    printElement(os, element, next);
    next += getElementBytes(element);
    return;
  }
  os << '[';
  llvm::interleaveComma(llvm::seq(shape.front()), os, [&](int64_t) {
    printNested(os, shape.drop_front(), element, next);
  });
  os << ']';
}

ArrayRef<char> Array::getBytes() const {
  return data->getBuffer().take_front(countBytes(element, shape));
}

SmallVector<void *> exg::getAddresses(ArrayRef<Array> arrays) {
  return llvm::map_to_vector(arrays, [](const Array &array) -> void * {
    return array.data->getBufferStart();
  });
}

void Array::print(raw_ostream &os) const {
  if (getBytes().empty()) {
    os << "[]";
    return;
  }
  const char *next = data->getBufferStart();
  printNested(os, shape, element, next);
}

void exg::fillWithNoise(MutableArrayRef<char> bytes) {
  std::minstd_rand noise(bytes.size());
  for (char &byte : bytes)
    byte = static_cast<char>(noise());
}
