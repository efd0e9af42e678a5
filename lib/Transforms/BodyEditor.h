//===- BodyEditor.h - Moving arithmetic between generics --------*- C++ -*-===//
//
// A scalar in the body of a generic is a function of that generic's loops.
// Given where those loops lie in another generic, it can be computed there too:
// its steps are cloned, and the tensors that it reads become further inputs.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_BODYEDITOR_H
#define EXG_TRANSFORMS_BODYEDITOR_H

#include "Transforms/Expand/SequenceBuilder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::exg {

/// For expressions over the loops of one generic, those over another's. A whole
/// expression is looked up before its parts.
using LoopMapping = DenseMap<AffineExpr, AffineExpr>;

/// Returns the mapping that puts loop `i` at `places[i]`.
LoopMapping mapLoops(ArrayRef<AffineExpr> places);

/// Returns the mapping from the loops of `access`'s owner to those of a generic
/// with one loop for each of its indices. Any other loop is put at zero.
LoopMapping mapToIndices(AffineMap access);

/// Builds at the end of the body of a generic, unless it is moved.
class BodyEditor : public ImplicitLocOpBuilder {
public:
  /// A pattern must give its rewriter's listener, which may know the old steps.
  explicit BodyEditor(linalg::GenericOp op, Listener *listener = nullptr);

  /// Builds a generic with these `loops`. `compute` takes the element of
  /// `init`.
  static Value
  build(OpBuilder &builder, Location loc, ArrayRef<Extent> loops,
        const IndexedTensor &init,
        function_ref<Value(BodyEditor &, Value accumulator)> compute);
  /// Builds a generic with a loop for each dimension of `type`.
  static Value buildElementwise(OpBuilder &builder, Location loc,
                                const TensorSpec &type,
                                function_ref<Value(BodyEditor &)> compute);

  /// Returns the element of the tensor or scalar `input` at `indices`.
  Value read(Value input, ArrayRef<AffineExpr> indices);
  /// Returns the element of `input` that belongs to that of the result.
  Value readInPlace(Value input);

  /// Repeats the steps that give `value` in another generic, which must have no
  /// regions. All values of one generic must be taken with the same `mapping`,
  /// until they are forgotten.
  Value take(Value value, const LoopMapping &mapping);
  void forgetTaken() { taken.clear(); }
  /// Makes `take` give `own` for `value`.
  void substitute(Value value, Value own) { taken.map(value, own); }

  /// Erases the steps and inputs that nothing uses. A loop that then has no
  /// extent gets the one in `loops` from an empty input.
  void finish(ArrayRef<Extent> loops);

private:
  Value addInput(Value input, AffineMap map);
  void eraseUnusedInputs();
  void cropInputs(ArrayRef<Extent> loops);
  Value buildIndex(AffineExpr index);

  linalg::GenericOp op;
  IRMapping taken;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BODYEDITOR_H
