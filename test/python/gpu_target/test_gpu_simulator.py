"""The simulator finds faults that are planted in correct kernels."""

import re
import subprocess

import numpy as np
import pytest
from fuzzer.routes import find_runner
from on_gpu.library import DRIVER_VARIABLE, DeviceError, Library
from support.gpu import to_nvvm
from support.mlir import wrap_body
from support.runner import TIMEOUT_SECONDS, TOOLS, transform

RUNNER = find_runner()
LIBRARIES = TOOLS.resolve().parent / "lib"
BARRIER = re.compile(r"^ *nvvm\.barrier.*\n", re.MULTILINE)
RACE = "depend on the order of the threads"

pytestmark = pytest.mark.skipif(not RUNNER, reason="mlir-runner is not on PATH")


@pytest.fixture(autouse=True)
def simulated_driver(monkeypatch):
    monkeypatch.setenv(DRIVER_VARIABLE, str(LIBRARIES / "libExgSimulatedCuda.so"))


class Subject:
    """A program of one result, with its kernels in the NVVM dialect."""

    def __init__(self, body, operands, expected, *options):
        program, self.inputs = wrap_body(body, operands, {"r": expected})
        self.nvvm, self.expected = to_nvvm(program, *options), expected

    def run(self, nvvm, library):
        """Links an edited `nvvm` into the file `library`, and returns its result."""
        code = transform(nvvm, "--exg-embed-gpu=simulated").encode()
        launcher = ["-Wl,--whole-archive", LIBRARIES / "libExgLauncher.a", "-Wl,--no-whole-archive", "-pthread", "-ldl"]
        for command in [
            [RUNNER.with_name("mlir-translate"), "--mlir-to-llvmir"],
            [RUNNER.with_name("llc"), "--relocation-model=pic", "--filetype=obj", "-o", library.with_suffix(".o")],
            ["cc", "-shared", "-o", library, library.with_suffix(".o"), *launcher],
        ]:
            code = subprocess.run(
                command, input=code, stdout=subprocess.PIPE, timeout=TIMEOUT_SECONDS, check=True
            ).stdout
        with Library(library) as loaded:
            buffers = [loaded.allocate(x.nbytes) for x in [*self.inputs, self.expected]]
            for buffer, x in zip(buffers, self.inputs, strict=False):
                loaded.upload(buffer, x)
            loaded.call(buffers)
            return loaded.download(buffers[-1], self.expected)

    def without_barrier(self, number):
        barrier = list(BARRIER.finditer(self.nvvm))[number]
        return self.nvvm[: barrier.start()] + self.nvvm[barrier.end() :]


def product(draw):
    a, b = draw.whole((20, 400)), draw.whole((400, 20))
    return Subject("%r = exg.matmul %a, %b : !a, !b -> !r", {"a": a, "b": b}, a @ b, "separate-launches")


def rows(draw):
    """Like a softmax, but without the math functions that need a toolkit."""
    x = draw.whole((3, 2048), "i32", limit=10**5)
    body = """
      %m = exg.reduce max %x axes [1] keep_dims : !x -> tensor<3x1xi32>
      %d = exg.elementwise sub %x, %m : !x, tensor<3x1xi32> -> !x
      %s = exg.reduce sum %d axes [1] keep_dims : !x -> tensor<3x1xi32>
      %r = exg.elementwise xor %d, %s : !x, tensor<3x1xi32> -> !x"""
    d = x - x.max(1, keepdims=True)
    return Subject(body, {"x": x}, d ^ d.sum(1, np.int32, keepdims=True), "separate-launches")


def loop(draw):
    x = r = draw.any((20, 20), "i32")
    body = """
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %x) -> !x {
        %flipped = exg.transpose %t [1, 0] : !x -> !x
        %product = arith.muli %flipped, %x : !x
        %next = arith.addi %product, %t : !x
        scf.yield %next : !x
      }"""
    for _ in range(3):
        r = r.T * x + r
    return Subject(body, {"x": x}, r)


def doubling(draw):
    x = draw.whole((1 << 18,))
    return Subject("%r = arith.addf %x, %x : !x", {"x": x}, 2 * x)


@pytest.mark.parametrize("make", [product, rows, loop, doubling])
def test_without_a_fault(tmp_path, draw, make):
    subject = make(draw)
    np.testing.assert_array_equal(subject.run(subject.nvvm, tmp_path / "model.so"), subject.expected)


@pytest.mark.parametrize(
    ("make", "number"), [(product, 0), (product, 1), (product, 2), (product, 3), (rows, 0), (rows, 1), (loop, 0)]
)
def test_missing_barrier(tmp_path, draw, make, number):
    subject = make(draw)
    with pytest.raises(DeviceError, match=RACE):
        subject.run(subject.without_barrier(number), tmp_path / "model.so")


@pytest.mark.parametrize(
    ("access", "shift", "message"),
    [
        ("load", 16, "reads 16 bytes .* outside any allocation"),
        ("store", -16, "writes 16 bytes .* outside any allocation"),
        ("load", 4, "reads 16 bytes .* misaligned"),
        ("store", 8, "writes 16 bytes .* misaligned"),
    ],
    ids=["read_beyond", "write_before", "misaligned_read", "misaligned_write"],
)
def test_bad_access(tmp_path, draw, access, shift, message):
    subject = doubling(draw)
    nvvm, count = re.subn(
        rf"^(.*llvm\.{access} (?:%\w+, )?)(%\w+)( {{alignment = 16 .*vector<4xf32>)",
        rf"%shifted = llvm.getelementptr \2[{shift}] : (!llvm.ptr) -> !llvm.ptr, i8\n\1%shifted\3",
        subject.nvvm,
        flags=re.MULTILINE,
    )
    assert count == 1
    with pytest.raises(DeviceError, match=message):
        subject.run(nvvm, tmp_path / "model.so")


def test_square_roots_are_exact_and_approximate_instructions_are_not(gpu):
    x = np.arange(1, 4097, dtype=np.float32)
    gpu.check_body("%r = math.sqrt %x : !x", {"x": x}, {"r": np.sqrt(x)})
    nearest = np.float32(np.float64(x) ** -0.5)
    (rough,) = gpu.check_body("%r = math.rsqrt %x : !x", {"x": x}, {"r": nearest}, rtol=2**-22).results
    assert (rough != nearest).mean() > 0.1
