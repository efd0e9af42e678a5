//===- ProductData.h - Preparing the data of a product ----------*- C++ -*-===//
//
// A register tile broadcasts one element of the data for each row. Whatever it
// takes to get that element is paid for each tile of columns again.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_LAYOUT_PRODUCTDATA_H
#define EXG_TRANSFORMS_LAYOUT_PRODUCTDATA_H

#include "Analysis/RegisterTiling.h"
#include "Transforms/Layout/ScratchBudget.h"

namespace mlir::exg {

/// Widens the narrow data of a product of floats once, ahead of it.
void widenDataAhead(const Contraction &product, ScratchBudget &budget);

/// Returns the bytes that `storeDataInQuads` adds.
int64_t countQuadBytes(const DotProduct &dot);

/// Makes the bytes of each quad neighbours, and fills up the last quad.
void storeDataInQuads(const DotProduct &dot);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_PRODUCTDATA_H
