//===- Bindings.h - The parts of the extension module -----------*- C++ -*-===//

#ifndef EXG_PYTHON_NATIVE_BINDINGS_H
#define EXG_PYTHON_NATIVE_BINDINGS_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/SourceMgr.h"

#include <mutex>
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

  std::unique_ptr<MLIRContext> context;
  llvm::SourceMgr sources;
  /// Guards the context.
  std::mutex mutex;
};

struct Module {
  std::shared_ptr<Session> session;
  OwningOpRef<ModuleOp> op;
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

void bindModule(nb::module_ &native);
void bindProgram(nb::module_ &native);

} // namespace mlir::exg::python

#endif // EXG_PYTHON_NATIVE_BINDINGS_H
