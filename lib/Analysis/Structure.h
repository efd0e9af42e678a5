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

/// Whether `op` is a sequential loop of exg or scf.
inline bool hasCarries(Operation *op) {
  return isStructured(op) && !isBranch(op);
}

/// Whether `op` is a *barrier*: a check of sizes during the call, which keeps
/// the ops after it in bounds. None of those may move ahead of it.
bool isBarrier(Operation *op);

/// Whether a barrier lies directly in a region of `op`.
bool holdsBarrier(Operation *op);

/// Returns a terminator that does more than to forward operands to successors,
/// in the body of `function` or of an `scf.execute_region` in it, or null.
Operation *findUnknownJump(Operation *function);

/// Whether `op` is structured, or an `scf.execute_region`. All that it
/// passes on goes through channels, unless it has an unknown jump.
bool hasChannels(Operation *op);

/// Returns the regions of `op` that may run after `from`, or first if that is
/// null. A null region stands for leaving `op`. Of other ops than the
/// structured ones, any region may follow any other.
SmallVector<Region *, 2> getNextRegions(Operation *op, Region *from);

/// The operands that an op, or a jump between its blocks, forwards to the same
/// values.
struct Channel {
  /// In the order of the text. An operand of the op itself comes first.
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

/// Returns the number of regions around `op` in its function.
int64_t getRegionDepth(Operation *op);

/// Whether `inner` is `outer` or lies in it.
bool isWithin(Block *inner, Block *outer);

/// Returns the innermost block that `a` and `b` are within.
Block *getCommonBlock(Block *a, Block *b);

/// Whether only ops with channels lie between `inner` and the block `outer`
/// that it is within.
bool isStructuredWithin(Block *inner, Block *outer);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_STRUCTURE_H
