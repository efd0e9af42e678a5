//===- Zip.cpp - Reading a ZIP archive, such as an .npz file --------------===//
//
// A record at the end points to a directory, whose entries point to the files.
// The offsets of the fields are those of PKWARE's APPNOTE, section 4.3.
//
//===----------------------------------------------------------------------===//

#include "Driver/Zip.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/DataExtractor.h"

#define ZLIB_CONST
#include <zlib.h>

using namespace mlir;
using namespace mlir::exg;
using llvm::createStringError;
using llvm::DataExtractor;
using llvm::Error;

static constexpr StringLiteral kFileMagic = "PK\3\4", kEntryMagic = "PK\1\2",
                               kEndMagic = "PK\5\6", kWideEndMagic = "PK\6\6";

namespace {
/// An entry of the directory.
struct Member {
  StringRef name;
  uint64_t method, checksum, packedBytes, bytes, offset;
  bool isEncrypted;
};

/// Reads fields at their offsets in a record. Beyond its end they are zero.
struct Record {
  uint64_t get(uint64_t offset, unsigned bytes) const {
    return DataExtractor(text, /*IsLittleEndian=*/true, 0)
        .getUnsigned(&offset, bytes);
  }
  StringRef text;
};
} // namespace

bool exg::isZip(StringRef contents) {
  return contents.starts_with(kFileMagic) || contents.starts_with(kEndMagic);
}

static Error reportDamage() {
  return createStringError("the archive is truncated or damaged");
}

/// Moves `directory` past the entry.
static Member consumeEntry(StringRef &directory) {
  constexpr size_t kFixedBytes = 46;
  constexpr uint64_t kWideFieldsTag = 1;
  Record entry{directory};
  Member member{directory.substr(kFixedBytes, entry.get(28, 2)),
                entry.get(10, 2),
                entry.get(16, 4),
                entry.get(20, 4),
                entry.get(24, 4),
                entry.get(42, 4),
                (entry.get(8, 2) & 1) != 0};
  directory = directory.substr(kFixedBytes + member.name.size());
  for (Record extra{directory.take_front(entry.get(30, 2))};
       !extra.text.empty();
       extra.text = extra.text.substr(4 + extra.get(2, 2))) {
    uint64_t offset = 4;
    for (uint64_t *field : {&member.bytes, &member.packedBytes, &member.offset})
      if (extra.get(0, 2) == kWideFieldsTag && *field == UINT32_MAX)
        *field = extra.get(std::exchange(offset, offset + 8), 8);
  }
  directory = directory.substr(entry.get(30, 2) + entry.get(32, 2));
  return member;
}

static llvm::Expected<Memory> inflateMember(StringRef packed, uint64_t bytes) {
  // No stream expands further, so a damaged size allocates nothing.
  constexpr uint64_t kMaxRatio = 1032;
  if (bytes / kMaxRatio > packed.size())
    return reportDamage();
  llvm::Expected<Memory> result = allocate(bytes, "an input");
  if (!result)
    return result;
  z_stream stream{};
  stream.next_in = packed.bytes_begin();
  stream.next_out = reinterpret_cast<Bytef *>((*result)->getBufferStart());
  int status = inflateInit2(&stream, -MAX_WBITS);
  while (status == Z_OK) {
    stream.avail_in =
        std::min<uint64_t>(packed.size() - stream.total_in, UINT_MAX);
    stream.avail_out = std::min<uint64_t>(bytes - stream.total_out, UINT_MAX);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  inflateEnd(&stream);
  if (status != Z_STREAM_END || stream.total_out != bytes)
    return reportDamage();
  return result;
}

static Error readMember(StringRef contents, const Member &member,
                        function_ref<Error(StringRef, StringRef)> visit) {
  constexpr size_t kFixedBytes = 30;
  if (member.isEncrypted || (member.method != 0 && member.method != Z_DEFLATED))
    return createStringError(
        "the archive is encrypted, or compressed in another "
        "way than numpy.savez_compressed does");
  Record file{contents.substr(member.offset)};
  StringRef bytes = file.text.substr(
      kFixedBytes + file.get(26, 2) + file.get(28, 2), member.packedBytes);
  Memory inflated;
  if (member.method == Z_DEFLATED) {
    if (Error error = inflateMember(bytes, member.bytes).moveInto(inflated))
      return error;
    bytes = inflated->getMemBufferRef().getBuffer();
  }
  if (!file.text.starts_with(kFileMagic) ||
      llvm::crc32(llvm::arrayRefFromStringRef(bytes)) != member.checksum)
    return reportDamage();
  return visit(member.name, bytes);
}

Error exg::readZip(StringRef contents,
                   function_ref<Error(StringRef, StringRef)> visit) {
  Record end{contents.substr(contents.rfind(kEndMagic))};
  uint64_t count = end.get(10, 2), offset = end.get(16, 4);
  if (count == UINT16_MAX || offset == UINT32_MAX) {
    end.text = contents.substr(contents.rfind(kWideEndMagic));
    std::tie(count, offset) = std::pair(end.get(32, 8), end.get(48, 8));
  }
  if (end.text.size() < 22)
    return reportDamage();
  for (StringRef directory = contents.substr(offset); count > 0; --count) {
    if (!directory.starts_with(kEntryMagic))
      return reportDamage();
    if (Error error = readMember(contents, consumeEntry(directory), visit))
      return error;
  }
  return Error::success();
}
