//===- DeviceMemory.h - Arrays that stay on a GPU ---------------*- C++ -*-===//

#ifndef EXG_EXECUTION_JIT_DEVICEMEMORY_H
#define EXG_EXECUTION_JIT_DEVICEMEMORY_H

#include "Runtime/Launcher.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/Error.h"
#include <map>
#include <mutex>

namespace mlir::exg {

class DeviceBlock;

/// Hands out memory on a GPU, and keeps what comes back for the next call,
/// since the driver takes long to allocate. It outlives its blocks, and any
/// thread may use it.
class DeviceMemory : public std::enable_shared_from_this<DeviceMemory> {
public:
  /// Takes the system's driver if `getProcAddress` is null.
  static llvm::Expected<std::shared_ptr<DeviceMemory>>
  open(CudaGetProcAddress getProcAddress);
  DeviceMemory() = default;
  DeviceMemory(const DeviceMemory &) = delete;
  DeviceMemory &operator=(const DeviceMemory &) = delete;
  ~DeviceMemory();

  /// Returns memory that work on `stream` may overwrite at once.
  llvm::Expected<std::shared_ptr<DeviceBlock>> allocate(int64_t bytes,
                                                        void *stream);

private:
  friend class DeviceBlock;

  struct Allocation {
    void *address = nullptr;
    int64_t bytes = 0;
    /// Others may have put work on these that still uses it.
    SmallVector<void *, 1> streams = {};
  };

  llvm::Error check(ExgStatus status) const;
  void freeIdle();

  std::mutex mutex;
  ExgContext context{};
  std::multimap<int64_t, Allocation> idle;
};

/// Memory on a GPU, which goes back when this ends.
class DeviceBlock {
public:
  DeviceBlock(std::shared_ptr<DeviceMemory> memory,
              DeviceMemory::Allocation allocation)
      : memory(std::move(memory)), allocation(std::move(allocation)) {}
  DeviceBlock(const DeviceBlock &) = delete;
  DeviceBlock &operator=(const DeviceBlock &) = delete;
  ~DeviceBlock();

  void *getAddress() const { return allocation.address; }
  /// Says that work on `stream` may use the memory, even after this has ended.
  void lendTo(void *stream);
  /// These return once the copy is complete.
  llvm::Error upload(const void *host, int64_t bytes);
  llvm::Error download(void *host, int64_t bytes);

private:
  std::shared_ptr<DeviceMemory> memory;
  DeviceMemory::Allocation allocation;
};

/// A dense array in row-major order.
struct DeviceArray {
  SmallVector<int64_t, 4> shape;
  std::shared_ptr<DeviceBlock> block;
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_JIT_DEVICEMEMORY_H
