//===- GreedyPacking.h - Packing without a search ---------------*- C++ -*-===//

#ifndef EXG_PLANNING_GREEDYPACKING_H
#define EXG_PLANNING_GREEDYPACKING_H

#include "Planning/Packing.h"

namespace mlir::exg::planning {

/// Returns the best packing of several heuristics, or the first within
/// `target`. Every buffer must have a piece.
Offsets packGreedily(llvm::ArrayRef<Buffer> buffers, int64_t target);

} // namespace mlir::exg::planning

#endif // EXG_PLANNING_GREEDYPACKING_H
