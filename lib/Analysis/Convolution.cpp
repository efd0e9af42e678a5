//===- Convolution.cpp - A generic that slides a filter over an image -----===//

#include "Analysis/Convolution.h"

using namespace mlir;
using namespace mlir::exg;

std::optional<Convolution> Convolution::find(Operation *op) {
  std::optional<Contraction> contraction = Contraction::find(op);
  if (!contraction || contraction->reducedInputs.size() != 2)
    return std::nullopt;
  linalg::GenericOp generic = contraction->op;
  OpOperand *image = contraction->reducedInputs[0],
            *filter = contraction->reducedInputs[1];
  if (selectsDims(generic.getMatchingIndexingMap(image)))
    std::swap(image, filter);
  AffineMap imageMap = generic.getMatchingIndexingMap(image),
            filterMap = generic.getMatchingIndexingMap(filter);
  if (selectsDims(imageMap) || !isLinear(imageMap) || !selectsDims(filterMap) ||
      generic.hasIndexSemantics() || !readsElements(*filter))
    return std::nullopt;
  return Convolution{*contraction, image,
                     filter,       imageMap,
                     filterMap,    generic.getIndexingMapsArray().back()};
}
