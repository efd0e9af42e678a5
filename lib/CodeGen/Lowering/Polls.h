//===- Polls.h - Where a call can be cancelled ------------------*- C++ -*-===//
//
// Asking the context whether to stop is too slow for a tight loop. So a
// function keeps *fuel* in a register, pays for the steps that it has run, and
// *polls* the context only when that runs out. Code that is known to be short
// pays once, at its end. A tight counted loop is cut into strips that each pay
// once, so that its trips cost nothing more.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_CODEGEN_LOWERING_POLLS_H
#define EXG_CODEGEN_LOWERING_POLLS_H

#include "CodeGen/Lowering/Pointers.h"
#include "CodeGen/Lowering/StepCounts.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::exg {

/// The polls of one function.
class Polls {
public:
  /// Whether `kernel` may run for so long that it needs polls of its own.
  static bool areNeededIn(KernelOp kernel);

  /// Marks where `body` pays, while its control flow is still structured.
  static Polls place(Block &body, const CalleeSteps &callees);

  /// Lowers the marks, which now lie in the blocks of a function. `leave`
  /// builds the return of a cancelled call.
  void lower(PointerBuilder &builder, Value context,
             function_ref<void()> leave);

  /// What a caller pays for the function.
  uint64_t unpaidSteps = 0;

private:
  uint64_t placeIn(Block &block, StepCounts &steps);
  uint64_t placeInRegions(Operation *op, StepCounts &steps);
  void placeInStrips(Operation *loop, int64_t step, uint64_t stepsPerTrip);
  void markAfter(Operation *op, uint64_t steps);
  void mark(OpBuilder &builder, Value steps);

  SmallVector<LLVM::CallOp> marks;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_LOWERING_POLLS_H
