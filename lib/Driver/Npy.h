//===- Npy.h - NumPy's .npy format ------------------------------*- C++ -*-===//

#ifndef EXG_DRIVER_NPY_H
#define EXG_DRIVER_NPY_H

#include "Execution/Program/Array.h"

namespace mlir::exg {

/// Reads the bytes of a .npy file of versions 1 to 3, in either byte order and
/// either order of dimensions.
llvm::Expected<Array> parseNpy(StringRef contents, MLIRContext *context);

/// The integers of `array` must have a width that NumPy has.
void writeNpy(raw_ostream &os, const Array &array);

} // namespace mlir::exg

#endif // EXG_DRIVER_NPY_H
