//===- Bindings.cpp - The extension module exg._native --------------------===//

#include "Bindings.h"

#include "Execution/Model.h"
#include "exg/Pipelines/Pipelines.h"
#include "mlir/IR/Diagnostics.h"

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::python;

Session::Session() : context(createContext()) {}

std::string Session::perform(function_ref<LogicalResult()> action) {
  nb::gil_scoped_release released;
  std::scoped_lock lock(mutex);
  std::string diagnostics;
  llvm::raw_string_ostream os(diagnostics);
  SourceMgrDiagnosticHandler handler(sources, context.get(), os);
  if (failed(action()))
    throw CompileError(StringRef(diagnostics).rtrim().str());
  return diagnostics;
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
  exg::registerAllPasses();
  nb::handle error =
      defineException<python::Error>(native, "Error", PyExc_Exception);
  defineException<CompileError>(native, "CompileError", error);
  defineException<UnpredictableError>(native, "UnpredictableError", error);
  bindModule(native);
  bindProgram(native);
}
