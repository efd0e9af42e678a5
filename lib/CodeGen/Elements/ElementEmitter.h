//===- ElementEmitter.h - Computing elements of fused tensors ---*- C++ -*-===//

#ifndef EXG_CODEGEN_ELEMENTS_ELEMENTEMITTER_H
#define EXG_CODEGEN_ELEMENTS_ELEMENTEMITTER_H

#include "CodeGen/Elements/FlatBuffer.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::exg {

/// What the values of a body in value form are in the generated code.
struct KernelBindings {
  /// Returns the indices that `access` has at `point`, whose loop with a band
  /// counts from the start of that.
  SmallVector<Index> locate(LaneBuilder &builder, AffineMap access,
                            ArrayRef<Index> point) const;

  /// The buffer of each tensor argument.
  DenseMap<Value, FlatBuffer> inputs;
  /// The tensors that the body yields, and the buffer of each.
  ValueRange results;
  SmallVector<FlatBuffer> outputs;
  IRMapping scalars;
  /// For some pads that a reduction reads, a few rows of their padding.
  DenseMap<Operation *, FlatBuffer> paddingRows;
  /// The loop with a band, and its first trip.
  std::optional<std::pair<unsigned, Index>> band;
};

/// Emits the elements that a kernel needs at one point of its loops, working
/// back from a result to loads. Intermediate tensors never reach memory. A
/// value is a vector only if it differs from lane to lane.
class ElementEmitter {
public:
  /// `point` has an index for each loop of the kernel that is open.
  ElementEmitter(LaneBuilder &builder, const KernelBindings &bindings,
                 ArrayRef<Index> point)
      : builder(builder), bindings(bindings), point(point) {}

  Value emit(Value tensor, AffineMap access);

  /// Emits the body of `op` once. A reduction continues from `accumulators`.
  SmallVector<Value> emitBody(linalg::GenericOp op, AffineMap access,
                              ValueRange accumulators = {});

  /// Emits what one value in the body of `op` needs, and no more. It must
  /// not depend on an accumulator.
  Value emitInBody(linalg::GenericOp op, AffineMap access, Value value);

  /// Makes `element` that of `tensor` at `access`.
  void define(Value tensor, AffineMap access, Value element) {
    emitted[{tensor, access}] = element;
  }
  /// Records the finished results of a reduction.
  void define(linalg::GenericOp op, AffineMap access, ValueRange results);

  /// Computes an element of each of the kernel's results, and stores them.
  void storeResults(AffineMap access);

private:
  /// The values of the body being emitted.
  struct BodyValues {
    IRMapping values;
    SmallVector<Index> loops;
  };

  SmallVector<Index> getIndices(AffineMap access) {
    return bindings.locate(builder, access, point);
  }
  void emitInBody(linalg::GenericOp op, AffineMap access, Value value,
                  BodyValues &body);
  Value emitPad(tensor::PadOp op, AffineMap access);
  Value emitLoad(Value tensor, ArrayRef<Index> indices);
  Value emitExtract(tensor::ExtractOp op, BodyValues &body);
  void emitStep(Operation &op, BodyValues &body);
  void emitScalarStep(Operation &op, BodyValues &body);

  LaneBuilder &builder;
  const KernelBindings &bindings;
  ArrayRef<Index> point;
  DenseMap<std::pair<Value, AffineMap>, Value> emitted;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_ELEMENTS_ELEMENTEMITTER_H
