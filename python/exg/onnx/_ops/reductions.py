"""Operators that combine or rank the elements along axes."""

from collections.abc import Callable, Sequence

import numpy as np

from ... import ops
from ..._builder.extents import same
from ..._builder.reductions import accumulate, extreme
from ..._builder.shapes import flip, to_axes, to_axis
from ..._builder.value import Value
from ..._types import kind_of
from .._node import Node
from .._registry import operator
from ._operands import widen


def magnitude_power(x: Value, p: float) -> Value:
    return abs(x) if p == 1 else ops.sqrt(abs(x)) if p == 0.5 else abs(x) ** p


def norm(x: Value, axes: Sequence[int], p: float) -> Value:
    """The p-norm of floats, with the axes kept."""
    unit = magnitude(x, axes)
    return unit * magnitude_power(magnitude_power(x / unit, p).sum(axes, keepdims=True), 1 / p)


def magnitude(x: Value, axes: Sequence[int]) -> Value:
    """Returns a divisor that keeps the powers of `x` from overflowing or vanishing."""
    largest = _max(abs(x), axes)
    return ops.where((largest > 0) & (largest < np.inf), largest, 1)


def _to_float(x: Value) -> Value:
    return x if kind_of(x.dtype) == "f" else x.astype(np.float64)


def _extreme(x: Value, axes: Sequence[int], is_max: bool) -> Value:
    if not any(same(x.shape[axis], 0) for axis in axes):
        return extreme("max" if is_max else "min", x, axes, keepdims=True)
    limits: tuple[float, float] = (False, True) if x.dtype == bool else (-np.inf, np.inf)
    if x.dtype.kind in "iu":
        limits = np.iinfo(x.dtype).min, np.iinfo(x.dtype).max
    shape = [1 if axis in axes else size for axis, size in enumerate(x.shape)]
    return ops.full(shape, limits[0] if is_max else limits[1], x.dtype)


def _max(x: Value, axes: Sequence[int]) -> Value:
    return _extreme(x, axes, is_max=True)


def _sum(x: Value, axes: Sequence[int]) -> Value:
    return x.sum(axes, keepdims=True)


def _log_sum_exp(x: Value, axes: Sequence[int]) -> Value:
    largest = _max(x, axes)
    shift = ops.where(abs(largest) < np.inf, largest, 0)
    return ops.log(_sum(ops.exp(x - shift), axes)) + shift


_REDUCTIONS: dict[str, Callable[[Value, Sequence[int]], Value]] = {
    "ReduceL1": lambda x, axes: _sum(abs(x), axes),
    "ReduceL2": lambda x, axes: norm(x, axes, 2) if x.dtype.kind == "f" else ops.sqrt(_sum(_to_float(x) ** 2, axes)),
    "ReduceLogSum": lambda x, axes: ops.log(_to_float(_sum(x, axes))),
    "ReduceLogSumExp": lambda x, axes: _log_sum_exp(_to_float(x), axes),
    "ReduceMax": _max,
    "ReduceMean": lambda x, axes: x.mean(axes, keepdims=True),
    "ReduceMin": lambda x, axes: _extreme(x, axes, is_max=False),
    "ReduceProd": lambda x, axes: x.prod(axes, keepdims=True),
    "ReduceSum": _sum,
    "ReduceSumSquare": lambda x, axes: _sum(x * x, axes),
}


def _numbers(node: Node) -> Value:
    """PyTorch's TorchScript exporter may leave out the cast ahead of a count, which would then be a bool too."""
    if node.tensor(0).dtype == bool:
        node.refuse("the operator takes numbers, not bool; cast the input to an integer")
    return node.input(0)


@operator(*_REDUCTIONS)
def reduce(node: Node) -> Value:
    x = node.input(0) if node.op_type in ("ReduceMax", "ReduceMin") else _numbers(node)
    axes = to_axes(node.integers(1, "axes") or [], x.ndim)
    if not axes and not node.attribute("noop_with_empty_axes", 0):
        axes = list(range(x.ndim))
    y = _REDUCTIONS[node.op_type](widen(x), sorted(axes)).astype(x.dtype)
    return y if node.attribute("keepdims") else ops.squeeze(y, axes)


@operator("ArgMax", "ArgMin")
def arg_extreme(node: Node) -> Value:
    x, find = node.input(0), ops.argmax if node.op_type == "ArgMax" else ops.argmin
    axis, keepdims = to_axis(node.attribute("axis"), x.ndim), bool(node.attribute("keepdims"))
    if not node.attribute("select_last_index", 0):
        return find(x, axis, keepdims=keepdims)
    return x.shape[axis] - 1 - find(flip(x, axis), axis, keepdims=keepdims)


@operator("CumSum", "CumProd")
def cumulative(node: Node) -> Value:
    kind = "sum" if node.op_type == "CumSum" else "product"
    exclusive, reverse = bool(node.attribute("exclusive")), bool(node.attribute("reverse"))
    return accumulate(kind, _numbers(node), node.static(1).item(), exclusive=exclusive, reverse=reverse)


@operator("TopK")
def top_k(node: Node) -> list[Value]:
    x, axis = node.input(0), node.attribute("axis")
    (k,) = node.sizes(1, "k", at_most=x.shape[to_axis(axis, x.ndim)]) or []
    return list(ops.top_k(x, k, axis, largest=bool(node.attribute("largest", 1))))
