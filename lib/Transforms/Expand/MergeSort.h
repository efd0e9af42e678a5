//===- MergeSort.h - Sorting the rows of a matrix of items ------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_MERGESORT_H
#define EXG_TRANSFORMS_EXPAND_MERGESORT_H

#include "Transforms/Expand/SequenceBuilder.h"
#include "Transforms/Expand/SortKeys.h"

namespace mlir::exg {

/// Rows of items in ascending order.
class SortedRows {
public:
  /// Sorts `items`, of the shape [rows, n], as if fillers made each row at
  /// least `length` long. Sorts of one length share their machine code.
  static SortedRows build(SequenceBuilder &builder, ValueRange items,
                          const Extent &length);

  explicit SortedRows(ValueRange words) : words(words) {}

  /// Builds the read of the item that has `rank` others before it in `row`.
  Words read(ItemBuilder &body, Value row, Value rank) const;

private:
  Words words;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_MERGESORT_H
