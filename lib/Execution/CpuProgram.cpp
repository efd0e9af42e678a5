//===- CpuProgram.cpp - A program that runs on the host -------------------===//

#include "Execution/CompiledProgram.h"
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
    if (llvm::Error error = allocate(initialVariables.size(), "the variables")
                                .moveInto(variables))
      return error;
    llvm::copy(initialVariables, variables->getBufferStart());
    exgThreadPoolStart(&context, compilation.threads);
    return allocate(compilation.report.arenaBytes, "the arena").moveInto(arena);
  }

  ExgStatus call(const Entry &entry, ArrayRef<Array> inputs,
                 ArrayRef<Array> outputs) override {
    SmallVector<const void *, 16> buffers = {
        arena->getBufferStart(), variables->getBufferStart(), constants.data()};
    for (const Array &array : llvm::concat<const Array>(inputs, outputs))
      buffers.push_back(array.data->getBufferStart());
    return invoke(entry, buffers);
  }

private:
  Memory arena, variables;
  ArrayRef<char> constants;
};
} // namespace

std::unique_ptr<CompiledProgram> exg::createCpuProgram() {
  return std::make_unique<CpuProgram>();
}
