//===- Convolution.cpp - A generic that slides a filter over an image -----===//

#include "Analysis/Convolution.h"

using namespace mlir;
using namespace mlir::exg;

std::optional<Convolution> Convolution::find(Operation *op) {
  std::optional<Contraction> contraction = Contraction::find(op);
  if (!contraction || op->getNumOperands() != 3)
    return std::nullopt;
  linalg::GenericOp generic = contraction->op;
  SmallVector<AffineMap> maps = generic.getIndexingMapsArray();
  unsigned image = selectsDims(maps[0]) ? 1 : 0, filter = 1 - image;
  if (selectsDims(maps[image]) || !isLinear(maps[image]) ||
      !selectsDims(maps[filter]) || generic.hasIndexSemantics() ||
      !readsElements(op->getOpOperand(filter)))
    return std::nullopt;
  return Convolution{*contraction,
                     &op->getOpOperand(image),
                     &op->getOpOperand(filter),
                     maps[image],
                     maps[filter],
                     maps.back()};
}
