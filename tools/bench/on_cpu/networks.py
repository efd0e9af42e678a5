"""Public architectures with seeded weights, as ONNX files. Only exporting one needs PyTorch."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import numpy as np

from .model_files import Model, cached

TOKENS = 1000  # of long_bert's vocabulary
IMAGE = (1, 3, 224, 224)
# The shape of each one's input.
NETWORKS = {
    **dict.fromkeys(["mobilenetv2", "efficientnet", "convnext", "densenet", "swin"], IMAGE),
    "lraspp": (1, 3, 320, 320),
    "unet": (1, 3, 256, 256),
    "video": (1, 3, 8, 56, 56),
    "long_bert": (1, 2048),
    "wav2vec2": (1, 32000),
}


def _export(name: str, x: np.ndarray, path: Path) -> None:
    from .architectures import export

    export(name, x, path)


def find_network(name: str, folder: Path) -> Model:
    rng, shape = np.random.default_rng(0), NETWORKS[name]
    x = rng.integers(0, TOKENS, shape) if name == "long_bert" else rng.standard_normal(shape, np.float32)
    return Model(cached(folder / "networks" / f"{name}.onnx", partial(_export, name, x)), {"x": x}, None)
