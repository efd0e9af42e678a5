//===- InPlace.h - Deciding which updates happen in place -------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_INPLACE_H
#define EXG_TRANSFORMS_BUFFERIZE_INPLACE_H

#include "Analysis/Calls.h"

namespace mlir::exg {

/// The exceptions to the rule that an op works on its operands' buffers. With
/// them, two tensors that are live together share a buffer only if one is a
/// view of the other.
struct InPlaceDecisions {
  /// Destinations that get a new buffer, whose contents do not matter.
  DenseSet<OpOperand *> freshOperands;
  /// Destinations that get a new buffer with a copy, and why.
  DenseMap<OpOperand *, std::string> copiedOperands;
  /// Reads of a variable that take a copy, and why.
  DenseMap<Operation *, std::string> copiedReads;
  /// Values yielded by a branch whose buffer the result may keep.
  DenseSet<OpOperand *> handedOver;
};

InPlaceDecisions decideInPlace(const Calls &calls);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_INPLACE_H
