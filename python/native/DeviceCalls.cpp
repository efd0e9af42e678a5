//===- DeviceCalls.cpp - Arrays on a GPU, by way of DLPack ----------------===//
//
// nanobind reads and writes the capsules. exg/_device.py checks their types.
//
//===----------------------------------------------------------------------===//

#include "Execution/JIT/DeviceCalls.h"

#include "BoundProgram.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::python;

using Shape = std::vector<int64_t>;
/// DLPack's code for a kind of element, and its bits.
using ElementCode = std::pair<uint8_t, uint8_t>;

namespace {
/// Keeps the array of another library alive.
struct BorrowedArray {
  bool isDense() const;

  nb::ndarray<nb::ro> array;
};

struct OwnedArray {
  nb::object lend(ElementCode element, uintptr_t stream) const;
  void read(nb::handle target) const;

  DeviceArray array;
  int32_t deviceType;
};
} // namespace

/// No other library may take the simulator's addresses for a GPU's.
static int32_t getDeviceType(const DeviceCalls &calls) {
  constexpr int32_t kExtensionDevice = 12;
  return calls.isSimulated() ? kExtensionDevice : nb::device::cuda::value;
}

static DeviceCalls &requireDevice(BoundProgram &bound) {
  if (DeviceCalls *calls = bound.program->getDeviceCalls())
    return *calls;
  throw nb::value_error("the program is not compiled for a GPU");
}

/// Runs `action` without the GIL, and throws its error.
static void check(function_ref<llvm::Error()> action) {
  nb::gil_scoped_release released;
  if (llvm::Error error = action())
    throw python::Error(toString(std::move(error)));
}

bool BorrowedArray::isDense() const {
  int64_t stride = 1;
  for (size_t dim : llvm::reverse(llvm::seq(array.ndim()))) {
    if (array.shape(dim) > 1 && array.stride(dim) != stride)
      return array.size() == 0;
    stride *= array.shape_ptr()[dim];
  }
  return true;
}

nb::object OwnedArray::lend(ElementCode element, uintptr_t stream) const {
  array.block->lendTo(llvm::bit_cast<void *>(stream));
  auto shape = llvm::to_vector_of<size_t>(array.shape);
  return nb::cast(
      nb::ndarray<>(array.block->getAddress(), shape.size(), shape.data(),
                    nb::find(this), /*strides=*/nullptr,
                    {element.first, element.second, /*lanes=*/1}, deviceType),
      nb::rv_policy::reference);
}

void OwnedArray::read(nb::handle target) const {
  Buffer buffer;
  buffer.require(target, std::nullopt, /*isWritten=*/true);
  check(
      [&] { return array.block->download(buffer.view.buf, buffer.view.len); });
}

static OwnedArray copyToDevice(BoundProgram &bound, nb::handle source,
                               const Shape &shape) {
  DeviceCalls &calls = requireDevice(bound);
  Buffer buffer;
  buffer.require(source, std::nullopt, /*isWritten=*/false);
  DeviceArray array{llvm::to_vector<4>(shape), nullptr};
  check([&] {
    if (llvm::Error error = calls.getMemory()
                                .allocate(buffer.view.len, /*stream=*/nullptr)
                                .moveInto(array.block))
      return error;
    return array.block->upload(buffer.view.buf, buffer.view.len);
  });
  return {array, getDeviceType(calls)};
}

static std::vector<OwnedArray>
callOnDevice(BoundProgram &bound, size_t position, const nb::list &inputs,
             const std::vector<Shape> &shapes, uintptr_t stream) {
  DeviceCalls &calls = requireDevice(bound);
  const Entry &entry = at(bound.program->getEntries(), position);
  if (shapes.size() != entry.inputTypes.size())
    throw nb::value_error("expected a shape for each input");
  CallSizes sizes =
      bound.measure(entry, llvm::to_vector_of<ArrayRef<int64_t>>(shapes));
  std::vector<Buffer> buffers(shapes.size());
  SmallVector<DeviceCalls::Input> addresses;
  for (auto [number, buffer] : llvm::enumerate(buffers)) {
    if (BorrowedArray *borrowed = nullptr;
        nb::try_cast(inputs[number], borrowed)) {
      addresses.push_back({const_cast<void *>(borrowed->array.data()), true});
      continue;
    }
    buffer.require(inputs[number], sizes.bytes[number], /*isWritten=*/false);
    addresses.push_back({buffer.view.buf, false});
  }

  std::vector<DeviceArray> results;
  bound.call([&](Program &) {
    return calls.runOnDevice(entry, sizes, addresses,
                             llvm::bit_cast<void *>(stream), results);
  });
  std::vector<OwnedArray> owned;
  owned.reserve(results.size());
  for (const DeviceArray &result : results)
    owned.push_back({result, getDeviceType(calls)});
  return owned;
}

void python::bindDeviceCalls(nb::module_ &native,
                             nb::class_<BoundProgram> &program) {
  using namespace nb::literals;
  nb::class_<BorrowedArray>(native, "BorrowedArray")
      .def(nb::init<nb::ndarray<nb::ro>>(), "capsule"_a)
      .def_prop_ro("shape",
                   [](const BorrowedArray &self) {
                     return Shape(self.array.shape_ptr(),
                                  self.array.shape_ptr() + self.array.ndim());
                   })
      .def_prop_ro("element",
                   [](const BorrowedArray &self) {
                     return ElementCode(self.array.dtype().code,
                                        self.array.dtype().bits);
                   })
      .def_prop_ro("is_dense", &BorrowedArray::isDense);
  nb::class_<OwnedArray>(native, "OwnedArray")
      .def_prop_ro("shape",
                   [](const OwnedArray &self) {
                     return Shape(self.array.shape.begin(),
                                  self.array.shape.end());
                   })
      .def_ro("device_type", &OwnedArray::deviceType)
      .def("lend", &OwnedArray::lend, "element"_a, "stream"_a)
      .def("read", &OwnedArray::read, "target"_a);
  program
      .def_prop_ro("device_type",
                   [](BoundProgram &bound) {
                     DeviceCalls *calls = bound.program->getDeviceCalls();
                     return calls ? nb::cast(getDeviceType(*calls))
                                  : nb::none();
                   })
      .def("copy_to_device", copyToDevice, "source"_a, "shape"_a)
      .def("call_on_device", callOnDevice, "entry"_a, "inputs"_a, "shapes"_a,
           "stream"_a);
}
