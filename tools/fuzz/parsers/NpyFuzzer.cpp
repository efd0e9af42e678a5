//===- NpyFuzzer.cpp - Fuzzes the reader of .npy files --------------------===//

#include "Driver/Npy.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::exg;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  // A context never frees a type, so each input gets its own.
  MLIRContext context(MLIRContext::Threading::DISABLED);
  llvm::Expected<Array> array =
      parseNpy(llvm::toStringRef(ArrayRef(data, size)), &context);
  if (llvm::errorToBool(array.takeError()))
    return 0;
  array->print(llvm::nulls());

  std::string bytes;
  llvm::raw_string_ostream os(bytes);
  writeNpy(os, *array);
  Array again = llvm::cantFail(parseNpy(bytes, &context));
  if (again.getType() != array->getType() ||
      again.data->getBuffer() != array->data->getBuffer())
    llvm::report_fatal_error("the array does not read back");
  return 0;
}
