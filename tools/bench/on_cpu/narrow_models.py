"""ONNX models with narrow weights, each beside the same model in f32."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from .model_files import Model, cached, find_pretrained
from .operators import OPERATORS, Operator


@dataclass(frozen=True)
class NarrowModel:
    find: Callable[[Path], tuple[Model, Model]]  # narrow and in f32, in a folder, which gets the files that it lacks
    tolerance: float  # for the relative norm of the difference from ONNX Runtime


def _published(name: str, folder: Path) -> tuple[Model, Model]:
    return find_pretrained(f"{name}-quantized", folder), find_pretrained(name, folder)


def _quantize(model: Model, form: str, path: Path) -> None:
    """Calibrates on the model's photograph, as it is and mirrored."""
    from onnxruntime.quantization import QuantFormat, QuantType, quantize_static

    samples = iter([model.inputs, {name: image[..., ::-1].copy() for name, image in model.inputs.items()}])
    quantize_static(
        model.path,
        path,
        SimpleNamespace(get_next=lambda: next(samples, None)),
        quant_format=QuantFormat[form],
        # On x86, ONNX Runtime advises against QOperator with signed activations, as that is slow.
        activation_type=QuantType.QUInt8 if form == "QOperator" else QuantType.QInt8,
        weight_type=QuantType.QInt8,
    )


def _quantized_statically(name: str, form: str, folder: Path) -> tuple[Model, Model]:
    wide = find_pretrained(name, folder)
    path = cached(folder / f"{name}-{form.lower()}.onnx", partial(_quantize, wide, form))
    return replace(wide, path=path, torch_output=None), wide


def _product(name: str, folder: Path) -> tuple[Model, Model]:
    narrow = OPERATORS[name]()
    x, weights = narrow.inputs["x"].astype(np.float32), narrow.constants["w"].astype(np.float32)
    wide = Operator("y = MatMul(x, w)", {"x": x}, {"w": weights})
    return narrow.model(name, folder), wide.model(f"{name}-as-f32", folder)


# A network that rounds its activations turns an error in a float's last place into a whole step, and later layers
# spread that. So engines that are both right differ by a part of what quantizing itself costs.
MODELS = {
    "int8_row": NarrowModel(partial(_product, "int8_row"), 0),
    "int8_product": NarrowModel(partial(_product, "int8_product"), 0),
    "f16_product": NarrowModel(partial(_product, "f16_product"), 1e-3),
    "minilm-quantized": NarrowModel(partial(_published, "minilm"), 0.1),
    **{
        f"{name}-{form.lower()}": NarrowModel(partial(_quantized_statically, name, form), 0.1)
        for name in ("resnet50", "mobilenetv2")
        for form in ("QDQ", "QOperator")
    },
}
