//===- Constants.cpp - The bytes of a constant ----------------------------===//

#include "Analysis/Constants.h"

#include "IR/Sizes.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/Support/Memory.h"

#include <sys/mman.h>

using namespace mlir;

bool exg::hasBytes(ElementsAttr value) {
  if (!hasByteSize(value.getShapedType()))
    return false;
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value))
    return static_cast<int64_t>(resource.getData().size()) ==
           getByteSize(value.getType());
  return isa<DenseIntOrFPElementsAttr>(value);
}

ArrayRef<char> exg::getBytes(ElementsAttr value,
                             SmallVectorImpl<char> &scratch) {
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value))
    return resource.getData();

  auto dense = cast<DenseElementsAttr>(value);
  Type element = dense.getElementType();
  int64_t elementBytes = getElementBytes(element);
  bool isPadded = element.isInteger() &&
                  element.getIntOrFloatBitWidth() != 8 * elementBytes;
  if (!isPadded && !dense.isSplat())
    return dense.getRawData();

  scratch.assign(getByteSize(dense.getType()), 0);
  auto *next = reinterpret_cast<uint8_t *>(scratch.data());
  if (isPadded) {
    for (const APInt &bits : dense.getValues<APInt>()) {
      llvm::StoreIntToMemory(bits.zext(8 * elementBytes), next, elementBytes);
      next += elementBytes;
    }
  } else {
    for (int64_t i = 0, count = dense.size(); i < count; ++i)
      next = llvm::copy(dense.getRawData(), next);
  }
  return scratch;
}

AsmResourceBlob exg::allocateZeros(size_t bytes, size_t alignment) {
  using llvm::sys::Memory;
  constexpr size_t kWorthMapping = 1 << 18;
  if (bytes < kWorthMapping) {
    AsmResourceBlob blob = HeapAsmResourceBlob::allocate(bytes, alignment);
    llvm::fill(blob.getMutableData(), 0);
    return blob;
  }
  std::error_code error;
  llvm::sys::OwningMemoryBlock block(Memory::allocateMappedMemory(
      bytes, nullptr, Memory::MF_READ | Memory::MF_WRITE, error));
  if (error)
    llvm::report_bad_alloc_error("cannot map memory for a constant");
#ifdef MADV_HUGEPAGE
  // Weights are streamed, which with small pages misses the TLB all the time.
  madvise(block.base(), bytes, MADV_HUGEPAGE);
#endif
  ArrayRef data(static_cast<char *>(block.base()), bytes);
  // The memory goes when the blob drops its deleter.
  return {data, alignment,
          [owner = std::move(block)](void *, size_t, size_t) {},
          /*dataIsMutable=*/true};
}

ElementsAttr exg::createResource(ShapedType type, StringRef name,
                                 function_ref<void(MutableArrayRef<char>)> fill,
                                 size_t alignment) {
  AsmResourceBlob blob = allocateZeros(getByteSize(type), alignment);
  fill(blob.getMutableData());
  return DenseResourceElementsAttr::get(type, name, std::move(blob));
}
