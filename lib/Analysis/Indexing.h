//===- Indexing.h - Which elements an op reads ------------------*- C++ -*-===//
//
// Fusion and code generation see a tensor op as a function from the indices of
// a result element to that element. An *access* is an affine map from the loops
// of a kernel to the indices of a tensor; this file carries an access from an
// op's result back to its operands.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_ANALYSIS_INDEXING_H
#define EXG_ANALYSIS_INDEXING_H

#include "Analysis/Extent.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::exg {

/// The loops of a *regular* `linalg.generic`: one that computes every element
/// of its results, all at the same indices.
class LoopNest {
public:
  /// Returns nothing unless `op` is a regular generic on tensors.
  static std::optional<LoopNest> get(Operation *op);

  /// An open loop is given with its typical trips, which are at least two.
  ArrayRef<int64_t> getExtents() const { return extents; }
  ArrayRef<Extent> getExactExtents() const { return exactExtents; }
  bool isOpen(unsigned loop) const { return !exactExtents[loop].getConstant(); }
  /// The loops with more than one trip that do not index the results.
  ArrayRef<unsigned> getReductionLoops() const { return reductionLoops; }
  bool isReduction() const { return !reductionLoops.empty(); }

  /// Given an access to the results, returns the values of the loops. The map
  /// has one more dimension for each reduction loop.
  AffineMap getLoopsAt(AffineMap resultAccess) const;

private:
  AffineMap resultMap;
  SmallVector<int64_t> extents;
  Extents exactExtents;
  SmallVector<unsigned> reductionLoops;
};

/// Whether `op` is a regular generic with one result and no reduction.
bool isElementwise(Operation *op);

/// Whether `op` is a slice or reshape whose indexing is static and linear. Its
/// sizes may be open.
bool isLinearView(Operation *op);

/// Whether `op` pads with one value, and by static amounts. An open dimension
/// may have any amount at its end.
bool isUniformPad(Operation *op);

/// If the uniform pad `op` adds whole short rows of a constant, returns the
/// number of dimensions that make up such a row, and else zero. A window can
/// then read one row of padding in place of any row of the source.
unsigned getPaddingRowRank(Operation *op);

/// Whether `op` is a splat constant or `tensor.empty`, which need no storage.
bool isUniformTensor(Operation *op);

/// Returns the input that an elementwise `op` yields unchanged, or null.
OpOperand *getForwardedInput(Operation *op);

/// Returns the scalar that `tensor` is filled with by a generic, or null.
Value getFillValue(Value tensor);

/// Whether the owner of `operand` reads elements of it. The owner is a regular
/// generic, a linear view or a uniform pad.
bool readsElements(OpOperand &operand);

/// Given an access to the owner's result, returns that to `operand`. For a pad
/// it may lie out of bounds.
AffineMap getAccess(OpOperand &operand, AffineMap resultAccess);

/// Whether `access` is free of divisions and remainders.
bool isLinear(AffineMap access);

/// The least and the greatest value of an index.
struct Interval {
  int64_t least, greatest;
};

/// Returns the values that `index` takes while each loop stays in its part of
/// `box`, unless it has a division.
std::optional<Interval> findInterval(AffineExpr index, ArrayRef<Interval> box);

/// Whether each result of `map` is zero or a dimension that no other is. Unlike
/// a projected permutation, the map may have more results than dimensions.
bool selectsDims(AffineMap map);

/// Returns the access that visits each element of `type` once, in order. A
/// dimension of size one is indexed by zero, so equal accesses are equal maps.
AffineMap getIdentityAccess(ShapedType type);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_INDEXING_H
