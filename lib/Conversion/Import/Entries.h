//===- Entries.h - The entry points of a module -----------------*- C++ -*-===//

#ifndef EXG_CONVERSION_IMPORT_ENTRIES_H
#define EXG_CONVERSION_IMPORT_ENTRIES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::exg {

/// Looks through the modules that hold nothing but another.
ModuleOp skipWrappers(ModuleOp module);

/// Returns the public function or graph `name`. Without a name that is `main`,
/// or the only one.
FailureOr<FunctionOpInterface> findEntry(ModuleOp module, StringRef name);

/// Makes the scalar arguments and results of entry points rank-0 tensors, since
/// the ABI passes only buffers, and extends integer results to whole elements.
/// Fails if one is not even a scalar.
LogicalResult adaptEntriesToArrays(ModuleOp module);

} // namespace mlir::exg

#endif // EXG_CONVERSION_IMPORT_ENTRIES_H
