//===- FileWatch.cpp - Notices that a file has been written ---------------===//

#include "Support/FileWatch.h"

#include <fcntl.h>
#include <unistd.h>

using namespace llvm;
using namespace mlir::exg;

Expected<std::unique_ptr<FileWatch>> FileWatch::adopt(int descriptor) {
  std::unique_ptr<FileWatch> watch(new FileWatch(descriptor));
  if (std::error_code error = sys::fs::status(descriptor, watch->atStart))
    return errorCodeToError(error);
  return watch;
}

Expected<std::unique_ptr<FileWatch>> FileWatch::start(int descriptor) {
  int own = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (own < 0)
    return errorCodeToError(errnoAsErrorCode());
  return adopt(own);
}

Expected<std::unique_ptr<FileWatch>> FileWatch::start(StringRef path) {
  Expected<int> own = sys::fs::openNativeFileForRead(path);
  if (!own)
    return own.takeError();
  return adopt(*own);
}

FileWatch::~FileWatch() { close(descriptor); }

bool FileWatch::hasChanged() const {
  sys::fs::file_status now;
  return sys::fs::status(descriptor, now) ||
         now.getSize() != atStart.getSize() ||
         now.getLastModificationTime() != atStart.getLastModificationTime();
}
