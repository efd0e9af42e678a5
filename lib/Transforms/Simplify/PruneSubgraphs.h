//===- PruneSubgraphs.h - Dropping unused arguments and results -*- C++ -*-===//

#ifndef EXG_TRANSFORMS_SIMPLIFY_PRUNESUBGRAPHS_H
#define EXG_TRANSFORMS_SIMPLIFY_PRUNESUBGRAPHS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::exg {

/// Removes from each subgraph the results that no call uses and the arguments
/// that it does not use. Fails on recursion.
LogicalResult pruneSubgraphs(ModuleOp module);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_SIMPLIFY_PRUNESUBGRAPHS_H
