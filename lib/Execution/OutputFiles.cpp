//===- OutputFiles.cpp - Files that appear whole or not at all ------------===//

#include "Execution/OutputFiles.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace mlir::exg;
namespace fs = llvm::sys::fs;

static llvm::Error cannotWrite(const Twine &path, const Twine &cause) {
  return llvm::createStringError("cannot write '" + path + "': " + cause);
}

OutputFiles::~OutputFiles() {
  for (const Pending &file : pending) {
    std::ignore = fs::remove(file.temporary);
    llvm::sys::DontRemoveFileOnSignal(file.temporary);
  }
}

llvm::Error OutputFiles::add(const Twine &path,
                             function_ref<void(raw_ostream &)> write) {
  // Renaming would replace a device or a pipe, and fail late on a directory.
  if (fs::exists(path) && !fs::is_regular_file(path))
    return cannotWrite(path, "it is not a regular file");
  // `fs::TempFile` would take each '%' of the path for a random digit.
  std::string temporary =
      (path + "." + Twine::utohexstr(llvm::sys::Process::GetRandomNumber()) +
       ".tmp")
          .str();
  int descriptor = -1;
  if (std::error_code error =
          fs::openFileForWrite(temporary, descriptor, fs::CD_CreateNew))
    return cannotWrite(path, error.message());
  llvm::sys::RemoveFileOnSignal(temporary);
  pending.push_back({path.str(), temporary});
  llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/true);
  write(os);
  os.close();
  std::error_code error = os.error();
  os.clear_error();
  return error ? cannotWrite(path, error.message()) : llvm::Error::success();
}

llvm::Error OutputFiles::commit() {
  for (const Pending &file : pending)
    if (std::error_code error = fs::rename(file.temporary, file.path))
      return cannotWrite(file.path, error.message());
  return llvm::Error::success();
}
