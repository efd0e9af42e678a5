//===- GpuProgram.cpp - A program that runs on a GPU, real or not ---------===//

#include "CodeGen/Lowering/Symbols.h"
#include "Execution/GpuSimulator/Driver.h"
#include "Execution/JIT/CompiledProgram.h"
#include "IR/Sizes.h"
#include "Runtime/Launcher.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class GpuProgram final : public CompiledProgram {
public:
  ~GpuProgram() override;

  void poisonNextCall() override { isPoisoned = true; }

protected:
  void defineSymbols(ExecutionEngine &jit) override;
  llvm::Error prepare(const Compilation &compilation, ArrayRef<char> constants,
                      ArrayRef<char> initialVariables) override;
  ExgStatus call(const Entry &entry, ArrayRef<void *> inputs,
                 ArrayRef<void *> outputs) override;
  ExgStatus readState(int64_t offset, void *data, int64_t bytes) override {
    return exgDeviceDownload(&context, data, locateState(offset), bytes);
  }
  ExgStatus writeState(int64_t offset, const void *data,
                       int64_t bytes) override {
    return exgDeviceUpload(&context, locateState(offset), data, bytes);
  }

private:
  void *locateState(int64_t offset) const {
    return static_cast<char *>(storage[1]) + offset;
  }
  /// These return whether they succeeded.
  bool allocateOnDevice(int64_t bytes, SmallVectorImpl<void *> &buffers);
  bool upload(ArrayRef<RankedTensorType> types, ArrayRef<void *> arrays,
              ArrayRef<void *> places);
  bool download(ArrayRef<RankedTensorType> types, ArrayRef<void *> arrays,
                ArrayRef<void *> places);
  bool poisonArena();

  SmallVector<void *> allocations;
  /// The arena, the variables and the constants.
  SmallVector<void *> storage;
  /// For each entry, its inputs and outputs.
  llvm::StringMap<SmallVector<void *>> arguments;
  bool isPoisoned = false;
};
} // namespace

GpuProgram::~GpuProgram() {
  for (void *address : allocations)
    exgDeviceFree(&context, address);
  exgDeviceClose(&context);
}

void GpuProgram::defineSymbols(ExecutionEngine &jit) {
  jit.registerSymbols([](llvm::orc::MangleAndInterner mangle) {
    auto define = [](auto *function) {
      return llvm::orc::ExecutorSymbolDef::fromPtr(
          function, llvm::JITSymbolFlags::Exported);
    };
    return llvm::orc::SymbolMap{
        {mangle("exgDeviceBegin"), define(exgDeviceBegin)},
        {mangle("exgDeviceLaunch"), define(exgDeviceLaunch)},
        {mangle("exgDeviceRead"), define(exgDeviceRead)},
        {mangle("exgDeviceUpload"), define(exgDeviceUpload)},
        {mangle("exgDeviceDownload"), define(exgDeviceDownload)},
        {mangle("exgDeviceEnd"), define(exgDeviceEnd)}};
  });
}

bool GpuProgram::allocateOnDevice(int64_t bytes,
                                  SmallVectorImpl<void *> &buffers) {
  if (exgDeviceAllocate(&context, &buffers.emplace_back(), bytes))
    return false;
  allocations.push_back(buffers.back());
  return true;
}

llvm::Error GpuProgram::prepare(const Compilation &compilation,
                                ArrayRef<char> constants,
                                ArrayRef<char> initialVariables) {
  llvm::Expected<void *> code = engine->lookup(kDeviceCodeName);
  if (!code)
    return code.takeError();
  auto fail = [&] { return llvm::createStringError(context.failure); };
  if (exgDeviceOpenWith(
          &context, static_cast<const ExgDeviceCode *>(*code), /*ordinal=*/0,
          compilation.target == Target::GpuSim ? sim::getProcAddress
                                               : nullptr) ||
      !allocateOnDevice(compilation.report.arenaBytes, storage))
    return fail();
  for (ArrayRef<char> image : {initialVariables, constants})
    if (!allocateOnDevice(image.size(), storage) ||
        exgDeviceUpload(&context, storage.back(), image.data(), image.size()))
      return fail();
  for (const Entry &entry : entries) {
    auto [places, isNew] = arguments.try_emplace(entry.name);
    for (RankedTensorType type : llvm::concat<const RankedTensorType>(
             entry.inputTypes, entry.outputTypes))
      if (isNew && !allocateOnDevice(getByteSize(type), places->second))
        return fail();
  }
  return llvm::Error::success();
}

bool GpuProgram::upload(ArrayRef<RankedTensorType> types,
                        ArrayRef<void *> arrays, ArrayRef<void *> places) {
  for (auto [type, array, place] : llvm::zip_equal(types, arrays, places))
    if (exgDeviceUpload(&context, place, array, getByteSize(type)))
      return false;
  return true;
}

bool GpuProgram::download(ArrayRef<RankedTensorType> types,
                          ArrayRef<void *> arrays, ArrayRef<void *> places) {
  for (auto [type, array, place] : llvm::zip_equal(types, arrays, places))
    if (exgDeviceDownload(&context, array, place, getByteSize(type)))
      return false;
  return true;
}

bool GpuProgram::poisonArena() {
  std::vector<char> noise(getReport()->arenaBytes);
  fillWithNoise(noise);
  return !exgDeviceUpload(&context, storage.front(), noise.data(),
                          noise.size());
}

ExgStatus GpuProgram::call(const Entry &entry, ArrayRef<void *> inputs,
                           ArrayRef<void *> outputs) {
  ArrayRef<void *> places = arguments.at(entry.name);
  ArrayRef<void *> inputPlaces = places.take_front(inputs.size());
  ArrayRef<void *> outputPlaces = places.take_back(outputs.size());
  // For the caller's checks, all arrays then cross in both directions.
  bool isChecked = std::exchange(isPoisoned, false);
  if (!upload(entry.inputTypes, inputs, inputPlaces) ||
      (isChecked &&
       !(poisonArena() && upload(entry.outputTypes, outputs, outputPlaces))))
    return ExgStatusError;

  SmallVector<const void *, 16> buffers(storage.begin(), storage.end());
  llvm::append_range(buffers, places);
  if (ExgStatus status = invoke(entry, buffers))
    return status;
  return download(entry.outputTypes, outputs, outputPlaces) &&
                 (!isChecked || download(entry.inputTypes, inputs, inputPlaces))
             ? ExgStatusValid
             : ExgStatusError;
}

std::unique_ptr<CompiledProgram> exg::createGpuProgram() {
  return std::make_unique<GpuProgram>();
}
