//===- CpuProgram.cpp - A program that runs on the host -------------------===//

#include "Execution/CompiledProgram.h"
#include "IR/Sizes.h"
#include "exg-c/ThreadPool.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class CpuProgram final : public CompiledProgram {
public:
  ~CpuProgram() override { exgThreadPoolStop(&context); }

  void poisonNextCall() override { fillWithNoise(arena->getBuffer()); }

  ExgStatus write(const Variable &variable, const void *data) override {
    MutableArrayRef<char> place = locate(variable);
    std::copy_n(static_cast<const char *>(data), place.size(), place.begin());
    return ExgStatusValid;
  }

protected:
  llvm::Error prepare(const Compilation &compilation, ArrayRef<char> image,
                      ArrayRef<char> initialVariables) override {
    constants = image;
    if (llvm::Error error =
            allocate(initialVariables.size(), "the variables").moveInto(state))
      return error;
    llvm::copy(initialVariables, state->getBufferStart());
    exgThreadPoolStart(&context, compilation.threads);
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

  ExgStatus copyOut(const Variable &variable, void *data) override {
    llvm::copy(locate(variable), static_cast<char *>(data));
    return ExgStatusValid;
  }

private:
  MutableArrayRef<char> locate(const Variable &variable) {
    return state->getBuffer().slice(variable.offset,
                                    getByteSize(variable.type));
  }

  Memory arena, state;
  ArrayRef<char> constants;
};
} // namespace

std::unique_ptr<CompiledProgram> exg::createCpuProgram() {
  return std::make_unique<CpuProgram>();
}
