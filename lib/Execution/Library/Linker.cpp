//===- Linker.cpp - From an object file to a shared library ---------------===//

#include "Execution/Library/Linker.h"

#include "Support/OutputFiles.h"
#include "Support/Subprocess.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

Expected<std::unique_ptr<MemoryBuffer>>
mlir::exg::linkSharedLibrary(StringRef driver, SmallString<0> object,
                             StringRef archive, StringRef soname) {
  ErrorOr<std::string> program = sys::findProgramByName(driver);
  if (!program)
    return createStringError(
        "linking a shared library needs a C compiler, but '" + driver +
        "' was not found; name one with --cc, or write an object file");
  ScratchFolder folder;
  Expected<std::string> input = folder.place("model.o");
  if (!input)
    return input.takeError();
  if (Error error = writeFile(*input, [&](raw_ostream &os) { os << object; }))
    return error;
  // Frees it ahead of the library, which is as large.
  std::ignore = SmallString<0>(std::move(object));

  // Another library in the process may bring another version of the runtime.
  SmallVector<std::string> command = {*program, "-shared", *input,
                                      "-Wl,--as-needed,-Bsymbolic-functions"};
  // Unlike -Wl, this does not split a name at its commas.
  command.append({"-Xlinker", ("-soname=" + soname).str()});
  if (!archive.empty())
    command.append({"-Wl,--whole-archive", archive.str(),
                    "-Wl,--no-whole-archive", "-pthread", "-ldl"});
  command.push_back("-lm");
  return folder.produce(command, "model.so", "link the library");
}
