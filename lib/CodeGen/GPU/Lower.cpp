//===- Lower.cpp - The Lower phase for GPUs -------------------------------===//
//
// The planned module is split in two. DeviceRuns.h decides which ops each GPU
// kernel holds, and Outline.h moves every such *run* into a graph of its own.
// Both sides are then lowered as graphs (GraphLowering.h):
//
//   launch A                         host:    exgDeviceLaunch(0, ...)
//   exg.while {                =>             exgDeviceLaunch(1, ...)
//     launch B, a lone block         device:  kernel 0: A
//   }                                         kernel 1: while { barrier; B }
//
// A table describes the kernels to the launcher. Its place for their code stays
// empty until `exg-embed-gpu`.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Structure.h"
#include "CodeGen/GPU/DeviceLowering.h"
#include "CodeGen/GPU/HostLowering.h"
#include "CodeGen/Lowering/Checks.h"
#include "CodeGen/Lowering/OpenEntries.h"
#include "CodeGen/Lowering/Seals.h"
#include "CodeGen/Lowering/Symbols.h"
#include "exg/Conversion/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::exg {
#define GEN_PASS_DEF_LOWERGPUPASS
#include "exg/Conversion/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

//===----------------------------------------------------------------------===//
// Checks
//===----------------------------------------------------------------------===//

static LogicalResult checkBetweenKernels(Operation *op, const Calls &calls) {
  if (auto kernel = dyn_cast<KernelOp>(op))
    return getLaunch(kernel)
               ? success()
               : op->emitOpError(
                     "holds no launch like those of exg-generate-gpu");
  if (isa<CopyOp, memref::StoreOp>(op))
    return op->emitOpError("cannot be lowered; run exg-generate-gpu first");
  if (auto call = dyn_cast<CallOp>(op);
      call && calls.getCallee(call).isExternal())
    return op->emitOpError() << "calls '" << call.getCallee()
                             << "', which has no body; only a CPU can run that";
  if (!isa<ExgDialect>(op->getDialect()) && !isa<memref::LoadOp>(op) &&
      !isMemoryEffectFree(op))
    return op->emitOpError("has effects that a GPU program cannot have");
  return success();
}

static LogicalResult checkOps(const Calls &calls) {
  auto check = [&](Operation *op) { return checkBetweenKernels(op, calls); };
  for (GraphOp graph : calls.getCalleesFirst())
    if (failed(checkOutsideKernels(graph, check)))
      return failure();
  return success();
}

static LogicalResult checkSignature(const KernelGraph &outlined) {
  GraphOp kernel = outlined.graph;
  if (outlined.countPassed() > kMaxRunArguments)
    return emitError(kernel.getLoc())
           << "a GPU kernel takes at most " << kMaxRunArguments
           << " operands, but this needs " << outlined.countPassed();
  for (Type type : llvm::concat<const Type>(kernel.getArgumentTypes(),
                                            kernel.getResultTypes()))
    if (!isPassable(type))
      return emitError(kernel.getLoc())
             << "cannot pass " << type << " between the host and a GPU";
  return success();
}

//===----------------------------------------------------------------------===//
// The device's code
//===----------------------------------------------------------------------===//

namespace {
/// The contents of an `ExgDeviceCode`, but for its image.
struct DeviceCode {
  explicit DeviceCode(ArrayRef<KernelGraph> graphs);

  void define(ModuleOp module, StringRef messages) const;

  /// The members of each `ExgKernel` in turn.
  SmallVector<int64_t> kernels;
  int64_t numKernels, maxResults = 0;
};
} // namespace

DeviceCode::DeviceCode(ArrayRef<KernelGraph> graphs)
    : numKernels(graphs.size()) {
  for (const KernelGraph &kernel : graphs) {
    int64_t numArguments = kernel.countPassed() + kNumStorageArguments;
    int64_t blocksParameter =
        kernel.usedBlocks ? 1 + kNumStorageArguments + *kernel.usedBlocks : 0;
    kernels.append({kernel.grid.blocks, kernel.grid.threads, kernel.sharedBytes,
                    numArguments, blocksParameter});
    for (int64_t word : kernel.storedWords)
      maxResults = std::max(maxResults, word);
  }
}

void DeviceCode::define(ModuleOp module, StringRef messages) const {
  ImplicitLocOpBuilder builder(module.getLoc(), module.getContext());
  Type pointer = builder.getType<LLVM::LLVMPointerType>();
  Type word = builder.getI64Type();
  std::array<LLVM::GlobalOp, 3> arrays = {
      defineString(module, kDeviceImageName, "")};
  if (!kernels.empty())
    arrays[1] = defineConstant(module, "exg_device_kernels",
                               LLVM::LLVMArrayType::get(word, kernels.size()),
                               builder.getI64TensorAttr(kernels),
                               LLVM::Linkage::Private);
  if (!messages.empty())
    arrays[2] = defineString(module, "exg_device_messages", messages);

  auto type = LLVM::LLVMStructType::getLiteral(
      module.getContext(), {pointer, pointer, pointer, word, word});
  builder.createBlock(&defineConstant(module, kDeviceCodeName, type, nullptr,
                                      LLVM::Linkage::External)
                           .getInitializerRegion());
  Value code = LLVM::ZeroOp::create(builder, type);
  for (auto [position, array] : llvm::enumerate(arrays))
    if (array)
      code = LLVM::InsertValueOp::create(
          builder, code, LLVM::AddressOfOp::create(builder, array), position);
  for (auto [position, count] :
       llvm::enumerate(std::array{numKernels, maxResults}))
    code = LLVM::InsertValueOp::create(
        builder, code, LLVM::ConstantOp::create(builder, word, count),
        arrays.size() + position);
  LLVM::ReturnOp::create(builder, code);
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

static LogicalResult lower(ModuleOp module, const Calls &calls) {
  if (failed(checkLowerable(module, "exg-generate-gpu")) ||
      failed(checkOps(calls)))
    return failure();
  placeShelves(module);
  markSealBreakers(module, calls);
  // The order is final, and a dependence is no reason to pass a buffer.
  module.walk([](AfterOp op) { IRRewriter(op).replaceOp(op, op.getValue()); });

  OpBuilder builder = OpBuilder::atBlockBegin(module.getBody());
  auto device =
      gpu::GPUModuleOp::create(builder, module.getLoc(), kDeviceModuleName);
  DeviceRuns runs = DeviceRuns::find(calls);
  Outlined outlined = Outlined::create(runs, calls, device);
  for (const KernelGraph &kernel : outlined.kernels)
    if (failed(checkSignature(kernel)))
      return failure();

  StoredGlobals globals = StoredGlobals::define(module);
  DeviceCode code(outlined.kernels);
  code.define(module, lowerDeviceGraphs(module, outlined, globals));
  lowerHostGraphs(module, runs.hostGraphs, outlined, globals);
  // Only the device calls those that are left.
  for (GraphOp graph : llvm::make_early_inc_range(module.getOps<GraphOp>()))
    graph.erase();
  module->removeAttr(ExgDialect::kTargetAttrName);
  return success();
}

namespace {
struct LowerGpu : exg::impl::LowerGpuPassBase<LowerGpu> {
  void runOnOperation() override {
    FailureOr<Calls> calls = Calls::analyze(getOperation());
    if (failed(calls) || failed(lower(getOperation(), *calls)))
      signalPassFailure();
  }
};
} // namespace
