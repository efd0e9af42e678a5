//===- Donations.h - Scratch in the bytes of donated inputs -----*- C++ -*-===//

#ifndef EXG_TRANSFORMS_PLAN_DONATIONS_H
#define EXG_TRANSFORMS_PLAN_DONATIONS_H

#include "Analysis/BufferAliases.h"
#include "Analysis/Liveness.h"
#include "Planning/Packing.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::exg {

/// Allocations that lie in a donated input.
struct Donation {
  BlockArgument input;
  /// The op of the entry block after which nothing uses the input, if any does.
  Operation *lastUser;
  /// Each with its offset.
  SmallVector<std::pair<memref::AllocOp, int64_t>> tenants = {};
};

/// Takes out of `allocs` and `buffers` those that can lie in a donated input,
/// as far as that lowers the peak of the rest.
SmallVector<Donation, 0>
chooseDonations(GraphOp entry, const BufferAliases &aliases,
                const Liveness &liveness,
                SmallVectorImpl<memref::AllocOp> &allocs,
                SmallVectorImpl<planning::Buffer> &buffers);

void buildSlots(const Donation &donation);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_PLAN_DONATIONS_H
