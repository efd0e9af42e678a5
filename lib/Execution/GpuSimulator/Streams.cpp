//===- Streams.cpp - The streams of the simulated GPU ---------------------===//

#include "Execution/GpuSimulator/Streams.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace mlir::exg::sim;

Expected<bool> Mark::advance() const {
  if (isReached())
    return true;
  Expected<bool> isDone = stream->pending.front()();
  if (!isDone) {
    stream->numFinished += std::exchange(stream->pending, {}).size();
    return isDone;
  }
  if (*isDone) {
    stream->pending.pop_front();
    ++stream->numFinished;
  }
  return isReached();
}

static void waitOn(Stream &stream, Mark mark) {
  if (!mark.isReached())
    stream.pending.emplace_back(
        [mark = std::move(mark)] { return mark.advance(); });
}

Streams::Streams() { byHandle[kCudaStreamLegacy] = std::make_shared<Stream>(); }

CudaStream Streams::create(bool isBlocking) {
  byHandle[++lastHandle] = std::make_shared<Stream>();
  byHandle[lastHandle]->isBlocking = isBlocking;
  return bit_cast<CudaStream>(lastHandle);
}

bool Streams::destroy(CudaStream handle) {
  if (bit_cast<uintptr_t>(handle) <= kCudaStreamPerThread || !contains(handle))
    return false;
  find(handle)->isDestroyed = true;
  for (auto &[number, stream] : make_early_inc_range(byHandle))
    if (stream->isDestroyed && stream->pending.empty())
      byHandle.erase(uintptr_t{number});
  return true;
}

std::shared_ptr<Stream> Streams::find(CudaStream handle) {
  auto number =
      handle ? bit_cast<uintptr_t>(handle) : uintptr_t{kCudaStreamLegacy};
  if (number == kCudaStreamPerThread) {
    thread_local CudaStream perThread = create(/*isBlocking=*/true);
    return find(perThread);
  }
  auto found = byHandle.find(number);
  return found == byHandle.end() || found->second->isDestroyed ? nullptr
                                                               : found->second;
}

std::shared_ptr<Stream> Streams::join(CudaStream handle) {
  std::shared_ptr<Stream> stream = find(handle), legacy = find(nullptr);
  if (stream != legacy) {
    if (stream->isBlocking)
      waitOn(*stream, Mark(legacy));
    return stream;
  }
  for (const std::shared_ptr<Stream> &other : make_second_range(byHandle))
    if (other->isBlocking && other != legacy)
      waitOn(*legacy, Mark(other));
  return legacy;
}

void Streams::add(CudaStream handle, Task task) {
  join(handle)->pending.push_back(std::move(task));
}

void Streams::addWait(CudaStream handle, Mark mark) {
  waitOn(*join(handle), std::move(mark));
}

Mark Streams::mark(CudaStream handle) { return Mark(join(handle)); }

Mark Streams::markAll() {
  auto follower = std::make_shared<Stream>();
  for (const std::shared_ptr<Stream> &stream : make_second_range(byHandle))
    waitOn(*follower, Mark(stream));
  return Mark(follower);
}
