//===- OutputFiles.cpp - Files that appear whole or not at all ------------===//

#include "Execution/OutputFiles.h"

#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace mlir::exg;
namespace fs = llvm::sys::fs;

static llvm::Error cannotWrite(const Twine &path, const Twine &cause) {
  return llvm::createStringError("cannot write '" + path + "': " + cause);
}

OutputFiles::~OutputFiles() {
  for (auto &[path, file] : pending)
    llvm::consumeError(file.discard());
}

llvm::Error OutputFiles::add(const Twine &path,
                             function_ref<void(raw_ostream &)> write) {
  // Renaming would replace a device or a pipe, and fail late on a directory.
  if (fs::exists(path) && !fs::is_regular_file(path))
    return cannotWrite(path, "it is not a regular file");
  llvm::Expected<fs::TempFile> file =
      fs::TempFile::create(path + ".%%%%%%.tmp");
  if (!file)
    return cannotWrite(path, toString(file.takeError()));
  llvm::raw_fd_ostream os(file->FD, /*shouldClose=*/false);
  pending.emplace_back(path.str(), std::move(*file));
  write(os);
  os.flush();
  std::error_code error = os.error();
  os.clear_error();
  return error ? cannotWrite(path, error.message()) : llvm::Error::success();
}

llvm::Error OutputFiles::commit() {
  while (!pending.empty()) {
    auto [path, file] = std::move(pending.front());
    pending.pop_front();
    if (llvm::Error error = file.keep(path))
      return cannotWrite(path, toString(std::move(error)));
  }
  return llvm::Error::success();
}
