//===- Inputs.h - The arrays in the files that a user names -----*- C++ -*-===//

#ifndef EXG_DRIVER_INPUTS_H
#define EXG_DRIVER_INPUTS_H

#include "Execution/Program/Entry.h"

namespace mlir::exg {

struct Input {
  /// Its key in an .npz file, unless that only gives its place.
  std::string name;
  Array array;
};

/// Reads .npy files, and .npz files of any number of arrays.
llvm::Expected<std::vector<Input>> readInputs(ArrayRef<std::string> paths,
                                              MLIRContext *context);

/// Returns the arrays in the order of the arguments of `entries`. If those have
/// names, an input that has one goes by it. The others keep their order.
llvm::Expected<std::vector<Array>> orderInputs(std::vector<Input> inputs,
                                               ArrayRef<Entry> entries);

} // namespace mlir::exg

#endif // EXG_DRIVER_INPUTS_H
