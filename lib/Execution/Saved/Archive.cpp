//===- Archive.cpp - Structures as bytes, and back ------------------------===//

#include "Execution/Saved/Archive.h"

#include "mlir/AsmParser/AsmParser.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::exg;

uint64_t exg::hashBytes(ArrayRef<char> bytes) {
  return llvm::xxh3_64bits(StringRef(bytes.data(), bytes.size()));
}

int64_t ArchiveWriter::transferNumber(int64_t number) {
  llvm::raw_string_ostream os(bytes);
  llvm::encodeSLEB128(number, os);
  return number;
}

StringRef ArchiveWriter::transferText(StringRef text) {
  transferSize(text.size());
  bytes += text;
  return text;
}

Type ArchiveWriter::transferType(Type type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  transferText(text);
  return type;
}

ArrayRef<char> ArchiveWriter::transferBlob(ArrayRef<char> blob) {
  transferSize(blob.size());
  if (!blob.empty()) {
    transferNumber(static_cast<int64_t>(hashBytes(blob)));
    blobs.push_back(blob);
  }
  return blob;
}

int64_t ArchiveReader::transferNumber(int64_t) {
  return hasFault ? 0 : data.getSLEB128(cursor);
}

size_t ArchiveReader::transferSize(size_t) {
  // Each element takes a byte at least.
  size_t size = transferNumber(0);
  hasFault |= size > data.size() - cursor.tell();
  return hasFault ? 0 : size;
}

StringRef ArchiveReader::transferText(StringRef) {
  return data.getBytes(cursor, transferSize(0));
}

Type ArchiveReader::transferType(Type) {
  StringRef text = transferText("");
  Type type = text.empty() ? nullptr : parseType(text, context);
  hasFault |= !type;
  return type;
}

ArrayRef<char> ArchiveReader::transferBlob(ArrayRef<char>) {
  size_t size = transferNumber(0);
  if (size == 0)
    return {};
  uint64_t hash = transferNumber(0);
  ArrayRef<char> blob = takeBlob(size);
  hasFault |= blob.size() != size || hashBytes(blob) != hash;
  return hasFault ? ArrayRef<char>() : blob;
}
