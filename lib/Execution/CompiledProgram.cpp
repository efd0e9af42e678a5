//===- CompiledProgram.cpp - A program as machine code --------------------===//

#include "Execution/CompiledProgram.h"

#include "Conversion/Lowering/StoredGlobals.h"
#include "Conversion/Lowering/Symbols.h"
#include "Execution/MachineCode.h"

using namespace mlir;
using namespace mlir::exg;

llvm::Error CompiledProgram::load(ModuleOp lowered,
                                  const Compilation &compilation) {
  entries = compilation.entries;
  variables = compilation.variables;
  report = compilation.report;
  constantsBlob = takeBlob(lowered, kConstantsName);
  AsmResourceBlob initialVariables = takeBlob(lowered, kInitialVariablesName);
  if (llvm::Error error = createJit(lowered).moveInto(engine))
    return error;
  defineSymbols(*engine);
  for (const Entry &entry : entries)
    if (llvm::Error error =
            engine->lookupPacked((kEntryPrefix + entry.name).str())
                .moveInto(functions[entry.name]))
      return error;
  return prepare(compilation,
                 constantsBlob.getData().take_front(report.constantBytes),
                 initialVariables.getData().take_front(report.persistentBytes));
}

ExgStatus CompiledProgram::invoke(const Entry &entry,
                                  ArrayRef<const void *> buffers) {
  ExgContext *contextAddress = &context;
  int32_t status = ExgStatusError;
  SmallVector<void *, 16> addresses = {static_cast<void *>(&contextAddress)};
  for (const void *const &buffer : buffers)
    addresses.push_back(
        static_cast<void *>(const_cast<const void **>(&buffer)));
  addresses.push_back(&status);
  functions.at(entry.name)(addresses.data());
  return static_cast<ExgStatus>(status);
}
