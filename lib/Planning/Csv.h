//===- Csv.h - Tables as people save them -----------------------*- C++ -*-===//

#ifndef EXG_PLANNING_CSV_H
#define EXG_PLANNING_CSV_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

namespace mlir::exg::planning {

struct CsvRow {
  /// Where it starts, counting from one.
  size_t line;
  llvm::SmallVector<std::string> fields;
};

/// Splits `text` into the rows that are not blank. Fields may be quoted, and
/// lose the spaces around them. Any line ending will do.
llvm::Expected<std::vector<CsvRow>>
splitCsv(llvm::StringRef text, char separator, size_t firstLine = 1);

/// Quotes `field` if it would not be read back as it is.
std::string quoteCsv(llvm::StringRef field);

/// Returns an error that starts with the number of `line`.
llvm::Error createLineError(size_t line, const llvm::Twine &message);

} // namespace mlir::exg::planning

#endif // EXG_PLANNING_CSV_H
