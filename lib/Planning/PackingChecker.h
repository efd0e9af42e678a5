//===- PackingChecker.h - Verifying a packing -------------------*- C++ -*-===//

#ifndef EXG_PLANNING_PACKINGCHECKER_H
#define EXG_PLANNING_PACKINGCHECKER_H

#include "Planning/Packing.h"

namespace mlir::exg::planning {

/// Returns two buffers whose bytes overlap while both are in use, if there are
/// any.
std::optional<std::pair<size_t, size_t>>
findOverlap(llvm::ArrayRef<Buffer> buffers, llvm::ArrayRef<int64_t> offsets);

/// Whether the offsets are aligned, as fixed, and free of overlaps.
bool isValidPacking(llvm::ArrayRef<Buffer> buffers,
                    llvm::ArrayRef<int64_t> offsets);

} // namespace mlir::exg::planning

#endif // EXG_PLANNING_PACKINGCHECKER_H
