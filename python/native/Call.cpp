//===- Call.cpp - Calling an entry point with NumPy arrays ----------------===//

#include "BoundProgram.h"
#include "IR/Sizes.h"
#include "mlir/IR/TypeUtilities.h"

#include <nanobind/stl/vector.h>
#include <numeric>

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::python;

namespace {
/// One entry point, with all that a call needs from Python looked up.
class Call {
public:
  Call(BoundProgram &program, size_t entry, std::vector<nb::object> inputTypes,
       std::vector<nb::object> outputTypes, nb::callable convert);

  nb::list operator()(const nb::args &inputs) { return run(inputs, nullptr); }
  /// `out` has an array, or None, for each result.
  nb::list writeInto(const nb::list &out, const nb::args &inputs) {
    if (out.size() != outputTypes.size())
      throw nb::value_error("expected an array or None for each result");
    return run(inputs, &out);
  }

private:
  nb::list run(const nb::args &inputs, const nb::list *out);
  /// Whether `array` is a dense and aligned array of `dtype` that fits `type`.
  bool tryAcquire(Buffer &buffer, nb::handle array, nb::handle dtype,
                  RankedTensorType type) const;
  bool tryAcquireInput(Buffer &buffer, nb::handle input, size_t position) const;
  void acquireGiven(MutableArrayRef<Buffer> results, size_t position,
                    nb::handle array, const CallSizes &sizes) const;
  void separateInputs(MutableArrayRef<Buffer> inputs,
                      ArrayRef<Buffer> results) const;
  CallSizes measure(ArrayRef<Buffer> inputs);
  nb::object createOutput(nb::handle shape, nb::handle type,
                          int64_t bytes) const;
  nb::list runUntilItFits(const CallSizes &sizes, ArrayRef<Buffer> inputs,
                          MutableArrayRef<Buffer> results);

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

bool Call::tryAcquire(Buffer &buffer, nb::handle array, nb::handle dtype,
                      RankedTensorType type) const {
  if (!nb::getattr(array, typeName).equal(dtype) || !buffer.acquire(array))
    return false;
  const Py_buffer &view = buffer.view;
  return succeeded(verifyCompatibleShape(ArrayRef(view.shape, view.ndim),
                                         type.getShape())) &&
         view.itemsize == getElementBytes(type.getElementType()) &&
         (view.len == 0 ||
          reinterpret_cast<uintptr_t>(view.buf) %
                  getElementBytes(getPartType(type.getElementType())) ==
              0);
}

bool Call::tryAcquireInput(Buffer &buffer, nb::handle input,
                           size_t position) const {
  RankedTensorType type = entry.inputTypes[position];
  if (!input.type().is(arrayType) ||
      !tryAcquire(buffer, input, inputTypes[position], type))
    return false;
  // NumPy takes any nonzero byte as true; compiled code reads only the low bit.
  const auto *bytes = static_cast<const uint8_t *>(buffer.view.buf);
  return !type.getElementType().isInteger(1) ||
         std::reduce(bytes, bytes + buffer.view.len, uint8_t{0},
                     std::bit_or<uint8_t>()) <= 1;
}

static bool overlap(const Py_buffer &a, const Py_buffer &b) {
  auto first = reinterpret_cast<uintptr_t>(a.buf),
       second = reinterpret_cast<uintptr_t>(b.buf);
  return first < second + b.len && second < first + a.len;
}

static bool overlapsAnother(const Buffer &buffer, ArrayRef<Buffer> others) {
  return llvm::any_of(others, [&](const Buffer &other) {
    return &other != &buffer && overlap(other.view, buffer.view);
  });
}

void Call::acquireGiven(MutableArrayRef<Buffer> results, size_t position,
                        nb::handle array, const CallSizes &sizes) const {
  auto refuse = [&](const Twine &cause) {
    throw nb::value_error(
        ("the 'out' of result " + Twine(position) + " " + cause).str().c_str());
  };
  const Result &result = entry.results[position];
  if (result.isPacked)
    refuse("must be None, since its shape depends on data");
  ArrayRef<int64_t> shape = sizes.shapes[inputTypes.size() + result.output];
  Buffer &buffer = results[position];
  if (!nb::isinstance(array, arrayType) ||
      !tryAcquire(buffer, array, outputTypes[position], result.type) ||
      buffer.view.readonly ||
      shape != ArrayRef(buffer.view.shape, buffer.view.ndim))
    refuse(Twine("must be a writable, contiguous and aligned NumPy array of ") +
           nb::str(outputTypes[position]).c_str() + " with the shape " +
           nb::repr(nb::tuple(listShape(shape))).c_str());
  if (overlapsAnother(buffer, results))
    refuse("overlaps that of another result");
}

/// Copies each input that a write would otherwise reach by mistake.
void Call::separateInputs(MutableArrayRef<Buffer> inputs,
                          ArrayRef<Buffer> results) const {
  for (auto [input, isDonated] : llvm::zip_equal(inputs, entry.isDonated))
    if (overlapsAnother(input, results) ||
        (isDonated && (input.view.readonly || overlapsAnother(input, inputs))))
      input.require(nb::handle(input.view.obj).attr("copy")(), input.view.len,
                    /*isWritten=*/true);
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

nb::list Call::runUntilItFits(const CallSizes &sizes, ArrayRef<Buffer> inputs,
                              MutableArrayRef<Buffer> results) {
  std::vector<Array> arrays;
  bound.call([&](Program &program) {
    return program.runUntilItFits(entry, sizes, getAddresses(inputs), arrays);
  });
  // Copies, so that no array holds on to the memory of its capacity.
  nb::list outputs;
  for (auto [array, type, buffer] :
       llvm::zip_equal(arrays, outputTypes, results)) {
    if (!buffer.view.obj)
      buffer.require(makeEmpty(listShape(array.shape), type),
                     array.getBytes().size(), /*isWritten=*/true);
    llvm::copy(array.getBytes(), static_cast<char *>(buffer.view.buf));
    outputs.append(nb::handle(buffer.view.obj));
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

nb::list Call::run(const nb::args &inputs, const nb::list *out) {
  size_t numInputs = inputTypes.size();
  if (inputs.size() != numInputs)
    throw nb::type_error(("'" + entry.name + "' takes " + Twine(numInputs) +
                          (numInputs == 1 ? " input" : " inputs") +
                          ", but got " + Twine(inputs.size()))
                             .str()
                             .c_str());
  std::vector<Buffer> buffers(numInputs + outputTypes.size());
  for (size_t position : llvm::seq(numInputs))
    if (!tryAcquireInput(buffers[position], inputs[position], position) &&
        !tryAcquireInput(buffers[position], convert(position, inputs[position]),
                         position))
      throw nb::value_error(
          "an input was not converted to the array that it must be");
  auto inputBuffers = MutableArrayRef(buffers).take_front(numInputs);
  auto results = MutableArrayRef(buffers).drop_front(numInputs);
  bool isOpen = !entry.openDims.empty();
  CallSizes openSizes = isOpen ? measure(inputBuffers) : CallSizes();
  const CallSizes &sizes = isOpen ? openSizes : staticSizes;
  for (size_t position : llvm::seq(out ? results.size() : 0))
    if (nb::object array = (*out)[position]; !array.is_none())
      acquireGiven(results, position, array, sizes);
  separateInputs(inputBuffers, out ? results : MutableArrayRef<Buffer>());
  if (entry.dependsOnData())
    return runUntilItFits(sizes, inputBuffers, results);

  nb::list outputs;
  for (auto [position, type, buffer] : llvm::enumerate(outputTypes, results)) {
    size_t place = numInputs + position;
    if (!buffer.view.obj)
      buffer.require(createOutput(isOpen ? listShape(sizes.shapes[place])
                                         : staticShapes[position],
                                  type, sizes.bytes[place]),
                     sizes.bytes[place], /*isWritten=*/true);
    outputs.append(nb::handle(buffer.view.obj));
  }
  bound.call([&](Program &program) {
    return program.run(entry, sizes, getAddresses(inputBuffers),
                       getAddresses(results));
  });
  return outputs;
}

void python::bindCall(nb::module_ &native) {
  using namespace nb::literals;
  nb::class_<Call>(native, "Call")
      .def(nb::init<BoundProgram &, size_t, std::vector<nb::object>,
                    std::vector<nb::object>, nb::callable>(),
           "program"_a, "entry"_a, "input_types"_a, "output_types"_a,
           "convert"_a, nb::keep_alive<1, 2>())
      .def("__call__", &Call::operator())
      .def("write_into", &Call::writeInto);
}
