//===- ReportPage.h - The report as a page of HTML --------------*- C++ -*-===//

#ifndef EXG_REPORT_REPORTPAGE_H
#define EXG_REPORT_REPORTPAGE_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/JSON.h"

namespace mlir::exg {

/// Returns what the page shows of the planned `module` beyond the JSON report:
/// the map of each arena, and the source of each copy.
llvm::json::Object
describeForPage(ModuleOp module,
                ArrayRef<std::pair<std::string, int64_t>> statedSizes);

/// Writes the page for `report`, and for what `describeForPage` gave.
void writePage(raw_ostream &os, llvm::json::Object report,
               llvm::json::Object details);

/// Names from a model need not be UTF-8, but JSON must.
std::string toUtf8(StringRef text);

} // namespace mlir::exg

#endif // EXG_REPORT_REPORTPAGE_H
