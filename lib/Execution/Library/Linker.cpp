//===- Linker.cpp - From an object file to a shared library ---------------===//

#include "Execution/Library/Linker.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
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
  SmallString<128> folder;
  if (std::error_code error = sys::fs::createUniqueDirectory("exg", folder))
    return createStringError("cannot make a temporary folder: " +
                             error.message());
  scope_exit cleanUp([&] { (void)sys::fs::remove_directories(folder); });
  std::string input = (folder + "/model.o").str(),
              output = (folder + "/model.so").str();
  if (Error error = writeToOutput(input, [&](raw_ostream &os) {
        os << object;
        return Error::success();
      }))
    return error;

  SmallVector<StringRef> command = {driver, "-shared", "-o",
                                    output, input,     "-Wl,--as-needed"};
  if (!archive.empty())
    command.append({"-Wl,--whole-archive", archive, "-Wl,--no-whole-archive",
                    "-pthread", "-ldl"});
  command.push_back("-lm");
  std::string problem;
  if (int status = sys::ExecuteAndWait(*program, command, std::nullopt, {}, 0,
                                       0, &problem))
    return createStringError(
        "'" + driver + "' could not link the library: " +
        (status < 0 ? problem : "exit status " + std::to_string(status)));
  // Read whole, since the file is about to go.
  return errorOrToExpected(MemoryBuffer::getFile(
      output, /*IsText=*/false,
      /*RequiresNullTerminator=*/false, /*IsVolatile=*/true));
}
