//===- CallSequence.h - Calling each entry point in turn --------*- C++ -*-===//

#ifndef EXG_DRIVER_CALLSEQUENCE_H
#define EXG_DRIVER_CALLSEQUENCE_H

#include "Execution/Program/Program.h"

namespace mlir::exg {

/// One call of each of some entries of a program, which can be made again and
/// again on the same inputs.
class CallSequence {
public:
  /// Hands `inputs` out to `entries`, in order. Both must outlive the sequence.
  static llvm::Expected<CallSequence>
  create(Program &program, ArrayRef<Entry> entries, ArrayRef<Array> inputs);

  /// Must precede each run. It is apart so that it need not be timed.
  void prepare();
  ExgStatus run();

  /// Returns the outputs of the last entry.
  ArrayRef<Array> getOutputs() const { return calls.back().outputs; }

private:
  struct Call {
    const Entry *entry;
    ArrayRef<Array> inputs;
    CallSizes sizes = {};
    std::vector<Array> outputs = {};
    /// For each donated input, what it held at first.
    std::vector<Memory> originals = {};
  };

  explicit CallSequence(Program &program) : program(&program) {}

  Program *program;
  SmallVector<Call, 0> calls;
};

} // namespace mlir::exg

#endif // EXG_DRIVER_CALLSEQUENCE_H
