//===- CallSequence.h - Calling each entry point in turn --------*- C++ -*-===//

#ifndef EXG_DRIVER_CALLSEQUENCE_H
#define EXG_DRIVER_CALLSEQUENCE_H

#include "Execution/Program/Program.h"

namespace mlir::exg {

/// One call of each entry of a program, which can be made again and again on
/// the same inputs.
class CallSequence {
public:
  /// Hands `inputs` out to the entries, in order. With `poison`, a program that
  /// reads what it has not written, or writes an input, is likely to be caught.
  static llvm::Expected<CallSequence>
  create(Program &program, ArrayRef<Array> inputs, bool poison);

  /// Must precede each run. It is apart so that it need not be timed.
  void prepare();
  ExgStatus run();
  /// With poison, reports an input that was changed although it is not donated.
  llvm::Error checkInputs() const;

  /// Returns the outputs of the last entry.
  ArrayRef<Array> getOutputs() const { return calls.back().outputs; }

private:
  struct Call {
    const Entry *entry;
    ArrayRef<Array> inputs;
    std::vector<Array> outputs = {};
    /// For each input that may change, what it held at first.
    std::vector<Memory> originals = {};
  };

  CallSequence(Program &program, bool poison)
      : program(&program), poison(poison) {}

  Program *program;
  bool poison;
  std::vector<Call> calls;
};

} // namespace mlir::exg

#endif // EXG_DRIVER_CALLSEQUENCE_H
