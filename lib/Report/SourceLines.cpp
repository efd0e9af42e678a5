//===- SourceLines.cpp - The text that a location points to ---------------===//

#include "Report/SourceLines.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/Support/FileSystem.h"

#include <array>

using namespace mlir;
using namespace mlir::exg;

/// Consumes a line, and returns its start without the indentation.
static std::string readLineStart(std::istream &text) {
  constexpr size_t kMaxLength = 200;
  while (text.peek() == ' ' || text.peek() == '\t')
    text.ignore();
  std::array<char, kMaxLength + 1> start = {};
  if (text.getline(start.data(), start.size()) || text.eof() || text.bad())
    return StringRef(start.data()).trim().str();
  text.clear();
  text.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  return std::string(start.data()) + "...";
}

std::string SourceLines::get(Location loc) {
  // A model can name any file as a location, so no other kind is read.
  auto place = loc->findInstanceOf<FileLineColLoc>();
  if (!place || !place.getFilename().getValue().ends_with(".mlir"))
    return "";
  StringRef path = place.getFilename();
  auto [entry, isNew] = files.try_emplace(path);
  auto &[unread, lines] = entry->second;
  if (isNew && llvm::sys::fs::is_regular_file(path))
    unread.open(path.str(), std::ios::binary);
  while (lines.size() < place.getLine() && unread.good())
    lines.push_back(readLineStart(unread));
  size_t index = place.getLine() - size_t{1};
  return index < lines.size() ? lines[index] : "";
}
