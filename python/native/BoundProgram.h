//===- BoundProgram.h - A program that Python holds -------------*- C++ -*-===//

#ifndef EXG_PYTHON_NATIVE_BOUNDPROGRAM_H
#define EXG_PYTHON_NATIVE_BOUNDPROGRAM_H

#include "Bindings.h"
#include "Execution/Program/Program.h"

#include <map>

namespace mlir::exg::python {

/// The options of the tables by name, with their values as text.
using Settings = std::map<std::string, nb::bytes>;

class BoundProgram {
public:
  BoundProgram(Module &module, const std::string &target,
               const std::vector<std::string> &entries,
               const std::vector<std::string> &shapes,
               const std::vector<std::string> &bounds,
               const std::vector<std::string> &state, unsigned threads,
               const Settings &settings, bool consume);

  /// Runs `action` without the GIL, and one at a time. Throws its failure.
  void perform(function_ref<ExgStatus()> action);

  /// Raises a `ValueError` if `entry` refuses inputs of these shapes.
  CallSizes measure(const Entry &entry, ArrayRef<ArrayRef<int64_t>> shapes);

  std::shared_ptr<Session> session;
  std::unique_ptr<Program> program;
  std::string diagnostics;
  int64_t numCalls = 0;

private:
  Turns ownTurns;
  Turns *turns;
};

/// Returns an element of `list`, or raises an `IndexError`.
template <typename T>
const T &at(ArrayRef<T> list, size_t position) {
  if (position >= list.size())
    throw nb::index_error();
  return list[position];
}

void bindDeviceCalls(nb::module_ &native, nb::class_<BoundProgram> &program);

} // namespace mlir::exg::python

#endif // EXG_PYTHON_NATIVE_BOUNDPROGRAM_H
