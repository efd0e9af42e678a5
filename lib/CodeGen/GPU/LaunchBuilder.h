//===- LaunchBuilder.h - A kernel around a launch ---------------*- C++ -*-===//
//-*-===//

#ifndef EXG_CODEGEN_GPU_LAUNCHBUILDER_H
#define EXG_CODEGEN_GPU_LAUNCHBUILDER_H

#include "CodeGen/GPU/Alignment.h"
#include "CodeGen/GPU/Emitters.h"

namespace mlir::exg {

/// Builds the kernel that takes the place of some in value form, which its user
/// must erase.
class LaunchBuilder {
public:
  /// What a launch does with a buffer of `Parts`.
  enum class PartsUse : uint8_t { Reads, Writes };

  /// One that writes `parts` has no other output.
  LaunchBuilder(OpBuilder &outside, ArrayRef<KernelOp> kernels,
                Alignments &alignments, Value parts = nullptr,
                PartsUse use = PartsUse::Reads);

  /// Builds the launch, with `emit` for the code of a block.
  void build(const Grid &grid, function_ref<void(BlockBuilder &)> emit);

  /// These are for `emit`.
  SmallVector<Value> getOperands(KernelOp kernel) const;
  KernelBindings bind(KernelOp kernel);
  Parts bindParts();

private:
  KernelOp first;
  Alignments &alignments;
  Value parts;
  OpBuilder builder;
  KernelOp generated;
  /// From the operands of `generated` to its arguments.
  IRMapping arguments;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_LAUNCHBUILDER_H
