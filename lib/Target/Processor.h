//===- Processor.h - The CPU that a library is compiled for -----*- C++ -*-===//
//
// Code uses only the extensions that it can test for at run time, so a library
// never meets an illegal instruction on a CPU that it has accepted.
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
  /// Returns the architecture without any extension.
  StringRef getBaseline() const {
    return triple.isX86() ? "x86-64" : "generic";
  }
  /// Returns the processor with no features but its `extensions`.
  Machine describe() const;

  llvm::Triple triple;
  std::string cpu;
  SmallVector<Extension, 0> extensions;
  std::unique_ptr<llvm::TargetMachine> machine;
};

/// Returns the machine for code that runs in this process. `cpu` may be empty,
/// for the host. Fails if the host lacks an extension of it.
llvm::Expected<Machine> findLocalMachine(StringRef cpu);

} // namespace mlir::exg

#endif // EXG_TARGET_PROCESSOR_H
