//===- SavedProgram.h - A compiled program as a file ------------*- C++ -*-===//

#ifndef EXG_EXECUTION_SAVED_SAVEDPROGRAM_H
#define EXG_EXECUTION_SAVED_SAVEDPROGRAM_H

#include "Execution/Program/Program.h"

namespace mlir::exg {

bool isSavedProgram(StringRef contents);

/// Writes the code, the constants, and the values that the variables have now.
/// `hasDefault` says whether the first entry is the default one.
llvm::Error saveProgram(Program &program, bool hasDefault, raw_ostream &os);

struct LoadedProgram {
  std::unique_ptr<Program> program;
  bool hasDefault = false;
};

/// Compiles nothing, and keeps a copy of `saved`. The checks find accidents; a
/// saved program is machine code, and so must be trusted.
llvm::Expected<LoadedProgram> loadProgram(StringRef saved,
                                          MLIRContext *context);
/// The same, but a large file is mapped, and its constants are used where
/// they lie. `descriptor` stays the caller's.
llvm::Expected<LoadedProgram> loadProgram(int descriptor, MLIRContext *context);

} // namespace mlir::exg

#endif // EXG_EXECUTION_SAVED_SAVEDPROGRAM_H
