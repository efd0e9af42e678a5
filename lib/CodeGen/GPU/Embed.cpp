//===- Embed.cpp - Kernels as text in the host code -----------------------===//
//
// The `gpu.module`, which must be in the NVVM and LLVM dialects, is translated
// to LLVM IR, linked with libdevice if it calls that, optimized, and printed as
// PTX. The text replaces the empty string that `exg-lower-gpu` left, and the
// driver compiles it when the program is loaded.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Libdevice.h"
#include "CodeGen/Lowering/StoredGlobals.h"
#include "CodeGen/Lowering/Symbols.h"
#include "Target/Target.h"
#include "exg/Conversion/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Target/LLVM/NVVM/Utils.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Vectorize/LoadStoreVectorizer.h"

namespace mlir::exg {
#define GEN_PASS_DEF_EMBEDGPUPASS
#include "exg/Conversion/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

/// All threads must wait at the same instruction. `convergent` alone does not
/// keep LLVM from giving those that skip a guarded store a copy of the barrier.
static void keepBarriersUnique(llvm::Module &ir) {
  llvm::SetVector<llvm::Function *> waiting;
  for (llvm::Function &function : ir)
    if (function.getIntrinsicID() ==
        llvm::Intrinsic::nvvm_barrier_cta_sync_aligned_all)
      waiting.insert(&function);
  for (size_t next = 0; next < waiting.size(); ++next) {
    for (llvm::User *user : waiting[next]->users()) {
      if (auto *call = dyn_cast<llvm::CallInst>(user)) {
        call->setCannotDuplicate();
        waiting.insert(call->getFunction());
      }
    }
  }
}

/// Joins neighbouring loads and stores as the back end would, so that the
/// simulator checks and counts the accesses that a GPU gets.
static void joinAccesses(llvm::Module &ir, llvm::TargetMachine *machine) {
  llvm::PassBuilder passes(machine);
  llvm::ModuleAnalysisManager modules;
  llvm::FunctionAnalysisManager functions;
  functions.registerPass(
      [&] { return llvm::ModuleAnalysisManagerFunctionProxy(modules); });
  passes.registerFunctionAnalyses(functions);
  for (llvm::Function &function : ir)
    if (!function.isDeclaration())
      llvm::LoadStoreVectorizerPass().run(function, functions);
}

namespace {
/// Upstream translates, links and optimizes; this prints the outcome.
class Serializer final : public NVVM::SerializeGPUModuleBase {
public:
  Serializer(gpu::GPUModuleOp device, NVVM::NVVMTargetAttr target,
             bool stopsAtIr)
      : SerializeGPUModuleBase(*device, target), stopsAtIr(stopsAtIr) {}

  /// Upstream would add the toolkit that it finds, or go on without one.
  void setLibraries(ArrayRef<Attribute> libraries) {
    librariesToLink.assign(libraries);
  }

protected:
  LogicalResult optimizeModule(llvm::Module &ir, int level) override {
    keepBarriersUnique(ir);
    return SerializeGPUModuleBase::optimizeModule(ir, level);
  }

  FailureOr<SmallVector<char, 0>> moduleToObject(llvm::Module &ir) override {
    FailureOr<llvm::TargetMachine *> machine = getOrCreateTargetMachine();
    if (failed(machine))
      return failure();
    SmallVector<char, 0> text;
    if (stopsAtIr) {
      joinAccesses(ir, *machine);
      llvm::raw_svector_ostream(text) << ir;
      return text;
    }
    FailureOr<SmallString<0>> ptx = translateModuleToISA(
        ir, **machine, [&] { return getOperation().emitError(); });
    if (failed(ptx))
      return failure();
    text.assign(ptx->begin(), ptx->end());
    return text;
  }

private:
  bool stopsAtIr;
};

struct EmbedGpu : exg::impl::EmbedGpuPassBase<EmbedGpu> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerGPUDialectTranslation(registry);
    registerLLVMDialectTranslation(registry);
    registerNVVMDialectTranslation(registry);
  }
  void runOnOperation() override;
};
} // namespace

/// Returns libdevice if `device` calls into it.
static FailureOr<SmallVector<Attribute>>
findLibraries(gpu::GPUModuleOp device) {
  for (auto function : device.getOps<LLVM::LLVMFuncOp>()) {
    if (!function.isExternal() || !function.getName().starts_with("__nv_"))
      continue;
    llvm::Expected<std::string> path = findLibdevice();
    if (path)
      return SmallVector<Attribute>{
          StringAttr::get(device.getContext(), *path)};
    return emitError(function.getLoc())
           << "this needs libdevice for " << function.getName() << ", but "
           << toString(path.takeError());
  }
  return SmallVector<Attribute>();
}

static FailureOr<std::string> serialize(gpu::GPUModuleOp device,
                                        bool stopsAtIr) {
  FailureOr<SmallVector<Attribute>> libraries = findLibraries(device);
  if (failed(libraries))
    return failure();
  // Upstream makes the dynamic shared memory internal, and so one static byte.
  for (auto global : device.getOps<LLVM::GlobalOp>())
    if (global.getAddrSpace() == NVVM::NVVMMemorySpace::Shared)
      global.setLinkage(LLVM::Linkage::External);
  // By default, a load of 64 bits would count as misaligned and be split.
  device->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                  StringAttr::get(device.getContext(), "e-i64:64"));
  Serializer::init();
  // PTX 8.0 is that of CUDA 12.0, the oldest driver that the launcher takes.
  auto target = NVVM::NVVMTargetAttr::get(device.getContext(), /*optLevel=*/3,
                                          kGpuTriple, kGpuName, "+ptx80");
  Serializer serializer(device, target, stopsAtIr);
  serializer.setLibraries(*libraries);
  std::optional<SmallVector<char, 0>> text = serializer.run();
  if (!text)
    return failure();
  return std::string(text->begin(), text->end());
}

void EmbedGpu::runOnOperation() {
  ModuleOp module = getOperation();
  auto device = module.lookupSymbol<gpu::GPUModuleOp>(kDeviceModuleName);
  auto placeholder = module.lookupSymbol<LLVM::GlobalOp>(kDeviceImageName);
  if (!device || !placeholder) {
    emitError(module.getLoc(),
              "there are no kernels to embed; run exg-lower-gpu first");
    return signalPassFailure();
  }
  FailureOr<std::string> image = serialize(device, simulated);
  if (failed(image))
    return signalPassFailure();
  device.erase();
  placeholder.erase();
  defineString(module, kDeviceImageName, *image);
}
