//===- BufferPart.h - Which part of a buffer a view is ----------*- C++ -*-===//

#ifndef EXG_ANALYSIS_BUFFERPART_H
#define EXG_ANALYSIS_BUFFERPART_H

#include "Analysis/StridedRegion.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::exg {

/// A part of a buffer: a strided region, and then the view ops that no region
/// can describe, such as slices of dynamic size. Those are known only to stay
/// inside their source, and to equal one another if their operands do.
class BufferPart {
public:
  /// Returns all of a buffer of `type`.
  static BufferPart getWhole(BaseMemRefType type);

  /// Returns the part that the view op `view` takes from this one.
  BufferPart apply(Operation *view) const;
  /// These are absent if there is no exact description.
  std::optional<BufferPart> reshape(ArrayRef<int64_t> shape) const;
  std::optional<BufferPart> slice(ArrayRef<OpFoldResult> offsets,
                                  ArrayRef<int64_t> sizes) const;
  /// Returns `inner`, a region of a dense buffer that lies where this part
  /// does.
  std::optional<BufferPart> locate(const StridedRegion &inner) const;

  /// Returns a part that holds this one whatever the values defined in `scope`.
  BufferPart widen(Operation *scope) const;

  /// Returns a region that holds the part. A buffer of dynamic shape has none.
  const std::optional<StridedRegion> &getBound() const { return bound; }
  bool isExact() const { return opaqueViews.empty(); }
  /// Whether this is all of a buffer of `type`, in order.
  bool isAllOf(BaseMemRefType type) const;

  /// As for `StridedRegion`.
  bool isSameView(const BufferPart &other) const;
  bool isSameOrDisjoint(const BufferPart &other) const;
  bool contains(const BufferPart &other) const;
  bool mayOverlap(const BufferPart &other) const;

private:
  std::optional<BufferPart>
  derive(function_ref<std::optional<StridedRegion>(const StridedRegion &)> view)
      const;
  /// Whether it is all of a buffer of dynamic shape, in order.
  bool isOpenWhole() const { return !bound && isExact(); }
  bool isPrefixOf(const BufferPart &other) const;

  std::optional<StridedRegion> bound;
  SmallVector<Operation *, 0> opaqueViews;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_BUFFERPART_H
