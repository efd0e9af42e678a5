//===- Bindings.cpp - The extension module exg._native --------------------===//

#include "Bindings.h"

#include "Execution/Program/MachineCode.h"
#include "Execution/Program/Model.h"
#include "exg/Pipelines/Pipelines.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::python;

Session::Session() : context(createContext()) {}

namespace {
/// An action handler that stops a compile once it is abandoned.
class Interrupter : PassInstrumentation {
public:
  Interrupter(MLIRContext &context, const std::atomic<bool> &isAbandoned)
      : context(context) {
    context.registerActionHandler(
        [&](function_ref<void()> perform, const tracing::Action &action) {
          if (isa<CodeGenerationAction>(action) && isAbandoned)
            return;
          // A pass that is skipped would count as a success.
          if (const auto *execution = dyn_cast<PassExecutionAction>(&action);
              execution && isAbandoned)
            signalPassFailure(const_cast<Pass *>(&execution->getPass()));
          perform();
        });
  }
  ~Interrupter() override { context.registerActionHandler(nullptr); }

private:
  MLIRContext &context;
};
} // namespace

std::string Session::collectDiagnostics(function_ref<LogicalResult()> action) {
  if (std::exchange(isChanging, true))
    throw Error("this process was forked while another thread was working on "
                "the module; build or load it again");
  llvm::scope_exit done([&] { isChanging = false; });
  std::string diagnostics;
  llvm::raw_string_ostream os(diagnostics);
  SourceMgrDiagnosticHandler handler(sources, context.get(), os);
  if (failed(action()))
    throw CompileError(StringRef(diagnostics).rtrim().str());
  return diagnostics;
}

std::string Session::perform(function_ref<LogicalResult()> action) {
  std::string diagnostics;
  turns.take([&](Signals &) { diagnostics = collectDiagnostics(action); });
  return diagnostics;
}

std::string Session::performAside(std::function<LogicalResult()> action) {
  auto diagnostics = std::make_shared<std::string>();
  turns.takeAside([this, diagnostics, action = std::move(action)](
                      const std::atomic<bool> &isAbandoned) {
    Interrupter interrupter(*context, isAbandoned);
    *diagnostics = collectDiagnostics(action);
  });
  return *diagnostics;
}

bool Buffer::acquire(nb::handle object) {
  PyBuffer_Release(&view);
  // Without asking for the format, this also works for bf16.
  if (PyObject_GetBuffer(object.ptr(), &view, PyBUF_C_CONTIGUOUS) == 0)
    return true;
  PyErr_Clear();
  return false;
}

void Buffer::require(nb::handle object, std::optional<int64_t> bytes,
                     bool isWritten) {
  if (!acquire(object) || view.len != bytes.value_or(view.len) ||
      (isWritten && view.readonly))
    throw nb::value_error("expected a contiguous array of the right size");
}

nb::str python::toText(StringRef text) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(text.data(), text.size(), "replace"));
}

[[noreturn]] static void raiseOSError(std::error_code error) {
  errno = error.value();
  PyErr_SetFromErrno(PyExc_OSError);
  throw nb::python_error();
}

void python::writeToFile(int descriptor,
                         function_ref<void(raw_ostream &)> write) {
  llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/false);
  // A stream that ends with an error aborts the process.
  llvm::scope_exit forget([&] {
    os.flush();
    os.clear_error();
  });
  write(os);
  os.flush();
  if (os.has_error())
    raiseOSError(os.error());
}

template <typename Exception>
static nb::handle defineException(nb::module_ &native, const char *name,
                                  nb::handle base) {
  nb::object type = nb::steal(PyErr_NewException(
      ("exg." + std::string(name)).c_str(), base.ptr(), nullptr));
  native.attr(name) = type;
  nb::register_exception_translator(
      [](const std::exception_ptr &thrown, void *raised) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Exception &error) {
          PyErr_SetObject(static_cast<PyObject *>(raised),
                          toText(error.what()).ptr());
        }
      },
      type.ptr());
  return type.release();
}

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_native, native) {
  // Objects that are alive when Python exits are no leak.
  nb::set_leak_warnings(false);
  native.attr("__version__") = EXG_VERSION;
  exg::registerAllPasses();
  Signals::initialize();
  nb::handle error =
      defineException<python::Error>(native, "Error", PyExc_Exception);
  defineException<CompileError>(native, "CompileError", error);
  defineException<UnpredictableError>(native, "UnpredictableError", error);
  bindModule(native);
  bindProgram(native);
}
