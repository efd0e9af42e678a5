//===- Storage.h - Where constants and variables lie ------------*- C++ -*-===//

#ifndef EXG_ANALYSIS_PLAN_STORAGE_H
#define EXG_ANALYSIS_PLAN_STORAGE_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::exg {

/// One block of memory that holds globals, in the order of the module.
struct Storage {
  enum class Kind { Constants, Variables };

  /// Lays out the globals of one kind that have a size.
  Storage(ModuleOp module, Kind kind);

  llvm::MapVector<memref::GlobalOp, int64_t> offsets;
  int64_t size = 0;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_PLAN_STORAGE_H
