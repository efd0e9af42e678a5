//===- MappedFile.cpp - A mapping of a file that others may write ---------===//

#include "Support/MappedFile.h"

#include <fcntl.h>
#include <unistd.h>

using namespace llvm;
using namespace mlir::exg;

Expected<std::unique_ptr<MappedFile>> MappedFile::map(int descriptor) {
  int own = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (own < 0)
    return errorCodeToError(errnoAsErrorCode());
  std::unique_ptr<MappedFile> file(new MappedFile(own));
  std::error_code error = sys::fs::status(own, file->atStart);
  if (!error)
    file->region = sys::fs::mapped_file_region(
        own, sys::fs::mapped_file_region::readonly, file->atStart.getSize(),
        /*offset=*/0, error);
  if (error)
    return errorCodeToError(error);
  file->guard.emplace(file->getContents());
  return file;
}

MappedFile::~MappedFile() { close(descriptor); }

bool MappedFile::hasChanged() const {
  sys::fs::file_status now;
  return guard->hasTripped() || sys::fs::status(descriptor, now) ||
         now.getSize() != atStart.getSize() ||
         now.getLastModificationTime() != atStart.getLastModificationTime();
}
