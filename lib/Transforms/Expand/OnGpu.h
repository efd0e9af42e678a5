//===- OnGpu.h - Sequences for the many threads of a GPU --------*- C++ -*-===//
//
// A CPU takes running sums, scatters and selections one element after another.
// These build the same from the collective ops, which use a whole GPU. None
// needs an atomic, so every call gives the same bits.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_EXPAND_ONGPU_H
#define EXG_TRANSFORMS_EXPAND_ONGPU_H

#include "Transforms/Expand/SequenceBuilder.h"

namespace mlir::exg {

bool expandsForGpu(Operation *op);

//===----------------------------------------------------------------------===//
// Running sums
//===----------------------------------------------------------------------===//

using Combine =
    function_ref<Value(ElementBuilder &, Value earlier, Value later)>;

/// Combines each of `terms` with all before it along `axis`. With `keys`, a
/// sorted vector along that axis, it takes only those of the same key.
Value scanOnGpu(SequenceBuilder &builder, Value terms, int64_t axis,
                Combine combine, Value keys = nullptr);

//===----------------------------------------------------------------------===//
// Sorting
//===----------------------------------------------------------------------===//

/// Returns the narrower of `i32` and `i64` that holds numbers up to `most`.
Type getCountType(Builder &builder, const Extent &most);

/// Builds a tensor of `shape` in which each element is its index along `axis`.
Value buildPositionsAlong(SequenceBuilder &builder, ArrayRef<Extent> shape,
                          int64_t axis, Type element);

/// Returns the first `k` of each row of `items` in the order of `exg.sort`.
/// Those are a matrix of keys, and perhaps a second that moves along.
SmallVector<Value> sortOnGpu(SequenceBuilder &builder, ValueRange items,
                             const Extent &k, bool isDescending = false);

//===----------------------------------------------------------------------===//
// Scatters
//===----------------------------------------------------------------------===//

/// Builds an `exg.put`. `locate` gives the place of an element of `values`,
/// from the same element of each of `inputs`.
Value buildPut(
    SequenceBuilder &builder, Value values, Value dest,
    ArrayRef<IndexedTensor> inputs,
    function_ref<SmallVector<Value>(ElementBuilder &, ValueRange)> locate);

/// Slices of `updates` that go into `dest`, one after another.
struct Scatter {
  /// Whether so many of them are quicker at once than in a loop.
  static bool paysOnGpu(Operation *op, const Extent &slices);

  Value buildOnGpu(SequenceBuilder &builder) const;

  Value dest, updates;
  /// The dimensions of `dest` along which a slice is one element, ascending.
  SmallVector<int64_t> axes;
  /// The dimensions of `updates` that list the slices. Its others are the other
  /// dimensions of `dest`, from their start.
  SmallVector<int64_t> listDims;
  /// In a generic over `listDims`, builds where a slice goes along `axes`. A
  /// slice that lies outside is left out.
  function_ref<SmallVector<Value>(ElementBuilder &)> locate;
  /// Takes an old element and an update. Without it, the update stays.
  Region *combiner = nullptr;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_ONGPU_H
