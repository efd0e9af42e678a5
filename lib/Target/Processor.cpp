//===- Processor.cpp - The CPU that a library is compiled for -------------===//

#include "Target/Processor.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/ARMTargetParser.h"
#include "llvm/TargetParser/SubtargetFeature.h"

using namespace mlir;
using namespace mlir::exg;
using llvm::createStringError;

static constexpr Extension::Word kBasic{1, 0, 2}, kExtended{0x80000001, 0, 2},
    kSevenB{7, 0, 1}, kSevenC{7, 0, 2}, kSevenD{7, 0, 3}, kSevenOneA{7, 1, 0};
/// Each comes after those that show whether its leaf exists.
static constexpr Extension kX86Extensions[] = {
    {"sse3", kBasic, 0},         {"ssse3", kBasic, 9},
    {"sse4.1", kBasic, 19},      {"sse4.2", kBasic, 20},
    {"popcnt", kBasic, 23},      {"avx", kBasic, 28},
    {"f16c", kBasic, 29},        {"fma", kBasic, 12},
    {"lzcnt", kExtended, 5},     {"avx2", kSevenB, 5},
    {"bmi", kSevenB, 3},         {"bmi2", kSevenB, 8},
    {"avx512f", kSevenB, 16},    {"avx512dq", kSevenB, 17},
    {"avx512cd", kSevenB, 28},   {"avx512bw", kSevenB, 30},
    {"avx512vl", kSevenB, 31},   {"avx512vnni", kSevenC, 11},
    {"avx512fp16", kSevenD, 23}, {"avxvnni", kSevenOneA, 4}};

static constexpr Extension::Word kHardware{16, 0, 0}, kHardware2{26, 0, 0};
static constexpr Extension kAArch64Extensions[] = {{"fullfp16", kHardware, 10},
                                                   {"dotprod", kHardware, 20},
                                                   {"i8mm", kHardware2, 13}};

static ArrayRef<Extension> getTestableExtensions(const llvm::Triple &triple) {
  if (triple.isX86())
    return kX86Extensions;
  return triple.isAArch64() && triple.isOSLinux() ? ArrayRef(kAArch64Extensions)
                                                  : ArrayRef<Extension>();
}

static bool isSupported(const llvm::Triple &triple) {
  using llvm::Triple;
  if (triple.getArch() == Triple::wasm32)
    return triple.isOSBinFormatWasm();
  if (triple.getArch() == Triple::arm || triple.getArch() == Triple::thumb)
    return triple.isOSBinFormatELF() &&
           llvm::ARM::parseArchVersion(triple.getArchName()) >= 7;
  if (triple.getArch() == Triple::riscv32 ||
      triple.getArch() == Triple::riscv64)
    return triple.isOSBinFormatELF();
  return (triple.getArch() == Triple::x86_64 ||
          triple.getArch() == Triple::aarch64) &&
         !triple.isX32() && triple.getEnvironment() != Triple::GNUILP32 &&
         (triple.isOSBinFormatELF() || triple.isOSBinFormatMachO() ||
          triple.isOSBinFormatCOFF());
}

/// Returns the plainest CPU that is in common use, and what it has beyond
/// LLVM's idea of it.
static std::pair<StringRef, SmallVector<StringRef>>
getGenericCpu(const llvm::Triple &triple) {
  if (triple.isRISCV()) {
    SmallVector<StringRef> features = {"m", "a", "c"};
    if (triple.isOSLinux())
      features.append({"f", "d"});
    return {triple.isArch32Bit() ? "generic-rv32" : "generic-rv64", features};
  }
  if (triple.isWasm())
    return {"generic", {"simd128"}};
  if (triple.isArmMClass())
    return {llvm::ARM::getARMCPUForArch(triple), {}};
  return {triple.isX86() ? "x86-64" : "generic", {}};
}

static SmallVector<StringRef> getTraits(const llvm::Triple &triple) {
  if (triple.isARM() || triple.isThumb())
    return {"dsp", "mve"};
  if (triple.isRISCV())
    return {"v"};
  if (triple.isWasm())
    return {"simd128"};
  return {};
}

static void adjustForArm(Processor &processor) {
  namespace ARM = llvm::ARM;
  // LLVM leaves it to a front end to turn on the usual unit.
  ARM::FPUKind unit = ARM::getDefaultFPU(
      processor.cpu, ARM::parseArch(processor.triple.getArchName()));
  if (ARM::getFPUNeonSupportLevel(unit) != ARM::NeonSupportLevel::None)
    processor.traits.push_back("neon");
  // A microcontroller may lack the unit, or leave it off.
  if (processor.triple.isArmMClass() && !processor.triple.isHardFloatABI()) {
    llvm::erase(processor.traits, "mve");
    processor.traits.push_back("soft-float");
  }
  // With native `f16`, LLVM 22 aborts on some loads, and calls helpers that
  // libgcc lacks.
  processor.traits.push_back("-fullfp16");
}

static bool isNativeTriple(const llvm::Triple &triple) {
  llvm::Triple host(Machine::getHost().triple);
  return triple.getArch() == host.getArch() && triple.getOS() == host.getOS();
}

bool Processor::isNative() const { return isNativeTriple(triple); }

Machine Processor::describe() const {
  llvm::SubtargetFeatures features;
  for (const Extension &extension : extensions)
    features.AddFeature(extension.name);
  for (StringRef trait : traits)
    features.AddFeature(trait);
  return {triple.str(), cpu, features.getString()};
}

llvm::Expected<Processor> Processor::find(StringRef tripleName, StringRef cpu) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();

  Machine host = Machine::getHost();
  Processor processor;
  llvm::Triple &triple = processor.triple;
  triple = llvm::Triple(llvm::Triple::normalize(
      tripleName.empty() ? StringRef(host.triple) : tripleName));
  std::string problem;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!target || !isSupported(triple))
    return createStringError(
        "cannot compile for '" + tripleName +
        "'; use a triple for x86_64, aarch64, Arm from v7 on, riscv32, riscv64 "
        "or wasm32, such as aarch64-linux-gnu or thumbv7em-none-eabi");

  std::string present;
  processor.cpu = cpu;
  if (cpu == "host" || (cpu.empty() && tripleName.empty())) {
    if (!processor.isNative())
      return createStringError("this machine is no " + triple.str() +
                               "; name a CPU");
    processor.cpu = host.cpu;
    present = host.features;
  } else if (cpu.empty() || cpu == "generic") {
    std::tie(processor.cpu, processor.traits) = getGenericCpu(triple);
  }
  auto describe = [&](StringRef name) {
    return std::unique_ptr<llvm::MCSubtargetInfo>(
        target->createMCSubtargetInfo(triple, name, present));
  };
  if (!describe("")->isCPUStringValid(processor.cpu))
    return createStringError(
        "'" + cpu + "' is no CPU of " + triple.getArchName() +
        "; use host, generic or a name that 'llc -mcpu=help' lists");
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget = describe(processor.cpu);
  for (const Extension &extension : getTestableExtensions(triple))
    if (subtarget->checkFeatures(("+" + extension.name).str()))
      processor.extensions.push_back(extension);

  for (StringRef trait : getTraits(triple))
    if (subtarget->checkFeatures(("+" + trait).str()))
      processor.traits.push_back(trait);

  if (triple.isARM() || triple.isThumb())
    adjustForArm(processor);

  // Firmware is linked at fixed addresses, on RISC-V often beyond 2 GiB.
  bool isFirmware =
      triple.isOSUnknown() && !triple.isX86() && !triple.isAArch64();
  processor.machine.reset(target->createTargetMachine(
      triple, processor.getBaseline(), processor.describe().features, {},
      isFirmware || triple.isWasm() ? llvm::Reloc::Static : llvm::Reloc::PIC_,
      triple.isRISCV64() ? std::optional(llvm::CodeModel::Medium)
                         : std::nullopt));
  return processor;
}

/// Returns the features of `machine` that the host lacks, as a list in words.
static std::string listMissingFeatures(const Machine &machine) {
  Machine host = Machine::getHost();
  SmallVector<StringRef> missing;
  for (StringRef feature : llvm::split(machine.features, ','))
    if (feature.starts_with("+") &&
        !llvm::is_contained(llvm::split(host.features, ','), feature))
      missing.push_back(feature.drop_front());
  return llvm::join(missing, ", ");
}

llvm::Expected<Machine> exg::findLocalMachine(StringRef cpu) {
  if (cpu.empty() || cpu == "host")
    return Machine::getHost();
  llvm::Expected<Processor> processor = Processor::find("", cpu);
  if (!processor)
    return processor.takeError();
  // The name would allow extensions that have not been tested for.
  Machine machine = processor->describe();
  machine.cpu = processor->getBaseline();
  if (std::string missing = listMissingFeatures(machine); !missing.empty())
    return createStringError("this machine cannot run code for '" + cpu +
                             "': it lacks " + missing);
  return machine;
}

llvm::Error exg::checkRunsHere(const Machine &machine) {
  if (!isNativeTriple(llvm::Triple(machine.triple)))
    return createStringError("the program is for " + machine.triple +
                             ", but this machine is " +
                             Machine::getHost().triple + "; compile it here");
  if (std::string missing = listMissingFeatures(machine); !missing.empty())
    return createStringError("the program is for a CPU with " + missing +
                             ", which this one lacks; compile it here, or set "
                             "'cpu' to one that both can run");
  return llvm::Error::success();
}
