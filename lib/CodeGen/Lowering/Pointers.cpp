//===- Pointers.cpp - Passing values between LLVM functions ---------------===//

#include "CodeGen/Lowering/Pointers.h"

#include "IR/Sizes.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::exg;

Type PointerBuilder::getPointerType() {
  return LLVM::LLVMPointerType::get(getContext());
}

Type PointerBuilder::getPassedType(Type type) {
  return isa<MemRefType>(type) ? getPointerType() : converter.convertType(type);
}

Value PointerBuilder::buildCast(Value value, Type type) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(*this, type, value).getResult(0);
}

Value PointerBuilder::pass(Value value) {
  Value converted = buildCast(value, converter.convertType(value.getType()));
  if (auto type = dyn_cast<MemRefType>(value.getType()))
    return MemRefDescriptor(converted).bufferPtr(*this, getLoc(), converter,
                                                 type);
  return converted;
}

Value PointerBuilder::receive(Value passed, Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  if (!buffer)
    return buildCast(passed, type);

  // Upstream's lowering adds a static offset itself, so it must be taken off.
  auto [strides, offset] = buffer.getStridesAndOffset();
  if (ShapedType::isDynamic(offset))
    offset = 0;
  Value base =
      buildOffset(passed, -offset * getElementBytes(buffer.getElementType()));
  Location loc = getLoc();
  auto descriptor =
      MemRefDescriptor::poison(*this, loc, converter.convertType(type));
  descriptor.setAllocatedPtr(*this, loc, base);
  descriptor.setAlignedPtr(*this, loc, base);
  descriptor.setConstantOffset(*this, loc, offset);
  for (auto [dim, size, stride] : llvm::enumerate(buffer.getShape(), strides)) {
    if (ShapedType::isStatic(size))
      descriptor.setConstantSize(*this, loc, dim, size);
    if (ShapedType::isStatic(stride))
      descriptor.setConstantStride(*this, loc, dim, stride);
  }
  return buildCast(descriptor, type);
}

Type PointerBuilder::getWordType(Type passed) {
  return passed == getPointerType() ? passed : getI64Type();
}

Value PointerBuilder::fromWord(Value word, Type passed) {
  if (passed == word.getType())
    return word;
  Type bits = getIntegerType(passed.getIntOrFloatBitWidth());
  if (bits != word.getType())
    word = LLVM::TruncOp::create(*this, bits, word);
  return createOrFold<LLVM::BitcastOp>(passed, word);
}

Value PointerBuilder::loadWord(Type passed, Value words, int64_t position) {
  return fromWord(
      LLVM::LoadOp::create(*this, getWordType(passed),
                           buildOffset(words, position * sizeof(uint64_t))),
      passed);
}

void PointerBuilder::storeWord(Value passed, Value words, int64_t position) {
  if (Type type = passed.getType(); type.isFloat())
    passed = LLVM::BitcastOp::create(
        *this, getIntegerType(type.getIntOrFloatBitWidth()), passed);
  if (Type word = getWordType(passed.getType()); word != passed.getType())
    passed = LLVM::ZExtOp::create(*this, word, passed);
  LLVM::StoreOp::create(*this, passed,
                        buildOffset(words, position * sizeof(uint64_t)));
}

Value PointerBuilder::buildInteger(int64_t value, unsigned width) {
  return LLVM::ConstantOp::create(*this, getIntegerType(width), value);
}

Value PointerBuilder::buildOffset(Value pointer, int64_t bytes) {
  if (bytes == 0)
    return pointer;
  return LLVM::GEPOp::create(*this, getPointerType(), getI8Type(), pointer,
                             buildInteger(bytes));
}

Value PointerBuilder::buildIsGiven(Value pointer) {
  return LLVM::ICmpOp::create(*this, LLVM::ICmpPredicate::ne, pointer,
                              LLVM::ZeroOp::create(*this, getPointerType()));
}

Value PointerBuilder::buildStackSlot(Type type) {
  InsertionGuard guard(*this);
  auto function =
      getBlock()->getParent()->getParentOfType<FunctionOpInterface>();
  setInsertionPointToStart(&function.front());
  return LLVM::AllocaOp::create(*this, getPointerType(), type, buildInteger(1));
}

Value PointerBuilder::buildFieldAddress(Value context, ContextField field) {
  SmallVector<Type> fields(llvm::to_underlying(ContextField::Needed),
                           getPointerType());
  fields.append({getI64Type(), getI8Type()});
  return LLVM::GEPOp::create(
      *this, getPointerType(),
      LLVM::LLVMStructType::getLiteral(getContext(), fields), context,
      ArrayRef<LLVM::GEPArg>{0, llvm::to_underlying(field)});
}

void exg::inlineKernel(OpBuilder &builder, KernelOp kernel,
                       ValueRange operands) {
  Block *body = kernel.getBody();
  body->getTerminator()->erase();
  IRRewriter(builder).inlineBlockBefore(body, builder.getBlock(),
                                        builder.getInsertionPoint(), operands);
}
