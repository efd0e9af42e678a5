//===- Library.cpp - A model compiled ahead of time -----------------------===//

#include "Execution/Library/Library.h"

#include "CodeGen/Lowering/StoredGlobals.h"
#include "CodeGen/Lowering/Symbols.h"
#include "Execution/Library/Header.h"
#include "Execution/Library/Init.h"
#include "Execution/Library/ObjectBlobs.h"
#include "Execution/Program/MachineCode.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CRC.h"

using namespace mlir;
using namespace mlir::exg;

static void rename(llvm::Module &module, Names &names) {
  SmallVector<std::pair<llvm::GlobalValue *, StringRef>> renamed;
  // All old names are given up first, since a new one may be among them.
  for (llvm::GlobalValue &symbol : module.global_values()) {
    if (!symbol.hasExternalLinkage() || !symbol.getName().starts_with("exg_"))
      continue;
    renamed.emplace_back(&symbol, names.get(symbol.getName()));
    symbol.setName("");
  }
  for (auto [symbol, name] : renamed)
    symbol->setName(name);
}

static llvm::Error emit(Library &library, ModuleOp lowered,
                        const LibraryOptions &options,
                        const Processor &processor) {
  ObjectBlobs blobs;
  blobs.hollow(lowered, kInitialVariablesName);
  std::optional<uint32_t> checksum;
  if (options.embedsConstants) {
    blobs.hollow(lowered, kConstantsName);
  } else {
    library.blob = takeBlob(lowered, kConstantsName);
    checksum = llvm::crc32(llvm::arrayRefFromStringRef(library.getConstants()));
  }
  Names names(options.prefix);
  llvm::raw_string_ostream header(library.header);
  writeHeader(header, library.compilation, names, checksum);

  llvm::LLVMContext context;
  auto module = translate(lowered, context, *processor.machine);
  if (!module)
    return module.takeError();
  defineInit(**module, processor, library.compilation.getVariableBytes(),
             options.target != Target::Cpu);
  for (llvm::Function &function : **module) {
    function.addFnAttr("tune-cpu", processor.cpu);
    // Else 32-bit Arm would link an unwinder.
    if (processor.triple.isArch32Bit())
      function.setDoesNotThrow();
  }
  rename(**module, names);
  StackMeter stack;
  if (llvm::Error error = emitObject(**module, *processor.machine, stack)
                              .moveInto(library.object))
    return error;
  library.compilation.report.stackBytes = stack.getBytes();
  return blobs.fill(library.object, names);
}

/// Code reaches the data of its library by offsets of 32 bits.
static LogicalResult checkEmbeddedBytes(Location loc,
                                        const Compilation &compilation,
                                        const LibraryOptions &options) {
  constexpr int64_t kMaxBytes = 2'000'000'000;
  int64_t variables = compilation.getVariableBytes();
  int64_t bytes =
      variables +
      (options.embedsConstants ? compilation.getConstantBytes() : 0);
  if (bytes <= kMaxBytes)
    return success();
  return emitError(loc)
         << "a library holds at most " << kMaxBytes
         << " bytes of constants and variables, not " << bytes
         << (variables > kMaxBytes
                 ? "; make the variables smaller"
                 : "; write the constants to a file with --weights");
}

FailureOr<Library> Library::compile(ModuleOp module,
                                    const PipelineOptions &pipeline,
                                    const LibraryOptions &options,
                                    const Processor &processor) {
  PipelineOptions selected;
  selected.copyOptionValuesFrom(pipeline);
  if (selected.entries.empty())
    selected.entries = ArrayRef<std::string>(findAllEntries(module));
  FailureOr<Compilation> compilation =
      Compilation::run(module, selected, options.target, processor.describe(),
                       Externals::Allowed, ContextUse::Exclusive);
  if (failed(compilation) ||
      failed(checkEmbeddedBytes(module.getLoc(), *compilation, options)))
    return failure();
  Library library{std::move(*compilation)};
  if (llvm::Error error = emit(library, module, options, processor))
    return emitError(module.getLoc(), toString(std::move(error)));
  return library;
}
