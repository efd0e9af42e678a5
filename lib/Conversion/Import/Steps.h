//===- Steps.h - The steps of the Import phase ------------------*- C++ -*-===//

#ifndef EXG_CONVERSION_IMPORT_STEPS_H
#define EXG_CONVERSION_IMPORT_STEPS_H

#include "exg/IR/Ops.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::tosa {
class SliceOp;
class TransposeConv2DOp;
} // namespace mlir::tosa

namespace mlir::exg {

/// Reports an op that is past the limit, without recursion.
LogicalResult checkRegionDepth(ModuleOp module);

/// Reports recursion, or a call that is past the limit.
LogicalResult checkCalls(ModuleOp module);

/// Converts the variables of TOSA and the globals of ml_program.
LogicalResult importVariables(ModuleOp module);

/// Converts functions, calls and returns.
LogicalResult importFunctions(ModuleOp module);

/// Whether `region` is the condition of an `scf.while` that must be rotated.
bool isImportedTwice(Region &region);

/// Adds the conversions of scf control flow and `cf.assert`.
void populateScfImport(RewritePatternSet &patterns);

/// Adds the conversions of TOSA's control flow.
void populateTosaControlFlowImport(RewritePatternSet &patterns);

/// Adds the pattern that turns negative padding into a slice.
void populateNegativePadImport(RewritePatternSet &patterns);

/// Adds the conversions of `tosa.fft2d` and `tosa.rfft2d`.
void populateTosaFftImport(RewritePatternSet &patterns);

/// Adds the conversions of the TOSA ops whose open dimensions upstream refuses.
void populateTosaOpenSizeImport(RewritePatternSet &patterns);

/// Fails if `op` is a TOSA op with open dimensions that nothing can lower.
LogicalResult checkStaticEnough(Operation *op);

/// Turns the branches by which upstream broadcasts a `?` into `exg.broadcast`.
void importTosaBroadcasts(ModuleOp module);

/// Adds the conversions of `tosa.rescale`, and of a `tosa.mul` whose shift is
/// not a constant.
void populateTosaRescaleImport(RewritePatternSet &patterns);

/// Adds the patterns that leave TOSA ops only zero points that upstream lowers.
void populateTosaZeroPointImport(RewritePatternSet &patterns);

/// Builds a constant 0 of one element, as TOSA takes zero points and shifts.
Value buildTosaZero(OpBuilder &builder, Location loc, Type element);

/// Replaces each size of -1 by what is left of that dimension, if that is
/// known.
LogicalResult resolveSliceToEnd(tosa::SliceOp op, PatternRewriter &rewriter);

/// Replaces `op` by several of stride one, if upstream would pad its weights.
void splitIntoPhases(tosa::TransposeConv2DOp op);

/// Mends one op that upstream has emitted, and may replace it.
using TosaCorrection = void (*)(Operation *emitted);

/// Returns what to apply to each op that upstream emits for `op`, or null.
TosaCorrection findTosaCorrection(Operation *op);

/// Lowers the remaining TOSA ops, except those that upstream cannot.
LogicalResult importTosaOperators(ModuleOp module);

/// Replaces quantized types by the integers that store them. TOSA ops take
/// their scales and zero points as operands.
void removeQuantization(ModuleOp module);

/// Makes all integers signless, and notes where callers see them as unsigned.
void removeSignedness(ModuleOp module);

/// A `?` in the type of a result of a branch or loop.
struct ChannelDim {
  Operation *op;
  unsigned result, dim;
};

/// Replaces the one op of `dims` by one that keeps its shapes, though those
/// dimensions change.
void giveStores(ArrayRef<ChannelDim> dims);

/// Inlines the calls that compute carries of open shape. An append must be
/// stowed where it happens, or its other readers would need a copy.
void inlineCarriedCalls(ModuleOp module);

/// Gives stores to all that may change. `finishImport` takes the remaining
/// steps on a copy of `module`.
void storeChangingShapes(ModuleOp module,
                         function_ref<LogicalResult(ModuleOp)> finishImport);

/// Makes the dimensions of `entry` static that `shapes` gives sizes to.
LogicalResult fixShapes(GraphOp entry, ArrayRef<std::string> shapes);

/// Gives `entry` an argument for each dimension that is still open.
LogicalResult addOpenDims(GraphOp entry, ArrayRef<std::string> bounds);

/// Makes variables of the inputs and outputs of `entry` that `texts` pair.
LogicalResult importState(GraphOp entry, ArrayRef<std::string> texts);

/// Leaves open shapes, and `exg.admit`, only in the entry points.
LogicalResult inlineOpenCalls(ModuleOp module);

/// Whether `type` is a tensor without a static shape.
bool isDynamic(Type type);
/// Replaces each operand of `op` that is a cast of a static tensor by that
/// tensor. Returns whether there was any.
bool skipCasts(Operation *op);
/// Gives `value` the type `type`, and its users a cast to the old one. Returns
/// whether that is a change.
bool refine(RewriterBase &rewriter, Value value, Type type);
/// Adds the patterns that carry static shapes forward within a graph.
void populateShapeRefinement(RewritePatternSet &patterns);

/// Carries static shapes forward to the values that were declared dynamic. A
/// subgraph is cloned for each set of shapes that it is called with, and of
/// constants if that is not enough, up to a limit.
LogicalResult propagateShapes(ModuleOp module);

/// Reports the first type that cannot be compiled.
LogicalResult checkTypes(ModuleOp module);

/// Reports the first linalg op whose indexing maps leave its operands.
LogicalResult checkIndexingMaps(ModuleOp module);

/// Reports every kind of op that cannot be compiled, once.
LogicalResult checkOps(ModuleOp module);

/// Whether `op` computes a single element of some op around it. Control flow
/// there is not structure, and stays as it is.
bool isInElementBody(Operation *op);

/// Moves the block of `from` to `to`, and ends it in an `exg.yield` of what it
/// yielded.
void moveBody(RewriterBase &rewriter, Region &from, Region &to);

} // namespace mlir::exg

#endif // EXG_CONVERSION_IMPORT_STEPS_H
