"""A benchmark program with its sizes, named as in lstm:steps=2560,width=96."""

import numpy as np

from .definitions import PROGRAMS, Program

TOLERANCE = 1e-3  # relative norm of the error


def parse(spec: str) -> tuple[str, dict[str, int]]:
    name, _, sizes = spec.partition(":")
    pairs = (size.split("=") for size in sizes.split(",") if size)
    return name, {key: int(value) for key, value in pairs}


def load(spec: str) -> Program:
    name, sizes = parse(spec)
    return PROGRAMS[name](**sizes)


def reference(spec: str) -> list[np.ndarray]:
    from .to_jax import expected

    return expected(load(spec))
