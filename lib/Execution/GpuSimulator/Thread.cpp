//===- Thread.cpp - A simulated GPU thread --------------------------------===//

#include "Execution/GpuSimulator/Thread.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir::exg::sim;

char *Thread::access(uint64_t address, uint64_t bytes, uint64_t alignment,
                     bool isWrite) {
  uint64_t offset = address - Memory::kSharedAddress;
  bool isShared = offset < block->shared.size();
  char *place = block->memory.translate(address, bytes);
  if (isShared && offset + bytes <= block->shared.size())
    place = &block->shared[offset];
  if (place && (address & (alignment - 1)) == 0) {
    if (isWrite && !isShared)
      block->memory.noteWrite(address, bytes);
    if (block->log)
      block->log->note(request, number % kWarpSize, address, bytes, alignment,
                       isShared);
    return place;
  }

  if (block->fault.empty())
    block->fault = llvm::formatv(
        "thread {0} of block {1} {2} {3} bytes at {4:x}, {5}", number,
        block->number, isWrite ? "writes" : "reads", bytes, address,
        place ? "which is misaligned" : "outside any allocation");
  thread_local std::vector<std::max_align_t> nowhere;
  nowhere.assign(bytes, {});
  return reinterpret_cast<char *>(nowhere.data());
}
