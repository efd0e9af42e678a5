//===- GrowingConcats.h - Concatenations that extend each other -*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_GROWINGCONCATS_H
#define EXG_TRANSFORMS_EXPAND_GROWINGCONCATS_H

#include "mlir/IR/Operation.h"

namespace mlir::exg {

/// Makes concatenations that start alike parts of one tensor.
void shareGrowingConcats(Operation *root);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_GROWINGCONCATS_H
