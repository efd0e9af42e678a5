//===- FirstFit.h - Each buffer as low as it fits ---------------*- C++ -*-===//

#ifndef EXG_PLANNING_FIRSTFIT_H
#define EXG_PLANNING_FIRSTFIT_H

#include "Planning/Packing.h"

namespace mlir::exg::planning {

/// Places the buffers with fixed offsets, and then the others in `order`, each
/// at the lowest free offset.
Offsets packFirstFit(llvm::ArrayRef<Buffer> buffers,
                     llvm::ArrayRef<unsigned> order);

} // namespace mlir::exg::planning

#endif // EXG_PLANNING_FIRSTFIT_H
