//===- NarrowIndices.h - Indices in 32 bits ---------------------*- C++ -*-===//

#ifndef EXG_EXECUTION_PROGRAM_NARROWINDICES_H
#define EXG_EXECUTION_PROGRAM_NARROWINDICES_H

#include "llvm/IR/PassManager.h"

namespace mlir::exg {

/// An `index` has 64 bits on every target, so that programs mean the same on
/// all. Where addresses have 32, this computes in so many those that go into an
/// address, and those whose range allows it.
struct NarrowIndices : llvm::PassInfoMixin<NarrowIndices> {
  static llvm::PreservedAnalyses run(llvm::Function &function,
                                     llvm::FunctionAnalysisManager &analyses);
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_PROGRAM_NARROWINDICES_H
