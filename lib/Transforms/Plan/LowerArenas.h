//===- LowerArenas.h - Arenas as upstream's ops -----------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_PLAN_LOWERARENAS_H
#define EXG_TRANSFORMS_PLAN_LOWERARENAS_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Turns the slots of a `func.func` into views of its arenas. These become its
/// last arguments if `areArguments`, and else are allocated on entry and freed
/// on return. An open arena is always allocated.
void lowerArenas(FunctionOpInterface function, bool areArguments);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_PLAN_LOWERARENAS_H
