//===- Signatures.cpp - Checks that two lists of types agree --------------===//

#include "IR/Signatures.h"

using namespace mlir;

LogicalResult exg::verifyTypesAgree(Operation *op, StringRef noun,
                                    TypeRange actual, TypeRange expected) {
  if (actual.size() != expected.size())
    return op->emitOpError() << "expects " << expected.size() << " " << noun
                             << (expected.size() == 1 ? "" : "s")
                             << ", but has " << actual.size();
  for (auto [position, have, want] : llvm::enumerate(actual, expected))
    if (have != want)
      return op->emitOpError() << "expects " << noun << " #" << position
                               << " to be " << want << ", but it is " << have;
  return success();
}
