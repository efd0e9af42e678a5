//===- Expansions.h - The sequences of high-level ops -----------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_EXPANSIONS_H
#define EXG_TRANSFORMS_EXPAND_EXPANSIONS_H

#include "exg/IR/Ops.h"
#include "exg/IR/SequenceOpInterface.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::exg {

/// Reports an operand or result of `op` that no buffer can hold.
LogicalResult checkExpandable(Operation *op);

/// Makes `Expand`, a function from an op and a rewriter to the op's results,
/// the sequence of that op. A result may have other dimensions open than the
/// op's.
template <auto Expand, typename Op = typename llvm::function_traits<
                           decltype(Expand)>::template arg_t<0>>
struct SequenceModel
    : SequenceOpInterface::ExternalModel<SequenceModel<Expand>, Op> {
  static void attach(MLIRContext *context) {
    Op::template attachInterface<SequenceModel>(*context);
  }
  FailureOr<SmallVector<Value>> expand(Operation *op,
                                       RewriterBase &rewriter) const {
    if (failed(checkExpandable(op)))
      return failure();
    return Expand(cast<Op>(op), rewriter);
  }
};

template <auto... Expand>
void attachSequences(MLIRContext *context) {
  (SequenceModel<Expand>::attach(context), ...);
}

// Each attaches the sequences of one file.
void attachArithmeticSequences(MLIRContext *context);
void attachComparatorSequences(MLIRContext *context);
void attachContractionSequences(MLIRContext *context);
void attachFourierSequences(MLIRContext *context);
void attachIndexingSequences(MLIRContext *context);
void attachLayerSequences(MLIRContext *context);
void attachMatrixSequences(MLIRContext *context);
void attachQuantizationSequences(MLIRContext *context);
void attachRandomSequences(MLIRContext *context);
void attachRecurrentSequences(MLIRContext *context);
void attachResizeSequences(MLIRContext *context);
void attachSelectionSequences(MLIRContext *context);
void attachShapeSequences(MLIRContext *context);
void attachSliceSequences(MLIRContext *context);
void attachSortingSequences(MLIRContext *context);
void attachStructureSequences(MLIRContext *context);
void attachWindowSequences(MLIRContext *context);

/// Builds what `exg.gather` gives, for indices that need no check.
Value buildGather(OpBuilder &builder, Location loc, Value source, Value indices,
                  size_t axis, size_t batchDims = 0);

/// Expands a softmax together with the product that alone uses it. The division
/// then applies to the result, if that is smaller than the weights.
LogicalResult divideAfterProduct(SoftmaxOp op, RewriterBase &rewriter);

/// Adds the patterns that leave conditions scalar and branches without inputs.
void populateStructureExpansions(RewritePatternSet &patterns);

/// Adds the expansions of slices with run-time strides.
void populateSliceExpansions(RewritePatternSet &patterns);

/// Adds the other expansions of the tensor, linalg, arith and math dialects.
void populateUpstreamExpansions(RewritePatternSet &patterns);

/// Adds the pattern that widens the accumulator of a sum, as of f16 to f32.
void populateNarrowSumWidening(RewritePatternSet &patterns);

/// Adds the expansion of `linalg.pack` alone.
void populatePackExpansion(RewritePatternSet &patterns);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_EXPANSIONS_H
