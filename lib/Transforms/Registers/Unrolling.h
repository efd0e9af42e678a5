//===- Unrolling.h - Ops on small tensors as ops on packs -------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_REGISTERS_UNROLLING_H
#define EXG_TRANSFORMS_REGISTERS_UNROLLING_H

#include "Transforms/Registers/Packs.h"

namespace mlir::exg {

/// Whether `op` computes or moves elements in a way that `unroll` can follow.
/// It may still be far too large.
bool canUnroll(Operation *op);

/// Returns about how many ops `unroll` would build for each op in the body of a
/// generic. All its results must be small.
int64_t countSteps(Operation *op, const Packing &packing);

/// Replaces the results of `op` by tensors in registers, unless they cost
/// nothing as they are.
void unroll(Operation *op, const Packing &packing);

/// An operand, by its op and position.
using Source = std::pair<Operation *, unsigned>;

/// Makes the branch or loop `op` give packs, in the place of the tensors that
/// are its `selected` results. Returns the operands that must now `passPacks`.
SmallVector<Source> receivePacks(Operation *op, const llvm::BitVector &selected,
                                 const Packing &packing);

/// Replaces an operand by its packs, which moves the operands after it.
void passPacks(Source source, const Packing &packing);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_REGISTERS_UNROLLING_H
