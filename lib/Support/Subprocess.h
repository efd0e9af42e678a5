//===- Subprocess.h - Running a program that writes one file ----*- C++ -*-===//

#ifndef EXG_SUPPORT_SUBPROCESS_H
#define EXG_SUPPORT_SUBPROCESS_H

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::exg {

/// A folder that is removed with all in it.
class ScratchFolder {
public:
  ~ScratchFolder();

  /// Returns the path for a file called `name`.
  llvm::Expected<std::string> place(llvm::StringRef name);

  /// Runs `command`, whose first word is a path, with "-o" and a file called
  /// `name` added. Returns what it wrote there. `task` names its job in errors.
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
  produce(llvm::ArrayRef<std::string> command, llvm::StringRef name,
          const llvm::Twine &task);

private:
  llvm::SmallString<128> path;
  llvm::SmallVector<std::string> files;
};

} // namespace mlir::exg

#endif // EXG_SUPPORT_SUBPROCESS_H
