//===- SortKeys.h - Elements as integers that sort --------------*- C++ -*-===//
//
// Sorting moves *items*. An item is an integer key, which rises in the order
// that is wanted, together with the position that the element came from. No two
// items are equal, so any algorithm is stable, and the order in which items are
// stored never matters.
//
// An item has one `i64` *word* if both fit, with the key in the upper half, and
// otherwise two.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_EXPAND_SORTKEYS_H
#define EXG_TRANSFORMS_EXPAND_SORTKEYS_H

#include "Transforms/Expand/ElementBuilder.h"

namespace mlir::exg {

/// The words of one item, or a tensor for each word of many.
using Words = SmallVector<Value>;

/// Fills the places beyond the last item, in every word. It sorts last.
constexpr int64_t kFillerWord = INT64_MAX;

/// Builds the scalar ops on items and their indices, in the body of a generic.
class ItemBuilder : public ElementBuilder {
public:
  using ElementBuilder::ElementBuilder;

  /// Returns the words that an item needs, if it is one of `count` `element`s.
  static unsigned countWords(Type element, int64_t count);

  Words makeItem(Value element, Value position, unsigned numWords,
                 bool isDescending);
  Value getPosition(ValueRange item);

  Value precedes(ValueRange a, ValueRange b);
  Words chooseFirst(ValueRange a, ValueRange b);
  Words chooseOrFill(Value condition, ValueRange item);

private:
  Value makeKey(Value element);
  Value integer(Type type, int64_t value) {
    return arith::ConstantIntOp::create(*this, type, value);
  }
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_SORTKEYS_H
