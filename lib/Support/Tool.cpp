//===- Tool.cpp - How a command starts and fails --------------------------===//

#include "Support/Tool.h"

#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

#include <csignal>

using namespace llvm;
using namespace mlir::exg;

static const char *toolName = "";

/// Must not allocate.
[[noreturn]] static void exitOutOfMemory(void *, const char *, bool) {
  errs() << toolName << ": error: out of memory\n";
  // Removes unfinished files.
  sys::RunInterruptHandlers();
  std::_Exit(EXIT_FAILURE);
}

Tool::Tool(const char *name, int &argc, char **&argv) : init(argc, argv) {
  toolName = name;
  setBugReportMsg("This is a fault in exg. Please report it, with the input "
                  "and the lines below.\n");
  install_bad_alloc_error_handler(exitOutOfMemory);
  // The write then fails, as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

void Tool::report(const Twine &message) {
  WithColor::error(errs(), toolName) << message << '\n';
}

int Tool::fail(Error error) {
  report(toString(std::move(error)));
  return EXIT_FAILURE;
}
