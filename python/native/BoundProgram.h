//===- BoundProgram.h - A program that Python holds -------------*- C++ -*-===//

#ifndef EXG_PYTHON_NATIVE_BOUNDPROGRAM_H
#define EXG_PYTHON_NATIVE_BOUNDPROGRAM_H

#include "Bindings.h"
#include "Execution/Program/Program.h"

#include <deque>
#include <map>

namespace mlir::exg::python {

/// The options of the tables by name, with their values as text.
using Settings = std::map<std::string, nb::bytes>;

/// The tables of options that Python offers.
struct Options {
  SmallVector<llvm::cl::Option *> list() {
    return llvm::to_vector(
        llvm::concat<llvm::cl::Option *>(pipeline.list(), watch.list()));
  }

  PipelineOptions pipeline;
  WatchOptions watch;
};

/// All of it but `Caller::program` is guarded by the GIL.
class BoundProgram {
public:
  using Action = function_ref<ExgStatus(Program &)>;

  BoundProgram(std::shared_ptr<Session> session,
               std::unique_ptr<Program> first);
  BoundProgram(Module &module, const std::string &target,
               const std::vector<std::string> &entries,
               const std::vector<std::string> &shapes,
               const std::vector<std::string> &bounds,
               const std::vector<std::string> &state, unsigned threads,
               const Settings &settings, bool consume);
  BoundProgram(const BoundProgram &) = delete;
  BoundProgram &operator=(const BoundProgram &) = delete;

  /// Runs `action` without the GIL, on a program that no other thread is using.
  /// Throws its failure.
  void perform(Action action);
  /// The same for an action that calls an entry.
  void call(Action action);

  /// Raises a `ValueError` if `entry` refuses inputs of these shapes.
  CallSizes measure(const Entry &entry, ArrayRef<ArrayRef<int64_t>> shapes);

  std::shared_ptr<Session> session;
  /// Only for what calls do not change, such as the entries.
  Program *program = nullptr;
  /// Its report has the sizes of the latest call.
  const Program *latest = nullptr;
  std::string diagnostics;
  int64_t numCalls = 0;

private:
  struct Caller {
    std::unique_ptr<Program> program;
    Turns turns = {};
    bool isTaken = false;
  };

  void adopt(std::unique_ptr<Program> first);
  Caller &chooseCaller();
  void performOn(Caller &caller, Action action);

  /// A program that keeps nothing between calls gets a sibling for each thread
  /// that calls it meanwhile. Any other has one caller, and threads take turns.
  std::deque<Caller> callers;
};

/// Returns an element of `list`, or raises an `IndexError`.
template <typename T>
const T &at(ArrayRef<T> list, size_t position) {
  if (position >= list.size())
    throw nb::index_error();
  return list[position];
}

/// Returns the value, or throws the error.
template <typename T>
T unwrap(llvm::Expected<T> expected) {
  if (!expected)
    throw Error(toString(expected.takeError()));
  return std::move(*expected);
}

/// Returns `extents` as Python's integers.
nb::list listShape(ArrayRef<int64_t> extents);

void bindCall(nb::module_ &native);
void bindSaving(nb::class_<BoundProgram> &program);
void bindDeviceCalls(nb::module_ &native, nb::class_<BoundProgram> &program);

} // namespace mlir::exg::python

#endif // EXG_PYTHON_NATIVE_BOUNDPROGRAM_H
