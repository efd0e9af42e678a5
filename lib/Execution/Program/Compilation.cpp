//===- Compilation.cpp - From a model to the LLVM dialect -----------------===//

#include "Execution/Program/Compilation.h"

#include "Analysis/VariableWrites.h"
#include "CodeGen/Lowering/Seals.h"
#include "Pipelines/Phases.h"
#include "Target/Target.h"
#include "exg/IR/Ops.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::exg;

std::optional<Target> exg::parseTarget(StringRef name) {
  return llvm::StringSwitch<std::optional<Target>>(name)
      .Case("cpu", Target::Cpu)
      .Case("cuda", Target::Cuda)
      .Case("gpu-sim", Target::GpuSim)
      .Default(std::nullopt);
}

static std::vector<External> readExternals(ModuleOp planned) {
  std::vector<External> externals;
  for (GraphOp graph : planned.getOps<GraphOp>()) {
    if (!graph.isExternal())
      continue;
    SmallVector<bool> isWritten;
    for (unsigned position : llvm::seq(graph.getNumArguments()))
      isWritten.push_back(isMarkedWritten(graph, position));
    externals.push_back(
        {graph.getName().str(), graph.getFunctionType(), isWritten});
  }
  return externals;
}

static LogicalResult readWrittenVariables(ModuleOp planned,
                                          Compilation &compilation) {
  FailureOr<Calls> calls = Calls::analyze(planned);
  if (failed(calls))
    return failure();
  VariableWrites writes(planned, *calls);
  for (Entry &entry : compilation.entries) {
    VariableWrites::Names names =
        writes.getWrittenBy(planned.lookupSymbol(entry.name));
    for (const Variable &variable : compilation.variables)
      if (names.contains(StringAttr::get(planned.getContext(), variable.name)))
        entry.writtenVariables.push_back(variable.name);
  }
  return success();
}

static LogicalResult checkAddressSpace(ModuleOp planned,
                                       const MemoryReport &report) {
  TargetDescription target = TargetDescription::of(planned);
  // The sizes of an open program are checked in each call.
  int64_t bytes = report.constantBytes + (report.statedSizes.empty()
                                              ? report.countRamBytes()
                                              : report.persistentBytes);
  if (target.addressBits == 64 || bytes <= target.mostBytes)
    return success();
  return emitError(planned.getLoc())
         << "the program needs " << bytes << " bytes, but with "
         << target.addressBits << "-bit addresses it may have at most "
         << target.mostBytes << "; its constants take " << report.constantBytes
         << " and its arena " << report.arenaBytes;
}

int64_t Compilation::getConstantBytes() const {
  return getSealedConstantBytes(report.constantBytes);
}

int64_t Compilation::getVariableBytes() const {
  return getSealedVariableBytes(report.persistentBytes);
}

FailureOr<Compilation>
Compilation::run(ModuleOp module, const PipelineOptions &options, Target target,
                 const Machine &machine, Externals externals,
                 ContextUse contextUse, Profile *profile) {
  PipelineOptions selected;
  if (failed(selectEntries(module, options, selected)))
    return failure();
  selected.report = "";
  selected.cpu = "";
  module->setAttr(ExgDialect::kTargetAttrName,
                  machine.replaceIn(TargetAttr::lookup(module)));
  PassManager planning(module.getContext()), lowering(module.getContext());
  if (target == Target::Cpu) {
    buildCpuPlanPipeline(planning, selected);
    buildCpuLoweringPipeline(lowering);
  } else {
    buildGpuPlanPipeline(planning, selected);
    buildGpuLoweringPipeline(lowering, target == Target::Cuda
                                           ? GpuFormat::Ptx
                                           : GpuFormat::Simulated);
  }

  ResourceCollector resources(module, contextUse);
  if (profile)
    profile->watch(planning, lowering);
  if (failed(planning.run(module)) ||
      (externals == Externals::Refused && failed(checkSelfContained(module))))
    return failure();
  FailureOr<MemoryReport> report =
      MemoryReport::measure(module, MemoryReport::Form::Page);
  if (failed(report) || failed(checkAddressSpace(module, *report)))
    return failure();
  Compilation compilation{target,
                          machine,
                          readEntries(module, selected),
                          readVariables(module),
                          readExternals(module),
                          std::move(*report),
                          TargetDescription::of(module).threads};
  if (failed(readWrittenVariables(module, compilation)))
    return failure();
  if (profile)
    profile->instrument(module);
  resources.collect();
  if (failed(lowering.run(module)))
    return failure();
  resources.collect();
  return compilation;
}
