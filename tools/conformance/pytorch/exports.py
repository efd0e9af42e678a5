"""An export as it is kept: a folder with the model, its inputs and PyTorch's results, or with the exporter's error."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

EXPORTERS = ("torchscript", "dynamo")
MODEL, INPUTS, RESULTS, ERROR = "model.onnx", "inputs.npz", "results.npz", "error.txt"


@dataclass(frozen=True)
class Export:
    name: str
    exporter: str
    folder: Path
    tolerance: float

    @property
    def model(self) -> Path:
        return self.folder / MODEL

    def error(self) -> str | None:
        """Returns why the exporter gave no model, if it gave none."""
        path = self.folder / ERROR
        return path.read_text(encoding="utf-8") if path.exists() else None

    def arrays(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Returns the inputs and PyTorch's results."""
        with np.load(self.folder / INPUTS) as inputs, np.load(self.folder / RESULTS) as results:
            return list(inputs.values()), list(results.values())
