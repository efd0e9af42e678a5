//===- Target.cpp - The machine that passes decide for --------------------===//

#include "Target/Target.h"

#include "IR/Sizes.h"
#include "Target/Processor.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::exg;

static bool isGpuTriple(StringRef triple) {
  return llvm::Triple(triple).isGPU();
}

static bool has(TargetAttr target, StringRef feature) {
  return llvm::is_contained(llvm::split(target.getFeatures(), ','), feature);
}

static int64_t findVectorBytes(TargetAttr target) {
  if (has(target, "+avx512f"))
    return 64;
  if (has(target, "+avx") || has(target, "+avx2"))
    return 32;
  llvm::Triple triple(target.getTriple());
  bool areOptional =
      triple.isARM() || triple.isThumb() || triple.isRISCV() || triple.isWasm();
  return !areOptional || has(target, "+neon") || has(target, "+mve") ||
                 has(target, "+v") || has(target, "+simd128")
             ? 16
             : 0;
}

/// Returns them with the bytes of their vectors.
static std::pair<DotInstructions, int64_t> findDots(TargetAttr target) {
  using Dots = DotInstructions;
  if (isGpuTriple(target.getTriple()))
    return {Dots::TensorCores, 0};
  if (has(target, "+avx512bw") && has(target, "+avx512vl"))
    return {has(target, "+avx512vnni") ? Dots::X86Vnni : Dots::X86Pairs, 64};
  if (has(target, "+avx2"))
    return {has(target, "+avxvnni") ? Dots::X86Vnni : Dots::X86Pairs, 32};
  if (has(target, "+dotprod"))
    return {has(target, "+i8mm") ? Dots::ArmMixedDot : Dots::ArmDot, 16};
  if (has(target, "+dsp") && findVectorBytes(target) == 0)
    return {Dots::ArmHalves, 4};
  return {Dots::None, 0};
}

TargetDescription TargetDescription::of(Operation *op) {
  TargetAttr target = TargetAttr::lookup(op);
  llvm::Triple triple(target.getTriple());
  bool isArm32 = triple.isARM() || triple.isThumb();
  TargetDescription description{};
  description.isGpu = triple.isGPU();
  description.threads = target.getThreads();
  description.optimizesSize = target.getOptimize().empty()
                                  ? triple.isArch32Bit() && triple.isOSUnknown()
                                  : target.getOptimize() == "size";
  description.addressBits = triple.isArch32Bit() ? 32 : 64;
  description.mostBytes = triple.isArch32Bit() ? INT32_MAX : kMaxBufferBytes;
  description.vectorBytes = findVectorBytes(target);
  description.hasFloatVectors = !isArm32;
  description.numVectorRegisters =
      has(target, "+avx512f") || triple.isAArch64() || triple.isRISCV() ? 32
      : has(target, "+mve")                                             ? 8
                                                                        : 16;
  description.numScalarRegisters = triple.isRISCV() ? 28 : 13;
  description.firstLevelCacheBytes = target.getL1Cache();
  description.secondLevelCacheBytes = target.getL2Cache();
  std::tie(description.dots, description.dotBytes) = findDots(target);
  if (has(target, "+avx2") || has(target, "+avx512f"))
    description.wideProducts = WideProducts::EvenLanes;
  else if (has(target, "+mve"))
    description.wideProducts = WideProducts::UpperHalves;
  return description;
}

int64_t TargetDescription::countLanes(int64_t elementBytes,
                                      bool isFloat) const {
  return isFloat && !hasFloatVectors
             ? 1
             : std::max<int64_t>(vectorBytes / elementBytes, 1);
}

int64_t TargetDescription::chooseTileBytes(uint64_t asked) const {
  return asked ? std::min<uint64_t>(asked, kMaxBufferBytes)
               : secondLevelCacheBytes * (isGpu ? 1 : threads);
}

bool TargetDescription::canDot(bool isFirstUnsigned,
                               bool isSecondUnsigned) const {
  switch (dots) {
  case DotInstructions::None:
    return false;
  case DotInstructions::X86Pairs:
  case DotInstructions::X86Vnni:
    return isFirstUnsigned != isSecondUnsigned;
  case DotInstructions::ArmDot:
    return isFirstUnsigned == isSecondUnsigned;
  case DotInstructions::ArmMixedDot:
  case DotInstructions::ArmHalves:
  case DotInstructions::TensorCores:
    return true;
  }
  llvm_unreachable("all instructions are handled");
}

Machine Machine::getHost() {
  SmallVector<std::string> features;
  for (const auto &[name, isPresent] : llvm::sys::getHostCPUFeatures()) {
    // With native vectors of bf16, LLVM 22 aborts on some of odd length.
    bool isUsed = isPresent && name != "avx512bf16" && name != "avxneconvert";
    features.push_back((isUsed ? "+" : "-") + name.str());
  }
  llvm::sort(features);
  return {llvm::sys::getProcessTriple(), llvm::sys::getHostCPUName().str(),
          llvm::join(features, ",")};
}

llvm::Expected<Machine> Machine::find(StringRef name) {
  if (name == "host")
    return getHost();
  if (name == "generic")
    return Machine();
  if (name == kGpuName)
    return Machine{kGpuTriple.str(), kGpuName.str(), ""};
  llvm::Expected<Processor> processor = Processor::find("", name);
  if (!processor)
    return processor.takeError();
  return processor->describe();
}

TargetAttr Machine::replaceIn(TargetAttr target) const {
  // An A100 has 40 MB, and an H100 has 50.
  constexpr int64_t kGpuCacheBytes = 32 << 20;
  int64_t cache = target.getL2Cache();
  if (isGpuTriple(triple) != isGpuTriple(target.getTriple()))
    cache = isGpuTriple(triple) ? kGpuCacheBytes
                                : TargetAttr::kSecondLevelCacheBytes;
  return TargetAttr::get(target.getContext(), triple, cpu, features,
                         target.getThreads(), target.getL1Cache(), cache,
                         target.getOptimize());
}
