//===- Saving.cpp - Saving, loading and copying programs ------------------===//

#include "BoundProgram.h"
#include "Execution/JIT/CompiledProgram.h"
#include "Execution/Saved/SavedProgram.h"

#include <nanobind/stl/unique_ptr.h>

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::python;

static void save(BoundProgram &bound, bool hasDefault, raw_ostream &os) {
  bound.perform([&](Program &own) {
    llvm::Error error = saveProgram(own, hasDefault, os);
    return error ? own.fail(ExgStatusError, toString(std::move(error)))
                 : ExgStatusValid;
  });
}

/// Returns the program, and whether it has a default entry.
template <typename Source>
static nb::tuple load(Source source) {
  auto session = std::make_shared<Session>();
  LoadedProgram loaded;
  session->perform([&] {
    loaded = unwrap(loadProgram(source, session->context.get()));
    return success();
  });
  return nb::make_tuple(
      std::make_unique<BoundProgram>(session, std::move(loaded.program)),
      loaded.hasDefault);
}

static nb::tuple loadBytes(const nb::bytes &bytes) {
  return load(StringRef(bytes.c_str(), bytes.size()));
}

static std::unique_ptr<BoundProgram> copy(BoundProgram &bound) {
  CompiledProgram *compiled = bound.program->getCompiled();
  if (!compiled)
    throw python::Error("the interpreter has no code to share");
  std::unique_ptr<CompiledProgram> sibling = unwrap(compiled->startSibling());
  bound.perform([&](Program &own) {
    VariableValues values;
    if (ExgStatus status = own.getCompiled()->readAll(values))
      return status;
    ExgStatus status = sibling->writeAll(values);
    return status ? own.fail(status, sibling->getFailure()) : status;
  });
  return std::make_unique<BoundProgram>(bound.session, std::move(sibling));
}

void python::bindSaving(nb::class_<BoundProgram> &program) {
  using namespace nb::literals;
  program.def("copy", copy)
      .def_static("load", load<int>, "descriptor"_a)
      .def_static("deserialize", loadBytes, "saved"_a)
      .def(
          "save",
          [](BoundProgram &bound, int descriptor, bool hasDefault) {
            writeToFile(descriptor,
                        [&](raw_ostream &os) { save(bound, hasDefault, os); });
          },
          "descriptor"_a, "has_default"_a)
      .def(
          "serialize",
          [](BoundProgram &bound, bool hasDefault) {
            std::string bytes;
            llvm::raw_string_ostream os(bytes);
            save(bound, hasDefault, os);
            return nb::bytes(bytes.data(), bytes.size());
          },
          "has_default"_a);
}
