//===- OutputFiles.h - Files that appear whole or not at all ----*- C++ -*-===//

#ifndef EXG_EXECUTION_OUTPUTFILES_H
#define EXG_EXECUTION_OUTPUTFILES_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace mlir::exg {

/// Writes files under temporary names, and renames them once all are complete.
/// What is not committed is removed.
class OutputFiles {
public:
  ~OutputFiles();

  llvm::Error add(const Twine &path, function_ref<void(raw_ostream &)> write);
  llvm::Error commit();

private:
  struct Pending {
    std::string path, temporary;
  };
  std::vector<Pending> pending;
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_OUTPUTFILES_H
