//===- FrontEnds.cpp - Reading a model of any kind as MLIR ----------------===//
//
// A *front end* is a command of the Python package that translates a file to
// MLIR. A new kind of file needs only its row in the table here.
//
//===----------------------------------------------------------------------===//

#include "Driver/FrontEnds.h"

#include "Execution/Saved/SavedProgram.h"
#include "Support/InputFiles.h"
#include "Support/Subprocess.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
struct FrontEnd {
  /// The name of the format, with its article.
  StringLiteral title;
  /// The extension of its files. It also names the command, `exg-import-KEY`,
  /// and the extra of the package that it needs.
  StringLiteral key;
  bool storesShapes = false;
};
} // namespace

static constexpr FrontEnd kFrontEnds[] = {
    {"an ONNX", "onnx"}, {"a TFLite", "tflite", /*storesShapes=*/true}};

/// Its files have MLIR's own extensions, so it is known by their contents.
static constexpr FrontEnd kStableHlo{"a StableHLO", "stablehlo"};

static bool isStableHlo(llvm::MemoryBufferRef file) {
  StringRef contents = file.getBuffer();
  // Bytecode lists its dialects among its strings, and a portable artifact
  // starts with its version.
  if (isBytecode(file))
    return contents.take_front(32).contains("StableHLO_v") ||
           contents.contains(StringLiteral::withInnerNUL("\0stablehlo\0"));
  if (!contents.contains("hlo."))
    return false;
  // An op of the dialect, with no comment before it.
  llvm::Regex op(
      R"(^[^/]*(^|[={])[[:space:]]*("?)(stable|c)hlo\.[a-z_]+( |\(|"\())");
  constexpr size_t kLongestPrefix = 4096;
  while (!contents.empty()) {
    auto [line, rest] = llvm::getToken(contents, "\r\n");
    line = line.take_front(kLongestPrefix);
    if (line.contains("hlo.") && op.match(line))
      return true;
    contents = rest;
  }
  return false;
}

static const FrontEnd *findFrontEnd(StringRef path) {
  for (const FrontEnd &frontEnd : kFrontEnds)
    if (path.ends_with_insensitive(("." + frontEnd.key).str()))
      return &frontEnd;
  return nullptr;
}

bool exg::hasFrontEnd(StringRef path) { return findFrontEnd(path) != nullptr; }

bool exg::storesShapes(StringRef path) {
  return hasFrontEnd(path) && findFrontEnd(path)->storesShapes;
}

static llvm::Expected<SmallVector<std::string>>
findCommand(const FrontEnd &frontEnd) {
  // Unlike -m, this imports nothing from the current folder.
  constexpr StringLiteral kScript =
      "import sys; sys.path[:] = filter(None, sys.path); import exg._tools; "
      "exg._tools.exg_import_";
  // The package's commands set this, so that PATH need not hold its scripts.
  if (std::optional<std::string> python =
          llvm::sys::Process::GetEnv("EXG_PYTHON"))
    return SmallVector<std::string>{*python, "-c",
                                    (kScript + frontEnd.key + "()").str()};
  std::string name = ("exg-import-" + frontEnd.key).str();
  if (llvm::ErrorOr<std::string> script = llvm::sys::findProgramByName(name))
    return SmallVector<std::string>{*script};
  return llvm::createStringError(
      llvm::formatv("{0} model needs {1} on PATH; to get it, run \"pip "
                    "install '.[{2}]'\" in exg's source folder",
                    frontEnd.title, name, frontEnd.key));
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
exg::readAsMlir(StringRef path, ArrayRef<std::string> flags) {
  const FrontEnd *frontEnd = findFrontEnd(path);
  if (!frontEnd) {
    auto file = readFile(path);
    if (!file || isSavedProgram((*file)->getBuffer()) || !isStableHlo(**file))
      return file;
    frontEnd = &kStableHlo;
    flags = {};
  }
  llvm::Expected<SmallVector<std::string>> command = findCommand(*frontEnd);
  if (!command)
    return command.takeError();
  command->emplace_back(path);
  llvm::append_range(*command, flags);
  return ScratchFolder().produce(*command, "model.mlirbc",
                                 "import '" + path + "'");
}
