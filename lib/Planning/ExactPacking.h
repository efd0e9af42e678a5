//===- ExactPacking.h - Packing within a capacity ---------------*- C++ -*-===//

#ifndef EXG_PLANNING_EXACTPACKING_H
#define EXG_PLANNING_EXACTPACKING_H

#include "Planning/Packing.h"

namespace mlir::exg::planning {

/// If it has neither offsets nor a proof, the search gave up.
struct SearchResult {
  std::optional<Offsets> offsets = std::nullopt;
  bool isImpossible = false;
};

/// Takes what it spends from `budget`. Every buffer must have a piece.
SearchResult searchPacking(llvm::ArrayRef<Buffer> buffers, int64_t capacity,
                           int64_t &budget);

} // namespace mlir::exg::planning

#endif // EXG_PLANNING_EXACTPACKING_H
