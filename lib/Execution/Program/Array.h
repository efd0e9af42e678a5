//===- Array.h - The inputs and outputs of a program ------------*- C++ -*-===//

#ifndef EXG_EXECUTION_PROGRAM_ARRAY_H
#define EXG_EXECUTION_PROGRAM_ARRAY_H

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::exg {

using Memory = std::unique_ptr<llvm::WritableMemoryBuffer>;

/// Returns uninitialized memory that is aligned for any storage. `purpose`
/// names it in the error.
llvm::Expected<Memory> allocate(int64_t bytes, StringRef purpose);

/// Unlike one repeated byte, noise does not cancel out or compare equal.
void fillWithNoise(MutableArrayRef<char> bytes);

/// A dense array in row-major order. It has no tensor type, since a context
/// would keep one for every shape, and is not for threads to share.
struct Array {
  static llvm::Expected<Array> create(Type element, ArrayRef<int64_t> shape);

  /// Prints the elements as nested lists.
  void print(raw_ostream &os) const;

  ArrayRef<char> getBytes() const;
  RankedTensorType getType() const {
    return RankedTensorType::get(shape, element);
  }

  Type element;
  SmallVector<int64_t, 4> shape;
  /// It may go on past the elements.
  Memory data;
};

SmallVector<void *> getAddresses(ArrayRef<Array> arrays);

/// Returns `type` as in "2x3xf32".
std::string describeType(RankedTensorType type);

} // namespace mlir::exg

#endif // EXG_EXECUTION_PROGRAM_ARRAY_H
