//===- Rotating.h - Allocations that outlive a trip -------------*- C++ -*-===//
//
// A loop may pass a new buffer on to its next trip, where the older ones are
// still in use. All of those are reached through the *carriers*: the arguments
// of the blocks around the allocation that may refer to it. One share more than
// there are carriers is enough: each trip takes one that none points into.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_PLAN_ROTATING_H
#define EXG_TRANSFORMS_PLAN_ROTATING_H

#include "Analysis/BufferAliases.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dominance.h"

namespace mlir::exg {

/// Each allocation compares every carrier with every share.
constexpr size_t kMaxCarriers = 16;

/// Returns the carriers of `root`, an allocation, from the outside in.
SmallVector<Value> findCarriers(const BufferAliases::Root &root,
                                DominanceInfo &dominance);

/// Returns the op before which storage outlasts all that `carrier` holds.
Operation *getStartOfRotation(Value carrier);

/// Returns the offset of a free share of `storage`. The first is at `offset`.
Value buildFreeShare(OpBuilder &builder, Value storage, Value offset,
                     Value shareBytes, ArrayRef<Value> carriers);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_PLAN_ROTATING_H
