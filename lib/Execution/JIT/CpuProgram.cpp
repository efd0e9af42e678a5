//===- CpuProgram.cpp - A program that runs on the host -------------------===//

#include "Execution/JIT/CompiledProgram.h"
#include "exg-c/ThreadPool.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class CpuProgram final : public CompiledProgram {
public:
  ~CpuProgram() override { exgThreadPoolStop(&context); }

  void poisonNextCall() override { fillWithNoise(arena->getBuffer()); }

protected:
  llvm::Error prepare(const Compilation &compilation, ArrayRef<char> image,
                      ArrayRef<char> initialVariables) override {
    constants = image;
    if (llvm::Error error =
            allocate(initialVariables.size(), "the variables").moveInto(state))
      return error;
    llvm::copy(initialVariables, state->getBufferStart());
    exgThreadPoolStart(&context, compilation.threads);
    exgThreadPoolWatch(&context);
    return allocate(compilation.report.arenaBytes, "the arena").moveInto(arena);
  }

  ExgStatus call(const Entry &entry, ArrayRef<void *> inputs,
                 ArrayRef<void *> outputs) override {
    SmallVector<const void *, 16> buffers = {
        arena->getBufferStart(), state->getBufferStart(), constants.data()};
    llvm::append_range(buffers, inputs);
    llvm::append_range(buffers, outputs);
    return invoke(entry, buffers);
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
  Memory arena, state;
  ArrayRef<char> constants;
};
} // namespace

std::unique_ptr<CompiledProgram> exg::createCpuProgram() {
  return std::make_unique<CpuProgram>();
}
