//===- GpuProgram.cpp - A program that runs on a GPU, real or not ---------===//

#include "CodeGen/Lowering/Symbols.h"
#include "Execution/GpuSimulator/Driver.h"
#include "Execution/JIT/CompiledProgram.h"
#include "IR/Sizes.h"
#include "Runtime/Launcher.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// It grows to the largest size that a call has needed.
struct DeviceBuffer {
  void *address = nullptr;
  int64_t bytes = -1;
};

class GpuProgram final : public CompiledProgram {
public:
  ~GpuProgram() override;

  void poisonNextCall() override { isPoisoned = true; }

protected:
  void defineSymbols(ExecutionEngine &jit) override;
  llvm::Error prepare(const Compilation &compilation, ArrayRef<char> image,
                      ArrayRef<char> initialVariables) override;
  ExgStatus call(const Entry &entry, const CallSizes &sizes,
                 ArrayRef<void *> inputs, ArrayRef<void *> outputs) override;
  ExgStatus readState(int64_t offset, void *data, int64_t bytes) override {
    return exgDeviceDownload(&context, data, locateState(offset), bytes);
  }
  ExgStatus writeState(int64_t offset, const void *data,
                       int64_t bytes) override {
    return exgDeviceUpload(&context, locateState(offset), data, bytes);
  }

private:
  void *locateState(int64_t offset) const {
    return static_cast<char *>(state.address) + offset;
  }
  /// These return whether they succeeded.
  bool reserve(DeviceBuffer &buffer, int64_t bytes);
  bool upload(ArrayRef<DeviceBuffer> places, ArrayRef<void *> arrays,
              ArrayRef<int64_t> bytes);
  bool download(ArrayRef<DeviceBuffer> places, ArrayRef<void *> arrays,
                ArrayRef<int64_t> bytes);
  bool poisonArena();

  DeviceBuffer arena, state, constants;
  /// For each entry, its inputs and outputs.
  llvm::StringMap<SmallVector<DeviceBuffer>> arguments;
  bool isPoisoned = false;
};
} // namespace

GpuProgram::~GpuProgram() {
  SmallVector<DeviceBuffer> buffers = {arena, state, constants};
  for (const auto &places : arguments)
    buffers.append(places.second);
  for (DeviceBuffer buffer : buffers)
    if (buffer.bytes >= 0)
      exgDeviceFree(&context, buffer.address);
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

bool GpuProgram::reserve(DeviceBuffer &buffer, int64_t bytes) {
  if (buffer.bytes >= bytes)
    return true;
  if (std::exchange(buffer.bytes, -1) >= 0)
    exgDeviceFree(&context, buffer.address);
  if (exgDeviceAllocate(&context, &buffer.address, bytes))
    return false;
  buffer.bytes = bytes;
  return true;
}

llvm::Error GpuProgram::prepare(const Compilation &compilation,
                                ArrayRef<char> image,
                                ArrayRef<char> initialVariables) {
  llvm::Expected<void *> code = engine->lookup(kDeviceCodeName);
  if (!code)
    return code.takeError();
  auto fail = [&] { return llvm::createStringError(context.failure); };
  if (exgDeviceOpenWith(
          &context, static_cast<const ExgDeviceCode *>(*code), /*ordinal=*/0,
          compilation.target == Target::GpuSim ? sim::getProcAddress
                                               : nullptr) ||
      !reserve(arena,
               compilation.report.isOpen ? 0 : compilation.report.arenaBytes))
    return fail();
  for (auto [buffer, contents] :
       {std::pair(&state, initialVariables), std::pair(&constants, image)})
    if (!reserve(*buffer, contents.size()) ||
        exgDeviceUpload(&context, buffer->address, contents.data(),
                        contents.size()))
      return fail();
  return llvm::Error::success();
}

bool GpuProgram::upload(ArrayRef<DeviceBuffer> places, ArrayRef<void *> arrays,
                        ArrayRef<int64_t> bytes) {
  for (auto [place, array, size] : llvm::zip(places, arrays, bytes))
    if (exgDeviceUpload(&context, place.address, array, size))
      return false;
  return true;
}

bool GpuProgram::download(ArrayRef<DeviceBuffer> places,
                          ArrayRef<void *> arrays, ArrayRef<int64_t> bytes) {
  for (auto [place, array, size] : llvm::zip(places, arrays, bytes))
    if (exgDeviceDownload(&context, array, place.address, size))
      return false;
  return true;
}

bool GpuProgram::poisonArena() {
  std::vector<char> noise(arena.bytes);
  fillWithNoise(noise);
  return !exgDeviceUpload(&context, arena.address, noise.data(), noise.size());
}

ExgStatus GpuProgram::call(const Entry &entry, const CallSizes &sizes,
                           ArrayRef<void *> inputs, ArrayRef<void *> outputs) {
  SmallVector<DeviceBuffer> &places = arguments[entry.name];
  places.resize(sizes.bytes.size());
  if (!reserve(arena, sizes.arenaBytes))
    return ExgStatusError;
  SmallVector<const void *, 16> buffers = {arena.address, state.address,
                                           constants.address};
  for (auto [place, bytes] : llvm::zip_equal(places, sizes.bytes)) {
    if (!reserve(place, bytes))
      return ExgStatusError;
    buffers.push_back(place.address);
  }

  ArrayRef<DeviceBuffer> outputPlaces =
      ArrayRef(places).drop_front(inputs.size());
  ArrayRef<int64_t> outputBytes =
      ArrayRef(sizes.bytes).drop_front(inputs.size());
  // For the caller's checks, all arrays then cross in both directions.
  bool isChecked = std::exchange(isPoisoned, false);
  if (!upload(places, inputs, sizes.bytes) ||
      (isChecked &&
       !(poisonArena() && upload(outputPlaces, outputs, outputBytes))))
    return ExgStatusError;
  if (ExgStatus status = invoke(entry, sizes.extents, buffers))
    return status;
  return download(outputPlaces, outputs, outputBytes) &&
                 (!isChecked || download(places, inputs, sizes.bytes))
             ? ExgStatusValid
             : ExgStatusError;
}

std::unique_ptr<CompiledProgram> exg::createGpuProgram() {
  return std::make_unique<GpuProgram>();
}
