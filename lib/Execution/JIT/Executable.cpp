//===- Executable.cpp - The part of a program that never changes ----------===//

#include "Execution/JIT/Executable.h"

#include "CodeGen/Lowering/Seals.h"
#include "CodeGen/Lowering/StoredGlobals.h"
#include "CodeGen/Lowering/Symbols.h"
#include "Execution/Program/MachineCode.h"
#include "IR/Sizes.h"
#include "Support/MappedFile.h"
#include "llvm/IR/IRBuilder.h"

using namespace mlir;
using namespace mlir::exg;

/// Defines the `PackedFunction` for `callee`, whose type C++ cannot know.
static void definePacked(llvm::Function &callee) {
  llvm::IRBuilder<> builder(callee.getContext());
  llvm::Type *pointer = builder.getPtrTy();
  llvm::Function *packed = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), pointer, /*isVarArg=*/false),
      llvm::Function::ExternalLinkage, kPackedPrefix + callee.getName(),
      callee.getParent());
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(callee.getContext(), "", packed));
  auto buildAddress = [&](unsigned position) {
    return builder.CreateLoad(
        pointer,
        builder.CreateConstGEP1_64(pointer, packed->getArg(0), position));
  };
  SmallVector<llvm::Value *> arguments;
  for (llvm::Argument &argument : callee.args())
    arguments.push_back(builder.CreateLoad(argument.getType(),
                                           buildAddress(argument.getArgNo())));
  llvm::CallInst *call = builder.CreateCall(&callee, arguments);
  call->setIsNoInline();
  builder.CreateStore(call, buildAddress(arguments.size()));
  builder.CreateRetVoid();
}

static llvm::Expected<SmallString<0>> emitCode(ModuleOp lowered,
                                               Compilation &compilation) {
  llvm::Expected<std::unique_ptr<llvm::TargetMachine>> machine =
      createLocalMachine(compilation.machine);
  if (!machine)
    return machine.takeError();
  CodeGenerationGate gate(lowered.getContext());
  llvm::LLVMContext context;
  context.setOptPassGate(gate);
  llvm::Expected<std::unique_ptr<llvm::Module>> module =
      translate(lowered, context, **machine);
  if (!module)
    return module.takeError();
  for (llvm::Function &function : **module)
    if (function.getName().starts_with(kEntryPrefix) ||
        function.getName().starts_with(kSizesPrefix))
      definePacked(function);
  StackMeter stack;
  llvm::Expected<SmallString<0>> object =
      emitObject(**module, **machine, stack);
  if (object)
    compilation.report.stackBytes = stack.getBytes();
  return object;
}

/// Returns the value that `variable` has in the storage `state`.
static std::vector<char> readValue(const Variable &variable,
                                   ArrayRef<char> state) {
  int64_t stored =
      getByteSize(variable.ring ? variable.ring->store : variable.type);
  if (llvm::none_of(state.slice(variable.offset, stored), llvm::identity()))
    return {};
  int64_t slot = 0;
  if (variable.ring)
    std::memcpy(&slot, &state[variable.ring->slotOffset], sizeof(slot));
  std::vector<char> value(getByteSize(variable.type));
  variable.forEachRun(
      slot, [&](int64_t inState, int64_t inValue, int64_t bytes) {
        llvm::copy(state.slice(inState, bytes), value.begin() + inValue);
      });
  return value;
}

llvm::Expected<std::shared_ptr<const Executable>>
Executable::generate(ModuleOp lowered, Compilation compilation) {
  struct Storage {
    AsmResourceBlob constants;
    SmallString<0> object;
  };
  auto storage = std::make_shared<Storage>();
  auto executable = std::make_shared<Executable>();
  storage->constants = takeBlob(lowered, kConstantsName);
  AsmResourceBlob variables = takeBlob(lowered, kInitialVariablesName);
  if (llvm::Error error =
          emitCode(lowered, compilation).moveInto(storage->object))
    return error;

  ArrayRef<char> state =
      variables.getData().take_front(compilation.getVariableBytes());
  for (const Variable &variable : compilation.variables)
    executable->initialValues.push_back(readValue(variable, state));
  if (!state.empty())
    std::memcpy(&executable->seal, state.end() - kSealBytes, kSealBytes);
  executable->object = storage->object;
  executable->constants =
      storage->constants.getData().take_front(compilation.getConstantBytes());
  executable->storage = std::move(storage);
  executable->compilation = std::move(compilation);
  if (llvm::Error error = executable->link())
    return error;
  return executable;
}

llvm::Error Executable::link() {
  if (llvm::Error error = code.link(object))
    return error;
  auto lookUp = [&](StringRef prefix, const Entry &entry,
                    llvm::StringMap<PackedFunction> &found) -> llvm::Error {
    llvm::Expected<void *> address =
        code.lookUp((kPackedPrefix + prefix + entry.name).str());
    if (address)
      found[entry.name] = reinterpret_cast<PackedFunction>(*address);
    return address.takeError();
  };
  for (const Entry &entry : compilation.entries) {
    if (llvm::Error error = lookUp(kEntryPrefix, entry, functions))
      return error;
    if (entry.openDims.empty())
      continue;
    if (llvm::Error error = lookUp(kSizesPrefix, entry, sizesFunctions))
      return error;
  }
  return llvm::Error::success();
}

llvm::Error Executable::checkStorage() const {
  if (file && file->hasChanged())
    return llvm::createStringError(
        "the program's file has been overwritten, and its weights with it; "
        "load it again, and in future rename a new file into place");
  return llvm::Error::success();
}
