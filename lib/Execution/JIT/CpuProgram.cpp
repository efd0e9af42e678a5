//===- CpuProgram.cpp - A program that runs on the host -------------------===//

#include "Execution/JIT/CompiledProgram.h"
#include "Execution/JIT/SharedThreads.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class CpuProgram final : public CompiledProgram {
public:
  void poisonNextCall() override { isPoisoned = true; }

protected:
  llvm::Error prepare(const Compilation &compilation, ArrayRef<char> image,
                      ArrayRef<char> initialVariables) override {
    constants = image;
    if (llvm::Error error =
            allocate(initialVariables.size(), "the variables").moveInto(state))
      return error;
    llvm::copy(initialVariables, state->getBufferStart());
    threads.emplace(context, compilation.threads);
    return reserveArena(
        compilation.report.isOpen ? 0 : compilation.report.arenaBytes);
  }

  ExgStatus call(const Entry &entry, const CallSizes &sizes,
                 ArrayRef<void *> inputs, ArrayRef<void *> outputs) override {
    if (llvm::Error error = reserveArena(sizes.arenaBytes))
      return fail(ExgStatusError, toString(std::move(error)));
    if (std::exchange(isPoisoned, false))
      fillWithNoise(arena->getBuffer());
    SmallVector<const void *, 16> buffers = {
        arena->getBufferStart(), state->getBufferStart(), constants.data()};
    llvm::append_range(buffers, inputs);
    llvm::append_range(buffers, outputs);
    return invoke(entry, sizes.extents, buffers);
  }

  ExgStatus readState(int64_t offset, void *data, int64_t bytes) override {
    std::copy_n(state->getBufferStart() + offset, bytes,
                static_cast<char *>(data));
    return ExgStatusValid;
  }

  ExgStatus writeState(int64_t offset, const void *data,
                       int64_t bytes) override {
    std::copy_n(static_cast<const char *>(data), bytes,
                state->getBufferStart() + offset);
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
  Memory arena, state;
  ArrayRef<char> constants;
};
} // namespace

std::unique_ptr<CompiledProgram> exg::createCpuProgram() {
  return std::make_unique<CpuProgram>();
}
