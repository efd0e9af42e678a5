//===- Choice.h - What goes into registers ----------------------*- C++ -*-===//
//
// A *tiny* tensor passes between registers and memory at next to no cost, so
// each op on those is decided alone. A *medium* one is worth its registers only
// if all ops around it are unrolled too; otherwise it is better fused into
// kernels. So medium tensors form classes, and one kernel keeps a whole class
// in memory.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_REGISTERS_CHOICE_H
#define EXG_TRANSFORMS_REGISTERS_CHOICE_H

#include "Transforms/Registers/Packs.h"
#include "llvm/ADT/BitVector.h"

namespace mlir::exg {

struct RegisterLimits { /// `asked` is the option of the passes.
  RegisterLimits(const TargetDescription &target, uint64_t asked);

  /// Whether `type` is a tensor that is tiny or medium.
  bool isSmall(Type type) const;
  bool isMedium(Type type) const;
  /// Returns the steps of `op`, if it can be unrolled within the limits.
  std::optional<int64_t> findSteps(Operation *op, const Packing &packing) const;

  /// A tensor whose rows each fill a vector, as a batch in lanes does, is
  /// medium up to so many rows.
  int64_t getMostRows() const { return steps / 4; }

  /// The most for one op, as `countSteps` counts. It is also the most elements
  /// of any other medium tensor.
  int64_t steps;
  int64_t lanes;
};

struct RegisterChoice {
  static RegisterChoice make(Region &region, bool isRepeated,
                             const Packing &packing, RegisterLimits limits);

  bool isEmpty() const { return unrolled.empty() && held.empty(); }
  void apply(const Packing &packing) const;

  SmallVector<Operation *> unrolled;
  /// Branches and loops, and the results that they pass on in registers.
  SmallVector<std::pair<Operation *, llvm::BitVector>> held;
};

/// Visits, in order, the ops of `region` and of its branches and loops, with
/// whether a loop repeats them. An op with regions precedes those in it.
void visitRepeated(Region &region, bool isRepeated,
                   function_ref<void(Operation *, bool isRepeated)> visit);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_REGISTERS_CHOICE_H
