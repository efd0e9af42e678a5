//===- Library.h - A model compiled ahead of time ---------------*- C++ -*-===//

#ifndef EXG_EXECUTION_LIBRARY_LIBRARY_H
#define EXG_EXECUTION_LIBRARY_LIBRARY_H

#include "Execution/Program/Compilation.h"
#include "Target/Processor.h"
#include "mlir/IR/AsmState.h"

namespace mlir::exg {

struct LibraryOptions {
  Target target;
  /// A C identifier, with which all symbols start.
  std::string prefix;
  bool embedsConstants;
};

struct Library {
  /// Compiles the entries that `pipeline` names, or else all. Errors are
  /// diagnostics. No other module may use the context.
  static FailureOr<Library> compile(ModuleOp module,
                                    const PipelineOptions &pipeline,
                                    const LibraryOptions &options,
                                    const Processor &processor);

  StringRef getConstants() const {
    return StringRef(blob.getData().data(), blob.getData().size())
        .take_front(compilation.getConstantBytes());
  }

  Compilation compilation;
  SmallString<0> object = {};
  std::string header = {};
  /// Holds the constants, unless they are embedded.
  AsmResourceBlob blob = {};
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_LIBRARY_LIBRARY_H
