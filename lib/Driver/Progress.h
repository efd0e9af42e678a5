//===- Progress.h - Showing that a compile goes on --------------*- C++ -*-===//

#ifndef EXG_DRIVER_PROGRESS_H
#define EXG_DRIVER_PROGRESS_H

#include "mlir/IR/Diagnostics.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace mlir::exg {

/// While it lives, and once a compile has become long, keeps a line on standard
/// error with the time and the running pass. It does so only on a terminal.
class Progress {
public:
  explicit Progress(MLIRContext *context);
  ~Progress();

private:
  void setStep(StringRef name);
  void show();
  /// The mutex must be held.
  void erase();

  MLIRContext *context;
  std::optional<ScopedDiagnosticHandler> eraser;
  std::thread shower;

  std::mutex mutex;
  std::condition_variable ended;
  std::string step = "parsing";
  bool isShown = false, hasEnded = false;
};

} // namespace mlir::exg

#endif // EXG_DRIVER_PROGRESS_H
