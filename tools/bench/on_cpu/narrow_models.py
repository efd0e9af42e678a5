"""ONNX models with narrow weights, each beside the same model in f32."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx

from .workloads import Model, Workload, cached


@dataclass(frozen=True)
class NarrowModel:
    find: Callable[[Path], tuple[Model, Model]]  # narrow and in f32, in a folder, which gets the files that it lacks
    tolerance: float  # for the relative norm of the difference from ONNX Runtime


def _published(name: str, folder: Path) -> tuple[Model, Model]:
    return Workload(f"{name}-quantized", folder).model(), Workload(name, folder).model()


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
    wide = Workload(name, folder).model()
    path = cached(folder / f"{name}-{form.lower()}.onnx", partial(_quantize, wide, form))
    return replace(wide, path=path, torch_output=None), wide


def _product(x: np.ndarray, weights: np.ndarray, path: Path) -> Model:
    is_integer = x.dtype.kind in "iu"
    x_type = onnx.helper.np_dtype_to_tensor_dtype(x.dtype)
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node("MatMulInteger" if is_integer else "MatMul", ["x", "w"], ["y"])],
        "product",
        [onnx.helper.make_tensor_value_info("x", x_type, x.shape)],
        [onnx.helper.make_tensor_value_info("y", onnx.TensorProto.INT32 if is_integer else x_type, x.shape)],
        [onnx.numpy_helper.from_array(weights, "w")],
    )
    model = onnx.helper.make_model_gen_version(graph, opset_imports=[onnx.helper.make_opsetid("", 21)])
    return Model(cached(path, partial(onnx.save, model)), {"x": x}, None)


def _products(x: np.ndarray, weights: np.ndarray, folder: Path) -> tuple[Model, Model]:
    stem = f"product-{x.shape[0]}x{x.shape[1]}-{weights.dtype}"
    wide = _product(x.astype(np.float32), weights.astype(np.float32), folder / f"{stem}-as-f32.onnx")
    return _product(x, weights, folder / f"{stem}.onnx"), wide


def integer_product(rows: int, width: int, folder: Path) -> tuple[Model, Model]:
    """The weights have 7 bits, as with more ONNX Runtime's sums saturate on AVX2."""
    rng = np.random.default_rng(0)
    x, weights = rng.integers(0, 256, (rows, width), np.uint8), rng.integers(-64, 64, (width, width), np.int8)
    return _products(x, weights, folder)


def half_product(rows: int, width: int, folder: Path) -> tuple[Model, Model]:
    rng = np.random.default_rng(0)
    x, weights = (rng.standard_normal((n, width)).astype(np.float16) for n in (rows, width))
    return _products(x, weights, folder)


# A network that rounds its activations turns an error in a float's last place into a whole step, and later layers
# spread that. So engines that are both right differ by a part of what quantizing itself costs.
MODELS = {
    "int8_row": NarrowModel(partial(integer_product, 1, 4096), 0),
    "int8_product": NarrowModel(partial(integer_product, 128, 1024), 0),
    "f16_product": NarrowModel(partial(half_product, 128, 1024), 1e-3),
    "minilm-quantized": NarrowModel(partial(_published, "minilm"), 0.1),
    **{
        f"{name}-{form.lower()}": NarrowModel(partial(_quantized_statically, name, form), 0.1)
        for name in ("resnet50", "mobilenetv2")
        for form in ("QDQ", "QOperator")
    },
}
