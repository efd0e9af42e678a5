//===- Program.cpp - Compiling and calling for Python ---------------------===//

#include "BoundProgram.h"
#include "IR/Sizes.h"
#include "mlir/IR/TypeUtilities.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <numeric>

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::python;

namespace {
struct Options {
  SmallVector<llvm::cl::Option *> list() {
    return llvm::to_vector(
        llvm::concat<llvm::cl::Option *>(pipeline.list(), watch.list()));
  }

  PipelineOptions pipeline;
  WatchOptions watch;
};

/// One entry point, with all that a call needs from Python looked up.
class Call {
public:
  Call(BoundProgram &program, size_t entry, std::vector<nb::object> inputTypes,
       std::vector<nb::object> outputTypes, nb::callable convert);

  nb::list operator()(const nb::args &inputs);

private:
  bool tryAcquire(Buffer &buffer, nb::handle input, size_t position) const;
  void separateDonated(MutableArrayRef<Buffer> buffers) const;
  CallSizes measure(ArrayRef<Buffer> inputs);
  nb::object createOutput(nb::handle shape, nb::handle type,
                          int64_t bytes) const;
  nb::list runUntilItFits(const CallSizes &sizes, ArrayRef<Buffer> inputs);

  BoundProgram &bound;
  const Entry &entry;
  std::vector<nb::object> inputTypes, outputTypes;
  /// Those of every call, unless a dimension is open.
  CallSizes staticSizes;
  std::vector<nb::object> staticShapes;
  nb::callable convert;
  nb::object arrayType, makeEmpty;
  nb::str typeName{"dtype"};
};
} // namespace

//===----------------------------------------------------------------------===//
// Programs
//===----------------------------------------------------------------------===//

BoundProgram::BoundProgram(Module &module, const std::string &target,
                           const std::vector<std::string> &entries,
                           const std::vector<std::string> &shapes,
                           const std::vector<std::string> &bounds,
                           const std::vector<std::string> &state,
                           unsigned threads, const Settings &settings,
                           bool consume)
    // The interpreter works on the IR, and so on the context.
    : session(module.session),
      turns(target == "interp" ? &session->turns : &ownTurns) {
  // Members go in reverse, so the program dies before its context.
  struct Work {
    Module module;
    std::unique_ptr<Program> program;
  };
  // Python's objects must not be touched aside.
  llvm::StringMap<std::string> texts;
  for (const auto &[name, value] : settings)
    texts[name].assign(value.c_str(), value.size());
  auto work = std::make_shared<Work>(Work{module, nullptr});
  diagnostics = session->performAside([=] {
    Options options;
    options.pipeline.entries = ArrayRef(entries);
    options.pipeline.shapes = ArrayRef(shapes);
    options.pipeline.bounds = ArrayRef(bounds);
    options.pipeline.state = ArrayRef(state);
    options.pipeline.threads = threads;
    for (llvm::cl::Option *option : options.list())
      if (auto given = texts.find(option->ArgStr);
          given != texts.end() &&
          option->addOccurrence(0, option->ArgStr, given->second))
        return failure();
    work->program = Program::create(
        work->module.op()->clone(), target, options.pipeline, options.watch,
        consume ? ContextUse::Exclusive : ContextUse::Shared);
    return success(work->program != nullptr);
  });
  program = std::move(work->program);
}

void BoundProgram::perform(function_ref<ExgStatus()> action) {
  ExgStatus status = ExgStatusValid;
  std::string failure;
  turns->take([&](Signals &signals) {
    program->setCancellation(
        [](void *data) -> int32_t {
          return static_cast<Signals *>(data)->poll();
        },
        &signals);
    status = action();
    if (status != ExgStatusValid)
      failure = program->getFailure();
  });
  if (status == ExgStatusUnpredictable)
    throw UnpredictableError(failure);
  if (status != ExgStatusValid)
    throw python::Error(failure);
}

CallSizes BoundProgram::measure(const Entry &entry,
                                ArrayRef<ArrayRef<int64_t>> shapes) {
  CallSizes sizes;
  std::optional<std::string> refusal;
  perform([&] {
    if (program->measure(entry, shapes, sizes))
      refusal = program->getFailure();
    return ExgStatusValid;
  });
  if (!refusal)
    return sizes;
  PyErr_SetObject(PyExc_ValueError, toText(*refusal).ptr());
  throw nb::python_error();
}

static nb::list listShape(ArrayRef<int64_t> extents) {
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
    nb::list inputs, results;
    for (auto [place, type] : llvm::enumerate(entry.inputTypes))
      inputs.append(describeAt(type, place, /*isPacked=*/false));
    for (const Result &result : entry.results)
      results.append(describeAt(result.type,
                                entry.inputTypes.size() + result.output,
                                result.isPacked));
    list.append(nb::make_tuple(toText(entry.name), inputs, results));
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
  const MemoryReport *report = bound.program->getReport();
  return report ? printJson(report->toJson()) : nb::none();
}

static nb::object getProfile(BoundProgram &bound) {
  const Profile *profile = bound.program->getProfile();
  if (!profile)
    return nb::none();
  llvm::json::Object figures;
  bound.perform([&] {
    figures = profile->toJson(std::max<int64_t>(bound.numCalls, 1));
    return ExgStatusValid;
  });
  return printJson(std::move(figures));
}

static nb::object formatReport(const BoundProgram &bound, double seconds) {
  const MemoryReport *report = bound.program->getReport();
  if (!report)
    throw nb::value_error("the interpreter has no plan to report");
  std::string text;
  llvm::raw_string_ostream os(text);
  report->write(os, llvm::json::Object{{"compile_seconds", seconds}});
  return toText(text);
}

template <bool IsRead>
static void accessVariable(BoundProgram &bound, size_t position,
                           nb::handle data) {
  const Variable &variable = at(bound.program->getVariables(), position);
  Buffer buffer;
  buffer.require(data, getByteSize(variable.type), /*isWritten=*/IsRead);
  bound.perform([&] {
    return IsRead ? bound.program->read(variable, buffer.view.buf)
                  : bound.program->write(variable, buffer.view.buf);
  });
}

/// In one turn, so that neither Ctrl-C nor a call sees only some of them set.
static void writeVariables(BoundProgram &bound, const nb::list &arrays) {
  ArrayRef<Variable> variables = bound.program->getVariables();
  std::vector<Buffer> buffers(variables.size());
  for (auto [position, variable] : llvm::enumerate(variables))
    buffers[position].require(arrays[position], getByteSize(variable.type),
                              /*isWritten=*/false);
  bound.perform([&] {
    for (auto [variable, buffer] : llvm::zip_equal(variables, buffers))
      if (ExgStatus status = bound.program->write(variable, buffer.view.buf))
        return status;
    return ExgStatusValid;
  });
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

Call::Call(BoundProgram &program, size_t entry,
           std::vector<nb::object> inputTypes,
           std::vector<nb::object> outputTypes, nb::callable convert)
    : bound(program), entry(at(program.program->getEntries(), entry)),
      inputTypes(std::move(inputTypes)), outputTypes(std::move(outputTypes)),
      convert(std::move(convert)) {
  if (this->inputTypes.size() != this->entry.inputTypes.size() ||
      this->outputTypes.size() != this->entry.results.size())
    throw nb::value_error("expected a type for each input and output");
  nb::module_ numpy = nb::module_::import_("numpy");
  arrayType = numpy.attr("ndarray");
  makeEmpty = numpy.attr("empty");
  if (!this->entry.openDims.empty())
    return;
  staticSizes = this->entry.getSizes({}, *this->entry.arenaBytes, {});
  for (RankedTensorType type : this->entry.outputTypes)
    staticShapes.push_back(nb::tuple(listShape(type.getShape())));
}

bool Call::tryAcquire(Buffer &buffer, nb::handle input, size_t position) const {
  if (!input.type().is(arrayType) ||
      !nb::getattr(input, typeName).equal(inputTypes[position]) ||
      !buffer.acquire(input))
    return false;
  const Py_buffer &view = buffer.view;
  RankedTensorType type = entry.inputTypes[position];
  // NumPy takes any nonzero byte as true; compiled code reads only the low bit.
  if (type.getElementType().isInteger(1) &&
      std::reduce(static_cast<const uint8_t *>(view.buf),
                  static_cast<const uint8_t *>(view.buf) + view.len, uint8_t{0},
                  std::bit_or<uint8_t>()) > 1)
    return false;
  return succeeded(verifyCompatibleShape(ArrayRef(view.shape, view.ndim),
                                         type.getShape())) &&
         view.itemsize == getElementBytes(type.getElementType()) &&
         (view.len == 0 ||
          reinterpret_cast<uintptr_t>(view.buf) %
                  getElementBytes(getPartType(type.getElementType())) ==
              0);
}

static bool overlap(const Py_buffer &a, const Py_buffer &b) {
  auto first = reinterpret_cast<uintptr_t>(a.buf),
       second = reinterpret_cast<uintptr_t>(b.buf);
  return first < second + b.len && second < first + a.len;
}

void Call::separateDonated(MutableArrayRef<Buffer> buffers) const {
  for (size_t position : llvm::seq(buffers.size())) {
    Py_buffer &view = buffers[position].view;
    auto overlaps = [&](const Buffer &other) {
      return &other.view != &view && overlap(other.view, view);
    };
    if (entry.isDonated[position] &&
        (view.readonly || llvm::any_of(buffers, overlaps)))
      buffers[position].require(nb::handle(view.obj).attr("copy")(), view.len,
                                /*isWritten=*/true);
  }
}

CallSizes Call::measure(ArrayRef<Buffer> inputs) {
  return bound.measure(
      entry, llvm::map_to_vector(inputs, [](const Buffer &input) {
        return ArrayRef<int64_t>(input.view.shape, input.view.ndim);
      }));
}

static SmallVector<void *, 16> getAddresses(ArrayRef<Buffer> buffers) {
  return llvm::map_to_vector<16>(
      buffers, [](const Buffer &buffer) { return buffer.view.buf; });
}

nb::list Call::runUntilItFits(const CallSizes &sizes, ArrayRef<Buffer> inputs) {
  std::vector<Array> results;
  bound.perform([&] {
    ++bound.numCalls;
    return bound.program->runUntilItFits(entry, sizes, getAddresses(inputs),
                                         results);
  });
  // Copies, so that no array holds on to the memory of its capacity.
  nb::list outputs;
  for (auto [result, type] : llvm::zip_equal(results, outputTypes)) {
    nb::object output = makeEmpty(listShape(result.type.getShape()), type);
    Buffer buffer;
    buffer.require(output, result.getBytes().size(), /*isWritten=*/true);
    llvm::copy(result.getBytes(), static_cast<char *>(buffer.view.buf));
    outputs.append(output);
  }
  return outputs;
}

/// NumPy aligns to 16 bytes, so that each store of a wide vector would span two
/// cache lines.
nb::object Call::createOutput(nb::handle shape, nb::handle type,
                              int64_t bytes) const {
  constexpr int64_t kLeastBytesToAlign = 32 << 10;
  if (bytes < kLeastBytesToAlign)
    return makeEmpty(shape, type);
  nb::object storage = makeEmpty(bytes + kStorageAlignment, "uint8");
  Buffer buffer;
  buffer.require(storage, bytes + kStorageAlignment, /*isWritten=*/true);
  return arrayType(shape, type, storage,
                   llvm::offsetToAlignedAddr(buffer.view.buf,
                                             llvm::Align(kStorageAlignment)));
}

nb::list Call::operator()(const nb::args &inputs) {
  size_t numInputs = inputTypes.size();
  if (inputs.size() != numInputs)
    throw nb::type_error(("'" + entry.name + "' takes " + Twine(numInputs) +
                          (numInputs == 1 ? " input" : " inputs") +
                          ", but got " + Twine(inputs.size()))
                             .str()
                             .c_str());
  std::vector<Buffer> buffers(numInputs + outputTypes.size());
  for (size_t position : llvm::seq(numInputs))
    if (!tryAcquire(buffers[position], inputs[position], position) &&
        !tryAcquire(buffers[position], convert(position, inputs[position]),
                    position))
      throw nb::value_error(
          "an input was not converted to the array that it must be");
  bool isOpen = !entry.openDims.empty();
  CallSizes openSizes =
      isOpen ? measure(ArrayRef(buffers).take_front(numInputs)) : CallSizes();
  const CallSizes &sizes = isOpen ? openSizes : staticSizes;
  separateDonated(MutableArrayRef(buffers).take_front(numInputs));
  if (entry.dependsOnData())
    return runUntilItFits(sizes, ArrayRef(buffers).take_front(numInputs));

  nb::list outputs;
  for (auto [position, type] : llvm::enumerate(outputTypes)) {
    size_t place = numInputs + position;
    nb::object output = createOutput(isOpen ? listShape(sizes.shapes[place])
                                            : staticShapes[position],
                                     type, sizes.bytes[place]);
    buffers[place].require(output, sizes.bytes[place], /*isWritten=*/true);
    outputs.append(output);
  }
  SmallVector<void *, 16> addresses = getAddresses(buffers);
  bound.perform([&] {
    ++bound.numCalls;
    return bound.program->run(entry, sizes,
                              ArrayRef(addresses).take_front(numInputs),
                              ArrayRef(addresses).drop_front(numInputs));
  });
  return outputs;
}

void python::bindProgram(nb::module_ &native) {
  using namespace nb::literals;
  native.def("list_options", listOptions);
  nb::class_<BoundProgram> program(native, "Program");
  bindDeviceCalls(native, program);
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
      .def("format_report", formatReport, "compile_seconds"_a)
      .def_prop_ro("entries", listEntries)
      .def_prop_ro("variables", listVariables)
      .def("read_variable", accessVariable<true>, "position"_a, "data"_a)
      .def("write_variable", accessVariable<false>, "position"_a, "data"_a)
      .def("write_variables", writeVariables, "arrays"_a)
      .def("reset_variables",
           [](BoundProgram &bound) {
             bound.perform([&] { return bound.program->resetVariables(); });
           })
      .def("check_variables", [](BoundProgram &bound) {
        bound.perform([&] { return bound.program->checkVariables(); });
      });
  nb::class_<Call>(native, "Call")
      .def(nb::init<BoundProgram &, size_t, std::vector<nb::object>,
                    std::vector<nb::object>, nb::callable>(),
           "program"_a, "entry"_a, "input_types"_a, "output_types"_a,
           "convert"_a, nb::keep_alive<1, 2>())
      .def("__call__", &Call::operator());
}
