//===- Tool.h - How a command starts and fails ------------------*- C++ -*-===//

#ifndef EXG_SUPPORT_TOOL_H
#define EXG_SUPPORT_TOOL_H

#include "llvm/Support/Error.h"
#include "llvm/Support/InitLLVM.h"

namespace mlir::exg {

/// Lives as long as `main`. Running out of memory, or past the limit on a
/// file's size, then gives a message and exit status 1 rather than a signal.
class Tool {
public:
  Tool(const char *name, int &argc, char **&argv);

  /// Prints an error under the name of the command.
  static void report(const llvm::Twine &message);
  /// Reports `error`, and returns the exit status for it.
  static int fail(llvm::Error error);

private:
  llvm::InitLLVM init;
};

} // namespace mlir::exg

#endif // EXG_SUPPORT_TOOL_H
