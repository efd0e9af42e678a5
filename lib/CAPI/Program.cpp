//===- Program.cpp - The C API for compiling and running a module ---------===//

#include "exg-c/Program.h"

#include "Execution/Program/Program.h"
#include "IR/Sizes.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/CAPI/Utils.h"
#include "mlir/CAPI/Wrap.h"

using namespace mlir;
using namespace mlir::exg;

DEFINE_C_API_PTR_METHODS(ExgProgram, Program)

ExgProgram exgProgramCreate(MlirModule module, MlirStringRef target,
                            MlirStringRef options) {
  Location loc = unwrap(module).getLoc();
  PipelineOptions parsed;
  std::string problem;
  llvm::raw_string_ostream os(problem);
  if (failed(parsed.parseFromString(unwrap(options), os))) {
    emitError(loc) << "the options '" << unwrap(options) << "' are not valid. "
                   << StringRef(problem).rtrim();
    return {nullptr};
  }
  if (!parsed.report.empty()) {
    emitError(loc,
              "the option 'report' does not apply: a program keeps its report");
    return {nullptr};
  }
  return wrap(Program::create(unwrap(module).clone(), unwrap(target), parsed)
                  .release());
}

void exgProgramDestroy(ExgProgram program) { delete unwrap(program); }

intptr_t exgProgramGetNumEntries(ExgProgram program) {
  return unwrap(program)->getEntries().size();
}

MlirStringRef exgProgramGetEntryName(ExgProgram program, intptr_t entry) {
  return wrap(StringRef(unwrap(program)->getEntries()[entry].name));
}

MlirType exgProgramGetEntryType(ExgProgram program, intptr_t entry) {
  return wrap(unwrap(program)->getEntries()[entry].type);
}

/// Returns the shape of each input of `entry`: those `given`, or else those of
/// its type.
static SmallVector<ArrayRef<int64_t>> getShapes(const Entry &entry,
                                                const int64_t *const *given) {
  return llvm::map_to_vector(
      llvm::enumerate(entry.inputTypes), [&](auto input) {
        return given ? ArrayRef(given[input.index()], input.value().getRank())
                     : input.value().getShape();
      });
}

/// For a caller that provides the outputs.
static ExgStatus measure(Program &program, const Entry &entry,
                         const int64_t *const *inputShapes, CallSizes &sizes) {
  if (entry.dependsOnData())
    return program.fail(
        ExgStatusError,
        "the sizes of '" + entry.name +
            "' depend on data; call it with exgProgramCallAndHold");
  return program.measure(entry, getShapes(entry, inputShapes), sizes);
}

ExgStatus exgProgramGetOutputShapes(ExgProgram program, intptr_t entry,
                                    const int64_t *const *inputShapes,
                                    int64_t *const *outputShapes) {
  const Entry &called = unwrap(program)->getEntries()[entry];
  CallSizes sizes;
  if (ExgStatus status = measure(*unwrap(program), called, inputShapes, sizes))
    return status;
  for (auto [position, shape] : llvm::enumerate(
           llvm::drop_begin(sizes.shapes, called.inputTypes.size())))
    llvm::copy(shape, outputShapes[position]);
  return ExgStatusValid;
}

ExgStatus exgProgramCallWithShapes(ExgProgram program, intptr_t entry,
                                   const int64_t *const *inputShapes,
                                   void *const *inputs, void *const *outputs) {
  const Entry &called = unwrap(program)->getEntries()[entry];
  CallSizes sizes;
  if (ExgStatus status = measure(*unwrap(program), called, inputShapes, sizes))
    return status;
  return unwrap(program)->run(called, sizes, {inputs, called.inputTypes.size()},
                              {outputs, called.outputTypes.size()});
}

ExgStatus exgProgramCall(ExgProgram program, intptr_t entry,
                         void *const *inputs, void *const *outputs) {
  return exgProgramCallWithShapes(program, entry, /*inputShapes=*/nullptr,
                                  inputs, outputs);
}

ExgStatus exgProgramCallAndHold(ExgProgram program, intptr_t entry,
                                const int64_t *const *inputShapes,
                                void *const *inputs) {
  Program &callee = *unwrap(program);
  const Entry &called = callee.getEntries()[entry];
  CallSizes sizes;
  if (ExgStatus status =
          callee.measure(called, getShapes(called, inputShapes), sizes))
    return status;
  return callee.runUntilItFits(called, sizes,
                               {inputs, called.inputTypes.size()}, callee.held);
}

MlirType exgProgramGetHeldType(ExgProgram program, intptr_t result) {
  return wrap(unwrap(program)->held[result].getType());
}

const void *exgProgramGetHeldData(ExgProgram program, intptr_t result) {
  return unwrap(program)->held[result].getBytes().data();
}

void exgProgramSetCancellation(ExgProgram program,
                               int32_t (*isCancelled)(void *),
                               void *cancelData) {
  unwrap(program)->setCancellation(isCancelled, cancelData);
}

MlirStringRef exgProgramGetFailure(ExgProgram program) {
  return wrap(unwrap(program)->getFailure());
}

intptr_t exgProgramGetNumVariables(ExgProgram program) {
  return unwrap(program)->getVariables().size();
}

MlirStringRef exgProgramGetVariableName(ExgProgram program, intptr_t variable) {
  return wrap(StringRef(unwrap(program)->getVariables()[variable].name));
}

MlirType exgProgramGetVariableType(ExgProgram program, intptr_t variable) {
  return wrap(unwrap(program)->getVariables()[variable].type);
}

ExgStatus exgProgramReadVariable(ExgProgram program, intptr_t variable,
                                 void *data) {
  return unwrap(program)->read(unwrap(program)->getVariables()[variable], data);
}

ExgStatus exgProgramWriteVariable(ExgProgram program, intptr_t variable,
                                  const void *data) {
  return unwrap(program)->write(unwrap(program)->getVariables()[variable],
                                data);
}

ExgStatus exgProgramResetVariables(ExgProgram program) {
  return unwrap(program)->resetVariables();
}

void exgProgramPrintReport(ExgProgram program, MlirStringCallback callback,
                           void *userData) {
  mlir::detail::CallbackOstream os(callback, userData);
  if (const MemoryReport *report = unwrap(program)->getReport())
    report->write(os, MemoryReport::Form::Json);
}
