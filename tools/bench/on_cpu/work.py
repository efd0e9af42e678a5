"""Counts the arithmetic that a workload asks for, and the bytes that any engine must touch."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from programs.definitions import Program
from programs.graph import Body, Graph, Shape, Tensor

from .workloads import Workload

if TYPE_CHECKING:
    import onnx

# An engine may do these by addressing alone.
MOVES = {"reshape", "transpose", "slice", "pad", "row", "with_row"}
ONNX_MOVES = {
    "Concat", "Expand", "Flatten", "Gather", "Identity", "Pad", "Reshape", "Slice", "Split", "Squeeze", "Transpose",
    "Unsqueeze",
}  # fmt: skip

EVALUATED: dict[str, Callable[..., Any]] = {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "greater": np.greater, "matmul": np.matmul,
    "reciprocal": np.reciprocal, "reshape": np.asarray,
    "reduce_sum": lambda x, axis: x.sum(axis),
}  # fmt: skip


@dataclass(frozen=True)
class Work:
    flops: int
    bytes: int  # of weights, inputs and outputs, each once


class Counter(Graph):
    """A handle is the tensor's value, or None. Values only serve to find how many trips a `loop` makes."""

    def __init__(self) -> None:
        self.flops = self.weight_bytes = 0

    def const(self, value: np.ndarray) -> Tensor:
        if (value != value.flat[0]).any():
            self.weight_bytes += value.nbytes
        return Tensor(self, value, value.shape, value.dtype)

    def emit(self, kind: str, args: list[Tensor], shape: Shape, dtype: np.dtype, **attrs: Any) -> np.ndarray | None:
        if kind == "matmul":
            self.flops += 2 * math.prod(shape) * args[0].shape[-1]
        elif kind == "conv":
            self.flops += 2 * math.prod(shape) * math.prod(args[1].shape[1:])
        elif kind not in MOVES:
            self.flops += max(math.prod(shape), math.prod(args[0].shape))
        if kind not in EVALUATED or any(a.handle is None for a in args):
            return None
        return np.reshape(EVALUATED[kind](*(a.handle for a in args), **attrs), shape)

    def once(self, body: Body, args: Sequence[Tensor]) -> tuple[int, list[Tensor]]:
        """Returns the body's flops, without adding them, and results of unknown value."""
        before = self.flops
        results = body(*args)
        flops, self.flops = self.flops - before, before
        return flops, [Tensor(self, None, r.shape, r.dtype) for r in results]

    def repeat(self, count: int, body: Body, init: Sequence[Tensor]) -> list[Tensor]:
        unknown = [Tensor(self, None, v.shape, v.dtype) for v in init]
        flops, results = self.once(body, [Tensor(self, None, (), np.dtype(np.int32)), *unknown])
        self.flops += count * flops
        return results

    def loop(self, cond: Callable[..., Tensor], body: Body, init: Sequence[Tensor]) -> list[Tensor]:
        state = list(init)
        while going := cond(*state).handle:
            state = list(body(*state))
        if going is None:
            raise ValueError("a loop's condition depends on an op that is not in EVALUATED")
        return state

    def branch(self, pred: Tensor, then: Body, other: Body, args: Sequence[Tensor]) -> list[Tensor]:
        (first, results), (second, _) = self.once(then, args), self.once(other, args)
        self.flops += min(first, second)
        return results


def count_program(program: Program) -> Work:
    counter = Counter()
    inputs = [Tensor(counter, x, x.shape, x.dtype) for x in program.inputs]
    ends = [*inputs, *program.build(counter, *inputs)]
    return Work(counter.flops, counter.weight_bytes + sum(math.prod(t.shape) * t.dtype.itemsize for t in ends))


def count_onnx(graph: onnx.GraphProto) -> Work:
    """Needs the shape of every tensor, as `load_static` leaves them."""
    from onnx.helper import tensor_dtype_to_np_dtype as to_dtype

    from .static_onnx import shape_of

    shapes = {v.name: shape_of(v.type) for v in (*graph.input, *graph.value_info, *graph.output)}
    shapes |= {t.name: tuple(t.dims) for t in graph.initializer}
    sizes = {name: math.prod(shape) for name, shape in shapes.items()}
    flops, read = 0, dict.fromkeys(shapes, 0)
    for node in graph.node:
        first, size = shapes[node.input[0]], sizes[node.output[0]]
        if node.op_type in ("MatMul", "MatMulInteger"):
            flops += 2 * size * first[-1]
        elif node.op_type == "Gemm":
            transposed = any(a.name == "transA" and a.i for a in node.attribute)
            flops += 2 * size * first[0 if transposed else 1]
        elif node.op_type == "Conv":
            flops += 2 * size * math.prod(shapes[node.input[1]][1:])
        elif node.op_type == "ConvTranspose":
            flops += 2 * math.prod(first) * math.prod(shapes[node.input[1]][1:])
        elif node.op_type not in ONNX_MOVES:
            flops += max(size, math.prod(first))
        for k, name in enumerate(filter(None, node.input)):
            # Only the rows that are looked up in a table are read.
            read[name] += size if node.op_type == "Gather" and k == 0 else sizes[name]
    weights = sum(min(read[t.name], sizes[t.name]) * to_dtype(t.data_type).itemsize for t in graph.initializer)
    ends = sum(sizes[v.name] * to_dtype(v.type.tensor_type.elem_type).itemsize for v in (*graph.input, *graph.output))
    return Work(flops, weights + ends)


def count(workload: Workload) -> Work:
    if not workload.is_onnx:
        return count_program(workload.program())
    from .static_onnx import load_static

    model = workload.model()
    return count_onnx(load_static(model.path, model.shapes).graph)
