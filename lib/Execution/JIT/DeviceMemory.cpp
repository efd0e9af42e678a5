//===- DeviceMemory.cpp - Arrays that stay on a GPU -----------------------===//

#include "Execution/JIT/DeviceMemory.h"

using namespace mlir;
using namespace mlir::exg;

llvm::Expected<std::shared_ptr<DeviceMemory>>
DeviceMemory::open(CudaGetProcAddress getProcAddress) {
  static constexpr ExgDeviceCode kNoKernels{};
  auto memory = std::make_shared<DeviceMemory>();
  if (llvm::Error error = memory->check(exgDeviceOpenWith(
          &memory->context, &kNoKernels, /*ordinal=*/0, getProcAddress)))
    return error;
  return memory;
}

DeviceMemory::~DeviceMemory() {
  freeIdle();
  exgDeviceClose(&context);
}

llvm::Error DeviceMemory::check(ExgStatus status) const {
  return status ? llvm::createStringError(context.failure)
                : llvm::Error::success();
}

void DeviceMemory::freeIdle() {
  if (llvm::any_of(idle, [](const auto &entry) {
        return !entry.second.streams.empty();
      }))
    exgDeviceSynchronizeAll(&context);
  for (auto &[bytes, allocation] : std::exchange(idle, {}))
    exgDeviceFree(&context, allocation.address);
}

llvm::Expected<std::shared_ptr<DeviceBlock>>
DeviceMemory::allocate(int64_t bytes, void *stream) {
  std::scoped_lock lock(mutex);
  Allocation allocation{nullptr, bytes};
  auto fit = idle.lower_bound(bytes);
  if (fit != idle.end() && fit->first / 2 <= bytes) {
    if (llvm::any_of(fit->second.streams,
                     [&](void *other) { return other != stream; }))
      if (llvm::Error error = check(exgDeviceSynchronizeAll(&context)))
        return error;
    allocation = {fit->second.address, fit->first};
    idle.erase(fit);
  } else {
    // Sizes have changed, so what is kept would only pile up.
    freeIdle();
    if (llvm::Error error =
            check(exgDeviceAllocate(&context, &allocation.address, bytes)))
      return error;
  }
  return std::make_shared<DeviceBlock>(shared_from_this(), allocation);
}

DeviceBlock::~DeviceBlock() {
  std::scoped_lock lock(memory->mutex);
  memory->idle.emplace(allocation.bytes, allocation);
}

void DeviceBlock::lendTo(void *stream) {
  std::scoped_lock lock(memory->mutex);
  if (!llvm::is_contained(allocation.streams, stream))
    allocation.streams.push_back(stream);
}

llvm::Error DeviceBlock::upload(const void *host, int64_t bytes) {
  std::scoped_lock lock(memory->mutex);
  return memory->check(
      exgDeviceUpload(&memory->context, getAddress(), host, bytes));
}

llvm::Error DeviceBlock::download(void *host, int64_t bytes) {
  std::scoped_lock lock(memory->mutex);
  // Whoever has borrowed it may be writing it.
  if (!allocation.streams.empty())
    if (llvm::Error error =
            memory->check(exgDeviceSynchronizeAll(&memory->context)))
      return error;
  return memory->check(
      exgDeviceDownload(&memory->context, host, getAddress(), bytes));
}
