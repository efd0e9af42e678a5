//===- FirstFit.h - Each buffer as low as it fits ---------------*- C++ -*-===//

#ifndef EXG_PLANNING_FIRSTFIT_H
#define EXG_PLANNING_FIRSTFIT_H

#include "Planning/Packing.h"

namespace mlir::exg::planning {

/// Appends the offsets at which `buffer` would overlap `other` at `offset`.
void addForbidden(const Buffer &buffer, const Buffer &other, int64_t offset,
                  llvm::SmallVectorImpl<Interval> &forbidden);

/// Returns the lowest aligned offset outside `forbidden`, which it sorts.
int64_t findLowestOffset(llvm::MutableArrayRef<Interval> forbidden,
                         int64_t alignment);

/// Places the buffers with fixed offsets, and then the others in `order`, each
/// at the lowest free offset.
Offsets packFirstFit(llvm::ArrayRef<Buffer> buffers,
                     llvm::ArrayRef<unsigned> order);

} // namespace mlir::exg::planning

#endif // EXG_PLANNING_FIRSTFIT_H
