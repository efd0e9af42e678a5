//===- Program.cpp - What Python sees of a program ------------------------===//

#include "BoundProgram.h"
#include "IR/Sizes.h"
#include "Support/CpuCount.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::python;

nb::list python::listShape(ArrayRef<int64_t> extents) {
  nb::list shape;
  for (int64_t extent : extents)
    shape.append(extent);
  return shape;
}

nb::tuple python::describe(RankedTensorType type,
                           function_ref<StringRef(size_t)> getName) {
  std::string element;
  llvm::raw_string_ostream(element) << type.getElementType();
  nb::list shape = listShape(type.getShape());
  for (size_t dim : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dim))
      shape[dim] = toText(getName(dim));
  return nb::make_tuple(element, shape);
}

static nb::list listEntries(const BoundProgram &bound) {
  nb::list list;
  for (const Entry &entry : bound.program->getEntries()) {
    auto describeAt = [&](RankedTensorType type, size_t place, bool isPacked) {
      return describe(type, [&](size_t dim) -> StringRef {
        std::optional<unsigned> open =
            isPacked ? std::nullopt : entry.dims[place][dim];
        return open ? StringRef(entry.openDims[*open].name) : "?";
      });
    };
    nb::list inputs, results, inputNames, resultNames;
    for (const std::string &name : entry.inputNames)
      inputNames.append(toText(name));
    for (auto [place, type] : llvm::enumerate(entry.inputTypes))
      inputs.append(describeAt(type, place, /*isPacked=*/false));
    for (const Result &result : entry.results) {
      results.append(describeAt(result.type,
                                entry.inputTypes.size() + result.output,
                                result.isPacked));
      resultNames.append(toText(entry.outputNames[result.output]));
    }
    list.append(nb::make_tuple(toText(entry.name), inputs, results, inputNames,
                               resultNames));
  }
  return list;
}

static nb::list listVariables(const BoundProgram &bound) {
  nb::list list;
  for (const Variable &variable : bound.program->getVariables()) {
    nb::list lengthsOf;
    for (const auto &[name, dim] : variable.lengthsOf)
      lengthsOf.append(nb::make_tuple(toText(name), dim));
    list.append(nb::make_tuple(toText(variable.name), describe(variable.type),
                               lengthsOf));
  }
  return list;
}

static nb::list listOptions() {
  Options options;
  nb::list list;
  for (llvm::cl::Option *option : options.list())
    list.append(nb::make_tuple(toText(option->ArgStr), toText(option->ValueStr),
                               toText(option->HelpStr)));
  return list;
}

static nb::object printJson(const llvm::json::Value &value) {
  return toText(llvm::formatv("{0}", value).str());
}

static nb::object getReport(const BoundProgram &bound) {
  const MemoryReport *report = bound.latest->getReport();
  return report ? printJson(report->toJson()) : nb::none();
}

static nb::object getProfile(BoundProgram &bound) {
  const Profile *profile = bound.program->getProfile();
  if (!profile)
    return nb::none();
  llvm::json::Object figures;
  bound.perform([&](Program &) {
    figures = profile->toJson(std::max<int64_t>(bound.numCalls, 1));
    return ExgStatusValid;
  });
  return printJson(std::move(figures));
}

static nb::object formatReport(const BoundProgram &bound, const nb::bytes &name,
                               double seconds) {
  const MemoryReport *report = bound.latest->getReport();
  if (!report)
    throw nb::value_error("the interpreter has no plan to report");
  std::string text;
  llvm::raw_string_ostream os(text);
  report->write(os, MemoryReport::findForm({name.c_str(), name.size()}),
                llvm::json::Object{{"compile_seconds", seconds}});
  return toText(text);
}

template <bool IsRead>
static void accessVariable(BoundProgram &bound, size_t position,
                           nb::handle data) {
  const Variable &variable = at(bound.program->getVariables(), position);
  Buffer buffer;
  buffer.require(data, getByteSize(variable.type), /*isWritten=*/IsRead);
  bound.perform([&](Program &own) {
    return IsRead ? own.read(variable, buffer.view.buf)
                  : own.write(variable, buffer.view.buf);
  });
}

/// In one turn, so that neither Ctrl-C nor a call sees only some of them set.
static void writeVariables(BoundProgram &bound, const nb::list &arrays) {
  ArrayRef<Variable> variables = bound.program->getVariables();
  std::vector<Buffer> buffers(variables.size());
  for (auto [position, variable] : llvm::enumerate(variables))
    buffers[position].require(arrays[position], getByteSize(variable.type),
                              /*isWritten=*/false);
  bound.perform([&](Program &own) {
    for (auto [variable, buffer] : llvm::zip_equal(variables, buffers))
      if (ExgStatus status = own.write(variable, buffer.view.buf))
        return status;
    return ExgStatusValid;
  });
}

void python::bindProgram(nb::module_ &native) {
  using namespace nb::literals;
  native.def("list_options", listOptions);
  native.def("count_usable_cpus", countUsableCpus);
  nb::class_<BoundProgram> program(native, "Program");
  bindCall(native);
  bindDeviceCalls(native, program);
  bindSaving(program);
  program
      .def(nb::init<Module &, const std::string &,
                    const std::vector<std::string> &,
                    const std::vector<std::string> &,
                    const std::vector<std::string> &,
                    const std::vector<std::string> &, unsigned,
                    const Settings &, bool>(),
           "module"_a, "target"_a, "entries"_a, "shapes"_a, "bounds"_a,
           "state"_a, "threads"_a, "settings"_a, "consume"_a)
      .def_prop_ro(
          "diagnostics",
          [](const BoundProgram &bound) { return toText(bound.diagnostics); })
      .def_prop_ro("report", getReport)
      .def_prop_ro("profile", getProfile)
      .def("format_report", formatReport, "name"_a, "compile_seconds"_a)
      .def_prop_ro("entries", listEntries)
      .def_prop_ro("variables", listVariables)
      .def("read_variable", accessVariable<true>, "position"_a, "data"_a)
      .def("write_variable", accessVariable<false>, "position"_a, "data"_a)
      .def("write_variables", writeVariables, "arrays"_a)
      .def("reset_variables",
           [](BoundProgram &bound) {
             bound.perform([&](Program &own) { return own.resetVariables(); });
           })
      .def("check_variables", [](BoundProgram &bound) {
        bound.perform([&](Program &own) { return own.checkVariables(); });
      });
}
