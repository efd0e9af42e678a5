//===- MappedFile.h - A mapping of a file that others may write -*- C++ -*-===//

#ifndef EXG_SUPPORT_MAPPEDFILE_H
#define EXG_SUPPORT_MAPPEDFILE_H

#include "Support/TruncationGuard.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"

namespace mlir::exg {

/// Writing to a file changes every mapping of it, even a private one. The
/// contents always stay readable, but what was read from them counts only if
/// `hasChanged` is false afterwards. To rename or remove the file is no change.
class MappedFile {
public:
  /// `descriptor` stays the caller's. Its file must be regular, and not empty.
  static llvm::Expected<std::unique_ptr<MappedFile>> map(int descriptor);

  MappedFile(const MappedFile &) = delete;
  MappedFile &operator=(const MappedFile &) = delete;
  ~MappedFile();

  llvm::StringRef getContents() const {
    return {region.const_data(), region.size()};
  }
  /// Whether the size or the time of modification is not what it was.
  bool hasChanged() const;

private:
  explicit MappedFile(int descriptor) : descriptor(descriptor) {}

  int descriptor;
  llvm::sys::fs::file_status atStart;
  llvm::sys::fs::mapped_file_region region;
  std::optional<TruncationGuard> guard;
};

} // namespace mlir::exg

#endif // EXG_SUPPORT_MAPPEDFILE_H
