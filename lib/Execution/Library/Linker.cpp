//===- Linker.cpp - From an object file to a shared library ---------------===//

#include "Execution/Library/Linker.h"

#include "Execution/Subprocess.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

Expected<std::unique_ptr<MemoryBuffer>>
mlir::exg::linkSharedLibrary(StringRef driver, StringRef object,
                             StringRef archive) {
  ErrorOr<std::string> program = sys::findProgramByName(driver);
  if (!program)
    return createStringError(
        "linking a shared library needs a C compiler, but '" + driver +
        "' was not found; name one with --cc, or write an object file");
  ScratchFolder folder;
  Expected<std::string> input = folder.place("model.o");
  if (!input)
    return input.takeError();
  if (Error error = writeToOutput(*input, [&](raw_ostream &os) {
        os << object;
        return Error::success();
      }))
    return error;

  SmallVector<std::string> command = {*program, "-shared", *input,
                                      "-Wl,--as-needed"};
  if (!archive.empty())
    command.append({"-Wl,--whole-archive", archive.str(),
                    "-Wl,--no-whole-archive", "-pthread", "-ldl"});
  command.push_back("-lm");
  return folder.produce(command, "model.so", "link the library");
}
