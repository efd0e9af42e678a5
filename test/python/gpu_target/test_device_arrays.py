"""Python takes and gives arrays on the simulated GPU through DLPack."""

import gc
import signal

import exg
import numpy as np
import pytest

ADD = """exg.graph @main(%x: tensor<?x3xf32> {exg.dims = ["n", ""]}, %y: tensor<3xf32>) -> tensor<?x3xf32> {
  %r = exg.elementwise add %x, %y : tensor<?x3xf32>, tensor<3xf32> -> tensor<?x3xf32>
  exg.return %r : tensor<?x3xf32>
}"""
X, Y = np.arange(12, dtype=np.float32).reshape(4, 3), np.float32([10, 20, 30])
SIMULATED, CUDA, PER_THREAD_STREAM = 12, 2, 2


class Foreign:
    """Stands for the array of another library, which exg knows only by the protocol."""

    def __init__(self, array, device=None):
        self.array, self.device, self.streams = array, device or array.__dlpack_device__(), []

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream=None):
        self.streams.append(stream)
        return (
            self.array.__dlpack__(stream=stream) if isinstance(self.array, exg.DeviceArray) else self.array.__dlpack__()
        )


@pytest.fixture
def add():
    return exg.compile(ADD, target="gpu-sim", poison=True)


def test_results_stay_on_the_device(add):
    (once,) = add(Foreign(add.to_device(X)), Y)
    (twice,) = add(once, add.to_device(Y))
    assert (twice.shape, twice.dtype, twice.__dlpack_device__()) == ((4, 3), np.float32, (SIMULATED, 0))
    assert repr(twice) == "<exg.DeviceArray float32[4, 3]>"
    np.testing.assert_array_equal(once, X + Y)
    np.testing.assert_array_equal(twice, X + 2 * Y)


def test_arrays_of_the_host_give_arrays_of_the_host(add):
    add(add.to_device(X), Y)
    (result,) = add(X, Y)
    assert type(result) is np.ndarray
    np.testing.assert_array_equal(result, X + Y)


def test_the_producer_is_told_the_stream(add):
    x = Foreign(add.to_device(X))
    for stream in (0, PER_THREAD_STREAM):
        add.stream = stream
        np.testing.assert_array_equal(add(x, Y)[0], X + Y)
    assert x.streams == [1, PER_THREAD_STREAM]


def test_the_call_runs_on_that_stream(add):
    add.stream = 12345
    with pytest.raises(exg.Error, match="there is no such stream"):
        add(add.to_device(X), Y)


def test_a_result_outlives_its_program_and_a_capsule_its_result():
    program = exg.compile(ADD, target="gpu-sim")
    capsule = program(program.to_device(X), Y)[0].__dlpack__()
    for _ in range(3):
        program(program.to_device(-X), Y)
    del program
    gc.collect()
    holder = type("Holder", (), {"__dlpack_device__": lambda _: (SIMULATED, 0), "__dlpack__": lambda *_, **__: capsule})
    np.testing.assert_array_equal(exg.compile(ADD, target="gpu-sim")(holder(), Y)[0], X + 2 * Y)


def test_sizes_vary_down_to_nothing(add):
    for rows in (4, 0, 1, 4):
        np.testing.assert_array_equal(add(add.to_device(X[:rows]), Y)[0], X[:rows] + Y)


def test_a_donated_input_is_spared():
    program = exg.compile(
        """exg.graph @main(%x: tensor<4x3xf32> {exg.donated}) -> tensor<4xf32> {
          %y = exg.softmax %x axis 1 : tensor<4x3xf32> -> tensor<4x3xf32>
          %s = exg.reduce sum %y axes [1] : tensor<4x3xf32> -> tensor<4xf32>
          exg.return %s : tensor<4xf32>
        }""",
        target="gpu-sim",
    )
    x = program.to_device(X)
    np.testing.assert_allclose(program(x)[0], 1, rtol=1e-6)
    np.testing.assert_array_equal(x, X)


def test_a_shape_that_depends_on_data():
    program = exg.compile(
        """exg.graph @main(%n: tensor<i64>, %flag: tensor<i1>) -> tensor<?xi1> {
          %count = tensor.extract %n[] : tensor<i64>
          %size = arith.index_cast %count : i64 to index
          %value = tensor.extract %flag[] : tensor<i1>
          %r = tensor.splat %value[%size] : tensor<?xi1>
          exg.return %r : tensor<?xi1>
        }""",
        target="gpu-sim",
    )
    for count in (3, 5000):
        (result,) = program(program.to_device(np.int64(count)), program.to_device(True))
        np.testing.assert_array_equal(result, np.ones(count, bool), strict=True)


def test_inputs_that_do_not_fit_are_refused(add):
    with pytest.raises(TypeError, match=r"input 0 of 'main' must be .* but has elements of float64; convert it"):
        add(add.to_device(np.float64(X)), Y)
    with pytest.raises(ValueError, match=r"input 0 .* has the shape \(3, 4\)"):
        add(add.to_device(X.T), Y)
    with pytest.raises(ValueError, match="must be on simulated GPU 0, but is on GPU 1"):
        add(Foreign(X, (CUDA, 1)), Y)
    with pytest.raises(ValueError, match="make it contiguous"):
        add(Foreign(X[::2], (SIMULATED, 0)), Y)
    with pytest.raises(TypeError, match="takes 2 inputs"):
        add(add.to_device(X))


def test_other_mistakes_are_named(add):
    with pytest.raises(ValueError, match="not for a GPU"):
        exg.compile(ADD).to_device(X)
    with pytest.raises(TypeError, match="holds no elements of <U1"):
        add.to_device("a")
    with pytest.raises(ValueError, match="handle of a CUDA stream"):
        add.stream = -1
    with pytest.raises(BufferError, match="only as it is"):
        add.to_device(X).__dlpack__(dl_device=(1, 0))


def test_a_signal_stops_a_loop_on_the_device():
    program = exg.compile(
        """!T = tensor<200000xi32>
        exg.graph @main(%start: !T) -> !T {
          %c0 = arith.constant 0 : index
          %zero = arith.constant 0 : i32
          %end = exg.while (%x = %start) : !T {
            %first = tensor.extract %x[%c0] : !T
            %more = arith.cmpi ne, %first, %zero : i32
            exg.condition(%more) %x : !T
          } do (%x) {
            %next = arith.muli %x, %start : !T
            exg.yield %next : !T
          }
          exg.return %end : !T
        }""",
        target="gpu-sim",
    )
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        with pytest.raises(KeyboardInterrupt):
            program(np.ones(200_000, np.int32))
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert not program(np.full(200_000, 1 << 16, np.int32))[0].any()
