//===- Npy.cpp - NumPy's .npy format --------------------------------------===//
//
// A file is the magic string, a version, the length of the header, the header,
// which is a Python dict with the keys descr, fortran_order and shape, and the
// elements.
//
//===----------------------------------------------------------------------===//

#include "Driver/Npy.h"

#include "IR/Limits.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/EndianStream.h"

using namespace mlir;
using namespace mlir::exg;
using llvm::createStringError;
using llvm::Expected;

static constexpr StringLiteral kMagic = "\x93NUMPY";
static constexpr bool kIsHostBigEndian =
    llvm::endianness::native == llvm::endianness::big;

namespace {
struct Header {
  RankedTensorType type;
  bool isByteSwapped = false;
  bool isColumnMajor = false;
};
} // namespace

/// Returns NumPy's code for `type`, without the byte order. NumPy has no bf16;
/// ml_dtypes saves it as two raw bytes.
static std::string getTypeCode(Type type) {
  char kind = type.isInteger(1)          ? 'b'
              : type.isBF16()            ? 'V'
              : isa<FloatType>(type)     ? 'f'
              : isa<ComplexType>(type)   ? 'c'
              : type.isUnsignedInteger() ? 'u'
                                         : 'i';
  return kind + std::to_string(getElementBytes(type));
}

static Type findType(StringRef code, MLIRContext *context) {
  Builder builder(context);
  SmallVector<Type> types = {builder.getI1Type(),
                             builder.getBF16Type(),
                             builder.getF16Type(),
                             builder.getF32Type(),
                             builder.getF64Type(),
                             ComplexType::get(builder.getF32Type()),
                             ComplexType::get(builder.getF64Type())};
  for (unsigned width : {8, 16, 32, 64})
    types.append({builder.getIntegerType(width),
                  builder.getIntegerType(width, /*isSigned=*/false)});
  const Type *found = llvm::find_if(
      types, [&](Type type) { return getTypeCode(type) == code; });
  return found == types.end() ? Type() : *found;
}

/// Returns the text of `dict` from the value of `key` on; empty without one.
static StringRef findValue(StringRef dict, StringRef key) {
  StringRef rest = dict.split(key).second.ltrim("'\"").ltrim();
  return rest.consume_front(":") ? rest.ltrim() : StringRef();
}

static LogicalResult parseShape(StringRef text,
                                SmallVectorImpl<int64_t> &shape) {
  if (!text.consume_front("("))
    return failure();
  for (text = text.ltrim(); !text.starts_with(")"); text = text.ltrim()) {
    if (text.consumeInteger(10, shape.emplace_back()) || shape.back() < 0)
      return failure();
    // Python 2 wrote long integers with a suffix.
    text = text.ltrim("L ");
    if (!text.consume_front(",") && !text.starts_with(")"))
      return failure();
  }
  return success();
}

static Expected<Header> parseDict(StringRef dict, MLIRContext *context) {
  Header header;
  StringRef descr = findValue(dict, "descr");
  StringRef order = findValue(dict, "fortran_order");
  SmallVector<int64_t> shape;
  header.isColumnMajor = order.starts_with("True");
  if (descr.empty() || (!header.isColumnMajor && !order.starts_with("False")) ||
      failed(parseShape(findValue(dict, "shape"), shape)))
    return createStringError("the .npy header is damaged");

  descr = descr.drop_front()
              .split(descr.front() == '[' ? ']' : descr.front())
              .first;
  header.isByteSwapped = descr.starts_with(kIsHostBigEndian ? "<" : ">");
  Type element = findType(descr.ltrim("<>|="), context);
  if (!element)
    return createStringError(
        "the element type '" + descr +
        "' is not supported; use bool, integers, floats or complex numbers");
  header.type = RankedTensorType::get(shape, element);
  if (header.type.getRank() > kMaxRank)
    return createStringError("the array has more than " + Twine(kMaxRank) +
                             " dimensions");
  if (!hasByteSize(header.type))
    return createStringError("the array of " + describeType(header.type) +
                             " is too large");
  return header;
}

/// Parses the header, and moves `contents` past it.
static Expected<Header> consumeHeader(StringRef &contents,
                                      MLIRContext *context) {
  if (!contents.consume_front(kMagic))
    return createStringError("not a .npy file; write one with numpy.save");
  constexpr size_t kVersionBytes = 2;
  if (contents.size() < kVersionBytes + sizeof(uint32_t))
    return createStringError("the .npy header is truncated");
  unsigned version = static_cast<uint8_t>(contents.front());
  if (version < 1 || version > 3)
    return createStringError("version " + Twine(version) +
                             " of the .npy format is not supported");

  contents = contents.drop_front(kVersionBytes);
  size_t length = version == 1
                      ? llvm::support::endian::read16le(contents.data())
                      : llvm::support::endian::read32le(contents.data());
  contents = contents.drop_front(version == 1 ? 2 : 4);
  if (contents.size() < length)
    return createStringError("the .npy header is truncated");
  StringRef dict = contents.take_front(length);
  contents = contents.drop_front(length);
  return parseDict(dict, context);
}

static void copyFromColumnMajor(StringRef from, const Array &array) {
  ArrayRef<int64_t> shape = array.shape;
  int64_t bytes = getElementBytes(array.element);
  SmallVector<int64_t> strides = computeStrides(shape), at(shape.size(), 0);
  for (int64_t i = 0, count = array.getType().getNumElements(); i < count;
       ++i) {
    std::memcpy(array.data->getBufferStart() + linearize(at, strides) * bytes,
                from.begin() + i * bytes, bytes);
    for (size_t dim = 0; dim < at.size() && ++at[dim] == shape[dim]; ++dim)
      at[dim] = 0;
  }
}

Expected<Array> exg::parseNpy(StringRef contents, MLIRContext *context) {
  Expected<Header> header = consumeHeader(contents, context);
  if (!header)
    return header.takeError();
  size_t size = getByteSize(header->type);
  if (contents.size() != size)
    return createStringError(
        Twine(contents.size() < size ? "the file is truncated"
                                     : "the file is too long") +
        ": " + describeType(header->type) + " takes " + Twine(size) +
        " bytes, but it has " + Twine(contents.size()));

  Expected<Array> array =
      Array::create(header->type.getElementType(), header->type.getShape());
  if (!array)
    return array;
  MutableArrayRef<char> data = array->data->getBuffer();
  if (header->isColumnMajor)
    copyFromColumnMajor(contents, *array);
  else
    llvm::copy(contents, data.begin());
  int64_t bytes = getElementBytes(getPartType(header->type.getElementType()));
  if (header->isByteSwapped)
    for (char *element = data.begin(); element != data.end(); element += bytes)
      std::reverse(element, element + bytes);
  // NumPy takes any nonzero byte as true; compiled code reads only the low bit.
  if (header->type.getElementType().isInteger(1))
    for (char &flag : data)
      flag = flag != 0;
  return array;
}

void exg::writeNpy(raw_ostream &os, const Array &array) {
  std::string dict;
  llvm::raw_string_ostream text(dict);
  // Spelled just as NumPy does, since some readers take nothing else.
  Type element = array.element;
  char order = kIsHostBigEndian ? '>' : '<';
  text << "{'descr': '" << (getElementBytes(element) == 1 ? '|' : order)
       << getTypeCode(element) << "', 'fortran_order': False, 'shape': (";
  llvm::interleaveComma(array.shape, text);
  text << (array.shape.size() == 1 ? "," : "") << "), }";

  // The header ends in a newline, and the data starts at a multiple of 64.
  constexpr size_t kPrefixBytes = kMagic.size() + 4;
  dict.resize(llvm::alignTo(kPrefixBytes + dict.size() + 1, 64) - kPrefixBytes,
              ' ');
  dict.back() = '\n';
  os << kMagic << '\1' << '\0';
  llvm::support::endian::write<uint16_t>(os, dict.size(),
                                         llvm::endianness::little);
  os << dict << llvm::toStringRef(array.getBytes());
}
