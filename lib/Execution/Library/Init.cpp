//===- Init.cpp - The init function of a library --------------------------===//

#include "Execution/Library/Init.h"

#include "CodeGen/Lowering/Symbols.h"
#include "exg-c/ABI.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"

using namespace mlir::exg;
using llvm::BasicBlock;
using llvm::Value;

namespace {
class InitBuilder {
public:
  InitBuilder(llvm::Module &module, const Processor &processor);

  void checkProcessor();
  void copyVariables(int64_t bytes, bool isForGpu);

private:
  void setFailure(Value *message);
  /// An empty `message` is not recorded.
  void require(Value *condition, const llvm::Twine &message);
  void requireBits(Value *word, uint64_t bits, llvm::StringRef extension);
  Value *runAssembly(llvm::StringRef text, llvm::StringRef constraints,
                     unsigned numResults, llvm::ArrayRef<Value *> operands);
  Value *read(Extension::Word word);

  llvm::Module &module;
  const Processor &processor;
  llvm::IRBuilder<> builder;
  llvm::Function *init;
};
} // namespace

InitBuilder::InitBuilder(llvm::Module &module, const Processor &processor)
    : module(module), processor(processor), builder(module.getContext()) {
  init = llvm::cast<llvm::Function>(
      module
          .getOrInsertFunction(kInitName, builder.getInt32Ty(),
                               builder.getPtrTy(), builder.getPtrTy())
          .getCallee());
  // It must run on any CPU.
  if (!processor.extensions.empty())
    init->addFnAttr("target-features", "");
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", init));
  require(builder.CreateIsNotNull(init->getArg(0)), "");
  setFailure(llvm::ConstantPointerNull::get(builder.getPtrTy()));
}

void InitBuilder::setFailure(Value *message) {
  builder.CreateStore(message, builder.CreateConstGEP1_64(
                                   builder.getPtrTy(), init->getArg(0),
                                   llvm::to_underlying(ContextField::Failure)));
}

void InitBuilder::require(Value *condition, const llvm::Twine &message) {
  BasicBlock *next = BasicBlock::Create(module.getContext(), "", init);
  BasicBlock *refusal = BasicBlock::Create(module.getContext(), "", init);
  builder.CreateCondBr(condition, next, refusal);
  builder.SetInsertPoint(refusal);
  if (!message.isTriviallyEmpty())
    setFailure(builder.CreateGlobalString(message.str()));
  builder.CreateRet(builder.getInt32(ExgStatusError));
  builder.SetInsertPoint(next);
}

void InitBuilder::requireBits(Value *word, uint64_t bits,
                              llvm::StringRef extension) {
  Value *mask = llvm::ConstantInt::get(word->getType(), bits);
  require(builder.CreateICmpEQ(builder.CreateAnd(word, mask), mask),
          "this CPU lacks " + extension + "; compile the library for this CPU");
}

Value *InitBuilder::runAssembly(llvm::StringRef text,
                                llvm::StringRef constraints,
                                unsigned numResults,
                                llvm::ArrayRef<Value *> operands) {
  auto words = [&](size_t count) {
    return llvm::SmallVector<llvm::Type *>(count, builder.getInt32Ty());
  };
  auto *type = llvm::FunctionType::get(
      llvm::StructType::get(module.getContext(), words(numResults)),
      words(operands.size()), false);
  return builder.CreateCall(
      llvm::InlineAsm::get(type, text, constraints, /*hasSideEffects=*/true),
      operands);
}

Value *InitBuilder::read(Extension::Word word) {
  if (!processor.triple.isX86())
    return builder.CreateCall(module.getOrInsertFunction("getauxval",
                                                         builder.getInt64Ty(),
                                                         builder.getInt64Ty()),
                              builder.getInt64(word.leaf));
  return builder.CreateExtractValue(
      runAssembly(
          "cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}", 4,
          {builder.getInt32(word.leaf), builder.getInt32(word.subleaf)}),
      word.position);
}

void InitBuilder::checkProcessor() {
  constexpr uint64_t kHasXgetbv = 1 << 27, kAvxState = 0x6, kAvx512State = 0xe6;
  for (const Extension &extension : processor.extensions) {
    Value *word = read(extension.word);
    requireBits(word, uint64_t{1} << extension.bit, extension.name);
    // The system must also save the wider registers.
    bool isAvx = extension.name == "avx";
    if (isAvx)
      requireBits(word, kHasXgetbv, extension.name);
    if (isAvx || extension.name == "avx512f")
      requireBits(
          builder.CreateExtractValue(
              runAssembly("xgetbv", "={ax},={dx},{cx}", 2, builder.getInt32(0)),
              0),
          isAvx ? kAvxState : kAvx512State, extension.name);
  }
}

void InitBuilder::copyVariables(int64_t bytes, bool isForGpu) {
  Value *status = builder.getInt32(ExgStatusValid);
  if (bytes != 0) {
    Value *variables = init->getArg(1);
    Value *initial = module.getNamedGlobal(kInitialVariablesName);
    require(builder.CreateIsNotNull(variables), "the variables are null");
    llvm::Type *pointer = builder.getPtrTy();
    if (isForGpu)
      status = builder.CreateCall(
          module.getOrInsertFunction("exgDeviceUpload", status->getType(),
                                     pointer, pointer, pointer,
                                     builder.getInt64Ty()),
          {init->getArg(0), variables, initial, builder.getInt64(bytes)});
    else
      builder.CreateMemCpy(variables, {}, initial, {}, bytes);
  }
  builder.CreateRet(status);
}

void mlir::exg::defineInit(llvm::Module &module, const Processor &processor,
                           int64_t variableBytes, bool isForGpu) {
  InitBuilder builder(module, processor);
  builder.checkProcessor();
  builder.copyVariables(variableBytes, isForGpu);
}
