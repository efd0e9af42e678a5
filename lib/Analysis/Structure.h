//===- Structure.h - Branches and loops of exg and scf ----------*- C++ -*-===//

#ifndef EXG_ANALYSIS_STRUCTURE_H
#define EXG_ANALYSIS_STRUCTURE_H

#include "mlir/IR/Operation.h"

namespace mlir::exg {

/// Whether `op` is a branch of exg or scf: it runs at most one of its regions,
/// once.
bool isBranch(Operation *op);

/// Whether `op` is a branch or a sequential loop of exg or scf. A value can be
/// threaded through such an op by appending it to the results and terminators
/// and, for a loop, to the operands and region arguments.
bool isStructured(Operation *op);

/// Returns the regions of `op` that may run after `from`, or first if that is
/// null. A null region stands for leaving `op`. Of other ops than the
/// structured ones, any region may follow any other.
SmallVector<Region *, 2> getNextRegions(Operation *op, Region *from);

/// The operands that a structured op forwards to the same values.
struct Channel {
  /// An operand of the op itself, if there is one, comes first.
  SmallVector<OpOperand *, 2> sources;
  /// A result of the op, if there is one, comes last.
  SmallVector<Value, 2> targets;
};

SmallVector<Channel> getChannels(Operation *op);

/// Visits `root` and the ops in it that lie outside kernels, in order, until
/// `visit` fails.
LogicalResult
checkOutsideKernels(Operation *root,
                    function_ref<LogicalResult(Operation *)> visit);
void visitOutsideKernels(Operation *root,
                         function_ref<void(Operation *)> visit);

/// Returns the number of loops around `op` in its function.
int64_t getLoopDepth(Operation *op);

/// Returns the number of regions around `op` in its function.
int64_t getRegionDepth(Operation *op);

/// Whether `inner` is `outer` or lies in it.
bool isWithin(Block *inner, Block *outer);

/// Returns the innermost block that `a` and `b` are within.
Block *getCommonBlock(Block *a, Block *b);

/// Whether only structured ops lie between `inner` and the block `outer` that
/// it is within.
bool isStructuredWithin(Block *inner, Block *outer);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_STRUCTURE_H
