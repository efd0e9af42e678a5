//===- Bindings.h - The parts of the extension module -----------*- C++ -*-===//

#ifndef EXG_PYTHON_NATIVE_BINDINGS_H
#define EXG_PYTHON_NATIVE_BINDINGS_H

#include "Turns.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/SourceMgr.h"

#include <nanobind/nanobind.h>

namespace mlir::exg::python {

namespace nb = nanobind;

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};
struct CompileError : Error {
  using Error::Error;
};
struct UnpredictableError : Error {
  using Error::Error;
};

/// What a module shares with its clones and its programs.
class Session {
public:
  Session();

  /// Runs `action` without the GIL, and one at a time. Returns its diagnostics,
  /// or throws them if it fails.
  std::string perform(function_ref<LogicalResult()> action);
  /// The same for long work, which Ctrl-C leaves behind. So `action` must own
  /// all that it uses, this session too.
  std::string performAside(std::function<LogicalResult()> action);

  std::unique_ptr<MLIRContext> context;
  llvm::SourceMgr sources;
  /// Guards the context.
  Turns turns;

private:
  /// Needs the turn.
  std::string collectDiagnostics(function_ref<LogicalResult()> action);

  /// Between turns, only the child of a fork can find this set.
  bool isChanging = false;
};

/// A copy refers to the same op.
struct Module {
  explicit Module(std::shared_ptr<Session> session)
      : session(std::move(session)) {}

  OwningOpRef<ModuleOp> &op() const { return *owner; }

  std::shared_ptr<Session> session;

private:
  std::shared_ptr<OwningOpRef<ModuleOp>> owner =
      std::make_shared<OwningOpRef<ModuleOp>>();
};

/// The bytes of an object that exports them, for as long as this lives.
class Buffer {
public:
  Buffer() = default;
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer() { PyBuffer_Release(&view); }

  /// Returns false unless `object` is contiguous.
  bool acquire(nb::handle object);
  /// Throws unless `object` is contiguous, and as asked.
  void require(nb::handle object, std::optional<int64_t> bytes, bool isWritten);

  Py_buffer view{};
};

/// Names and messages come from files, which need not be UTF-8.
nb::str toText(StringRef text);

/// Lets `write` write to a file that Python has opened.
void writeToFile(int descriptor, function_ref<void(raw_ostream &)> write);

/// Returns the element type and the shape. `getName` names what is open.
nb::tuple describe(RankedTensorType type,
                   function_ref<StringRef(size_t)> getName = nullptr);

void bindLinking(nb::class_<Module> &module);
void bindModule(nb::module_ &native);
void bindProgram(nb::module_ &native);

} // namespace mlir::exg::python

#endif // EXG_PYTHON_NATIVE_BINDINGS_H
