//===- InputFiles.h - Files as people save them -----------------*- C++ -*-===//

#ifndef EXG_SUPPORT_INPUTFILES_H
#define EXG_SUPPORT_INPUTFILES_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::exg {

/// Reads standard input if `path` is "-".
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readFile(llvm::StringRef path);

bool hasByteOrderMark(llvm::StringRef bytes);

/// Returns `bytes` as UTF-8 without a byte-order mark. UTF-16 needs its mark.
llvm::Expected<std::string> decodeText(llvm::StringRef bytes);

} // namespace mlir::exg

#endif // EXG_SUPPORT_INPUTFILES_H
