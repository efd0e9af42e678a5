//===- OutputFiles.h - Files that appear whole or not at all ----*- C++ -*-===//

#ifndef EXG_SUPPORT_OUTPUTFILES_H
#define EXG_SUPPORT_OUTPUTFILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace mlir::exg {

using FileWriter = llvm::function_ref<void(llvm::raw_ostream &)>;

/// Writes files under temporary names, and renames them once all are complete.
/// What is not committed is removed. A file that is replaced keeps its mode.
class OutputFiles {
public:
  ~OutputFiles();

  /// A device, a pipe, and "-" for standard output are written at once.
  llvm::Error add(const llvm::Twine &path, FileWriter write);
  llvm::Error commit();

private:
  struct Pending {
    std::string path, temporary;
  };
  std::vector<Pending> pending;
};

/// Unlike `llvm::writeToOutput`, keeps the old file when the disk is full, and
/// takes a '%' in the path as it is.
llvm::Error writeFile(const llvm::Twine &path, FileWriter write);

/// Reports an output that would replace an input, or another output. Empty
/// paths stand for none.
llvm::Error checkDistinct(llvm::ArrayRef<std::string> inputs,
                          llvm::ArrayRef<std::string> outputs);

} // namespace mlir::exg

#endif // EXG_SUPPORT_OUTPUTFILES_H
