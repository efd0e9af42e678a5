//===- HostLowering.cpp - The host's graphs, around the launcher ----------===//
//
// The call of an outlined run becomes `exgDeviceLaunch`, which only queues it.
// If the run has results, `exgDeviceRead` then waits for them. The other steps
// of a resident loop open and close regions. An entry point
// is enclosed in `exgDeviceBegin` and `exgDeviceEnd`; see Runtime/Launcher.h.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/HostLowering.h"

#include "CodeGen/GPU/Machine.h"
#include "CodeGen/Lowering/GraphLowering.h"
#include "CodeGen/Lowering/Seals.h"
#include "CodeGen/Lowering/Symbols.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class HostLowering final : public GraphLowering {
public:
  HostLowering(ModuleOp module, const StoredGlobals &globals,
               const Outlined &outlined)
      : GraphLowering(module, globals), outlined(outlined) {}

  void lower(GraphOp graph);

protected:
  bool lowerTargetOp(Operation *op) override;
  void enterEntry() override;
  Value loadSeal(Value address) override;
  void storeSeal(Value seal, Value address) override;

private:
  /// Calls the launcher's function `name` with the context and `arguments`.
  Value callLauncher(StringRef name, ValueRange arguments);
  void lowerLaunch(Operation *op, Value kernel);

  const Outlined &outlined;
  SymbolTableCollection symbols;
  /// The returns of an entry point that refuse the call before it has begun.
  DenseSet<Operation *> refusals;
};
} // namespace

Value HostLowering::callLauncher(StringRef name, ValueRange arguments) {
  SmallVector<Value> operands = {function.getArgument(kContext)};
  llvm::append_range(operands, arguments);

  FailureOr<LLVM::LLVMFuncOp> callee = LLVM::lookupOrCreateFn(
      builder, module, name, llvm::to_vector(ValueRange(operands).getTypes()),
      builder.getI32Type(), /*isVarArg=*/false, /*isReserved=*/false, &symbols);
  return LLVM::CallOp::create(builder, *callee, operands).getResult();
}

void HostLowering::enterEntry() {
  // A misaligned vector would leave the process's CUDA context unusable.
  Value bits = builder.buildInteger(0);
  for (Value buffer : function.getArguments().drop_front())
    if (buffer.getType() == builder.getPointerType())
      bits = LLVM::OrOp::create(
          builder, bits,
          LLVM::PtrToIntOp::create(builder, bits.getType(), buffer));
  Value low = LLVM::AndOp::create(
      builder, bits, builder.buildInteger(nvidia::kVectorBytes - 1));
  returnUnless(LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq, low,
                                    builder.buildInteger(0)),
               [&] {
                 return buildFailure(ExgStatusError,
                                     "a buffer is not aligned to " +
                                         Twine(nvidia::kVectorBytes) +
                                         " bytes");
               });
  Value code = LLVM::AddressOfOp::create(builder, builder.getPointerType(),
                                         kDeviceCodeName);
  returnUnlessValid(callLauncher("exgDeviceBegin", code));
  function.walk([&](LLVM::ReturnOp op) { refusals.insert(op); });
}

Value HostLowering::loadSeal(Value address) {
  Value copy = reserveWords(1);
  returnUnlessValid(callLauncher(
      "exgDeviceDownload", {copy, address, builder.buildInteger(kSealBytes)}));
  return GraphLowering::loadSeal(copy);
}

void HostLowering::storeSeal(Value seal, Value address) {
  Value copy = reserveWords(1);
  // Only once it is known that no check has failed on the device.
  returnUnlessValid(
      callLauncher("exgDeviceRead", {copy, builder.buildInteger(0)}));
  GraphLowering::storeSeal(seal, copy);
  returnUnlessValid(callLauncher(
      "exgDeviceUpload", {address, copy, builder.buildInteger(kSealBytes)}));
}

void HostLowering::lowerLaunch(Operation *op, Value kernel) {
  SmallVector<Value> arguments(
      function.getArguments().slice(kArena, kNumStorageArguments));
  for (Value operand : op->getOperands())
    arguments.push_back(builder.pass(operand));
  Value words =
      reserveWords(std::max<size_t>(arguments.size(), op->getNumResults()));
  for (auto [position, argument] : llvm::enumerate(arguments))
    builder.storeWord(argument, words, position);
  returnUnlessValid(callLauncher("exgDeviceLaunch", {kernel, words}));

  if (op->getNumResults() != 0)
    returnUnlessValid(callLauncher(
        "exgDeviceRead", {words, builder.buildInteger(op->getNumResults())}));
  for (auto [position, result] : llvm::enumerate(op->getResults())) {
    Type type = result.getType();
    result.replaceAllUsesWith(builder.receive(
        builder.loadWord(builder.getPassedType(type), words, position), type));
  }
}

bool HostLowering::lowerTargetOp(Operation *op) {
  auto step = outlined.steps.find(op);
  // A new op may have the address of a step that is gone.
  if (!isa<CallOp>(op) || step == outlined.steps.end())
    return false;
  using Kind = Outlined::Step::Kind;
  Kind kind = step->second.kind;
  if (kind == Kind::Close)
    returnUnlessValid(callLauncher("exgDeviceCloseRegion", {}));
  else if (Value number = builder.buildInteger(step->second.number);
           kind == Kind::Launch)
    lowerLaunch(op, number);
  else
    returnUnlessValid(callLauncher(kind == Kind::OpenIf ? "exgDeviceOpenIf"
                                                        : "exgDeviceOpenWhile",
                                   number));
  op->erase();
  return true;
}

void HostLowering::lower(GraphOp graph) {
  bool isEntry = graph.isPublic();
  lowerGraph(graph);
  if (!isEntry)
    return;
  function.walk([&](LLVM::ReturnOp op) {
    if (refusals.contains(op))
      return;
    builder.moveTo(op);
    op->setOperand(0, callLauncher("exgDeviceEnd", op.getArg()));
  });
}

void exg::lowerHostGraphs(ModuleOp module, ArrayRef<GraphOp> graphs,
                          const Outlined &outlined,
                          const StoredGlobals &globals) {
  HostLowering lowering(module, globals, outlined);
  for (GraphOp graph : graphs)
    lowering.lower(graph);
}
