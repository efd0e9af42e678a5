//===- PageRelease.h - Reading a large file in little memory ----*- C++ -*-===//

#ifndef EXG_SUPPORT_PAGERELEASE_H
#define EXG_SUPPORT_PAGERELEASE_H

#include "llvm/Support/MemoryBuffer.h"

#include <future>

namespace mlir::exg {

/// While it lives, keeps giving back the pages of a large mapped file, which
/// would otherwise count as the process's memory once read. They come back when
/// they are read again. `dontNeedIfMmap` does nothing under glibc.
class PageRelease {
public:
  /// `file` must outlive it.
  explicit PageRelease(const llvm::MemoryBuffer &file);
  ~PageRelease();

private:
  std::promise<void> done;
  std::future<void> worker;
};

} // namespace mlir::exg

#endif // EXG_SUPPORT_PAGERELEASE_H
