//===- Floating.h - Which allocations can be made anywhere ------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_FLOATING_H
#define EXG_TRANSFORMS_BUFFERIZE_FLOATING_H

#include "Transforms/Bufferize/Draft.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::exg {

/// Returns the allocations of a draft that can float (Model.h). Their sizes are
/// then computed on entry.
DenseSet<Operation *> prepareToFloat(FunctionOpInterface function,
                                     const DraftNotes &notes);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_FLOATING_H
