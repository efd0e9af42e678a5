"""Evaluates programs written in the benchmarks' Graph vocabulary with NumPy, in float64."""

import numpy as np
from programs.graph import Graph, Tensor

from support import reference

DIRECT = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "greater": np.greater,
    "matmul": np.matmul,
    "relu": lambda x: np.maximum(x, 0),
    "sigmoid": reference.sigmoid,
    "tanh": np.tanh,
    "exp": np.exp,
    "erf": reference.erf,
    "reciprocal": np.reciprocal,
    "rsqrt": lambda x: x**-0.5,
}


class NumPyGraph(Graph):
    """A tensor keeps the element type that the program declares; its handle is the 64-bit value."""

    def const(self, value):
        return Tensor(self, reference.widen(value), value.shape, value.dtype)

    def emit(self, kind, args, shape, dtype, **attrs):
        x, *rest = (np.asarray(a.handle) for a in args)
        match kind:
            case "reduce_sum" | "reduce_max":
                result = getattr(np, kind.removeprefix("reduce_"))(x, attrs["axis"], keepdims=True)
            case "reshape":
                result = x.reshape(shape)
            case "transpose":
                result = x.transpose(attrs["perm"])
            case "slice":
                result = x[tuple(slice(at, at + n) for at, n in zip(attrs["start"], shape, strict=True))]
            case "pad":
                result = np.pad(x, attrs["width"])
            case "row":
                result = x[:, [int(rest[0])]]
            case "with_row":
                result = x.copy()
                result[:, [int(rest[0])]] = rest[1]
            case "conv":
                weight, bias = rest
                result = reference.conv(x, weight, (attrs["stride"],) * 2, pad=(weight.shape[1] // 2,) * 4) + bias
            case "max_pool":
                result = reference.windows(x, (2, 2), (2, 2)).max((-2, -1))
            case _:
                result = DIRECT[kind](x, *rest)
        return result

    def loop(self, cond, body, init):
        state = init
        while cond(*state).handle:
            state = body(*state)
        return list(state)

    def branch(self, pred, then, other, args):
        return list((then if pred.handle else other)(*args))


def evaluate(program):
    graph = NumPyGraph()
    return [np.asarray(r.handle, r.dtype) for r in program.build(graph, *map(graph.const, program.inputs))]
