//===- OutputFiles.cpp - Files that appear whole or not at all ------------===//

#include "Support/OutputFiles.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::exg;

static Error checkWritten(const Twine &path, std::error_code error) {
  if (!error)
    return Error::success();
  return createStringError("cannot write '" + path + "': " + error.message());
}

/// An error that is left in a stream ends the process.
static std::error_code takeError(raw_fd_ostream &os) {
  os.flush();
  std::error_code error = os.error();
  os.clear_error();
  return error;
}

static std::error_code writeTo(StringRef path, FileWriter write) {
  if (path == "-") {
    write(outs());
    return takeError(outs());
  }
  std::error_code error;
  raw_fd_ostream os(path, error);
  if (error)
    return error;
  write(os);
  os.close();
  return takeError(os);
}

OutputFiles::~OutputFiles() {
  for (const Pending &file : pending) {
    std::ignore = sys::fs::remove(file.temporary);
    sys::DontRemoveFileOnSignal(file.temporary);
  }
}

Error OutputFiles::add(const Twine &path, FileWriter write) {
  std::string given = path.str();
  if (given == "-" ||
      (sys::fs::exists(path) && !sys::fs::is_regular_file(path)))
    return checkWritten(path, writeTo(given, write));

  // Renaming onto a link would replace it.
  SmallString<128> target;
  if (sys::fs::real_path(path, target))
    target = given;
  SmallString<128> temporary = sys::path::parent_path(target);
  sys::path::append(
      temporary,
      ".exg-" + Twine::utohexstr(sys::Process::GetRandomNumber()) + ".tmp");
  int descriptor = -1;
  if (std::error_code error = sys::fs::openFileForWrite(temporary, descriptor,
                                                        sys::fs::CD_CreateNew))
    return checkWritten(path, error);
  sys::RemoveFileOnSignal(temporary);
  pending.push_back({target.str().str(), temporary.str().str()});
  raw_fd_ostream os(descriptor, /*shouldClose=*/true);
  // Before any byte is written, since the old file may have been private.
  if (ErrorOr<sys::fs::perms> mode = sys::fs::getPermissions(target))
    if (std::error_code error = sys::fs::setPermissions(descriptor, *mode))
      return checkWritten(path, error);
  write(os);
  os.close();
  return checkWritten(path, takeError(os));
}

Error OutputFiles::commit() {
  for (const Pending &file : pending)
    if (std::error_code error = sys::fs::rename(file.temporary, file.path))
      return checkWritten(file.path, error);
  return Error::success();
}

Error exg::writeFile(const Twine &path, FileWriter write) {
  OutputFiles files;
  if (Error error = files.add(path, write))
    return error;
  return files.commit();
}

/// Returns one spelling for all paths to a file, which need not exist.
static std::string resolve(StringRef file) {
  SmallString<128> real;
  if (!sys::fs::real_path(file, real))
    return real.str().str();
  if (sys::fs::real_path(
          sys::path::has_parent_path(file) ? sys::path::parent_path(file) : ".",
          real))
    return file.str();
  sys::path::append(real, sys::path::filename(file));
  return real.str().str();
}

Error exg::checkDistinct(ArrayRef<std::string> inputs,
                         ArrayRef<std::string> outputs) {
  StringSet<> files(from_range, map_range(inputs, resolve));
  for (const std::string &file : outputs)
    if (!file.empty() && file != "-" && !files.insert(resolve(file)).second)
      return createStringError("'" + file +
                               "' is named as two different files");
  return Error::success();
}
