//===- Expansions.h - The sequences of high-level ops -----------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_EXPANSIONS_H
#define EXG_TRANSFORMS_EXPAND_EXPANSIONS_H

#include "exg/IR/Ops.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::exg {

// `SequenceOpInterface::expand` for each op of exg. All shapes are static.
SmallVector<Value> expand(AttentionOp op, RewriterBase &rewriter);
SmallVector<Value> expand(BroadcastOp op, RewriterBase &rewriter);
SmallVector<Value> expand(CastOp op, RewriterBase &rewriter);
SmallVector<Value> expand(ConcatOp op, RewriterBase &rewriter);
SmallVector<Value> expand(ConvOp op, RewriterBase &rewriter);
SmallVector<Value> expand(ElementwiseOp op, RewriterBase &rewriter);
SmallVector<Value> expand(GatherOp op, RewriterBase &rewriter);
SmallVector<Value> expand(GeluOp op, RewriterBase &rewriter);
SmallVector<Value> expand(GruOp op, RewriterBase &rewriter);
SmallVector<Value> expand(LayerNormOp op, RewriterBase &rewriter);
SmallVector<Value> expand(LogSoftmaxOp op, RewriterBase &rewriter);
SmallVector<Value> expand(LstmOp op, RewriterBase &rewriter);
SmallVector<Value> expand(MatmulOp op, RewriterBase &rewriter);
SmallVector<Value> expand(PadOp op, RewriterBase &rewriter);
SmallVector<Value> expand(PoolOp op, RewriterBase &rewriter);
SmallVector<Value> expand(ReduceOp op, RewriterBase &rewriter);
SmallVector<Value> expand(ReshapeOp op, RewriterBase &rewriter);
SmallVector<Value> expand(RmsNormOp op, RewriterBase &rewriter);
SmallVector<Value> expand(ScanOp op, RewriterBase &rewriter);
SmallVector<Value> expand(ScatterOp op, RewriterBase &rewriter);
SmallVector<Value> expand(SequenceOp op, RewriterBase &rewriter);
SmallVector<Value> expand(SliceOp op, RewriterBase &rewriter);
SmallVector<Value> expand(SoftmaxOp op, RewriterBase &rewriter);
SmallVector<Value> expand(TransposeOp op, RewriterBase &rewriter);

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
