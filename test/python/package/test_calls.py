"""Calling a program: conversions, copies, threads and lifetimes."""

import gc
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import exg
import ml_dtypes
import numpy as np
import pytest
from exg import ops
from traced import assert_same, build, floats

X = np.arange(6, dtype=np.float32).reshape(2, 3)


class DLPackOnly:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


def identity(type):
    return exg.compile(f"func.func @main(%x: {type}) -> {type} {{ return %x : {type} }}")


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.fixture(scope="module")
def matrix():
    return identity("tensor<2x3xf32>")


@pytest.fixture(scope="module")
def overwriter():
    builder = exg.Builder()

    @builder.graph(exg.tensor(4, np.float32), exg.tensor((), np.int64), donate=0)
    def main(x, i):
        return x.at[i].set(7).sum()

    return exg.compile(builder.module())


def test_conversions(matrix):
    layouts = [np.asfortranarray(X), X.repeat(2, 1)[:, ::2], X.astype(">f4"), unaligned(X), memoryview(X)]
    types = [X.astype(dtype) for dtype in (np.float64, np.float16, ml_dtypes.bfloat16, np.int64, np.uint8)]
    for value in [X, X.tolist(), DLPackOnly(X), DLPackOnly(np.asfortranarray(X, np.float64)), *layouts, *types]:
        assert_same(matrix(value), [X])


@pytest.mark.parametrize(
    ("type", "value", "expected"),
    [
        ("f64", 1, np.float64(1)),
        ("i1", True, np.True_),
        ("index", np.int8(-3), np.int64(-3)),
        ("tensor<i48>", -3, np.int64(-3)),
        ("tensor<2xui8>", [0, 255], np.uint8([0, 255])),
        ("tensor<0xi32>", [], np.int32([])),
        ("tensor<1xbf16>", [1.5], np.array([1.5], ml_dtypes.bfloat16)),
        ("tensor<1xbf16>", np.uint16([0x3FC0]).view("V2"), np.array([1.5], ml_dtypes.bfloat16)),
    ],
)
def test_element_types(type, value, expected):
    assert_same(identity(type)(value), [expected])


def test_bad_inputs(matrix):
    for inputs in ([], [X, X]):
        with pytest.raises(TypeError, match="takes 1 input"):
            matrix(*inputs)
    with pytest.raises(ValueError, match=r"input 0 of 'main' must be float32\[2, 3\], but has the shape \(3, 2\)"):
        matrix(X.T)
    for value in (None, "text", X * 1j, [[1], [2, 3]]):
        with pytest.raises(TypeError, match=r"must be float32\[2, 3\]"):
            matrix(value)


def test_no_conversion_changes_an_integer():
    program = identity("i8")
    for value in (1.0, np.float32(1), 2**70):
        with pytest.raises(TypeError, match="must be int8"):
            program(value)
    for value in (128, -129, np.uint8(200), np.uint64(2**64 - 1)):
        with pytest.raises(ValueError, match="does not fit"):
            program(value)
    with pytest.raises(TypeError, match="must be bool"):
        identity("i1")(2)


@pytest.mark.parametrize("wrap", [np.asarray, DLPackOnly])
def test_inputs_are_not_copied(overwriter, wrap):
    x = np.zeros(4, np.float32)
    assert overwriter(wrap(x), 1) == [7]
    assert x.tolist() == [0, 7, 0, 0]


def test_a_read_only_input_is_not_overwritten(overwriter):
    x = np.zeros(4, np.float32)
    x.flags.writeable = False
    assert overwriter(x, 1) == [7]
    assert not x.any()


def test_a_program_survives_a_failed_check(overwriter):
    with pytest.raises(exg.UnpredictableError):
        overwriter([1, 1, 1, 1], 4)
    assert overwriter([1, 1, 1, 1], 3) == [10]


def test_results_belong_to_the_caller(matrix):
    (first,), (second,) = matrix(X), matrix(-X)
    first += 1
    assert_same([first, second], [X + 1, -X])


def test_a_call_releases_the_gil():
    """With switching off, the other thread can run only while a call lets it."""
    program = exg.compile(build(lambda x: ops.for_loop(0, 10**5, lambda i, y: ops.tanh(y), x), X), threads=1)
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        assert any(program(X) and ran for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_calls_from_two_threads_take_turns():
    builder = exg.Builder()
    count = builder.variable("count", 0)

    @builder.graph(exg.tensor((64, 64), np.float32))
    def main(x):
        count.write(count.read() + 1)
        return x @ x @ x, count.read()

    program, x = exg.compile(builder.module(), threads=2), floats(64, 64) / 8
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda i: program(x * (i % 2)), range(200)))
    assert sorted(int(count) for _, count in results) == list(range(1, 201))
    assert_same([product for product, _ in results], [x @ x @ x * (i % 2) for i in range(200)])


@pytest.mark.parametrize("survivor", ["entry", "variables", "result"])
def test_each_object_outlives_the_others(survivor):
    builder = exg.Builder()
    weights = builder.variable("weights", floats(1000))
    builder.graph(name="main")(lambda: weights.read() + floats(1000))
    module = builder.module()
    program = exg.compile(module)
    kept = {"entry": program.entries["main"], "variables": program.variables, "result": program()}[survivor]
    reference = weakref.ref(program)
    builder = weights = module = program = None
    assert reference() is None, "a cycle delays the release of the program's memory"
    gc.collect()
    use = {"entry": lambda: kept(), "variables": lambda: [2 * kept["weights"]], "result": lambda: kept}[survivor]
    assert_same(use(), [2 * floats(1000)])


def test_calls_leak_no_reference(matrix):
    good, bad = X.copy(), X.T.copy()
    before = sys.getrefcount(good), sys.getrefcount(bad)
    for _ in range(10):
        result = weakref.ref(matrix(good)[0])
        with pytest.raises(ValueError, match="shape"):
            matrix(bad)
    gc.collect()
    assert result() is None
    assert (sys.getrefcount(good), sys.getrefcount(bad)) == before


@pytest.mark.parametrize("target", ["cpu", "interp"])
def test_any_nonzero_byte_is_true(target):
    builder, flags = exg.Builder(), np.uint8([0, 1, 2, 254]).view(bool)
    kept = builder.variable("kept", np.zeros(4, bool))
    builder.graph(exg.tensor(4, bool), name="main")(lambda x: (x.astype(np.int32), kept.read().astype(np.int32)))
    program = exg.compile(builder.module(), target)
    program.variables["kept"] = flags
    assert np.array(program(flags)).tolist() == [[0, 1, 1, 1]] * 2
