"""Models in ONNX's textual syntax."""

import exg
import numpy as np
import onnx
import pytest

TARGETS = ["cpu", "interp", "gpu-sim"]


def parse(text, opset=20):
    return onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["" : {opset}, "my" : 1]>\n{text}')


def build(text, opset=20, **options):
    return exg.compile(parse(text, opset), threads=1, **options)


def compiled_once(text, target="cpu"):
    program = build(text, target=target)
    assert type(program) is exg.Program, program
    return program


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def agrees(results, expected):
    for result, wanted in zip(results, expected, strict=True):
        np.testing.assert_allclose(result, wanted, rtol=1e-4, atol=1e-5, strict=True)


def run(text, *inputs, opset=20):
    return [output.tolist() for output in build(text, opset)(*inputs)]


def imported(text, **options):
    return str(exg.onnx.import_model(parse(text), **options))


def refusal(text):
    with pytest.raises(exg.CompileError) as error:
        build(text)
    return str(error.value)


def with_weights(text, opset=20, **weights):
    model = parse(text, opset)
    model.graph.initializer.extend(onnx.numpy_helper.from_array(np.asarray(w), name) for name, w in weights.items())
    return model


def weighted(weights):
    """Returns a model that adds an initializer to its input."""
    text = f"g (float[{weights.size}] x) => (float[{weights.size}] y) {{ y = Add(x, w) }}"
    return with_weights(text, w=np.asarray(weights, np.float32))
