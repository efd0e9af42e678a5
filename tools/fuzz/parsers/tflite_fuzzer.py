"""Fuzzes the reader of a .tflite file's inputs and outputs, with Atheris. It takes libFuzzer's flags."""

import contextlib
import sys
import tempfile
from functools import partial
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["exg"]):
    from exg import CompileError
    from exg._tflite.model import Model


def check(path: Path, data: bytes) -> None:
    path.write_bytes(data)
    with contextlib.suppress(CompileError):
        for graph in Model(path).graphs:
            assert [len(input.sizes or ()) for input in graph.inputs] == list(map(len, graph.stored_shapes))
            assert all(places.stop <= len(data) for places in graph.signature_places)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        atheris.Setup(sys.argv, partial(check, Path(folder, "model.tflite")))
        atheris.Fuzz()
