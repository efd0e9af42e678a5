//===- Convolution.cpp - A generic that slides a filter over an image -----===//

#include "Analysis/Convolution.h"

#include "Analysis/Indexing.h"

using namespace mlir;
using namespace mlir::exg;

std::optional<Convolution> Convolution::find(Operation *op) {
  std::optional<LoopNest> nest = LoopNest::get(op);
  if (!nest || !nest->isReduction() || op->getNumResults() != 1 ||
      op->getNumOperands() != 3)
    return std::nullopt;
  auto generic = cast<linalg::GenericOp>(op);
  SmallVector<AffineMap> maps = generic.getIndexingMapsArray();
  unsigned image = selectsDims(maps[0]) ? 1 : 0, filter = 1 - image;
  if (selectsDims(maps[image]) || !isLinear(maps[image]) ||
      !selectsDims(maps[filter]) || generic.hasIndexSemantics() ||
      !readsElements(op->getOpOperand(filter)))
    return std::nullopt;
  return Convolution{generic,
                     &op->getOpOperand(image),
                     &op->getOpOperand(filter),
                     maps[image],
                     maps[filter],
                     maps.back()};
}
