//===- ExtentBuilders.h - Extents as ops ------------------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXTENTBUILDERS_H
#define EXG_TRANSFORMS_EXTENTBUILDERS_H

#include "Analysis/Extent.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::exg {

/// Builds arithmetic that `findExtent` reads as `extent` again.
Value buildExtent(OpBuilder &builder, Location loc, const Extent &extent);

/// Builds an attribute where `extent` can be a static size, and else a value.
OpFoldResult buildSize(OpBuilder &builder, Location loc, const Extent &extent);

/// Builds the extent of each `?` of `type`, whose shape is `shape`.
SmallVector<Value> buildOpenSizes(OpBuilder &builder, Location loc,
                                  ShapedType type, ArrayRef<Extent> shape);

/// Builds the base-two logarithm of `extent`, rounded up.
Extent buildLog2(OpBuilder &builder, Location loc, const Extent &extent);

/// Views the elements from the start of `buffer` on as a dense buffer of `type`
/// and `shape`.
Value buildDenseView(OpBuilder &builder, Value buffer, MemRefType type,
                     ArrayRef<Extent> shape);

/// Moves all that is known on entry to the start of `function`, its *prologue*,
/// and merges what is equal. Returns the first op after that.
Operation *hoistEntryScalars(FunctionOpInterface function);

/// Repeats at `builder` the ops that compute `value` from what `mapping` holds.
Value cloneComputation(OpBuilder &builder, Value value, IRMapping &mapping);

/// Adds the patterns that replace each question for a size, in a graph, by
/// arithmetic on the open dimensions. It then needs no tensor to be computed.
void populateExtentResolution(RewritePatternSet &patterns);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXTENTBUILDERS_H
