//===- InputFiles.cpp - Files as people save them -------------------------===//

#include "Support/InputFiles.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;
using namespace mlir;

static constexpr StringLiteral kUtf8Mark = "\xEF\xBB\xBF";

Expected<std::unique_ptr<MemoryBuffer>> exg::readFile(StringRef path) {
  auto file = MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return createStringError("cannot read '" + path +
                             "': " + file.getError().message());
  return std::move(*file);
}

bool exg::hasByteOrderMark(StringRef bytes) {
  return bytes.starts_with(kUtf8Mark) ||
         hasUTF16ByteOrderMark({bytes.data(), bytes.size()});
}

Expected<std::string> exg::decodeText(StringRef bytes) {
  ArrayRef<char> raw(bytes.data(), bytes.size());
  std::string text;
  if (!hasUTF16ByteOrderMark(raw)) {
    bytes.consume_front(kUtf8Mark);
    text = bytes.str();
  } else if (!convertUTF16ToUTF8String(raw, text)) {
    return createStringError("the file starts as UTF-16, but is not");
  }
  if (is_contained(text, '\0'))
    return createStringError("the file is not text; save it in UTF-8");
  return text;
}
