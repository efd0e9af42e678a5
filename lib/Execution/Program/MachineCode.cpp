//===- MachineCode.cpp - From the LLVM dialect to machine code ------------===//

#include "Execution/Program/MachineCode.h"

#include "Execution/Program/NarrowIndices.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Transforms/Scalar/ConstraintElimination.h"
#include "llvm/Transforms/Scalar/ScalarizeMaskedMemIntrin.h"

using namespace mlir;

bool exg::CodeGenerationGate::shouldRunPass(StringRef, StringRef) const {
  if (std::exchange(isOpen, false))
    context->executeAction<CodeGenerationAction>([&] { isOpen = true; }, {});
  return isOpen;
}

static llvm::Error checkGate(const llvm::Module &module) {
  llvm::OptPassGate &gate = module.getContext().getOptPassGate();
  return !gate.isEnabled() || gate.shouldRunPass("", "")
             ? llvm::Error::success()
             : llvm::createStringError("the compile was cancelled");
}

/// Constraint elimination takes cubic time on the tests of many pointers for
/// null.
static bool isQuickEnough(StringRef pass, const llvm::Any &unit) {
  constexpr size_t kMostArguments = 64;
  const auto *function = llvm::any_cast<const llvm::Function *>(&unit);
  return pass != llvm::ConstraintEliminationPass::name() || !function ||
         (*function)->arg_size() <= kMostArguments;
}

static void optimize(llvm::Module &module, llvm::TargetMachine &machine) {
  // Kernels arrive vectorized and unrolled; doing so again only takes time.
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = false;
  tuning.LoopInterleaving = false;
  tuning.SLPVectorization = false;
  tuning.LoopUnrolling = false;

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::OptPassGate &gate = module.getContext().getOptPassGate();
  if (gate.isEnabled())
    callbacks.registerShouldRunOptionalPassCallback(
        [&](StringRef pass, const llvm::Any &) {
          return gate.shouldRunPass(pass, "");
        });
  callbacks.registerShouldRunOptionalPassCallback(isQuickEnough);
  llvm::PassBuilder builder(&machine, tuning, std::nullopt, &callbacks);
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(components);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, components, modules);
  if (machine.getTargetTriple().isArch32Bit())
    builder.registerPipelineEarlySimplificationEPCallback(
        [](llvm::ModulePassManager &passes, auto, auto) {
          passes.addPass(
              llvm::createModuleToFunctionPassAdaptor(exg::NarrowIndices()));
        });
  // LLVM 22's own lowering of Helium's gathers can make a loop endless.
  if (machine.getTargetTriple().isArmMClass())
    builder.registerOptimizerLastEPCallback(
        [](llvm::ModulePassManager &passes, auto, auto) {
          passes.addPass(llvm::createModuleToFunctionPassAdaptor(
              llvm::ScalarizeMaskedMemIntrinPass()));
        });
  builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2)
      .run(module, modules);
}

llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
exg::createLocalMachine(const Machine &host) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  return llvm::orc::JITTargetMachineBuilder(llvm::Triple(host.triple))
      .setCPU(host.cpu)
      .setFeatures(host.features)
      .setRelocationModel(llvm::Reloc::PIC_)
      .setCodeModel(llvm::CodeModel::Small)
      .createTargetMachine();
}

llvm::Expected<std::unique_ptr<llvm::Module>>
exg::translate(ModuleOp module, llvm::LLVMContext &context,
               llvm::TargetMachine &machine) {
  registerBuiltinDialectTranslation(*module.getContext());
  registerLLVMDialectTranslation(*module.getContext());
  // Loads and stores get their alignments from this.
  module->setAttr(
      LLVM::LLVMDialect::getDataLayoutAttrName(),
      StringAttr::get(module.getContext(),
                      machine.createDataLayout().getStringRepresentation()));
  std::unique_ptr<llvm::Module> ir = translateModuleToLLVMIR(module, context);
  if (!ir)
    return llvm::createStringError("cannot translate to LLVM IR");
  ir->setTargetTriple(machine.getTargetTriple());
  return ir;
}

llvm::Expected<SmallString<0>> exg::emitObject(llvm::Module &module,
                                               llvm::TargetMachine &machine,
                                               StackMeter &stack) {
  optimize(module, machine);
  if (llvm::Error error = checkGate(module))
    return error;
  stack.watch(module);
  SmallString<0> object;
  llvm::raw_svector_ostream os(object);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, os, nullptr,
                                  llvm::CodeGenFileType::ObjectFile))
    return llvm::createStringError("LLVM makes no object files for " +
                                   machine.getTargetTriple().str());
  passes.run(module);
  if (llvm::Error error = checkGate(module))
    return error;
  return object;
}
