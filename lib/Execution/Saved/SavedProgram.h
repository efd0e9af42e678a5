//===- SavedProgram.h - A compiled program as a file ------------*- C++ -*-===//

#ifndef EXG_EXECUTION_SAVED_SAVEDPROGRAM_H
#define EXG_EXECUTION_SAVED_SAVEDPROGRAM_H

#include "Execution/Program/Program.h"
#include "Support/FileWatch.h"

namespace mlir::exg {

bool isSavedProgram(StringRef contents);

/// Writes the code, the constants, and the values that the variables have now.
/// `hasDefault` says whether the first entry is the default one.
llvm::Error saveProgram(Program &program, bool hasDefault, raw_ostream &os);

struct LoadedProgram {
  std::unique_ptr<Program> program;
  bool hasDefault = false;
};

using WatchStarter = function_ref<llvm::Expected<std::unique_ptr<FileWatch>>()>;

/// Compiles nothing, and uses the constants where they lie in `file`. The
/// checks find accidents; the file is machine code, and so must be trusted.
/// `startWatch` is called if `file` is mapped.
llvm::Expected<LoadedProgram>
loadProgram(std::unique_ptr<llvm::MemoryBuffer> file, MLIRContext *context,
            WatchStarter startWatch);

} // namespace mlir::exg

#endif // EXG_EXECUTION_SAVED_SAVEDPROGRAM_H
