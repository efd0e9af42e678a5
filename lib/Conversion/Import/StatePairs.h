//===- StatePairs.h - The inputs and outputs that are state -----*- C++ -*-===//

#ifndef EXG_CONVERSION_IMPORT_STATEPAIRS_H
#define EXG_CONVERSION_IMPORT_STATEPAIRS_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// An input, and the output that the next call is to get in its place.
struct StatePair {
  /// Reads each of `texts` as INPUT:OUTPUT. Either is a name or a position, and
  /// a `*` in both names stands for the same text.
  static FailureOr<std::vector<StatePair>> parse(GraphOp entry,
                                                 ArrayRef<std::string> texts);

  BlockArgument input;
  unsigned output;
  /// That of the input, if it has one.
  std::string name;
};

} // namespace mlir::exg

#endif // EXG_CONVERSION_IMPORT_STATEPAIRS_H
