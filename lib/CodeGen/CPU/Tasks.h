//===- Tasks.h - Sharing a kernel among threads -----------------*- C++ -*-===//

#ifndef EXG_CODEGEN_CPU_TASKS_H
#define EXG_CODEGEN_CPU_TASKS_H

#include "CodeGen/CPU/Tiling.h"
#include "CodeGen/Elements/KernelWork.h"

namespace mlir::exg {

/// Sets the tasks of `tiling` and their axis, for which it may hold a
/// suggestion.
void shareAmongThreads(Tiling &tiling, const KernelWork &work,
                       const TargetDescription &target);

/// Changes `tiling` for a kernel that runs on a band of its rows at a time.
void shareRowsAmongThreads(Tiling &tiling, const KernelSpace &space,
                           const TargetDescription &target);

} // namespace mlir::exg

#endif // EXG_CODEGEN_CPU_TASKS_H
