//===- Processor.h - The CPU that a library is compiled for -----*- C++ -*-===//
//
// Code uses only the extensions that it can test for at run time, so a library
// never meets an illegal instruction on a CPU that it has accepted. That is on
// x86-64 and AArch64. Other architectures cannot be asked in user mode, so
// their code uses all that the named CPU has.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TARGET_PROCESSOR_H
#define EXG_TARGET_PROCESSOR_H

#include "Target/Target.h"
#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::exg {

/// An extension of the instruction set, and the bit that shows it.
struct Extension {
  /// On x86-64, a result of `cpuid`; on AArch64, one of Linux's `AT_HWCAP`s.
  struct Word {
    uint32_t leaf, subleaf, position;
  };

  StringLiteral name;
  Word word;
  unsigned bit;
};

struct Processor {
  /// An empty `triple` is this machine's. `cpu` is a name of LLVM's, "generic"
  /// or "host"; by default the host if that has the triple, and else generic.
  static llvm::Expected<Processor> find(StringRef triple, StringRef cpu);

  bool isNative() const;
  /// Returns the CPU that code needs besides `extensions`.
  StringRef getBaseline() const {
    return triple.isX86() ? "x86-64"
                          : (triple.isAArch64() ? "generic" : StringRef(cpu));
  }
  /// Returns the processor with no features but its `extensions` and `traits`.
  Machine describe() const;

  llvm::Triple triple;
  std::string cpu;
  SmallVector<Extension, 0> extensions;
  /// The features that matter to exg, and cannot be tested.
  SmallVector<StringRef> traits;
  std::unique_ptr<llvm::TargetMachine> machine;
};

/// Returns the machine for code that runs in this process. `cpu` may be empty,
/// for the host. Fails if the host lacks an extension of it.
llvm::Expected<Machine> findLocalMachine(StringRef cpu);

/// Fails unless this process can run code that was made for `machine`.
llvm::Error checkRunsHere(const Machine &machine);

} // namespace mlir::exg

#endif // EXG_TARGET_PROCESSOR_H
