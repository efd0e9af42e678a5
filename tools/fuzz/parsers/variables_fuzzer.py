"""Fuzzes the reader of saved variables with Atheris, which is libFuzzer for Python. It takes libFuzzer's flags."""

import contextlib
import sys
import tempfile
import warnings
import zipfile
from functools import partial
from pathlib import Path

import atheris
import numpy as np
from seeds import MEMBER_SEPARATOR, MEMBERS

with atheris.instrument_imports(include=["exg", "json"]):
    from exg import _checkpoint, tensor

TYPES = {"weights": tensor((2, 3), np.float32), "step": tensor((), np.int64)}


def check(path: Path, data: bytes) -> None:
    # A changed archive rarely gets past its checksums, so an input may also give only the members.
    if MEMBER_SEPARATOR in data:
        with zipfile.ZipFile(path, "w") as archive:
            for name, member in zip(MEMBERS, data.split(MEMBER_SEPARATOR), strict=False):
                archive.writestr(name, member)
    else:
        path.write_bytes(data)
    with contextlib.suppress(ValueError):
        loaded = _checkpoint.load(path, TYPES)
        assert {name: tensor(array.shape, array.dtype) for name, array in loaded.items()} == TYPES


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    atheris.instrument_func(np.lib.format.read_array)
    with tempfile.TemporaryDirectory() as folder:
        atheris.Setup(sys.argv, partial(check, Path(folder, "variables.npz")))
        atheris.Fuzz()
