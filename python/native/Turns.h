//===- Turns.h - Long native work, one thread at a time ---------*- C++ -*-===//

#ifndef EXG_PYTHON_NATIVE_TURNS_H
#define EXG_PYTHON_NATIVE_TURNS_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace mlir::exg::python {

/// Runs Python's signal handlers while the main thread is without the GIL.
class Signals {
public:
  /// Needs the GIL.
  static void initialize();

  /// Returns whether a handler has raised an exception. Any thread may ask, and
  /// often.
  bool poll();

private:
  friend class Turns;

  std::thread::id caller = std::this_thread::get_id();
  std::chrono::steady_clock::time_point due;
  std::atomic<bool> hasRaised = false;
};

/// A lock that neither Ctrl-C nor a fork can leave anyone waiting for.
class Turns {
public:
  /// Runs `action` without the GIL, once no other thread has its turn. Throws
  /// what a signal handler raises meanwhile.
  void take(llvm::function_ref<void(Signals &)> action);

  /// The same for work that cannot poll promptly. It runs on a thread of its
  /// own, and after an exception it is told to stop and left behind. So it must
  /// own all that it uses. The next turn waits for it.
  void
  takeAside(std::function<void(const std::atomic<bool> &isAbandoned)> work);

private:
  void forgetThreadsOfParent();

  std::timed_mutex mutex;
  std::atomic<std::thread::id> owner;
  std::future<void> running;
  /// How many forks lay behind this process when the mutex was made.
  unsigned generation = 0;
};

} // namespace mlir::exg::python

#endif // EXG_PYTHON_NATIVE_TURNS_H
