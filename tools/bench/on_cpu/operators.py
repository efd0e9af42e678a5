"""Single ONNX operators at sizes that real models have. Each stands for its kind."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .model_files import Arrays, Model, cached


@dataclass(frozen=True)
class Operator:
    node: str  # in ONNX's text form
    inputs: Arrays
    constants: Arrays = field(default_factory=dict)

    def write(self, path: Path) -> None:
        import onnx

        outputs = self.node.partition("=")[0]
        model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 21]> g () => ({outputs}) {{{self.node}}}')
        for name, x in self.inputs.items():
            element = onnx.helper.np_dtype_to_tensor_dtype(x.dtype)
            model.graph.input.append(onnx.helper.make_tensor_value_info(name, element, x.shape))
        model.graph.initializer.extend(onnx.numpy_helper.from_array(x, name) for name, x in self.constants.items())
        for output in model.graph.output:
            output.ClearField("type")
        onnx.save(onnx.shape_inference.infer_shapes(model), path)

    def model(self, name: str, folder: Path) -> Model:
        return Model(cached(folder / "operators" / f"{name}.onnx", self.write), self.inputs, None)


def _normal(*shape: int, dtype: type = np.float32) -> np.ndarray:
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def _top(count: int, *shape: int) -> Operator:
    return Operator("y, i = TopK(x, k)", {"x": _normal(*shape)}, {"k": np.array([count])})


def integer_product(rows: int, width: int) -> Operator:
    """The weights have 7 bits, as with more ONNX Runtime's sums saturate on AVX2."""
    rng = np.random.default_rng(0)
    x, weights = rng.integers(0, 256, (rows, width), np.uint8), rng.integers(-64, 64, (width, width), np.int8)
    return Operator("y = MatMulInteger(x, w)", {"x": x}, {"w": weights})


OPERATORS: dict[str, Callable[[], Operator]] = {
    "top_50": lambda: _top(50, 8, 50_000),
    "sort": lambda: _top(100_000, 1, 100_000),
    "int8_row": lambda: integer_product(1, 4096),
    "int8_product": lambda: integer_product(128, 1024),
    "f16_product": lambda: Operator(
        "y = MatMul(x, w)", {"x": _normal(128, 1024, dtype=np.float16)}, {"w": _normal(1024, 1024, dtype=np.float16)}
    ),
    "transposed_product": lambda: Operator(
        "y = Gemm<transB = 1>(a, b)", dict(zip("ab", _normal(2, 512, 4096), strict=True))
    ),
    "transpose": lambda: Operator("y = Transpose(x)", {"x": _normal(2048, 2048)}),
    "max_pool": lambda: Operator(
        "y = MaxPool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]>(x)", {"x": _normal(1, 64, 112, 112)}
    ),
    "softmax": lambda: Operator("y = Softmax(x)", {"x": _normal(512, 4096)}),
    "sin": lambda: Operator("y = Sin(x)", {"x": _normal(1_000_000)}),
    "log": lambda: Operator("y = Log(x)", {"x": np.abs(_normal(1_000_000))}),
    "dft": lambda: Operator("y = DFT(x)", {"x": _normal(16, 4096, 1)}),
}
