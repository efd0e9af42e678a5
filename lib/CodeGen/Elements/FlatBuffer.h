//===- FlatBuffer.h - Loading and storing lanes -----------------*- C++ -*-===//

#ifndef EXG_CODEGEN_ELEMENTS_FLATBUFFER_H
#define EXG_CODEGEN_ELEMENTS_FLATBUFFER_H

#include "CodeGen/Elements/Index.h"

namespace mlir::exg {

/// A strided buffer, seen as one row of elements. Each access picks
/// the cheapest form that the lanes of its offset allow.
class FlatBuffer {
public:
  /// A CPU loads lanes that are at most this far apart as whole vectors.
  static constexpr int64_t kMaxShuffledStride = 4;

  /// Whether `type` has strides, and can have a size.
  static bool canFlatten(MemRefType type);

  /// If the first element is known to lie at a multiple of `alignment` bytes,
  /// vector accesses state the alignment that follows. Only a GPU gives one.
  ///
  /// Only its address enters a kernel. Open strides are asked of `original`,
  /// which is the buffer outside.
  FlatBuffer(OpBuilder &builder, Value buffer, int64_t alignment = 0,
             Value original = nullptr);

  /// From now on, an index of `dim` counts modulo `length`.
  void makeRing(size_t dim, int64_t length) { ring = {dim, length}; }

  /// Returns a scalar if all lanes read the same element.
  Value load(LaneBuilder &builder, ArrayRef<Index> indices) const;

  /// Asks for the cache lines of `count` elements, from `distance` beyond the
  /// uniform `indices` on. They may lie outside the buffer.
  void prefetch(LaneBuilder &builder, ArrayRef<Index> indices,
                const Index &distance, int64_t count) const;

  /// Returns the part at the leading `indices`, which are uniform, if
  /// `condition` holds, and else one of the equal rows of `other`. Returns
  /// nothing if their strides differ.
  std::optional<FlatBuffer> selectRow(LaneBuilder &builder, Value condition,
                                      ArrayRef<Index> indices,
                                      const FlatBuffer &other) const;
  size_t getRank() const { return strides.size(); }
  /// `indices` must not be irregular, and `value` is a scalar if they are
  /// uniform.
  void store(LaneBuilder &builder, ArrayRef<Index> indices, Value value) const;

private:
  Index getOffset(LaneBuilder &builder, ArrayRef<Index> indices) const;
  /// Whether the lanes are best taken one by one: they are evenly spaced, but
  /// by an open stride.
  bool hasOpenLaneStride(const LaneBuilder &builder,
                         ArrayRef<Index> indices) const;
  void storeStored(LaneBuilder &builder, const Index &offset,
                   Value value) const;
  Value loadStored(LaneBuilder &builder, const Index &offset) const;
  Value loadAndShuffle(LaneBuilder &builder, const Index &offset) const;
  llvm::MaybeAlign getAlignment(const Index &offset, int64_t lanes) const;

  Value row;
  int64_t alignment;
  SmallVector<Index> strides;
  std::optional<std::pair<size_t, int64_t>> ring;
  /// Where the first element lies in `row`.
  int64_t origin = 0;
  Type elementType;
  /// LLVM packs the bits of narrow vector elements, so `i1` moves as `i8`.
  Type storedType;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_ELEMENTS_FLATBUFFER_H
