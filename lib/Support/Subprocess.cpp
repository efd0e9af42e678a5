//===- Subprocess.cpp - Running a program that writes one file ------------===//

#include "Support/Subprocess.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"

using namespace llvm;
using namespace mlir::exg;

ScratchFolder::~ScratchFolder() {
  for (const std::string &file : files)
    sys::DontRemoveFileOnSignal(file);
  if (!path.empty())
    std::ignore = sys::fs::remove_directories(path);
}

Expected<std::string> ScratchFolder::place(StringRef name) {
  if (path.empty()) {
    SmallString<128> made;
    if (std::error_code error = sys::fs::createUniqueDirectory("exg", made))
      return createStringError("cannot make a temporary folder: " +
                               error.message());
    path = made;
  }
  sys::RemoveFileOnSignal(files.emplace_back((path + "/" + name).str()));
  return files.back();
}

Expected<std::unique_ptr<MemoryBuffer>>
ScratchFolder::produce(ArrayRef<std::string> command, StringRef name,
                       const Twine &task) {
  Expected<std::string> output = place(name);
  if (!output)
    return output.takeError();
  SmallVector<StringRef> words(command.begin(), command.end());
  words.append({"-o", *output});
  auto fail = [&](const Twine &cause) {
    return createStringError("'" + sys::path::filename(words.front()) +
                             "' could not " + task + ": " + cause);
  };
  std::string problem;
  if (int status = sys::ExecuteAndWait(words.front(), words, std::nullopt, {},
                                       0, 0, &problem))
    return status < 0 ? fail(problem) : fail("exit status " + Twine(status));
  // A mapping outlives the name of its file.
  auto file = MemoryBuffer::getFile(*output);
  if (!file)
    return fail("it wrote no file");
  return std::move(*file);
}
