"""A benchmark program with its sizes, named as in lstm:steps=2560,width=96."""

import argparse
from collections.abc import Collection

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


def check_spec(parser: argparse.ArgumentParser, spec: str, others: Collection[str] = ()) -> None:
    """Ends the command unless `spec` is a program with sizes that it has, or one of `others`."""
    try:
        if spec not in others:
            load(spec)
    except KeyError:
        parser.error(f"{spec!r} is none of {', '.join([*PROGRAMS, *others])}")
    except (TypeError, ValueError) as error:
        parser.error(f"bad sizes in {spec!r}: {error}")
