//===- DeviceLowering.cpp - The device's graphs as GPU kernels ------------===//
//
// All threads of a block execute the scalars and the control flow of a graph
// alike, so they all meet at each barrier and all leave at a failed check. The
// status is then the word that the mailbox is to hold.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/DeviceLowering.h"

#include "CodeGen/GPU/Machine.h"
#include "CodeGen/Lowering/GraphLowering.h"
#include "CodeGen/Lowering/Seals.h"
#include "CodeGen/Lowering/Symbols.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class DeviceLowering final : public GraphLowering {
public:
  using GraphLowering::GraphLowering;

  /// Out of line, a function would spill the registers of its caller.
  void lowerInline(GraphOp graph) { lowerGraph(graph).setAlwaysInline(true); }
  void lowerKernel(const KernelGraph &kernel, size_t number);

  std::string messages;

protected:
  bool lowerTargetOp(Operation *op) override;
  bool canPoll() const override { return false; }
  Value buildFailure(ExgStatus, const Twine &message) override {
    Value code = builder.buildInteger(messages.size() + 1, 32);
    messages += message.str() + '\0';
    return code;
  }

private:
  void enterIf(Value condition) {
    builder.setInsertionPoint(
        scf::IfOp::create(builder, condition).thenYield());
  }
  Value buildIsZero(Value value) {
    return arith::CmpIOp::create(
        builder, arith::CmpIPredicate::eq, value,
        arith::ConstantOp::create(builder,
                                  builder.getZeroAttr(value.getType())));
  }
};
} // namespace

/// Makes a launch read its thread's number anew. LLVM would else hoist the
/// addresses of all merged launches out of their loop, and spill them.
static void readAnew(gpu::ThreadIdOp op, int64_t threads) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value number = LLVM::InlineAsmOp::create(
                     builder, builder.getI32Type(), ValueRange(),
                     "mov.u32 $0, %tid.x;", "=r",
                     /*has_side_effects=*/true, /*is_align_stack=*/false,
                     LLVM::TailCallKind::None, /*asm_dialect=*/nullptr,
                     /*operand_attrs=*/nullptr)
                     .getRes();
  // The mask gives LLVM back the range.
  number = arith::AndIOp::create(
      builder, number, arith::ConstantIntOp::create(builder, threads - 1, 32));
  IRRewriter(builder).replaceOpWithNewOp<arith::IndexCastUIOp>(op, op.getType(),
                                                               number);
}

bool DeviceLowering::lowerTargetOp(Operation *op) {
  auto kernel = dyn_cast<KernelOp>(op);
  if (!kernel)
    return false;
  gpu::LaunchOp launch = getLaunch(kernel);
  if (isConstantIntValue(launch.getBlockSizeX(), nvidia::kLoneBlockThreads))
    launch.walk(
        [](gpu::ThreadIdOp id) { readAnew(id, nvidia::kLoneBlockThreads); });
  Block &threads = launch.getBody().front();
  threads.getTerminator()->erase();
  kernel.getBody()->getOperations().splice(launch->getIterator(),
                                           threads.getOperations());
  launch.erase();
  inlineKernel(builder, kernel, kernel.getOperands());
  kernel.erase();
  return true;
}

/// Returns the blocks that a multiprocessor must have registers for. A lone
/// block leaves room for another stream's, unless so few registers would make
/// it spill.
static int64_t countResidentBlocks(const KernelGraph &kernel) {
  constexpr int64_t kMaxLightLaunches = 16;
  if (kernel.grid.threads != nvidia::kLoneBlockThreads)
    return nvidia::kResidentThreads /
           std::max(kernel.grid.threads, nvidia::kWarpSize);
  int64_t launches = 0;
  WalkResult heavy = GraphOp(kernel.graph).walk([&](Operation *op) {
    launches += isa<KernelOp>(op);
    bool isWideMath = isa<math::MathDialect>(op->getDialect()) &&
                      getElementTypeOrSelf(op->getOperand(0)).isF64();
    return WalkResult(success(launches <= kMaxLightLaunches && !isWideMath &&
                              !isa<CallOp>(op)));
  });
  return heavy.wasInterrupted() ? 1 : 2;
}

void DeviceLowering::lowerKernel(const KernelGraph &kernel, size_t number) {
  size_t numResults = GraphOp(kernel.graph).getNumResults();
  SmallVector<Type> resultTypes(GraphOp(kernel.graph).getResultTypes());
  bool writesVariables = llvm::any_of(
      llvm::make_pointer_range(GraphOp(kernel.graph).getOps()), breaksSeal);
  int64_t residentBlocks = countResidentBlocks(kernel);
  lowerInline(kernel.graph);

  // The mailbox takes the place of the context.
  ArrayRef<Type> inputTypes = function.getArgumentTypes().drop_back(numResults);
  ArrayRef<Type> passedTypes = inputTypes.drop_back(kernel.loadedWords.size());
  auto getWordType = [&](Type type) { return builder.getWordType(type); };
  builder.setLoc(function.getLoc());
  builder.setInsertionPointAfter(function);
  auto entry = gpu::GPUFuncOp::create(
      builder, (kKernelPrefix + Twine(number)).str(),
      builder.getFunctionType(llvm::map_to_vector(passedTypes, getWordType),
                              {}));
  entry->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                 builder.getUnitAttr());
  entry.setKnownBlockSize({{static_cast<int32_t>(kernel.grid.threads), 1, 1}});
  entry->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                 builder.getI32IntegerAttr(residentBlocks));
  builder.setInsertionPointToStart(&entry.front());
  builder.setInsertionPoint(gpu::ReturnOp::create(builder));

  SmallVector<Value> operands;
  for (auto [word, type] : llvm::zip_equal(entry.getArguments(), passedTypes))
    operands.push_back(builder.fromWord(word, type));
  Value mailbox = entry.getArgument(0);
  for (auto [word, type] : llvm::zip_equal(
           kernel.loadedWords, inputTypes.drop_front(passedTypes.size())))
    operands.push_back(builder.loadWord(type, mailbox, word));
  for (Type type : resultTypes)
    operands.push_back(builder.buildStackSlot(builder.getPassedType(type)));

  // After a failure, data is garbage that a loop might never finish with,
  // and that must not reach a variable. The mailbox may hold wild addresses.
  if (kernel.hasControl || writesVariables || !kernel.loadedWords.empty())
    enterIf(buildIsZero(builder.loadWord(builder.getI64Type(), mailbox, 0)));
  Value status = LLVM::CallOp::create(builder, function, operands).getResult();
  if (!kernel.hasControl && numResults == 0)
    return;

  gpu::BarrierOp::create(builder);
  enterIf(buildIsZero(gpu::ThreadIdOp::create(builder, gpu::Dimension::x)));
  if (kernel.hasControl)
    builder.storeWord(status, mailbox, 0);
  enterIf(buildIsZero(status));
  for (auto [position, type] : llvm::enumerate(resultTypes))
    builder.storeWord(
        LLVM::LoadOp::create(builder, builder.getPassedType(type),
                             operands[inputTypes.size() + position]),
        mailbox, kernel.storedWords[position]);
}

std::string exg::lowerDeviceGraphs(ModuleOp module, const Outlined &outlined,
                                   const StoredGlobals &globals) {
  DeviceLowering lowering(module, globals);
  for (GraphOp callee : outlined.callees)
    lowering.lowerInline(callee);
  for (auto [number, kernel] : llvm::enumerate(outlined.kernels))
    lowering.lowerKernel(kernel, number);
  return std::move(lowering.messages);
}
