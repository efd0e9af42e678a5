//===- Carries.h - The values that an exg loop carries ----------*- C++ -*-===//
//
// `exg.for` and `exg.while` have one list of carries, so a transformation can
// treat both loops, and all their regions, alike.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_IR_CARRIES_H
#define EXG_IR_CARRIES_H

#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace mlir::exg {

/// All places where one carried value appears.
struct Carry {
  OpOperand *init;
  /// For each region, its argument and what its terminator forwards.
  SmallVector<BlockArgument, 2> arguments;
  SmallVector<OpOperand *, 2> forwarded;
  OpResult result;

  /// Returns the arguments and the result.
  SmallVector<Value, 3> getValues() const;
  /// Whether the carry always holds its init.
  bool isInvariant() const;
};

/// Whether `op` is an `exg.for` or an `exg.while`.
bool isLoop(Operation *op);

/// Whether such a loop lies around `op`.
bool isInLoop(Operation *op);

/// Returns the number of trips, if `loop` is an `exg.for` with constant bounds
/// that does not leave early.
std::optional<int64_t> countTrips(Operation *loop);

SmallVector<Carry> getCarries(Operation *loop);

/// Returns what the terminator of a region of an exg branch or loop forwards.
MutableArrayRef<OpOperand> getForwardedValues(Region &region);

/// Replaces `loop` by one that also carries `init`, unchanged.
Carry appendCarry(RewriterBase &rewriter, Operation *loop, Value init);

/// Erases the selected carries, which nothing else may use. Returns the new
/// loop.
Operation *eraseCarries(RewriterBase &rewriter, Operation *loop,
                        const llvm::BitVector &selected);

/// Converts a value with `builder`, which is positioned where it is needed.
using CarryConversion = function_ref<Value(OpBuilder &, Location, Value)>;

/// Gives `carry` the type `type`. `pack` converts a value of the old type to
/// the new one, and `unpack` converts back.
void retypeCarry(RewriterBase &rewriter, const Carry &carry, Type type,
                 CarryConversion pack, CarryConversion unpack);

} // namespace mlir::exg

#endif // EXG_IR_CARRIES_H
