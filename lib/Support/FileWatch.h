//===- FileWatch.h - Notices that a file has been written -------*- C++ -*-===//

#ifndef EXG_SUPPORT_FILEWATCH_H
#define EXG_SUPPORT_FILEWATCH_H

#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"

namespace mlir::exg {

/// Writing to a file changes every mapping of it, even a private one. A watch
/// follows the file itself, so to rename or remove it is no change.
class FileWatch {
public:
  /// `descriptor` stays the caller's.
  static llvm::Expected<std::unique_ptr<FileWatch>> start(int descriptor);
  static llvm::Expected<std::unique_ptr<FileWatch>> start(llvm::StringRef path);

  FileWatch(const FileWatch &) = delete;
  FileWatch &operator=(const FileWatch &) = delete;
  ~FileWatch();

  /// Whether the size or the time of modification is not what it was.
  bool hasChanged() const;

private:
  explicit FileWatch(int descriptor) : descriptor(descriptor) {}
  static llvm::Expected<std::unique_ptr<FileWatch>> adopt(int descriptor);

  int descriptor;
  llvm::sys::fs::file_status atStart;
};

} // namespace mlir::exg

#endif // EXG_SUPPORT_FILEWATCH_H
