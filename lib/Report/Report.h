//===- Report.h - What a planned module needs and copies --------*- C++ -*-===//

#ifndef EXG_REPORT_REPORT_H
#define EXG_REPORT_REPORT_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/JSON.h"

namespace mlir::exg {

/// The figures of docs/reference/report.md. Where a module has several entry
/// points, the sizes of the arena are those of the most demanding.
struct MemoryReport {
  struct Copy {
    int64_t bytes;
    int64_t loopDepth;
    std::string location;
    std::string reason;
  };
  /// A memory space that buffers were placed in.
  struct Tier {
    Attribute space;
    std::optional<int64_t> capacity;
    /// The bytes that move there, and that would if the first to come were
    /// served first.
    uint64_t traffic = 0, firstComeTraffic = 0;
  };
  /// A buffer that is live at the peak.
  struct Resident {
    int64_t bytes;
    Type type;
    Location location;
  };

  enum class Form : uint8_t { Json, Page };

  /// Returns the form that the name of a file asks for.
  static Form findForm(StringRef path);
  /// Checks the plan of `module` and measures it. A report for a page, which
  /// has the maps of the arenas, can be written in either form.
  static FailureOr<MemoryReport> measure(ModuleOp module, Form form);

  /// Returns all that a call writes or is given, which the constants are not.
  int64_t countRamBytes() const {
    return arenaBytes + inputBytes + outputBytes + persistentBytes +
           stackBytes.value_or(0);
  }
  llvm::json::Object toJson() const;
  /// Writes the figures, and `extra` ones.
  void write(raw_ostream &os, Form form, llvm::json::Object extra = {}) const;

  int64_t arenaBytes = 0;
  int64_t peakLiveBytes = 0;
  int64_t unsharedBytes = 0;
  int64_t persistentBytes = 0;
  int64_t constantBytes = 0;
  int64_t inputBytes = 0, outputBytes = 0;
  /// Known once there is machine code.
  std::optional<int64_t> stackBytes;
  int64_t heapAllocations = 0;
  std::vector<Copy> copies;
  std::vector<Tier> tiers;
  /// Whether the size of an arena is computed on entry. The figures are then
  /// those at `statedSizes`, the typical extents of the open dimensions.
  bool isOpen = false;
  std::vector<std::pair<std::string, int64_t>> statedSizes;

  /// Where the peak is reached, and what is live there, the largest first.
  LocationAttr peakLocation;
  std::vector<Resident> residents;
  /// What `describeForPage` gave, as text, which is the smaller form.
  std::string pageDetails;
};

} // namespace mlir::exg

#endif // EXG_REPORT_REPORT_H
