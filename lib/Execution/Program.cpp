//===- Program.cpp - A module made ready to run in this process -----------===//

#include "Execution/Program.h"

#include "Execution/CompiledProgram.h"
#include "IR/Sizes.h"

using namespace mlir;
using namespace mlir::exg;

/// Sets the bits of each element that lie above its width, which a program
/// leaves unspecified.
static void extendElements(const Array &array, Type element) {
  int64_t bytes = getElementBytes(element);
  if (!element.isInteger() || element.getIntOrFloatBitWidth() == 8 * bytes)
    return;
  bool isSigned = !element.isUnsignedInteger() && !element.isInteger(1);
  APInt bits(8 * bytes, 0);
  for (size_t offset = 0; offset < array.data->getBufferSize();
       offset += bytes) {
    auto *place =
        reinterpret_cast<uint8_t *>(array.data->getBufferStart() + offset);
    llvm::LoadIntFromMemory(bits, place, bytes);
    APInt value = bits.trunc(element.getIntOrFloatBitWidth());
    llvm::StoreIntToMemory(
        isSigned ? value.sext(8 * bytes) : value.zext(8 * bytes), place, bytes);
  }
}

ExgStatus Program::run(const Entry &entry, ArrayRef<Array> inputs,
                       ArrayRef<Array> outputs) {
  ExgStatus status = call(entry, inputs, outputs);
  if (status == ExgStatusValid)
    for (auto [output, type] : llvm::zip_equal(outputs, entry.outputTypes))
      extendElements(output, type.getElementType());
  return status;
}

std::unique_ptr<Program> Program::compile(OwningOpRef<ModuleOp> module,
                                          const PipelineOptions &options,
                                          Target target) {
  PipelineOptions hostOptions;
  hostOptions.copyOptionValuesFrom(options);
  hostOptions.cpu = "host";
  FailureOr<Compilation> compilation =
      Compilation::run(*module, hostOptions, target, Externals::Refused);
  if (failed(compilation))
    return nullptr;
  std::unique_ptr<CompiledProgram> program =
      target == Target::Cpu ? createCpuProgram() : createGpuProgram();
  if (llvm::Error error = program->load(*module, std::move(*compilation))) {
    emitError(module->getLoc(), toString(std::move(error)));
    return nullptr;
  }
  return program;
}
