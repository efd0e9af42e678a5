//===- Searches.h - Argmax as two plain reductions --------------*- C++ -*-===//
//
// A *search* carries the best value so far and its position, so its steps must
// run in order, and a GPU would give each search one thread. Two reductions
// that any number of threads can share find the same: the best value, and then
// the least position that has it.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_LAYOUT_SEARCHES_H
#define EXG_TRANSFORMS_LAYOUT_SEARCHES_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::exg {

struct Search {
  /// How terms compare: two ways for integers, and two for floats.
  enum class Order : uint8_t { Signed, Unsigned, NanIsBest, NanIsWorst };

  /// Returns nothing unless `op` is proved to find the first position of the
  /// greatest or least term, and only that position is used.
  static std::optional<Search> find(linalg::GenericOp op);

  linalg::GenericOp op;
  /// The result that is the position.
  unsigned positionResult;
  unsigned loop;
  /// In the body: the term, and each value that is its position.
  Value term = nullptr;
  SmallVector<Value, 1> positions = {};
  bool findsGreatest = true;
  Order order = Order::Signed;
};

void splitSearch(const Search &search);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_SEARCHES_H
