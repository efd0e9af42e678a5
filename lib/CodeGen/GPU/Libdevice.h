//===- Libdevice.h - Finding the CUDA toolkit's math library ----*- C++ -*-===//

#ifndef EXG_CODEGEN_GPU_LIBDEVICE_H
#define EXG_CODEGEN_GPU_LIBDEVICE_H

#include "llvm/Support/Error.h"

namespace mlir::exg {

/// Returns the path of libdevice's bitcode. If CUDA_ROOT, CUDA_HOME or
/// CUDA_PATH is set, only that toolkit is searched.
llvm::Expected<std::string> findLibdevice();

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_LIBDEVICE_H
