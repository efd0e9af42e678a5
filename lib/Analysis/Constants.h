//===- Constants.h - The bytes of a constant --------------------*- C++ -*-===//

#ifndef EXG_ANALYSIS_CONSTANTS_H
#define EXG_ANALYSIS_CONSTANTS_H

#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinAttributes.h"

namespace mlir::exg {

/// Whether `value` is dense, or a resource whose data is all there.
bool hasBytes(ElementsAttr value);

/// Returns the elements of `value` as a buffer holds them. They lie in
/// `scratch` if the attribute stores them in another form.
ArrayRef<char> getBytes(ElementsAttr value, SmallVectorImpl<char> &scratch);

/// Enough for any element. With more, upstream's tools could fail to read the
/// module as bytecode, depending on where the file lands in memory.
constexpr size_t kResourceAlignment = 8;

/// A large blob takes memory only as it is written, and gives it back to the
/// system when it is freed.
AsmResourceBlob allocateZeros(size_t bytes,
                              size_t alignment = kResourceAlignment);

/// Returns a constant of `type` whose bytes, zero at first, `fill` writes. It
/// is a resource, which unlike a dense attribute is neither hashed nor copied.
ElementsAttr createResource(ShapedType type, StringRef name,
                            function_ref<void(MutableArrayRef<char>)> fill,
                            size_t alignment = kResourceAlignment);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_CONSTANTS_H
