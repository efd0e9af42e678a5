//===- SizesGraph.h - The subgraph that runs on entry -----------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_SIZESGRAPH_H
#define EXG_TRANSFORMS_EXPAND_SIZESGRAPH_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Builds the sizes graph of `entry` (IR/OpenDims.h), with copies of
/// `admissions`.
void buildSizesGraph(GraphOp entry, ArrayRef<AdmitOp> admissions,
                     SymbolTable &symbols);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_SIZESGRAPH_H
