"""Signals and forks during calls and compiles."""

import multiprocessing
import signal
import threading
import time
from contextlib import contextmanager

import exg
import numpy as np
import pytest
from exg import ops

FOREVER = 2**62
ENDLESS_KERNEL = """
#each = affine_map<(i) -> (i)>
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %one = arith.constant 1.0 : f32
  %half = arith.constant 0.5 : f32
  %r = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%x : tensor<3xf32>) {
  ^bb0(%first: f32):
    %last = scf.while (%v = %first) : (f32) -> f32 {
      %more = arith.cmpf ogt, %v, %one : f32
      scf.condition(%more) %v : f32
    } do {
    ^bb0(%v: f32):
      %next = arith.mulf %v, %half : f32
      scf.yield %next : f32
    }
    linalg.yield %last : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}"""


def module(function, *types):
    builder = exg.Builder()
    builder.graph(*types, name="main")(function)
    return builder.module()


def repeat(step, size):
    types = exg.tensor(size, np.float32), exg.tensor((), np.int64)
    return module(lambda x, n: ops.for_loop(0, n, lambda _, v: step(v), x), *types)


@contextmanager
def signalled(handler=signal.default_int_handler):
    """By the process's own time, so that the signal cannot come before the work has begun."""
    before = signal.signal(signal.SIGVTALRM, handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def interrupt(work, *arguments):
    with signalled(), pytest.raises(KeyboardInterrupt):
        work(*arguments)


@pytest.mark.parametrize("target", ["cpu", "interp"])
def test_ctrl_c_stops_an_endless_while(target):
    halve = module(lambda x: ops.while_loop(lambda v: v > 1, lambda v: v / 2, x), exg.tensor((), np.float32))
    program = exg.compile(halve, target)
    interrupt(program, np.inf)
    assert program(8) == [1]


@pytest.mark.parametrize("target", ["cpu", "interp"])
def test_ctrl_c_stops_an_endless_kernel(target):
    program = exg.compile(ENDLESS_KERNEL, target)
    interrupt(program, [2, np.inf, 2])
    assert program([8, 3, 0])[0].tolist() == [1, 0.75, 0]


@pytest.mark.parametrize("position", [0, -1])
def test_ctrl_c_stops_whichever_thread_is_in_the_endless_kernel(position):
    program, x = exg.compile(ENDLESS_KERNEL.replace("3xf32", "1000000xf32"), threads=2), np.full(1_000_000, 1e30, "f4")
    x[position] = np.inf
    interrupt(program, x)


@pytest.mark.parametrize(("target", "size"), [("cpu", ()), ("cpu", 1 << 18), ("interp", 4), ("gpu-sim", 1 << 16)])
def test_ctrl_c_stops_a_counted_loop(target, size):
    program, x = exg.compile(repeat(lambda v: v * 0.5 + 1, size), target), np.zeros(size, np.float32)
    interrupt(program, x, FOREVER)
    assert np.all(program(x, 2)[0] == 1.5)


@pytest.mark.parametrize("step", [1, 3, 100_000])
@pytest.mark.parametrize(("start", "trips"), [(5, -2), (-7, 1), (-9, 3_000_001), (2**63 - 10**12, 9_999_999)])
def test_a_loop_that_can_be_stopped_makes_all_its_trips(step, start, trips):
    index = exg.tensor((), np.int64)
    program = exg.compile(
        module(lambda a, b, s: ops.for_loop(a, b, lambda i, s: s ^ i * 7, s, step=step), *[index] * 3)
    )
    counters = start + step * np.arange(trips)
    assert program(start, start + (trips - 1) * step + 1, 0) == [np.bitwise_xor.reduce(counters * 7)]


def test_a_stopped_call_spoils_what_it_was_writing():
    builder = exg.Builder()
    total = builder.variable("total", np.zeros(4096, np.float32))
    builder.graph(exg.tensor((), np.int64), name="main")(
        lambda n: total.write(ops.for_loop(0, n, lambda _, v: v + 1, total.read()))
    )
    program = exg.compile(builder.module())
    interrupt(program, FOREVER)
    with pytest.raises(exg.Error, match="half updated: 'total'"):
        program(1)


def test_a_handler_that_returns_lets_the_call_go_on():
    program, results = exg.compile(repeat(lambda v: v * 0.5 + 1, ())), []

    def handler(*_):
        results.append(program(0, 2))
        if len(results) == 2:
            raise KeyboardInterrupt
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)

    with signalled(handler), pytest.raises(KeyboardInterrupt):
        program(0, FOREVER)
    assert results == [[1.5], [1.5]]


def test_a_handler_cannot_wait_for_the_turn_of_the_call_that_it_interrupts():
    program = exg.compile(repeat(lambda v: v * 0.5 + 1, ()), "interp")
    with signalled(lambda *_: program(0, 1)), pytest.raises(exg.Error, match="a signal handler cannot use the program"):
        program(0, FOREVER)


def test_ctrl_c_stops_a_compile():
    def layers(x):
        for size in range(300):
            x = ops.softmax(ops.concatenate([x, x[:, : size % 2 + 1]], axis=1))
        return x

    model, compiled = module(layers, exg.tensor((5, 3), np.float32)), []
    interrupt(lambda: compiled.append(exg.compile(model)))
    assert not compiled
    model.verify()


def call_in_child(program, x, status):
    try:
        status.value = int(program(x, 1)[0].flat[0])
    except exg.Error:
        program.reset_variables()
        status.value = -int(program(x, 1)[0].flat[0])


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(("target", "has_state"), [("cpu", False), ("cpu", True), ("interp", True)])
def test_fork_during_a_call_of_another_thread(target, has_state):
    """The child never sees variables that the call has half written."""
    builder = exg.Builder()
    total = builder.variable("total", np.zeros(1 << (18 if target == "cpu" else 2), np.float32))

    @builder.graph(exg.tensor((), np.float32), exg.tensor((), np.int64))
    def main(x, n):
        result = ops.for_loop(0, n, lambda _, v: v + x, total.read())
        if has_state:
            total.write(result)
        return result

    program, forks = exg.compile(builder.module(), target, threads=2), multiprocessing.get_context("fork")
    status = forks.Value("i", 0)
    child = forks.Process(target=call_in_child, args=(program, 7, status), daemon=True)

    def fork_and_stop():
        start = time.process_time()
        while time.process_time() < start + 0.1:
            time.sleep(0.01)
        child.start()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=fork_and_stop).start()
    with pytest.raises(KeyboardInterrupt):
        program(1, FOREVER)
    signal.signal(signal.SIGINT, before)
    child.join(60)
    assert (child.exitcode, status.value) == (0, -7 if has_state and target == "cpu" else 7)
