"""Gives every tensor of an ONNX model without subgraphs a static shape."""

from __future__ import annotations

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from onnx.version_converter import convert_version
from programs.graph import Shape

LEAST_OPSET = 17  # the importers of the peers lack older forms of many operators
SMALL = 1024  # elements; what determines a shape is no larger


def shape_of(tensor: onnx.TypeProto) -> Shape:
    dims = tensor.tensor_type.shape.dim
    if not (tensor.tensor_type.HasField("shape") and all(d.HasField("dim_value") for d in dims)):
        raise ValueError(f"a shape stays dynamic: {helper.printable_type(tensor)}")
    return tuple(d.dim_value for d in dims)


def _fold(model: onnx.ModelProto, shapes: Mapping[str, Shape]) -> onnx.ModelProto:
    """Folds the arithmetic on shapes as it goes, which ONNX's inference of a whole model does not see through."""
    graph, opsets = model.graph, {o.domain: o.version for o in model.opset_import}
    types = {t.name: helper.make_tensor_type_proto(t.data_type, t.dims) for t in graph.initializer}
    known = {t.name: t for t in graph.initializer if math.prod(t.dims) <= SMALL}
    for value in graph.input:
        if value.name in shapes:
            types[value.name] = helper.make_tensor_type_proto(value.type.tensor_type.elem_type, shapes[value.name])

    kept = []
    for node in graph.node:
        inputs = [name for name in node.input if name]
        if node.op_type == "Shape":
            feed = {inputs[0]: np.broadcast_to(np.float32(0), shape_of(types[inputs[0]]))}
        elif all(name in known for name in inputs):
            feed = {name: numpy_helper.to_array(known[name]) for name in inputs}
        else:
            schema = onnx.defs.get_schema(node.op_type, opsets[node.domain], node.domain)
            data = {name: known[name] for name in inputs if name in known}
            types |= onnx.shape_inference.infer_node_outputs(schema, node, types, data, None, list(model.opset_import))
            kept.append(node)
            continue
        takes, gives = ([*map(helper.make_empty_tensor_value_info, names)] for names in (feed, node.output))
        evaluator = ReferenceEvaluator(helper.make_graph([node], "fold", takes, gives), opsets=opsets)
        for name, array in zip(node.output, evaluator.run(None, feed), strict=True):
            known[name] = numpy_helper.from_array(np.asarray(array), name)
            types[name] = helper.make_tensor_type_proto(known[name].data_type, known[name].dims)

    used = {name for node in kept for name in node.input} | {value.name for value in graph.output}
    constants = {t.name: t for t in graph.initializer} | known
    results = [value.name for value in graph.output]
    inner = [name for node in kept for name in node.output if name and name not in results]
    arguments, outputs, described = (
        [helper.make_value_info(name, types[name]) for name in names] for names in (shapes, results, inner)
    )
    weights = [t for name, t in constants.items() if name in used]
    static = helper.make_graph(kept, "main", arguments, outputs, weights, value_info=described)
    return helper.make_model(static, opset_imports=model.opset_import, ir_version=model.ir_version)


def load_static(path: Path, shapes: Mapping[str, Shape]) -> onnx.ModelProto:
    model = _fold(onnx.load(path), shapes)
    if any(not o.domain and o.version < LEAST_OPSET for o in model.opset_import):
        return _fold(convert_version(model, LEAST_OPSET), shapes)
    return model
