//===- Pointers.h - Passing values between LLVM functions -------*- C++ -*-===//
//
// A buffer crosses a function boundary as the address of its first element.
// Whoever needs a size or stride that is open gets it apart. The casts made
// here vanish once upstream's conversions have lowered the ops on either side.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_CODEGEN_LOWERING_POINTERS_H
#define EXG_CODEGEN_LOWERING_POINTERS_H

#include "CodeGen/Lowering/Symbols.h"
#include "exg/IR/Ops.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace mlir::exg {

class PointerBuilder : public ImplicitLocOpBuilder {
public:
  PointerBuilder(Location loc, const LLVMTypeConverter &converter)
      : ImplicitLocOpBuilder(loc, loc.getContext()), converter(converter) {}

  /// Moves to just before `op`, and takes its location.
  void moveTo(Operation *op) {
    setInsertionPoint(op);
    setLoc(op->getLoc());
  }

  Type getPointerType();
  /// Returns the type that a value of `type` is passed as.
  Type getPassedType(Type type);
  Value pass(Value value);
  /// The inverse of `pass`.
  Value receive(Value passed, Type type);

  /// A *word* is a passed value in eight bytes: a pointer, or else an `i64`
  /// whose spare bits are zero.
  Type getWordType(Type passed);
  Value fromWord(Value word, Type passed);
  Value loadWord(Type passed, Value words, int64_t position);
  void storeWord(Value passed, Value words, int64_t position);

  Value buildInteger(int64_t value, unsigned width = 64);
  Value buildOffset(Value pointer, int64_t bytes);
  /// Builds whether `pointer` is not null.
  Value buildIsGiven(Value pointer);
  /// Returns stack space for a `type`, made once on entry to the function.
  Value buildStackSlot(Type type);

  Value buildFieldAddress(Value context, ContextField field);

private:
  Value buildCast(Value value, Type type);

  const LLVMTypeConverter &converter;
};

/// Moves the body of `kernel`, in buffer form, to the insertion point.
void inlineKernel(OpBuilder &builder, KernelOp kernel, ValueRange operands);

} // namespace mlir::exg

#endif // EXG_CODEGEN_LOWERING_POINTERS_H
