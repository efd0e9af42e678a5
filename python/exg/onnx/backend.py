"""ONNX's backend interface. This module can stand for the class, as in `onnx.backend.test.BackendTest(backend)`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import onnx
from onnx.backend import base

from .._lowering import compile_module
from .._options import TABLE, Options
from .._program import Program
from ._model import Model
from ._program import compile_model
from ._signature import declared_inputs

__all__ = ["Backend", "BackendRep", "is_compatible", "prepare", "run_model", "run_node", "supports_device"]


class BackendRep(base.BackendRep):
    """A prepared model. `program` is what `exg.compile` gave for it."""

    def __init__(self, program: Program, inputs: Sequence[str], outputs: Sequence[str]) -> None:
        self.program = program
        self._inputs = inputs
        self._outputs = base.namedtupledict("Outputs", outputs)

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Takes a list of arrays, a dict of them by name, or one. The outputs go by position and by name."""
        if isinstance(inputs, Mapping):
            if set(inputs) != set(self._inputs):
                raise TypeError(f"the model takes the inputs {self._inputs}, not {list(inputs)}")
            inputs = [inputs[name] for name in self._inputs]
        elif not isinstance(inputs, list | tuple):
            inputs = [inputs]
        return self._outputs(*self.program(*inputs))


class Backend(base.Backend):
    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> BackendRep:
        """Keyword arguments of `exg.compile` are passed on. Others, such as a test's tolerances, are ignored."""
        if not cls.supports_device(device):
            raise ValueError(f"the device must be 'CPU', not {device!r}; for a GPU, pass target='cuda'")
        names = ("target", "threads", *TABLE)
        options = Options(**{name: kwargs[name] for name in names if name in kwargs})
        program = compile_model(
            model, kwargs.get("shapes"), options, partial(compile_module, options=options, consume=True)
        )
        inputs = [input.name for input in declared_inputs(Model(model))]
        return BackendRep(program, inputs, [output.name for output in model.graph.output])

    @classmethod
    def run_node(
        cls, node: onnx.NodeProto, inputs: Any, device: str = "CPU", outputs_info: Any = None, **kwargs: Any
    ) -> tuple[Any, ...]:
        """Runs one node, in the opset `opset_version` or else the newest. `inputs` skips those that it leaves out."""
        names = [name for name in node.input if name]
        if not isinstance(inputs, Mapping):
            if len(inputs) != len(names):
                raise TypeError(f"the node takes {len(names)} inputs, {names}, but got {len(inputs)}")
            inputs = dict(zip(names, inputs, strict=True))
        arrays = {name: np.asarray(value) for name, value in inputs.items()}
        declared = [
            onnx.helper.make_tensor_value_info(name, onnx.helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)
            for name, array in arrays.items()
        ]
        outputs = [onnx.ValueInfoProto(name=name) for name in node.output if name]
        opset = onnx.helper.make_opsetid(node.domain, kwargs.pop("opset_version", onnx.defs.onnx_opset_version()))
        graph = onnx.helper.make_graph([node], node.op_type, declared, outputs)
        return cls.prepare(onnx.helper.make_model(graph, opset_imports=[opset]), device, **kwargs).run(arrays)

    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device.partition(":")[0] == "CPU"


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
