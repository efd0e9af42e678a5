//===- Retarget.cpp - NVVM kernels as coroutines for the host -------------===//
//
// A kernel, with all that it calls inlined, becomes the body of an LLVM
// coroutine that runs one thread. Each access to device memory goes through a
// function that checks and translates its address. An instruction of one thread
// becomes a call. At a barrier or an instruction of a whole warp, the coroutine
// notes where it is and suspends, until Launch.cpp has brought the others
// there. Each access carries a number that tells its request (Counts.h).
//
//===----------------------------------------------------------------------===//

#include "Execution/GpuSimulator/Retarget.h"

#include "Execution/GpuSimulator/Instructions.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace mlir::exg;
using namespace mlir::exg::sim;
using llvm::BasicBlock;
using llvm::CallInst;
using llvm::Function;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

//===----------------------------------------------------------------------===//
// What compiled code calls
//===----------------------------------------------------------------------===//

static constexpr size_t kFrameAlignment = 64;

static void *allocateFrame(Thread *thread, uint64_t bytes) {
  return thread->block->frames.Allocate(bytes, kFrameAlignment);
}

static char *accessMemory(Thread *thread, uint64_t request, uint64_t address,
                          uint64_t bytes, uint64_t alignment,
                          uint64_t isWrite) {
  thread->request = request;
  return thread->access(address, bytes, alignment, isWrite);
}

static void execute(Thread *thread, uint64_t request, Instruction instruction) {
  thread->request = request;
  instruction(thread);
}

static void await(Thread *thread, uint64_t site, Instruction instruction) {
  thread->request = 0;
  thread->site = site;
  thread->awaited = instruction;
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

namespace {
class CoroutineBuilder {
public:
  explicit CoroutineBuilder(Function &kernel);

  llvm::Error run();

private:
  template <typename T>
  Value *getAddress(T *function) {
    return builder.CreateIntToPtr(
        builder.getInt64(reinterpret_cast<uintptr_t>(function)),
        builder.getPtrTy());
  }
  /// Calls a function of this process with the thread and `arguments`.
  template <typename T>
  Value *callHost(T *function, llvm::Type *result,
                  llvm::ArrayRef<Value *> arguments = {});
  Value *getWord(Value *words, unsigned position) {
    return builder.CreateConstGEP1_32(builder.getInt64Ty(), words, position);
  }

  void buildFrame();
  void numberTrips();
  Value *buildRequest(llvm::Instruction *at);
  void suspend(Instruction awaited);
  void checkAccess(llvm::Use &pointer, Value *bytes, llvm::MaybeAlign alignment,
                   bool isWrite);
  void checkAccesses(llvm::Instruction &access);
  Value *loadResults(llvm::Type *type);
  llvm::Error simulate(CallInst &call);

  Function &kernel;
  Function *start;
  llvm::IRBuilder<> builder;
  Value *thread;
  BasicBlock *leave = nullptr;
  unsigned numSites = 0;
  /// For each instruction in a loop, a hash of the trips of all around it.
  llvm::DenseMap<llvm::Instruction *, Value *> trips;
  uint64_t numAccesses = 0;
};
} // namespace

CoroutineBuilder::CoroutineBuilder(Function &kernel)
    : kernel(kernel), builder(kernel.getContext()) {
  llvm::Type *pointer = builder.getPtrTy();
  start = Function::Create(
      llvm::FunctionType::get(pointer, {pointer, pointer}, false),
      Function::ExternalLinkage, "", kernel.getParent());
  start->takeName(&kernel);
  start->setPresplitCoroutine();
  thread = start->getArg(0);
}

template <typename T>
Value *CoroutineBuilder::callHost(T *function, llvm::Type *result,
                                  llvm::ArrayRef<Value *> arguments) {
  llvm::SmallVector<Value *> operands = {thread};
  operands.append(arguments.begin(), arguments.end());
  auto types = llvm::map_to_vector(operands, std::mem_fn(&Value::getType));
  return builder.CreateCall(llvm::FunctionType::get(result, types, false),
                            getAddress(function), operands);
}

/// Builds the coroutine around a call of the kernel.
void CoroutineBuilder::buildFrame() {
  llvm::LLVMContext &context = builder.getContext();
  builder.SetInsertPoint(BasicBlock::Create(context, "", start));
  Value *null = llvm::ConstantPointerNull::get(builder.getPtrTy());
  Value *id = builder.CreateIntrinsic(
      Intrinsic::coro_id,
      {builder.getInt32(kFrameAlignment), null, null, null});
  Value *bytes =
      builder.CreateIntrinsic(Intrinsic::coro_size, {builder.getInt64Ty()}, {});
  Value *handle = builder.CreateIntrinsic(
      Intrinsic::coro_begin,
      {id, callHost(allocateFrame, builder.getPtrTy(), bytes)});

  llvm::SmallVector<Value *> parameters;
  for (llvm::Argument &parameter : kernel.args())
    parameters.push_back(builder.CreateLoad(
        parameter.getType(), getWord(start->getArg(1), parameter.getArgNo())));
  builder.CreateCall(&kernel, parameters);
  callHost(await, builder.getVoidTy(), {builder.getInt64(0), null});
  leave = BasicBlock::Create(context, "", start);
  builder.CreateBr(leave);

  builder.SetInsertPoint(leave);
  builder.CreateIntrinsic(
      Intrinsic::coro_end,
      {handle, builder.getFalse(), llvm::ConstantTokenNone::get(context)});
  builder.CreateRet(handle);
}

/// Mixes the trip of a loop into that of the one inside it, or into an access.
static constexpr uint64_t kTripFactor = 0x9e3779b97f4a7c15;

void CoroutineBuilder::numberTrips() {
  llvm::DominatorTree dominators(*start);
  llvm::LoopInfo loops(dominators);
  llvm::DenseMap<llvm::Loop *, Value *> counters = {
      {nullptr, builder.getInt64(0)}};
  for (llvm::Loop *loop : loops.getLoopsInPreorder()) {
    BasicBlock *header = loop->getHeader();
    builder.SetInsertPoint(header->begin());
    llvm::PHINode *own = builder.CreatePHI(builder.getInt64Ty(), 2);
    builder.SetInsertPoint(header->getFirstInsertionPt());
    Value *next = builder.CreateAdd(own, builder.getInt64(1));
    for (BasicBlock *from : llvm::predecessors(header))
      own->addIncoming(loop->contains(from) ? next : builder.getInt64(0), from);
    counters[loop] = builder.CreateMul(
        builder.CreateAdd(counters.at(loop->getParentLoop()), own),
        builder.getInt64(kTripFactor));
  }
  for (llvm::Instruction &instruction : llvm::instructions(*start))
    if (instruction.mayReadOrWriteMemory())
      trips[&instruction] =
          counters.at(loops.getLoopFor(instruction.getParent()));
}

Value *CoroutineBuilder::buildRequest(llvm::Instruction *at) {
  return builder.CreateAdd(trips.lookup_or(at, builder.getInt64(0)),
                           builder.getInt64(++numAccesses));
}

void CoroutineBuilder::suspend(Instruction awaited) {
  callHost(await, builder.getVoidTy(),
           {builder.getInt64(++numSites), getAddress(awaited)});
  Value *outcome = builder.CreateIntrinsic(
      Intrinsic::coro_suspend,
      {llvm::ConstantTokenNone::get(builder.getContext()), builder.getFalse()});
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *resumed = before->splitBasicBlock(builder.GetInsertPoint());
  before->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(before);
  builder.CreateSwitch(outcome, leave)->addCase(builder.getInt8(0), resumed);
  builder.SetInsertPoint(resumed->begin());
}

void CoroutineBuilder::checkAccess(llvm::Use &pointer, Value *bytes,
                                   llvm::MaybeAlign alignment, bool isWrite) {
  // The stack and libdevice's tables, and the parameters, are the host's.
  llvm::SmallVector<const Value *> objects;
  llvm::getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  if (llvm::all_of(objects, llvm::IsaPred<llvm::AllocaInst, llvm::Argument,
                                          llvm::GlobalVariable>))
    return;
  llvm::Type *word = builder.getInt64Ty();
  pointer.set(callHost(
      accessMemory, pointer->getType(),
      {buildRequest(llvm::cast<llvm::Instruction>(pointer.getUser())),
       builder.CreatePtrToInt(pointer, word), builder.CreateZExt(bytes, word),
       builder.getInt64(alignment.valueOrOne().value()),
       builder.getInt64(isWrite)}));
}

void CoroutineBuilder::checkAccesses(llvm::Instruction &access) {
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(access)) {
    uint64_t bytes = access.getDataLayout().getTypeStoreSize(
        llvm::getLoadStoreType(&access));
    checkAccess(access.getOperandUse(access.getNumOperands() - 1),
                builder.getInt64(bytes), llvm::getLoadStoreAlignment(&access),
                llvm::isa<llvm::StoreInst>(access));
  }
  if (auto *copy = llvm::dyn_cast<llvm::MemTransferInst>(&access))
    checkAccess(copy->getRawSourceUse(), copy->getLength(),
                copy->getSourceAlign(),
                /*isWrite=*/false);
  if (auto *fill = llvm::dyn_cast<llvm::MemIntrinsic>(&access))
    checkAccess(fill->getRawDestUse(), fill->getLength(), fill->getDestAlign(),
                /*isWrite=*/true);
}

Value *CoroutineBuilder::loadResults(llvm::Type *type) {
  if (!type->isStructTy())
    return builder.CreateLoad(type, thread);
  Value *results = llvm::PoisonValue::get(type);
  for (auto [position, member] : llvm::enumerate(type->subtypes()))
    results = builder.CreateInsertValue(
        results, builder.CreateLoad(member, getWord(thread, position)),
        position);
  return results;
}

llvm::Error CoroutineBuilder::simulate(CallInst &call) {
  llvm::StringRef name = call.getCalledOperand()->getName();
  if (auto *assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand()))
    name = assembly->getAsmString();
  else if (!name.consume_front("llvm.nvvm."))
    return llvm::Error::success();

  if (name == "barrier.cta.sync.aligned.all") {
    suspend(nullptr);
    call.eraseFromParent();
    return llvm::Error::success();
  }
  Instruction alone = findThreadInstruction(name);
  Instruction together = findWarpInstruction(name);
  if (!alone && !together)
    return llvm::createStringError("the simulator lacks the instruction " +
                                   name);
  for (llvm::Use &operand : call.args())
    builder.CreateStore(operand, getWord(thread, operand.getOperandNo()));
  if (together)
    suspend(together);
  else
    callHost(execute, builder.getVoidTy(),
             {buildRequest(&call), getAddress(alone)});
  if (!call.getType()->isVoidTy())
    call.replaceAllUsesWith(loadResults(call.getType()));
  call.eraseFromParent();
  return llvm::Error::success();
}

/// Returns a call of a function that has a body.
static CallInst *findInlinable(Function &function) {
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *call = llvm::dyn_cast<CallInst>(&instruction);
        call && call->getCalledFunction() &&
        !call->getCalledFunction()->empty())
      return call;
  return nullptr;
}

llvm::Error CoroutineBuilder::run() {
  buildFrame();
  // Only the coroutine itself can suspend, and only it knows the thread.
  while (CallInst *call = findInlinable(*start)) {
    llvm::InlineFunctionInfo info;
    if (!llvm::InlineFunction(*call, info).isSuccess())
      return llvm::createStringError("the simulator cannot inline a function");
  }
  auto original =
      llvm::to_vector(llvm::make_pointer_range(llvm::instructions(*start)));
  numberTrips();
  // Accesses come first, while their pointers can still be traced.
  for (llvm::Instruction *instruction : original) {
    builder.SetInsertPoint(instruction);
    checkAccesses(*instruction);
  }
  for (llvm::Instruction *instruction : original) {
    builder.SetInsertPoint(instruction);
    if (auto *call = llvm::dyn_cast<CallInst>(instruction))
      if (llvm::Error error = simulate(*call))
        return error;
  }
  return llvm::Error::success();
}

//===----------------------------------------------------------------------===//
// The module
//===----------------------------------------------------------------------===//

static void defineResume(llvm::Module &module) {
  llvm::IRBuilder<> builder(module.getContext());
  Function *resume = Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
      Function::ExternalLinkage, kResumeName, module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", resume));
  builder.CreateIntrinsic(Intrinsic::coro_resume, {resume->getArg(0)});
  builder.CreateRetVoid();
}

llvm::Expected<std::vector<KernelSignature>>
sim::retarget(llvm::Module &module) {
  llvm::IRBuilder<> builder(module.getContext());
  for (llvm::GlobalVariable &global :
       llvm::make_early_inc_range(module.globals())) {
    if (global.getAddressSpace() != llvm::NVPTXAS::ADDRESS_SPACE_SHARED)
      continue;
    if (!global.isDeclaration())
      return llvm::createStringError(
          "the simulator has no static shared memory");
    global.replaceAllUsesWith(builder.CreateIntToPtr(
        builder.getInt64(Memory::kSharedAddress), global.getType()));
    global.eraseFromParent();
  }

  std::vector<KernelSignature> signatures;
  auto originals = llvm::to_vector(llvm::make_pointer_range(module));
  for (Function *function : originals) {
    if (function->getCallingConv() != llvm::CallingConv::PTX_Kernel)
      continue;
    KernelSignature signature{function->getName().str(), function->arg_size(),
                              0};
    llvm::StringRef limit =
        function->getFnAttribute("nvvm.maxntid").getValueAsString();
    if (limit.consumeInteger(10, signature.maxThreads))
      return llvm::createStringError(signature.name +
                                     " states no size of block");
    signatures.push_back(signature);
    if (llvm::Error error = CoroutineBuilder(*function).run())
      return error;
  }
  for (Function *function : originals)
    function->deleteBody();
  defineResume(module);
  return signatures;
}
