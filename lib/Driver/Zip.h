//===- Zip.h - Reading a ZIP archive, such as an .npz file ------*- C++ -*-===//

#ifndef EXG_DRIVER_ZIP_H
#define EXG_DRIVER_ZIP_H

#include "Execution/Program/Array.h"

namespace mlir::exg {

bool isZip(StringRef contents);

/// Calls `visit` with the name and the bytes of each file in the archive, in
/// order. They are stored or deflated, as NumPy writes them.
llvm::Error
readZip(StringRef contents,
        function_ref<llvm::Error(StringRef name, StringRef bytes)> visit);

} // namespace mlir::exg

#endif // EXG_DRIVER_ZIP_H
