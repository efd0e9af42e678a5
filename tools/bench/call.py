#!/usr/bin/env python3
"""Times a call of a trivial program from Python, beside NumPy's sum of the same two arrays.

Each figure is the least mean of several rounds. Run it where `exg` is installed, or with PYTHONPATH=python.
"""

import argparse
import timeit
from functools import partial

import exg
import numpy as np
from harness.arguments import positive


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--calls", type=positive, default=20_000, help="the calls in a round")
    parser.add_argument("--rounds", type=positive, default=15)
    arguments = parser.parse_args()

    builder = exg.Builder()
    vector = exg.tensor(4, np.float32)
    builder.graph(vector, vector, name="main")(lambda x, y: x + y)
    program = exg.compile(builder.module())
    x = np.ones(4, np.float32)
    cases = {
        "numpy.add": partial(np.add, x, x),
        "exg": partial(program, x, x),
        "exg, converting one input": partial(program, x, x.astype(np.float64)),
    }
    for name, call in cases.items():
        seconds = min(timeit.repeat(call, number=arguments.calls, repeat=arguments.rounds)) / arguments.calls
        print(f"{name:<28}{seconds * 1e6:6.2f} µs")


if __name__ == "__main__":
    main()
