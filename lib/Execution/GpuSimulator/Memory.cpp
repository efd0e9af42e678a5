//===- Memory.cpp - The memory of the simulated GPU -----------------------===//

#include "Execution/GpuSimulator/Memory.h"

#include <cstring>

using namespace mlir::exg::sim;

/// An address is this tag, the number of an allocation, and an offset.
static constexpr uint64_t kTag = uint64_t{1} << 62;
static constexpr unsigned kOffsetBits = 40;
static constexpr uint64_t kOffsetMask = (uint64_t{1} << kOffsetBits) - 1;
static constexpr size_t kChunkBytes = sizeof(Memory::Chunks::mapped_type);

static uint64_t getNumber(uint64_t address) {
  return (address - kTag) >> kOffsetBits;
}

uint64_t Memory::allocate(size_t bytes) {
  if (bytes > kOffsetMask)
    return 0;
  auto buffer = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      llvm::alignTo(bytes, kChunkBytes), "", llvm::Align(kChunkBytes));
  if (!buffer)
    return 0;
  // As a float of any width, this is a NaN.
  llvm::fill(buffer->getBuffer(), '\xff');
  allocations.push_back({std::move(buffer), bytes});
  return kTag + ((allocations.size() - 1) << kOffsetBits);
}

bool Memory::free(uint64_t address) {
  if ((address & kOffsetMask) != 0 || !translate(address, 1))
    return false;
  allocations[getNumber(address)] = {};
  return true;
}

char *Memory::locate(uint64_t address) {
  return allocations[getNumber(address)].buffer->getBufferStart() +
         (address & kOffsetMask);
}

char *Memory::translate(uint64_t address, size_t bytes) {
  uint64_t number = getNumber(address);
  bool isInside = number < allocations.size() &&
                  (address & kOffsetMask) + bytes <= allocations[number].bytes;
  return isInside ? locate(address) : nullptr;
}

void Memory::noteWrite(uint64_t address, size_t bytes) {
  for (uint64_t chunk = llvm::alignDown(address, kChunkBytes);
       chunk < address + bytes; chunk += kChunkBytes) {
    if (std::exchange(lastNoted, chunk) == chunk)
      continue;
    if (auto [entry, isNew] = originals.try_emplace(chunk); isNew)
      std::memcpy(entry->second.data(), locate(chunk), kChunkBytes);
  }
}

Memory::Chunks Memory::undoWrites() {
  Chunks chunks = std::exchange(originals, {});
  lastNoted = 0;
  for (auto chunk = chunks.begin(); chunk != chunks.end();) {
    auto &[address, bytes] = *chunk;
    std::swap_ranges(bytes.begin(), bytes.end(), locate(address));
    bool isUnchanged = std::equal(bytes.begin(), bytes.end(), locate(address));
    chunk = isUnchanged ? chunks.erase(chunk) : std::next(chunk);
  }
  return chunks;
}

void Memory::write(const Chunks &chunks) {
  for (const auto &[address, bytes] : chunks)
    llvm::copy(bytes, locate(address));
}
