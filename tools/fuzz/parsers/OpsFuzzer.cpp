//===- OpsFuzzer.cpp - Fuzzes the syntax and verifiers of exg's ops -------===//

#include "Pipelines/Source.h"
#include "exg/IR/Dialect.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

static std::string print(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream os(text);
  module.print(os, OpPrintingFlags().assumeVerified());
  return text;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  // Upstream's other dialects are not ours to fuzz.
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<exg::ExgDialect>();
  context.allowUnregisteredDialects();
  std::string message;
  ScopedDiagnosticHandler handler(
      &context, [&](Diagnostic &diagnostic) { message = diagnostic.str(); });

  std::unique_ptr<llvm::MemoryBuffer> source =
      exg::prepareSource(llvm::MemoryBuffer::getMemBufferCopy(
                             llvm::toStringRef(ArrayRef(data, size))),
                         &context);
  if (!source || isBytecode(*source))
    return 0;
  auto module = parseSourceString<ModuleOp>(source->getBuffer(), &context);
  if (!module)
    return 0;

  std::string text = print(*module);
  auto again = parseSourceString<ModuleOp>(text, &context);
  if (!again || print(*again) != text)
    llvm::report_fatal_error(
        "the module does not read back: " + Twine(message) + "\n" + text);
  return 0;
}
