//===- PackingCsv.h - Packing problems in MiniMalloc's format ---*- C++ -*-===//

#ifndef EXG_PLANNING_PACKINGCSV_H
#define EXG_PLANNING_PACKINGCSV_H

#include "Planning/Packing.h"
#include "llvm/Support/Error.h"

namespace mlir::exg::planning {

/// A problem, with what is needed to speak of it as its file does.
struct PackingTable {
  struct Row {
    size_t line;
    std::string id;
    Interval lifespan;
    /// As written to a solution.
    std::string gaps;
    std::optional<int64_t> hint;
  };

  std::vector<Buffer> buffers;
  std::vector<Row> rows;
  std::vector<std::string> ignoredColumns;
};

/// Errors name the line. docs/internals/planning.md describes the format.
llvm::Expected<PackingTable> parsePackingTable(llvm::StringRef bytes);

void writePackingTable(llvm::raw_ostream &os, const PackingTable &table,
                       llvm::ArrayRef<int64_t> offsets);

} // namespace mlir::exg::planning

#endif // EXG_PLANNING_PACKINGCSV_H
