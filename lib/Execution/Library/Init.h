//===- Init.h - The init function of a library ------------------*- C++ -*-===//

#ifndef EXG_EXECUTION_LIBRARY_INIT_H
#define EXG_EXECUTION_LIBRARY_INIT_H

#include "Target/Processor.h"

namespace mlir::exg {

constexpr StringLiteral kInitName = "exg_init";

/// Adds `status exg_init(context, variables)` to a lowered module. It refuses a
/// CPU that lacks an extension, and then gives the variables their first
/// values.
void defineInit(llvm::Module &module, const Processor &processor,
                int64_t variableBytes, bool isForGpu);

} // namespace mlir::exg

#endif // EXG_EXECUTION_LIBRARY_INIT_H
