"""Times exg, XLA and C in turns. Each measurement sets JAX up for itself, and so needs a fresh process."""

import inspect
import statistics
import time
import timeit
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import exg.jax
import jax
import numpy as np
from harness.processes import Failure

from . import plain_c
from .programs import PROGRAMS

TOLERANCE = 1e-3
CALLS_IN_A_ROUND = 2000


class Times(NamedTuple):
    """In seconds, by engine."""

    call: dict[str, float]
    first_call: dict[str, float]


def default_sizes(name: str) -> dict[str, int]:
    return {key: parameter.default for key, parameter in inspect.signature(PROGRAMS[name]).parameters.items()}


def set_up_jax() -> None:
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_cpu_enable_async_dispatch", False)


def check_results(engine: str, results: Any, references: Any) -> None:
    for got, want in zip(jax.tree.leaves(results), jax.tree.leaves(references), strict=True):
        is_alike = (got.shape, got.dtype) == (want.shape, want.dtype)
        if not (is_alike and np.linalg.norm(np.subtract(got, want)) <= TOLERANCE * np.linalg.norm(want)):
            raise Failure("wrong", f"the results of {engine} are not those of XLA")


def time_once(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def take_turn(call: Callable[[], object], seconds: float) -> float:
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < 3 or time.perf_counter() < end:
        times.append(time_once(call))
    return statistics.median(times)


def time_program(name: str, sizes: Mapping[str, int], rounds: int, seconds: float) -> Times:
    """The time of a call is the least of the medians of the turns."""
    set_up_jax()
    function, arguments = PROGRAMS[name](**sizes)
    xla, on_device = jax.jit(function), jax.device_put(arguments)
    calls: dict[str, Callable[[], Any]] = {
        "XLA": lambda: jax.block_until_ready(xla(*on_device)),
        "exg": partial(exg.jax.jit(function, threads=1), *arguments),
    }
    jax.eval_shape(partial(function), *arguments)  # so that neither pays for JAX's first traces
    first_call = {engine: time_once(call) for engine, call in calls.items()}
    references = jax.device_get(calls["XLA"]())
    if name in plain_c.SOURCES:
        calls["C"] = plain_c.build(name, sizes, arguments, jax.tree.leaves(references))
    for engine, call in calls.items():
        check_results(engine, call(), references)
    turns = [{engine: take_turn(call, seconds) for engine, call in calls.items()} for _ in range(rounds)]
    return Times({engine: min(turn[engine] for turn in turns) for engine in calls}, first_call)


def time_overheads(rounds: int) -> dict[str, dict[str, float]]:
    """Gives the seconds that the sum of three small arrays takes, by kind of argument and by engine."""
    set_up_jax()

    def add(*arguments: Any) -> Any:
        return sum(jax.tree.leaves(arguments))

    x = np.ones(4, np.float32)
    on_device = jax.device_put(x)
    kinds = {
        "three NumPy arrays": (x, x, x),
        "three JAX arrays": (on_device, on_device, on_device),
        "a dict of two NumPy arrays, and a number": ({"a": x, "b": x}, 1.0),
    }
    own, xla = exg.jax.jit(add, threads=1), jax.jit(add)
    program = own.program(x, x, x)

    def time_call(call: Callable[[], object]) -> float:
        call()
        return min(timeit.repeat(call, number=CALLS_IN_A_ROUND, repeat=5 * rounds)) / CALLS_IN_A_ROUND

    bare = time_call(partial(program, x, x, x))
    return {
        kind: {"XLA": time_call(partial(xla, *arguments)), "exg": time_call(partial(own, *arguments)), "bare": bare}
        for kind, arguments in kinds.items()
    }
