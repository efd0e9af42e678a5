//===- SourceLines.h - The text that a location points to -------*- C++ -*-===//

#ifndef EXG_REPORT_SOURCELINES_H
#define EXG_REPORT_SOURCELINES_H

#include "mlir/IR/Location.h"
#include "llvm/ADT/StringMap.h"

#include <fstream>

namespace mlir::exg {

/// A model's text may hold gigabytes of weights, so a file is read only up to
/// the last line that is asked for, and only the start of each line is kept.
class SourceLines {
public:
  /// Returns the start of the line at `loc`, or nothing.
  std::string get(Location loc);

private:
  struct File {
    std::ifstream unread;
    std::vector<std::string> lines;
  };
  llvm::StringMap<File> files;
};

} // namespace mlir::exg

#endif // EXG_REPORT_SOURCELINES_H
