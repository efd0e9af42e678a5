//===- DeviceRun.h - The ops that one GPU kernel executes -------*- C++ -*-===//

#ifndef EXG_CODEGEN_GPU_DEVICERUN_H
#define EXG_CODEGEN_GPU_DEVICERUN_H

#include "CodeGen/GPU/Grid.h"
#include "Runtime/Launcher.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Matchers.h"

namespace mlir::exg {

/// A kernel also takes the arena, the variables and the constants.
constexpr size_t kNumStorageArguments = 3;
constexpr size_t kMaxRunArguments =
    kExgMaxKernelArguments - kNumStorageArguments;

/// A value, and the first of the words of the mailbox that hold it.
struct Mail {
  Value value;
  int64_t word;
};

struct DeviceRun {
  /// Whether each kernel that uses `value` makes it for itself.
  static bool isRemade(Value value) {
    return value.getDefiningOp<ArenaOp>() || matchPattern(value, m_Constant());
  }

  /// In the order in which they run.
  SmallVector<Operation *> ops;
  /// What they use from the host.
  SetVector<Value> arguments;
  /// What it takes from the mailbox when it starts, and leaves there when it
  /// ends.
  SmallVector<Mail> loads, stores;
  Grid grid{1, nvidia::kLoneBlockThreads};
};

/// Returns the words that a value of `type` takes. A buffer is its address, and
/// then its open sizes and strides.
inline int64_t countWords(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  return !buffer ? 1
                 : 1 + buffer.getNumDynamicDims() +
                       llvm::count_if(buffer.getStridesAndOffset().first,
                                      ShapedType::isDynamic);
}

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_DEVICERUN_H
