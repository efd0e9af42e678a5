//===- Lower.cpp - Graphs as functions with the compiled ABI --------------===//
//
// Every graph becomes `status f(context, arena, variables, constants, ...)`.
// The scalar results of a subgraph are stored through trailing pointers.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Calls.h"
#include "Analysis/Constants.h"
#include "Conversion/CPU/FlatBuffer.h"
#include "Conversion/CPU/Lowerings.h"
#include "IR/Locations.h"
#include "IR/Sizes.h"
#include "Transforms/Plan/Arenas.h"
#include "Transforms/Plan/Checker.h"
#include "Transforms/Plan/Storage.h"
#include "exg-c/ABI.h"
#include "exg/Conversion/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::exg {
#define GEN_PASS_DEF_LOWERCPUPASS
#include "exg/Conversion/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

/// The arguments that every function starts with.
enum Leading { kContext, kArena, kVariables, kConstants, kNumLeading };

namespace {
class ModuleLowering {
public:
  explicit ModuleLowering(ModuleOp module)
      : module(module), converter(module.getContext()),
        builder(module.getLoc(), converter),
        constants(module, Storage::Kind::Constants),
        variables(module, Storage::Kind::Variables) {}

  void run(const Calls &calls);

private:
  void lowerStorage(const Storage &storage, Leading base, StringRef name);
  void lowerGraph(GraphOp graph);
  void checkCaller(GraphOp graph);
  void lowerOp(Operation *op);
  void lower(CallOp op);
  void lower(ReturnOp op);
  void lower(RequireOp op);
  void replaceByAddress(Operation *op, Leading base, int64_t offset);

  /// Continues only if `condition` holds, and else returns what `status`
  /// builds.
  void returnUnless(Value condition, function_ref<Value()> status);
  Value buildFailure(ExgStatus status, const Twine &message);
  void setFailure(Value message);
  LLVM::GlobalOp buildGlobal(const Twine &name, Type type, Attribute value,
                             LLVM::Linkage linkage);

  ModuleOp module;
  LLVMTypeConverter converter;
  PointerBuilder builder;
  Storage constants, variables;
  DenseMap<StringAttr, std::pair<Leading, int64_t>> globalPlaces;
  DenseMap<StringAttr, LLVM::LLVMFuncOp> functions;
  LLVM::LLVMFuncOp function;
  /// Stack space that the kernels of `function` take turns to use.
  Value closure;
  KernelFunctions kernels;
  unsigned numMessages = 0;
};
} // namespace

//===----------------------------------------------------------------------===//
// Storage
//===----------------------------------------------------------------------===//

LLVM::GlobalOp ModuleLowering::buildGlobal(const Twine &name, Type type,
                                           Attribute value,
                                           LLVM::Linkage linkage) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(module.getBody());
  return LLVM::GlobalOp::create(builder, type, /*isConstant=*/true, linkage,
                                name.str(), value);
}

void ModuleLowering::lowerStorage(const Storage &storage, Leading base,
                                  StringRef name) {
  int64_t size = std::max<int64_t>(storage.size, 1);
  auto fill = [&](MutableArrayRef<char> image) {
    for (auto [global, offset] : storage.offsets) {
      globalPlaces[global.getSymNameAttr()] = {base, offset};
      SmallVector<char> scratch;
      if (auto value = dyn_cast<ElementsAttr>(global.getInitialValueAttr()))
        llvm::copy(getBytes(value, scratch), image.begin() + offset);
      global.erase();
    }
  };
  Type byte = builder.getI8Type();
  buildGlobal(name, LLVM::LLVMArrayType::get(byte, size),
              createResource(RankedTensorType::get(size, byte), name, fill),
              LLVM::Linkage::External)
      .setAlignment(kStorageAlignment);
}

void ModuleLowering::replaceByAddress(Operation *op, Leading base,
                                      int64_t offset) {
  Value address = builder.buildOffset(function.getArgument(base), offset);
  Value buffer = op->getResult(0);
  buffer.replaceAllUsesWith(builder.receive(address, buffer.getType()));
  op->erase();
}

//===----------------------------------------------------------------------===//
// Status
//===----------------------------------------------------------------------===//

void ModuleLowering::returnUnless(Value condition,
                                  function_ref<Value()> status) {
  Block *before = builder.getBlock();
  Block *after = before->splitBlock(builder.getInsertionPoint());
  Block *leave = builder.createBlock(&function.getBody(), function.end());
  LLVM::ReturnOp::create(builder, status());
  builder.setInsertionPointToEnd(before);
  cf::CondBranchOp::create(builder, condition, after, leave);
  builder.setInsertionPointToStart(after);
}

void ModuleLowering::setFailure(Value message) {
  LLVM::StoreOp::create(
      builder, message,
      builder.buildFieldAddress(function.getArgument(kContext),
                                PointerBuilder::ContextField::Failure));
}

Value ModuleLowering::buildFailure(ExgStatus status, const Twine &message) {
  std::string text = message.str();
  text.push_back('\0');
  LLVM::GlobalOp global =
      buildGlobal("exg_message_" + Twine(numMessages++),
                  LLVM::LLVMArrayType::get(builder.getI8Type(), text.size()),
                  builder.getStringAttr(text), LLVM::Linkage::Private);
  setFailure(LLVM::AddressOfOp::create(builder, global));
  return builder.buildInteger(status, 32);
}

void ModuleLowering::lower(RequireOp op) {
  returnUnless(op.getCondition(), [&] {
    return buildFailure(ExgStatusUnpredictable,
                        describeLocation(op.getLoc()) + ": " + op.getMessage());
  });
  op.erase();
}

/// Refuses a call that lacks something the entry point needs.
void ModuleLowering::checkCaller(GraphOp graph) {
  Value null = LLVM::ZeroOp::create(builder, builder.getPointerType());
  auto isGiven = [&](Value pointer) -> Value {
    return LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::ne, pointer,
                                null);
  };
  Value context = function.getArgument(kContext);
  returnUnless(isGiven(context),
               [&] { return builder.buildInteger(ExgStatusError, 32); });

  Value isComplete = builder.buildInteger(1, 1);
  auto need = [&](Value pointer) {
    isComplete = LLVM::AndOp::create(builder, isComplete, isGiven(pointer));
  };
  SmallVector<int64_t> sizes = {getArenaBytes(graph), variables.size,
                                constants.size};
  llvm::append_range(sizes,
                     llvm::map_range(graph.getArgumentTypes(), getByteSize));
  for (auto [pointer, size] :
       llvm::zip_equal(function.getArguments().drop_front(), sizes))
    if (size != 0)
      need(pointer);
  if (TargetAttr::lookup(module).getThreads() > 1)
    need(LLVM::LoadOp::create(
        builder, null.getType(),
        builder.buildFieldAddress(context,
                                  PointerBuilder::ContextField::ParallelFor)));
  returnUnless(isComplete, [&] {
    return buildFailure(ExgStatusError, "a buffer or the parallel-for is null");
  });
  setFailure(null);
}

//===----------------------------------------------------------------------===//
// Graphs and calls
//===----------------------------------------------------------------------===//

void ModuleLowering::lower(CallOp op) {
  SmallVector<Value> operands(function.getArguments().take_front(kNumLeading));
  if (op.getFrame())
    operands[kArena] = builder.pass(op.getFrame());
  for (Value argument : op.getArguments())
    operands.push_back(builder.pass(argument));
  for (Type type : op.getResultTypes())
    operands.push_back(builder.buildStackSlot(builder.getPassedType(type)));

  Value status =
      LLVM::CallOp::create(builder, functions.at(op.getCalleeAttr().getAttr()),
                           operands)
          .getResult();
  Value isValid =
      LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq, status,
                           builder.buildInteger(ExgStatusValid, 32));
  returnUnless(isValid, [&] { return status; });
  for (auto [result, slot] : llvm::zip_equal(
           op.getResults(), ArrayRef(operands).take_back(op.getNumResults()))) {
    Type type = result.getType();
    result.replaceAllUsesWith(builder.receive(
        LLVM::LoadOp::create(builder, builder.getPassedType(type), slot),
        type));
  }
  op.erase();
}

void ModuleLowering::lower(ReturnOp op) {
  for (auto [value, slot] :
       llvm::zip_equal(op.getValues(),
                       function.getArguments().take_back(op.getNumOperands())))
    LLVM::StoreOp::create(builder, builder.pass(value), slot);
  LLVM::ReturnOp::create(builder, builder.buildInteger(ExgStatusValid, 32));
  op.erase();
}

void ModuleLowering::lowerOp(Operation *op) {
  builder.moveTo(op);
  TypeSwitch<Operation *>(op)
      .Case<CallOp, RequireOp, ReturnOp>([&](auto typed) { lower(typed); })
      .Case<ForOp, IfOp, WhileOp>([](auto typed) { lowerToBranches(typed); })
      .Case([&](CopyOp copy) { lowerCopy(builder, copy); })
      .Case([&](KernelOp kernel) {
        lowerKernel(builder, kernel, function.getArgument(kContext), closure,
                    kernels);
      })
      .Case(
          [&](SlotOp slot) { replaceByAddress(op, kArena, slot.getOffset()); })
      .Case([&](memref::GetGlobalOp global) {
        auto [base, offset] = globalPlaces.at(global.getNameAttr().getAttr());
        replaceByAddress(op, base, offset);
      })
      .Case([](AfterOp after) {
        IRRewriter(after).replaceOp(after, after.getValue());
      })
      .Case([](ArenaOp arena) { arena.erase(); });
}

void ModuleLowering::lowerGraph(GraphOp graph) {
  builder.moveTo(graph);
  SmallVector<Type> types(kNumLeading, builder.getPointerType());
  for (Type type : graph.getArgumentTypes())
    types.push_back(builder.getPassedType(type));
  types.append(graph.getNumResults(), builder.getPointerType());
  bool isEntry = graph.isPublic();
  function = LLVM::LLVMFuncOp::create(
      builder,
      ((isEntry ? kEntryPrefix : "exg_graph_") + graph.getName()).str(),
      LLVM::LLVMFunctionType::get(builder.getI32Type(), types),
      isEntry || graph.isExternal() ? LLVM::Linkage::External
                                    : LLVM::Linkage::Internal);
  functions[graph.getSymNameAttr()] = function;
  if (graph.isExternal())
    return graph.erase();

  builder.setInsertionPointToStart(function.addEntryBlock(builder));
  if (isEntry) {
    buildGlobal(kArenaBytesPrefix + graph.getName(), builder.getI64Type(),
                builder.getI64IntegerAttr(getArenaBytes(graph)),
                LLVM::Linkage::External);
    checkCaller(graph);
  }
  unsigned mostOperands = 0;
  graph.walk([&](KernelOp kernel) {
    mostOperands = std::max(mostOperands, kernel->getNumOperands());
  });
  closure = builder.buildStackSlot(
      LLVM::LLVMArrayType::get(builder.getI64Type(), mostOperands));
  SmallVector<Value> arguments;
  for (auto [type, passed] :
       llvm::zip(graph.getArgumentTypes(),
                 function.getArguments().drop_front(kNumLeading)))
    arguments.push_back(builder.receive(passed, type));

  // Going backward lowers regions before their op and users before their
  // operands, and each block is split near its end.
  SmallVector<Operation *> ops;
  graph.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    ops.push_back(op);
    return isa<KernelOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
  IRRewriter(builder).mergeBlocks(graph.getBody(), builder.getBlock(),
                                  arguments);
  graph.erase();
  for (Operation *op : llvm::reverse(ops))
    lowerOp(op);
}

void ModuleLowering::run(const Calls &calls) {
  lowerStorage(constants, kConstants, kConstantsName);
  lowerStorage(variables, kVariables, kInitialVariablesName);
  for (GraphOp graph : llvm::make_early_inc_range(module.getOps<GraphOp>()))
    if (graph.isExternal())
      lowerGraph(graph);
  for (GraphOp graph : calls.getCalleesFirst())
    lowerGraph(graph);
  module->removeAttr(ExgDialect::kTargetAttrName);
}

/// Returns the phase that must still run before `op` can be lowered, if any.
static std::optional<StringRef> findMissingPhase(Operation *op) {
  if (auto kernel = dyn_cast<KernelOp>(op);
      kernel && kernel.getNumResults() == 0 && kernel.hasValueForm())
    return "exg-generate-cpu";
  if (bufferization::hasTensorSemantics(op) || isa<VariableOp>(op))
    return "exg-bufferize";
  if (isa<memref::AllocOp>(op))
    return "exg-plan-memory";
  return std::nullopt;
}

static LogicalResult checkLowerable(Operation *op) {
  if (std::optional<StringRef> pass = findMissingPhase(op))
    return op->emitOpError() << "cannot be lowered; run " << *pass << " first";
  if (auto arena = dyn_cast<ArenaOp>(op); arena && arena.getMemorySpace())
    return op->emitOpError("lies in a memory space that a CPU does not have");
  if (auto global = dyn_cast<memref::GlobalOp>(op)) {
    auto value =
        dyn_cast_if_present<ElementsAttr>(global.getInitialValueAttr());
    if (global.isExternal() || !hasByteSize(global.getType()) ||
        (value && !hasBytes(value)))
      return op->emitOpError("has no data");
  }

  SmallVector<Type> passed;
  auto graph = dyn_cast<GraphOp>(op);
  if (graph)
    llvm::append_range(passed, graph.getArgumentTypes());
  else if (isa<CallOp, CopyOp, KernelOp, ReturnOp>(op))
    llvm::append_range(passed, op->getOperandTypes());
  for (Type type : passed) {
    auto buffer = dyn_cast<MemRefType>(type);
    if (buffer ? !FlatBuffer::canFlatten(buffer) : !isStorableElement(type))
      return op->emitOpError() << "cannot pass " << type;
  }
  if (graph && graph.isPublic() &&
      (graph.getNumResults() != 0 ||
       !llvm::all_of(passed, llvm::IsaPred<MemRefType>)))
    return op->emitOpError("is an entry point, so it may only take buffers");
  return success();
}

namespace {
struct LowerCpu : exg::impl::LowerCpuPassBase<LowerCpu> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<Calls> calls = Calls::analyze(module);
    if (failed(calls) ||
        module
            .walk<WalkOrder::PreOrder>(
                [](Operation *op) { return WalkResult(checkLowerable(op)); })
            .wasInterrupted() ||
        failed(checkPlan(module)))
      return signalPassFailure();
    ModuleLowering(module).run(*calls);
  }
};
} // namespace
