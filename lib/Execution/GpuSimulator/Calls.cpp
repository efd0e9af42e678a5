//===- Calls.cpp - Kernels with their arguments, ready to run -------------===//

#include "Execution/GpuSimulator/Calls.h"

#include "Runtime/ConditionKernel.h"

using namespace llvm;
using namespace mlir::exg::sim;

namespace {
enum ConditionParameter { kMailbox, kCondition, kWord, kStop, kNumParameters };
} // namespace

Expected<std::unique_ptr<LoadedModule>> LoadedModule::load(StringRef image) {
  auto module = std::make_unique<LoadedModule>();
  if (image == kExgConditionImage)
    module->functions[kExgConditionKernelName] = {nullptr, module->lifetime};
  else if (Error error = Kernels::load(image).moveInto(module->kernels))
    return error;
  for (auto &[name, kernel] : module->kernels.byName)
    module->functions[name] = {&kernel, module->lifetime};
  return module;
}

Expected<KernelCall> KernelCall::create(const CudaKernelParams &params) {
  const auto &[kernel, module] =
      *reinterpret_cast<LoadedFunction *>(params.function);
  if (params.grid[1] != 1 || params.grid[2] != 1 || params.block[1] != 1 ||
      params.block[2] != 1)
    return createStringError("the simulator has only grids of one dimension");
  Launch launch{
      kernel, params.grid[0], params.block[0], params.sharedBytes, {}};
  bool isWithinLimits =
      kernel ? launch.blocks > 0 && launch.threads > 0 &&
                   launch.threads <= kernel->signature.maxThreads &&
                   launch.sharedBytes <= kernel->maxSharedBytes
             : launch.blocks == 1 && launch.threads == 1;
  if (!isWithinLimits)
    return createStringError("a launch is beyond its kernel's limits");
  size_t count =
      kernel ? kernel->signature.numParameters : size_t{kNumParameters};
  for (void *parameter : ArrayRef(params.parameters, count))
    launch.parameters.push_back(*static_cast<uint64_t *>(parameter));
  return KernelCall(std::move(launch), module);
}

static const uint64_t *findPinnedWord(const PinnedMemory &pinned,
                                      uint64_t address) {
  auto after = pinned.upper_bound(address);
  if (after == pinned.begin())
    return nullptr;
  const auto &[start, bytes] = *std::prev(after);
  return address + sizeof(uint64_t) <= start + bytes.size()
             ? bit_cast<const uint64_t *>(address)
             : nullptr;
}

Error KernelCall::setCondition(Memory &memory, const PinnedMemory &pinned,
                               Conditions &conditions) const {
  ArrayRef<uint64_t> parameters = launch.parameters;
  auto *mailbox = reinterpret_cast<uint64_t *>(memory.translate(
      parameters[kMailbox], (parameters[kWord] + 1) * sizeof(uint64_t)));
  const uint64_t *stop = findPinnedWord(pinned, parameters[kStop]);
  if (!mailbox || (parameters[kStop] && !stop))
    return createStringError("in " + Twine(kExgConditionKernelName) +
                             ", a word lies outside any allocation");
  if (mailbox[0] == 0 && stop && *stop)
    mailbox[0] = kExgCancelledMark;
  conditions[parameters[kCondition]] =
      mailbox[0] == 0 && mailbox[parameters[kWord]] != 0;
  return Error::success();
}

Error KernelCall::run(Memory &memory, const PinnedMemory &pinned,
                      Conditions *conditions) const {
  if (module.expired())
    return createStringError("a module was unloaded before its kernel ran");
  if (launch.kernel)
    return launch.run(memory);
  if (!conditions)
    return createStringError("a condition is set outside a graph");
  return setCondition(memory, pinned, *conditions);
}
