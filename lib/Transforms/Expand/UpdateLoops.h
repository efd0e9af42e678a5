//===- UpdateLoops.h - Loops that change a tensor part by part --*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_UPDATELOOPS_H
#define EXG_TRANSFORMS_EXPAND_UPDATELOOPS_H

#include "Analysis/Extent.h"
#include "mlir/IR/Builders.h"

namespace mlir::exg {

using BuildUpdate =
    function_ref<SmallVector<Value>(ValueRange dests, ValueRange at)>;

/// Builds loops that pass `dests` through `update` once for each index within
/// `extents` that starts with `at`.
SmallVector<Value> buildUpdateLoops(OpBuilder &builder, Location loc,
                                    ValueRange dests, ArrayRef<Extent> extents,
                                    BuildUpdate update,
                                    SmallVector<Value> at = {});

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_UPDATELOOPS_H
