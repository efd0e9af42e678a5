//===- Memory.h - The memory of the simulated GPU ---------------*- C++ -*-===//
//
// A device address is no valid host address, so host code that reads it faults,
// and each access by a kernel is checked as it is translated.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_EXECUTION_GPUSIMULATOR_MEMORY_H
#define EXG_EXECUTION_GPUSIMULATOR_MEMORY_H

#include "llvm/Support/MemoryBuffer.h"

#include <array>
#include <map>
#include <vector>

namespace mlir::exg::sim {

class Memory {
public:
  /// Where a block sees its shared memory.
  static constexpr uint64_t kSharedAddress = uint64_t{1} << 61;

  /// Returns zero if there is no room. The contents are garbage.
  uint64_t allocate(size_t bytes);
  bool free(uint64_t address);

  /// Returns null unless the bytes lie within one allocation.
  char *translate(uint64_t address, size_t bytes);

  /// The contents of some small aligned chunks, by address.
  using Chunks = std::map<uint64_t, std::array<char, 256>>;
  /// Call this before writing, so that `undoWrites` can take it back.
  void noteWrite(uint64_t address, size_t bytes);
  /// Returns the chunks that had changed, with their changes.
  Chunks undoWrites();
  void write(const Chunks &chunks);

private:
  struct Allocation {
    std::unique_ptr<llvm::WritableMemoryBuffer> buffer;
    size_t bytes;
  };

  char *locate(uint64_t address);

  std::vector<Allocation> allocations;
  Chunks originals;
  uint64_t lastNoted = 0;
};

} // namespace mlir::exg::sim

#endif // EXG_EXECUTION_GPUSIMULATOR_MEMORY_H
