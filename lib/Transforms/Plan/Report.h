//===- Report.h - What a planned module needs and copies --------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_PLAN_REPORT_H
#define EXG_TRANSFORMS_PLAN_REPORT_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/JSON.h"

namespace mlir::exg {

/// The figures of docs/report.md. Where a module has several entry points, the
/// sizes of the arena are those of the most demanding.
struct MemoryReport {
  struct Copy {
    int64_t bytes;
    int64_t loopDepth;
    std::string location;
    std::string reason;
  };

  /// Checks the plan of `module` and measures it.
  static FailureOr<MemoryReport> measure(ModuleOp module);

  llvm::json::Object toJson() const;

  int64_t arenaBytes = 0;
  int64_t peakLiveBytes = 0;
  int64_t unsharedBytes = 0;
  int64_t persistentBytes = 0;
  int64_t constantBytes = 0;
  int64_t heapAllocations = 0;
  std::vector<Copy> copies;
  /// Where the peak is reached.
  LocationAttr peakLocation;
};

/// Returns `report` as the text of a file.
std::string formatReport(llvm::json::Object report);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_PLAN_REPORT_H
