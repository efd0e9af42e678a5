"""Runs a module in PyTorch and through one of its ONNX exporters."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch

from pytorch.case import Case
from pytorch.exports import ERROR, INPUTS, MODEL, RESULTS, Export


def get_export(case: Case, exporter: str, cache: Path, refresh: bool) -> Export:
    """Exports the case, unless the cache has it from this version of PyTorch."""
    folder = cache / torch.__version__ / exporter / case.name
    if refresh and folder.exists():
        shutil.rmtree(folder)
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        # An interrupted export must leave no folder that looks finished.
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, _quiet():
            draft = Path(scratch, case.name)
            draft.mkdir()
            _write(case, exporter, draft)
            draft.rename(folder)
    return Export(case.name, exporter, folder, case.tolerance)


def _write(case: Case, exporter: str, folder: Path) -> None:
    module = case.module.eval()
    np.savez(folder / INPUTS, *_to_arrays(case.inputs))
    np.savez(folder / RESULTS, *_to_arrays(module(*case.inputs)))
    options = {"dynamo": exporter == "dynamo", "opset_version": case.opset, "external_data": False, "verbose": False}
    try:
        torch.onnx.export(module, case.inputs, folder / MODEL, **options)
    except Exception as error:  # the exporters raise errors of many classes
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        (folder / ERROR).write_text(cause, encoding="utf-8")


def _to_arrays(nest: Any) -> list[np.ndarray]:
    if isinstance(nest, torch.Tensor):
        return [nest.detach().numpy()]
    return [array for part in nest for array in _to_arrays(part)]


@contextmanager
def _quiet() -> Iterator[None]:
    """Hides the exporters' advice and the graphs that they print when they fail, also from C++."""
    with ExitStack() as stack, Path(os.devnull).open("w") as null:
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
            original = stack.enter_context(os.fdopen(os.dup(stream.fileno()), "w"))
            stack.callback(os.dup2, original.fileno(), stream.fileno())
            stack.callback(stream.flush)
            os.dup2(null.fileno(), stream.fileno())
        yield
