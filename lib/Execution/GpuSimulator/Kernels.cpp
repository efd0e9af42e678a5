//===- Kernels.cpp - A module loaded on the simulated GPU -----------------===//

#include "Execution/GpuSimulator/Kernels.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;
using namespace mlir::exg::sim;

static Error runPasses(Module &module, StringRef pipeline) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder;
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(components);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager passes;
  if (Error error = builder.parsePassPipeline(passes, pipeline))
    return error;
  passes.run(module, modules);
  return Error::success();
}

/// C runtimes before GCC 13 lack these. A bf16 is returned in the low bits of
/// the register that a float is.
template <typename T>
static float roundToBFloat16(T x) {
  APFloat value(x);
  bool isInexact = false;
  value.convert(APFloat::BFloat(), RoundingMode::NearestTiesToEven, &isInexact);
  return bit_cast<float>(
      static_cast<uint32_t>(value.bitcastToAPInt().getZExtValue()));
}

static Expected<std::unique_ptr<orc::LLJIT>> createJit() {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  auto host = orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  // The IR comes optimized, and most programs under test run for an instant.
  host->setCodeGenOptLevel(CodeGenOptLevel::None);
  auto jit = orc::LLJITBuilder().setJITTargetMachineBuilder(*host).create();
  if (!jit)
    return jit;
  auto define = [](auto *function) {
    return orc::ExecutorSymbolDef::fromPtr(function, JITSymbolFlags::Exported);
  };
  if (Error error = (*jit)->getMainJITDylib().define(
          orc::absoluteSymbols({{(*jit)->mangleAndIntern("__truncsfbf2"),
                                 define(roundToBFloat16<float>)},
                                {(*jit)->mangleAndIntern("__truncdfbf2"),
                                 define(roundToBFloat16<double>)}})))
    return error;
  return jit;
}

Expected<Kernels> Kernels::load(StringRef image) {
  auto context = std::make_unique<LLVMContext>();
  SMDiagnostic problem;
  std::unique_ptr<Module> module =
      parseAssemblyString(image, problem, *context);
  if (!module)
    return createStringError(
        "the simulator runs only code compiled for gpu-sim: " +
        problem.getMessage());
  Kernels kernels;
  if (Error error = createJit().moveInto(kernels.code))
    return error;
  module->setTargetTriple(kernels.code->getTargetTriple());
  module->setDataLayout(kernels.code->getDataLayout());

  if (Error error = runPasses(*module, "scalarize-masked-mem-intrin"))
    return error;
  Expected<std::vector<KernelSignature>> signatures = retarget(*module);
  if (!signatures)
    return signatures.takeError();
  if (Error error = runPasses(*module, "default<O0>"))
    return error;
  if (Error error =
          kernels.code->addIRModule({std::move(module), std::move(context)}))
    return error;

  Expected<orc::ExecutorAddr> resume = kernels.code->lookup(kResumeName);
  if (!resume)
    return resume.takeError();
  for (const KernelSignature &signature : *signatures) {
    Expected<orc::ExecutorAddr> start = kernels.code->lookup(signature.name);
    if (!start)
      return start.takeError();
    kernels.byName[signature.name] = {signature, start->toPtr<Start>(),
                                      resume->toPtr<Resume>()};
  }
  return kernels;
}
