"""Reads the inputs of a call from .npy and .npz files."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .._types import Array
from .problems import some_of


def load_inputs(paths: Sequence[str], names: Sequence[str]) -> list[Array]:
    """An array with the name of an input goes to that input. The others go to the remaining inputs, in order."""
    named: dict[str, Array] = {}
    unnamed: list[Array] = []
    for path in paths:
        if Path(path).suffix.lower() != ".npz":
            unnamed.append(_map_array(path))
            continue
        arrays = _read_archive(path)
        numbered = [f"arr_{number}" for number in range(len(arrays))]
        if set(arrays) <= set(names):
            if repeated := sorted(named.keys() & arrays):
                raise ValueError(f"{path} gives the input {repeated[0]!r} again")
            named |= arrays
        elif set(arrays) == set(numbered):
            unnamed += [arrays[key] for key in numbered]
        else:
            strays = some_of(repr(key) for key in arrays if key not in names)
            raise ValueError(
                f"the arrays of {path} must be called arr_0, arr_1 and so on, or as the inputs "
                f"{some_of(map(repr, names))}, but it has {strays}"
            )
    remaining = [name for name in names if name not in named]
    if len(unnamed) != len(remaining):
        missing = some_of(map(repr, remaining[len(unnamed) :]))
        counts = f"the model takes {len(names)} inputs, but got {len(named) + len(unnamed)}"
        raise ValueError(f"{counts}, and none for {missing}" if missing else counts)
    named |= zip(remaining, unnamed, strict=True)
    return [named[name] for name in names]


def _map_array(path: str) -> Array:
    """Maps the file, since the contents of most inputs are not needed."""
    try:
        array: Array = np.lib.format.open_memmap(path, "r")
    except ValueError as error:
        raise ValueError(f"cannot read {path} as an .npy file: {error}") from None
    return array


def _read_archive(path: str) -> dict[str, Array]:
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            return {key: np.asarray(array) for key, array in archive.items()}
    # zipfile raises RuntimeError for encryption, and for compression that it lacks.
    except (EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"cannot read {path} as an .npz file: {error}") from None
