//===- TruncationGuard.h - Survives the loss of a mapped file ---*- C++ -*-===//

#ifndef EXG_SUPPORT_TRUNCATIONGUARD_H
#define EXG_SUPPORT_TRUNCATIONGUARD_H

#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/ilist_node.h"

#include <atomic>
#include <csignal>

namespace mlir::exg {

/// To read a mapping past the end of its file raises SIGBUS, which ends the
/// process. Under a guard, such a read turns the whole mapping into zeros, and
/// goes on. Any other SIGBUS goes to the handler that the process had before.
class TruncationGuard : public llvm::ilist_node<TruncationGuard> {
public:
  /// `mapping` must be read-only, and outlive the guard.
  explicit TruncationGuard(llvm::StringRef mapping);
  TruncationGuard(const TruncationGuard &) = delete;
  TruncationGuard &operator=(const TruncationGuard &) = delete;
  ~TruncationGuard();

  bool hasTripped() const { return isTripped; }

private:
  static void handleBusError(int signal, siginfo_t *info, void *context);
  /// Returns whether `address` is under a guard, and can now be read.
  static bool tripGuardOf(const void *address);

  llvm::StringRef mapping;
  std::atomic<bool> isTripped = false;
};

} // namespace mlir::exg

#endif // EXG_SUPPORT_TRUNCATIONGUARD_H
