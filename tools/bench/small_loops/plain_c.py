"""Builds the C version of a program, which shows what a compiler could reach. Its sizes are macros."""

import ctypes
import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from .programs import linear_system

SOURCES = {path.stem: path for path in Path(__file__).parent.glob("*.c")}


def build(
    name: str, sizes: Mapping[str, int], inputs: Sequence[np.ndarray], like: Sequence[np.ndarray]
) -> Callable[[], list[np.ndarray]]:
    """Gives a call on `inputs`, whose results have the shapes and types of `like`."""
    compiler = shlex.split(os.environ.get("CC", "cc"))
    flags = ["-O3", "-march=native", "-shared", "-fPIC", *(f"-D{key.upper()}={size}" for key, size in sizes.items())]
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, f"{name}.so")
        subprocess.run([*compiler, *flags, SOURCES[name], "-lm", "-o", library], check=True)
        run = ctypes.CDLL(str(library)).run
    # What the JAX function closes over comes first.
    constants = linear_system(sizes["state"], sizes["observed"]) if name == "kalman" else ()
    outputs = [np.empty_like(array) for array in like]
    pointers = [array.ctypes.data_as(ctypes.c_void_p) for array in (*constants, *inputs, *outputs)]

    def call() -> list[np.ndarray]:
        run(*pointers)
        return outputs

    return call
