//===- Archive.h - Structures as bytes, and back ----------------*- C++ -*-===//
//
// A structure lists its fields once, for both directions:
//
//   void listFields(Archive &archive, OpenDim &dim) {
//     archive(dim.name, dim.bound, dim.isCapacity);
//   }
//
// Numbers are LEB128, and types are MLIR's text. A string, a list and an
// optional start with their size. Of a *blob*, an `ArrayRef<char>`, the archive
// holds only the size and hash; its bytes lie elsewhere, where they can be used
// in place.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_EXECUTION_SAVED_ARCHIVE_H
#define EXG_EXECUTION_SAVED_ARCHIVE_H

#include "mlir/IR/Types.h"
#include "llvm/Support/DataExtractor.h"

namespace mlir::exg {

class Archive {
public:
  virtual ~Archive() = default;

  /// Reads or writes `fields`. To write them changes nothing.
  template <typename... Fields>
  void operator()(Fields &...fields) {
    (visit(fields), ...);
  }

protected:
  /// These write their argument and return it, or return what they read.
  virtual int64_t transferNumber(int64_t number) = 0;
  virtual size_t transferSize(size_t size) = 0;
  virtual StringRef transferText(StringRef text) = 0;
  virtual Type transferType(Type type) = 0;
  virtual ArrayRef<char> transferBlob(ArrayRef<char> blob) = 0;

private:
  template <typename T>
  using HasResize = decltype(std::declval<T>().resize(0));

  /// Other threads may be reading what is being written.
  template <typename T>
  static void update(T &field, T value) {
    if (field != value)
      field = std::move(value);
  }

  void visit(std::string &text) { update(text, transferText(text).str()); }
  void visit(ArrayRef<char> &blob) {
    if (ArrayRef<char> read = transferBlob(blob); read.data() != blob.data())
      blob = read;
  }
  void visit(std::vector<char> &blob) {
    if (ArrayRef<char> read = transferBlob(blob); read.data() != blob.data())
      blob = read;
  }
  template <typename A, typename B>
  void visit(std::pair<A, B> &pair) {
    (*this)(pair.first, pair.second);
  }
  template <typename T>
  void visit(std::optional<T> &field) {
    if (transferNumber(field.has_value()))
      visit(field ? *field : field.emplace());
  }
  template <typename T>
  void visit(T &field) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      update(field,
             static_cast<T>(transferNumber(static_cast<int64_t>(field))));
    } else if constexpr (std::is_base_of_v<Type, T>) {
      update(field, dyn_cast_if_present<T>(transferType(field)));
    } else if constexpr (llvm::is_detected<HasResize, T>::value) {
      field.resize(transferSize(field.size()));
      for (auto &element : field)
        visit(element);
    } else {
      listFields(*this, field);
    }
  }
};

class ArchiveWriter final : public Archive {
public:
  std::string bytes;
  /// Those that are not empty, in order. They belong to the fields.
  SmallVector<ArrayRef<char>> blobs;

private:
  int64_t transferNumber(int64_t number) override;
  size_t transferSize(size_t size) override { return transferNumber(size); }
  StringRef transferText(StringRef text) override;
  Type transferType(Type type) override;
  ArrayRef<char> transferBlob(ArrayRef<char> blob) override;
};

/// After a fault, all further fields are zero or empty.
class ArchiveReader final : public Archive {
public:
  /// `takeBlob` returns the next blob, or fewer bytes than it is asked for.
  ArchiveReader(StringRef bytes, function_ref<ArrayRef<char>(size_t)> takeBlob,
                MLIRContext *context)
      : data(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8),
        takeBlob(takeBlob), context(context) {}
  ~ArchiveReader() override { llvm::consumeError(cursor.takeError()); }

  /// Whether the fields have taken exactly the bytes, and all blobs were right.
  bool isWhole() { return cursor && !hasFault && data.eof(cursor); }

private:
  int64_t transferNumber(int64_t) override;
  size_t transferSize(size_t) override;
  StringRef transferText(StringRef) override;
  Type transferType(Type) override;
  ArrayRef<char> transferBlob(ArrayRef<char>) override;

  llvm::DataExtractor data;
  llvm::DataExtractor::Cursor cursor{0};
  function_ref<ArrayRef<char>(size_t)> takeBlob;
  MLIRContext *context;
  bool hasFault = false;
};

uint64_t hashBytes(ArrayRef<char> bytes);

} // namespace mlir::exg

#endif // EXG_EXECUTION_SAVED_ARCHIVE_H
