//===- Specialize.h - Callees that take slices ------------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_SPECIALIZE_H
#define EXG_TRANSFORMS_BUFFERIZE_SPECIALIZE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::exg {

/// Changes the functions that are called with slices to take their layouts.
/// Offsets are passed at run time. Strides stay static, so a function is cloned
/// for each set of strides that it is called with.
void specializeLayouts(ModuleOp module,
                       ArrayRef<FunctionOpInterface> calleesFirst);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_SPECIALIZE_H
