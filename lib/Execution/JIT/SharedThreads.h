//===- SharedThreads.h - One thread pool for the process --------*- C++ -*-===//
//
// The pool has as many threads as any program has asked for, up to one for each
// usable CPU, and each uses no more than it did. It runs one kernel at a time.
// A call that finds it busy runs that kernel on its own thread, since the cores
// are then taken anyway.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_EXECUTION_JIT_SHAREDTHREADS_H
#define EXG_EXECUTION_JIT_SHAREDTHREADS_H

#include "exg-c/ABI.h"
#include <memory>

namespace mlir::exg {

/// A program's use of the pool, which ends with the last such use.
class SharedThreads {
public:
  /// Sets the parallel-for of `context`, which must not move.
  SharedThreads(ExgContext &context, int32_t threads);
  SharedThreads(const SharedThreads &) = delete;
  SharedThreads &operator=(const SharedThreads &) = delete;
  ~SharedThreads() = default;

private:
  struct Pool;

  static void parallelFor(void *user, ExgTask task, void *closure,
                          int64_t count);

  std::shared_ptr<Pool> pool;
  const ExgContext &context;
  int32_t threads;
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_JIT_SHAREDTHREADS_H
