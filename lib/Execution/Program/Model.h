//===- Model.h - From the bytes of a model to a module ----------*- C++ -*-===//

#ifndef EXG_EXECUTION_PROGRAM_MODEL_H
#define EXG_EXECUTION_PROGRAM_MODEL_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::exg {

/// Returns a context for one compilation.
std::unique_ptr<MLIRContext> createContext();

/// Parses `model`, and adds it to `sources` if it is text.
OwningOpRef<ModuleOp> parseModel(std::unique_ptr<llvm::MemoryBuffer> model,
                                 llvm::SourceMgr &sources,
                                 MLIRContext *context);

} // namespace mlir::exg

#endif // EXG_EXECUTION_PROGRAM_MODEL_H
