//===- ZipFuzzer.cpp - Fuzzes the reader of .npz archives -----------------===//

#include "Driver/Zip.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::exg;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  auto readAll = [](StringRef name, StringRef bytes) {
    // Copies, since the sanitizer does not see into LLVM's own code.
    llvm::nulls() << name.str() << bytes.str();
    return llvm::Error::success();
  };
  llvm::consumeError(readZip(llvm::toStringRef(ArrayRef(data, size)), readAll));
  return 0;
}
