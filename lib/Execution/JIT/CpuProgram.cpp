//===- CpuProgram.cpp - A program that runs on the host -------------------===//

#include "Execution/JIT/CompiledProgram.h"
#include "Execution/JIT/SharedThreads.h"
#include "IR/Sizes.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class CpuProgram final : public CompiledProgram {
public:
  void poisonNextCall() override { isPoisoned = true; }

protected:
  std::unique_ptr<CompiledProgram> createSibling() const override {
    return createCpuProgram();
  }

  llvm::Error prepare(int64_t arenaBytes) override {
    threads.emplace(context, getExecutable().compilation.threads);
    return reserveArena(arenaBytes);
  }

  ExgStatus call(const Entry &entry, const CallSizes &sizes,
                 ArrayRef<void *> inputs, ArrayRef<void *> outputs) override {
    if (llvm::Error error = reserveArena(sizes.arenaBytes))
      return fail(ExgStatusError, toString(std::move(error)));
    if (std::exchange(isPoisoned, false))
      fillWithNoise(arena->getBuffer());
    SmallVector<const void *, 16> buffers = {arena->getBufferStart(), state,
                                             getExecutable().constants.data()};
    llvm::append_range(buffers, inputs);
    llvm::append_range(buffers, outputs);
    return invoke(entry, sizes.extents, buffers);
  }

  ExgStatus checkConstants() override {
    llvm::Error error = getExecutable().checkStorage();
    return error ? fail(ExgStatusError, toString(std::move(error)))
                 : ExgStatusValid;
  }

  /// The pages that `calloc` gives take no memory until they are written, so a
  /// cache costs only what it has grown to.
  ExgStatus clearState(int64_t bytes) override {
    void *zeros = std::calloc(bytes + kStorageAlignment, 1);
    if (!zeros)
      return fail(ExgStatusError, "out of memory: cannot allocate " +
                                      Twine(bytes) +
                                      " bytes for the variables");
    stateOwner.reset(zeros);
    state = static_cast<char *>(zeros) +
            llvm::offsetToAlignedAddr(zeros, llvm::Align(kStorageAlignment));
    return ExgStatusValid;
  }

  ExgStatus readState(int64_t offset, void *data, int64_t bytes) override {
    std::copy_n(state + offset, bytes, static_cast<char *>(data));
    return ExgStatusValid;
  }

  ExgStatus writeState(int64_t offset, const void *data,
                       int64_t bytes) override {
    std::copy_n(static_cast<const char *>(data), bytes, state + offset);
    return ExgStatusValid;
  }

private:
  /// An open arena grows to the largest that a call has needed.
  llvm::Error reserveArena(int64_t bytes) {
    if (arena && arena->getBufferSize() >= static_cast<size_t>(bytes))
      return llvm::Error::success();
    arena.reset();
    return allocate(bytes, "the arena").moveInto(arena);
  }

  std::optional<SharedThreads> threads;
  bool isPoisoned = false;
  Memory arena;
  std::unique_ptr<void, llvm::FreeDeleter> stateOwner;
  char *state = nullptr;
};
} // namespace

std::unique_ptr<CompiledProgram> exg::createCpuProgram() {
  return std::make_unique<CpuProgram>();
}
