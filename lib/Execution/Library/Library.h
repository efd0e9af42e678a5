//===- Library.h - A model compiled ahead of time ---------------*- C++ -*-===//

#ifndef EXG_EXECUTION_LIBRARY_LIBRARY_H
#define EXG_EXECUTION_LIBRARY_LIBRARY_H

#include "Execution/Compilation.h"
#include "Execution/Library/Processor.h"

namespace mlir::exg {

struct LibraryOptions {
  Target target;
  /// A C identifier, with which all symbols start.
  std::string prefix;
  bool embedsConstants;
};

struct Library {
  /// Compiles the entries that `pipeline` names, or else all. Errors are
  /// diagnostics.
  static FailureOr<Library> compile(ModuleOp module,
                                    const PipelineOptions &pipeline,
                                    const LibraryOptions &options,
                                    const Processor &processor);

  Compilation compilation;
  SmallString<0> object = {};
  std::string header = {};
  /// Unless they are embedded. They live as long as the context.
  ArrayRef<char> constants = {};
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_LIBRARY_LIBRARY_H
