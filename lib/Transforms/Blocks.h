//===- Blocks.h - A normal form for jumps -----------------------*- C++ -*-===//
//
// Code that must run on one edge between two blocks needs a place. In the
// normal form, that is before the terminator if it has one successor, and
// otherwise at the start of the successor:
//
// - All blocks can be reached, and each comes after one of its predecessors and
//   after all that dominate it.
// - A *join*, which is a block with arguments or several predecessors, is
//   entered only by `cf.br`.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_BLOCKS_H
#define EXG_TRANSFORMS_BLOCKS_H

#include "mlir/IR/Region.h"

namespace mlir::exg {

inline bool isJoin(Block &block) {
  return !block.isEntryBlock() &&
         (block.getNumArguments() != 0 || !block.getSinglePredecessor());
}

/// Puts `region`, which must have no unknown jump, into the normal form.
void splitEdges(Region &region);

/// Removes the blocks of `region` that do nothing but pass one edge on.
void rejoinEdges(Region &region);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BLOCKS_H
