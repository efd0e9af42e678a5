"""The file format of saved variables.

It is an .npz archive. The member `exg_format` is the version, and `manifest` is JSON text: a list with the name and the
dtype of each variable. The members `0`, `1` ... are their values. Positions name them because a variable's name may be
any text, and bfloat16 is stored as uint16 because .npy cannot describe it.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ._arrays import fits
from ._files import PathLike, write_atomically
from ._types import Array, TensorType

_FORMAT = 1
# What zipfile, json and NumPy raise on a damaged or foreign file.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError)


def save(path: PathLike, variables: Mapping[str, Array]) -> None:
    manifest = []
    with write_atomically(path) as file, zipfile.ZipFile(file, "w") as archive:
        _write_member(archive, "exg_format", np.array(_FORMAT))
        for position, (name, array) in enumerate(variables.items()):
            manifest.append({"name": name, "dtype": array.dtype.name})
            _write_member(archive, str(position), array.view(_stored_dtype(array.dtype.name)))
        _write_member(archive, "manifest", np.array(json.dumps(manifest)))


def load(path: PathLike, types: Mapping[str, TensorType]) -> dict[str, Array]:
    """Returns the saved variables, or raises ValueError unless they are exactly those of `types`."""
    saved = _read(path)
    problems = [f"{name!r} is missing" for name in types if name not in saved]
    for name, (dtype, array) in saved.items():
        if name not in types:
            problems.append(f"{name!r} is no variable of the program")
        elif dtype != types[name].dtype.name or not fits(array.shape, types[name]):
            problems.append(f"{name!r} is {dtype}{list(array.shape)}, but must be {types[name]}")
    if problems:
        raise ValueError(f"{path} does not match the program: {'; '.join(problems)}")
    return {name: array.view(types[name].dtype) for name, (_, array) in saved.items()}


def _read(path: PathLike) -> dict[str, tuple[str, Array]]:
    """Returns the name of the dtype and the stored array of each variable."""
    with Path(path).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                version = _read_member(archive, "exg_format").item()
                if version == _FORMAT:
                    return _read_variables(archive)
                if not isinstance(version, int) or version < _FORMAT:
                    raise ValueError(f"there is no format {version!r}")
        except _DAMAGE as error:
            raise ValueError(f"{path} is damaged, or is no file of exg variables: {error}") from error
    raise ValueError(f"{path} has format {version}, but this version of exg reads only format {_FORMAT}; upgrade exg")


def _read_variables(archive: zipfile.ZipFile) -> dict[str, tuple[str, Array]]:
    variables = {}
    for position, entry in enumerate(json.loads(_read_member(archive, "manifest").item())):
        name, dtype = entry["name"], entry["dtype"]
        if name in variables:
            raise ValueError(f"{name!r} appears twice")
        # "equiv" allows only a change of byte order.
        array = _read_member(archive, str(position)).astype(_stored_dtype(dtype), casting="equiv", copy=False)
        variables[name] = (dtype, array)
    return variables


def _stored_dtype(name: str) -> str:
    return "uint16" if name == "bfloat16" else name


def _write_member(archive: zipfile.ZipFile, name: str, array: Array) -> None:
    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
        np.save(member, array, allow_pickle=False)


def _read_member(archive: zipfile.ZipFile, name: str) -> Array:
    # Reading the whole member first checks its CRC before NumPy trusts the header.
    array: Array = np.lib.format.read_array(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
    return array
