//===- Streams.h - The streams of the simulated GPU -------------*- C++ -*-===//
//
// Work is put off until the host waits for it, or for work that depends on it.
// So where a dependency is missing, the consumer runs before the producer.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_EXECUTION_GPUSIMULATOR_STREAMS_H
#define EXG_EXECUTION_GPUSIMULATOR_STREAMS_H

#include "Runtime/CudaDriver.h"
#include "llvm/ADT/FunctionExtras.h"
#include "llvm/Support/Error.h"

#include <deque>
#include <map>

namespace mlir::exg::sim {

/// Does a bounded part of some work, and returns whether that was the last.
using Task = llvm::unique_function<llvm::Expected<bool>()>;

struct Stream {
  /// Whether it takes turns with the legacy default stream.
  bool isBlocking = true;
  bool isDestroyed = false;
  uint64_t numFinished = 0;
  std::deque<Task> pending;
};

/// A place in a stream, such as an event holds.
class Mark {
public:
  /// A place that has been reached.
  Mark() = default;
  /// The present end of `stream`.
  explicit Mark(const std::shared_ptr<Stream> &stream)
      : stream(stream), position(stream->numFinished + stream->pending.size()) {
  }

  bool isReached() const { return !stream || stream->numFinished >= position; }
  /// Does a bounded part of the work before it, and returns whether it is then
  /// reached. An error discards the work of the stream.
  llvm::Expected<bool> advance() const;

private:
  std::shared_ptr<Stream> stream;
  uint64_t position = 0;
};

class Streams {
public:
  Streams();

  CudaStream create(bool isBlocking);
  /// Its work still runs. Returns false unless `handle` came from `create` and
  /// is alive.
  bool destroy(CudaStream handle);
  bool contains(CudaStream handle) { return find(handle) != nullptr; }

  /// For these, `handle` must be contained.
  void add(CudaStream handle, Task task);
  void addWait(CudaStream handle, Mark mark);
  /// Returns where work that is added now would start.
  Mark mark(CudaStream handle);

  /// Returns a mark that lies behind all work.
  Mark markAll();

private:
  std::shared_ptr<Stream> find(CudaStream handle);
  /// Finds a stream, and adds the waits that the legacy default stream implies.
  std::shared_ptr<Stream> join(CudaStream handle);

  /// A handle is never given twice, so that a stale one is noticed.
  std::map<uintptr_t, std::shared_ptr<Stream>> byHandle;
  uintptr_t lastHandle = kCudaStreamPerThread;
};

} // namespace mlir::exg::sim

#endif // EXG_EXECUTION_GPUSIMULATOR_STREAMS_H
