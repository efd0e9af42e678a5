"""Models of one node, from arrays."""

import exg
import numpy as np
import onnx
from onnx import helper, numpy_helper

OPSET = 23


def node(op_type, *inputs, outputs=1, **attributes):
    return op_type, inputs, outputs, attributes


def build(op_type, inputs, outputs, attributes, *, constant_weights, opset=OPSET):
    """Returns a model and its inputs. With `constant_weights`, all but the first are initializers."""
    names = ["" if array is None else f"x{i}" for i, array in enumerate(inputs)]
    arrays = {name: np.asarray(array) for name, array in zip(names, inputs, strict=True) if name}
    feeds = {name: array for name, array in arrays.items() if name == "x0" or not constant_weights}
    results = [f"y{i}" for i in range(outputs)]
    graph = helper.make_graph(
        [helper.make_node(op_type, names, results, **attributes)],
        op_type,
        [helper.make_tensor_value_info(k, helper.np_dtype_to_tensor_dtype(v.dtype), v.shape) for k, v in feeds.items()],
        [onnx.ValueInfoProto(name=name) for name in results],
        [numpy_helper.from_array(array, name) for name, array in arrays.items() if name not in feeds],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)]), feeds


def check(model, feeds, expected):
    for actual, wanted in zip(exg.compile(model, threads=1)(*feeds.values()), expected, strict=True):
        if wanted.dtype.kind == "f":
            np.testing.assert_allclose(actual, wanted, rtol=1e-4, atol=2e-5, strict=True)
        else:
            np.testing.assert_array_equal(actual, wanted, strict=True)


def run(node, *, constant_weights=True, opset=OPSET):
    """Returns the first output."""
    model, feeds = build(*node, constant_weights=constant_weights, opset=opset)
    return exg.compile(model, threads=1)(*feeds.values())[0]


def report(node):
    return exg.compile(build(*node, constant_weights=True)[0], threads=1).report
