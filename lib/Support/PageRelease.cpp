//===- PageRelease.cpp - Reading a large file in little memory ------------===//

#include "Support/PageRelease.h"

#include "llvm/Support/Process.h"

#include <sys/mman.h>

using namespace llvm;
using namespace mlir::exg;

static void release(StringRef bytes) {
  size_t before = reinterpret_cast<uintptr_t>(bytes.data()) %
                  sys::Process::getPageSizeEstimate();
  madvise(const_cast<char *>(bytes.data()) - before, before + bytes.size(),
          MADV_DONTNEED);
}

PageRelease::PageRelease(const MemoryBuffer &file) {
  constexpr size_t kLargeBytes = size_t{1} << 26;
  if (file.getBufferKind() != MemoryBuffer::MemoryBuffer_MMap ||
      file.getBufferSize() < kLargeBytes)
    return;
  auto work = [bytes = file.getBuffer(), end = done.get_future()] {
    constexpr std::chrono::milliseconds kPeriod(100);
    while (end.wait_for(kPeriod) == std::future_status::timeout)
      release(bytes);
    release(bytes);
  };
  worker = std::async(std::launch::async, std::move(work));
}

PageRelease::~PageRelease() { done.set_value(); }
