//===- Compilation.h - From a model to the LLVM dialect ---------*- C++ -*-===//

#ifndef EXG_EXECUTION_PROGRAM_COMPILATION_H
#define EXG_EXECUTION_PROGRAM_COMPILATION_H

#include "Execution/Program/Entry.h"
#include "Execution/Program/Profile.h"
#include "Report/Report.h"
#include "Target/Target.h"
#include "Transforms/Resources.h"

namespace mlir::exg {

enum class Target : uint8_t { Cpu, Cuda, GpuSim };

/// Takes the name that users know it by.
std::optional<Target> parseTarget(StringRef name);

/// Whether a program may call graphs that have no body.
enum class Externals : uint8_t { Refused, Allowed };

/// A graph without a body, on buffers.
struct External {
  std::string name;
  FunctionType type;
  /// For each argument.
  SmallVector<bool> isWritten;
};

/// What is known of a module that has been lowered.
struct Compilation {
  /// Lowers `module`, for the entries that `options` name or else the default
  /// one. `machine` takes the place of their CPU, and their report is measured,
  /// but not written.
  static FailureOr<Compilation> run(ModuleOp module,
                                    const PipelineOptions &options,
                                    Target target, const Machine &machine,
                                    Externals externals, ContextUse contextUse,
                                    Profile *profile = nullptr);

  /// The sizes that the ABI asks for, which include the seals.
  int64_t getConstantBytes() const;
  int64_t getVariableBytes() const;

  Target target = Target::Cpu;
  Machine machine;
  std::vector<Entry> entries;
  std::vector<Variable> variables;
  std::vector<External> externals;
  MemoryReport report;
  int64_t threads = 1;
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_PROGRAM_COMPILATION_H
