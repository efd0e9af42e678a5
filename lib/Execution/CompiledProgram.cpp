//===- CompiledProgram.cpp - A program as machine code --------------------===//

#include "Execution/CompiledProgram.h"

#include "Conversion/Lowering/Symbols.h"
#include "Execution/MachineCode.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::exg;

/// Removes a block of storage from `module`, so that it bypasses LLVM.
static ArrayRef<char> takeImage(ModuleOp module, StringRef name,
                                int64_t bytes) {
  auto global = module.lookupSymbol<LLVM::GlobalOp>(name);
  ArrayRef<char> image =
      cast<DenseResourceElementsAttr>(global.getValueAttr()).getData();
  global.erase();
  return image.take_front(bytes);
}

llvm::Error CompiledProgram::load(ModuleOp lowered, Compilation compilation) {
  entries = compilation.entries;
  report = compilation.report;
  ArrayRef<char> constants =
      takeImage(lowered, kConstantsName, report.constantBytes);
  ArrayRef<char> variables =
      takeImage(lowered, kInitialVariablesName, report.persistentBytes);
  if (llvm::Error error = createJit(lowered).moveInto(engine))
    return error;
  defineSymbols(*engine);
  for (const Entry &entry : entries)
    if (llvm::Error error =
            engine->lookupPacked((kEntryPrefix + entry.name).str())
                .moveInto(functions[entry.name]))
      return error;
  return prepare(compilation, constants, variables);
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
