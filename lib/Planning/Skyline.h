//===- Skyline.h - Filling the lowest place first ---------------*- C++ -*-===//

#ifndef EXG_PLANNING_SKYLINE_H
#define EXG_PLANNING_SKYLINE_H

#include "Planning/Packing.h"

namespace mlir::exg::planning {

/// Puts on the lowest stretch of the skyline the first buffer of `order` whose
/// lifespan lies within it, or raises the stretch if there is none (Sekiyama et
/// al., 2018). Ignores fixed offsets.
Offsets packSkyline(llvm::ArrayRef<Buffer> buffers,
                    llvm::ArrayRef<unsigned> order);

} // namespace mlir::exg::planning

#endif // EXG_PLANNING_SKYLINE_H
