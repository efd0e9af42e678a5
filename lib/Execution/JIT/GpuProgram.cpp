//===- GpuProgram.cpp - A program that runs on a GPU, real or not ---------===//

#include "CodeGen/GPU/Machine.h"
#include "CodeGen/Lowering/Symbols.h"
#include "Execution/GpuSimulator/Counts.h"
#include "Execution/GpuSimulator/Driver.h"
#include "Execution/JIT/CompiledProgram.h"
#include "Execution/JIT/DeviceCalls.h"
#include "IR/Sizes.h"
#include "Runtime/Launcher.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// It grows to the largest size that a call has needed.
struct DeviceBuffer {
  void *address = nullptr;
  int64_t bytes = -1;
};

class GpuProgram final : public CompiledProgram, public DeviceCalls {
public:
  ~GpuProgram() override;

  void poisonNextCall() override { isPoisoned = true; }
  DeviceCalls *getDeviceCalls() override { return this; }
  ExgStatus runOnDevice(const Entry &entry, const CallSizes &sizes,
                        ArrayRef<Input> inputs, void *stream,
                        std::vector<DeviceArray> &results) override;
  DeviceMemory &getMemory() override { return *memory; }
  bool isSimulated() const override { return driver != nullptr; }

protected:
  std::unique_ptr<CompiledProgram> createSibling() const override;
  llvm::Error prepare(int64_t arenaBytes) override;
  ExgStatus call(const Entry &entry, const CallSizes &sizes,
                 ArrayRef<void *> inputs, ArrayRef<void *> outputs) override;
  ExgStatus clearState(int64_t bytes) override;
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
  llvm::Error uploadConstants();
  /// These return whether they succeeded.
  bool reserve(DeviceBuffer &buffer, int64_t bytes);
  bool upload(ArrayRef<DeviceBuffer> places, ArrayRef<void *> arrays,
              ArrayRef<int64_t> bytes);
  bool download(ArrayRef<DeviceBuffer> places, ArrayRef<void *> arrays,
                ArrayRef<int64_t> bytes);
  bool poisonArena();
  /// `addresses` are those of the inputs and outputs.
  ExgStatus invokeAndWait(const Entry &entry, const CallSizes &sizes,
                          ArrayRef<void *> addresses, bool poisonsArena);
  /// Adds where the code finds each of `inputs`.
  bool placeInputs(const Entry &entry, const CallSizes &sizes,
                   ArrayRef<Input> inputs, SmallVectorImpl<void *> &addresses);
  llvm::Error allocateOutputs(const Entry &entry, const CallSizes &sizes,
                              void *stream, std::vector<DeviceArray> &outputs);
  ExgStatus attemptOnDevice(const Entry &entry, const CallSizes &sizes,
                            ArrayRef<Input> inputs, void *stream,
                            std::vector<DeviceArray> &results);

  /// Null for that of the system.
  CudaGetProcAddress driver = nullptr;
  std::shared_ptr<DeviceMemory> memory;
  std::shared_ptr<DeviceBlock> constants;
  DeviceBuffer arena, state;
  /// For each entry, its inputs and outputs.
  llvm::StringMap<SmallVector<DeviceBuffer>> arguments;
  bool isPoisoned = false;
  /// From then on, a call may return before its kernels have run.
  bool hasStream = false;
};
} // namespace

GpuProgram::~GpuProgram() {
  SmallVector<DeviceBuffer> buffers = {arena, state};
  for (const auto &places : arguments)
    buffers.append(places.second);
  for (DeviceBuffer buffer : buffers)
    if (buffer.bytes >= 0)
      exgDeviceFree(&context, buffer.address);
  exgDeviceClose(&context);
}

std::unique_ptr<CompiledProgram> GpuProgram::createSibling() const {
  auto sibling = std::make_unique<GpuProgram>();
  sibling->memory = memory;
  sibling->constants = constants;
  return sibling;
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

llvm::Error GpuProgram::uploadConstants() {
  ArrayRef<char> image = getExecutable().constants;
  if (llvm::Error error = DeviceMemory::open(driver).moveInto(memory))
    return error;
  if (llvm::Error error = memory->allocate(image.size(), /*stream=*/nullptr)
                              .moveInto(constants))
    return error;
  return constants->upload(image.data(), image.size());
}

llvm::Error GpuProgram::prepare(int64_t arenaBytes) {
  llvm::Expected<void *> code = getExecutable().code.lookUp(kDeviceCodeName);
  if (!code)
    return code.takeError();
  if (getExecutable().compilation.target == Target::GpuSim)
    driver = sim::getProcAddress;
  if (exgDeviceOpenWith(&context, static_cast<const ExgDeviceCode *>(*code),
                        /*ordinal=*/0, driver) ||
      !reserve(arena, arenaBytes))
    return llvm::createStringError(context.failure);
  return constants ? llvm::Error::success() : uploadConstants();
}

ExgStatus GpuProgram::clearState(int64_t bytes) {
  if (!reserve(state, bytes))
    return ExgStatusError;
  return writeState(0, std::vector<char>(bytes).data(), bytes);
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

ExgStatus GpuProgram::invokeAndWait(const Entry &entry, const CallSizes &sizes,
                                    ArrayRef<void *> addresses,
                                    bool poisonsArena) {
  if (!reserve(arena, sizes.arenaBytes) || (poisonsArena && !poisonArena()))
    return ExgStatusError;
  SmallVector<const void *, 16> buffers = {arena.address, state.address,
                                           constants->getAddress()};
  llvm::append_range(buffers, addresses);
  llvm::SaveAndRestore counting(sim::Counts::getCurrent(),
                                profile ? profile->getCounts() : nullptr);
  ExgStatus status = invoke(entry, sizes.extents, buffers);
  return status || !hasStream ? status : exgDeviceSynchronize(&context);
}

ExgStatus GpuProgram::call(const Entry &entry, const CallSizes &sizes,
                           ArrayRef<void *> inputs, ArrayRef<void *> outputs) {
  SmallVector<DeviceBuffer> &places = arguments[entry.name];
  places.resize(sizes.bytes.size());
  SmallVector<void *, 16> addresses;
  for (auto [place, bytes] : llvm::zip_equal(places, sizes.bytes)) {
    if (!reserve(place, bytes))
      return ExgStatusError;
    addresses.push_back(place.address);
  }

  ArrayRef<DeviceBuffer> outputPlaces =
      ArrayRef(places).drop_front(inputs.size());
  ArrayRef<int64_t> outputBytes =
      ArrayRef(sizes.bytes).drop_front(inputs.size());
  // For the caller's checks, all arrays then cross in both directions.
  bool isChecked = std::exchange(isPoisoned, false);
  if (!upload(places, inputs, sizes.bytes) ||
      (isChecked && !upload(outputPlaces, outputs, outputBytes)))
    return ExgStatusError;
  if (ExgStatus status = invokeAndWait(entry, sizes, addresses, isChecked))
    return status;
  return download(outputPlaces, outputs, outputBytes) &&
                 (!isChecked || download(places, inputs, sizes.bytes))
             ? ExgStatusValid
             : ExgStatusError;
}

//===----------------------------------------------------------------------===//
// Arrays that are on the device
//===----------------------------------------------------------------------===//

bool GpuProgram::placeInputs(const Entry &entry, const CallSizes &sizes,
                             ArrayRef<Input> inputs,
                             SmallVectorImpl<void *> &addresses) {
  SmallVector<DeviceBuffer> &places = arguments[entry.name];
  places.resize(sizes.bytes.size());
  for (auto [input, place, bytes, isDonated] :
       llvm::zip(inputs, places, sizes.bytes, entry.isDonated)) {
    if (input.isOnDevice && !isDonated &&
        llvm::isAddrAligned(llvm::Align(nvidia::kVectorBytes), input.address)) {
      addresses.push_back(input.address);
      continue;
    }
    auto *copy = input.isOnDevice ? exgDeviceCopy : exgDeviceUpload;
    if (!reserve(place, bytes) ||
        copy(&context, place.address, input.address, bytes))
      return false;
    addresses.push_back(place.address);
  }
  return true;
}

llvm::Error GpuProgram::allocateOutputs(const Entry &entry,
                                        const CallSizes &sizes, void *stream,
                                        std::vector<DeviceArray> &outputs) {
  for (size_t position :
       llvm::seq(entry.inputTypes.size(), sizes.bytes.size())) {
    outputs.push_back({sizes.shapes[position], nullptr});
    if (llvm::Error error = memory->allocate(sizes.bytes[position], stream)
                                .moveInto(outputs.back().block))
      return error;
  }
  return llvm::Error::success();
}

ExgStatus GpuProgram::attemptOnDevice(const Entry &entry,
                                      const CallSizes &sizes,
                                      ArrayRef<Input> inputs, void *stream,
                                      std::vector<DeviceArray> &results) {
  std::vector<DeviceArray> outputs;
  if (llvm::Error error = allocateOutputs(entry, sizes, stream, outputs))
    return fail(ExgStatusError, toString(std::move(error)));
  SmallVector<void *, 16> addresses;
  if (!placeInputs(entry, sizes, inputs, addresses))
    return ExgStatusError;
  for (const DeviceArray &output : outputs)
    addresses.push_back(output.block->getAddress());
  if (ExgStatus status = guardCall(entry, sizes, [&] {
        return invokeAndWait(entry, sizes, addresses, isPoisoning);
      }))
    return status;

  for (const Result &result : entry.results) {
    DeviceArray &array =
        results.emplace_back(std::move(outputs[result.output]));
    if (!result.isPacked)
      continue;
    array.shape.resize(result.type.getRank());
    if (exgDeviceDownload(&context, array.shape.data(),
                          outputs[result.output + 1].block->getAddress(),
                          array.shape.size_in_bytes()))
      return ExgStatusError;
  }
  return ExgStatusValid;
}

ExgStatus GpuProgram::runOnDevice(const Entry &entry, const CallSizes &sizes,
                                  ArrayRef<Input> inputs, void *stream,
                                  std::vector<DeviceArray> &results) {
  hasStream = true;
  if (exgDeviceSetStream(&context, stream))
    return ExgStatusError;
  auto attempt = [&](const CallSizes &tried) {
    return attemptOnDevice(entry, tried, inputs, stream, results);
  };
  return entry.dependsOnData() ? retry(entry, sizes, {}, attempt)
                               : attempt(sizes);
}

std::unique_ptr<CompiledProgram> exg::createGpuProgram() {
  return std::make_unique<GpuProgram>();
}
