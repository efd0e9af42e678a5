"""Threads that call one program at once."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import exg
import numpy as np
import pytest
from exg import ops
from support.runner import TIMEOUT_SECONDS
from traced import assert_same, floats

WEIGHTS = floats(64, 64) / 8


@pytest.mark.parametrize("threads", [1, 2])
def test_each_call_has_its_own_arena_and_its_own_error(threads):
    builder = exg.Builder()

    @builder.graph(exg.tensor(("rows", 64), np.float32), exg.tensor((), np.int32))
    def main(x, divisor):
        return ops.for_loop(0, 8, lambda i, y: ops.tanh(y @ WEIGHTS), x), 8 // divisor

    program = exg.compile(builder.module(), threads=threads)
    inputs = [floats(rows, 64) for rows in range(1, 200)]
    expected = [program(x, 1)[0] for x in inputs]

    def call(number):
        if number % 5 == 0:
            with pytest.raises(exg.UnpredictableError):
                program(inputs[number], 0)
        return program(inputs[number], 1)[0]

    with ThreadPoolExecutor(4) as pool:
        assert_same(list(pool.map(call, range(len(inputs)))), expected)


ENDLESS_BESIDE_SHORT = """
import os, threading, exg, numpy as np
from exg import ops
builder = exg.Builder()
builder.graph(exg.tensor((), np.int64), name="main")(
    lambda n: ops.for_loop(0, n, lambda i, y: ops.sin(y + 1), ops.zeros(4, np.float32)))
program = exg.compile(builder.module(), threads=1)
started = threading.Event()
threading.Thread(target=lambda: started.set() or program(2**62), daemon=True).start()
started.wait()
for _ in range(2000):
    program(100)
os._exit(0)
"""


def test_a_call_does_not_wait_for_another():
    """If calls took turns, this would never end."""
    package = f"import sys; sys.path[:] = {sys.path!r}"
    subprocess.run([sys.executable, "-c", package + ENDLESS_BESIDE_SHORT], timeout=TIMEOUT_SECONDS, check=True)
