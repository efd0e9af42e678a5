"""sort and top_k."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..._builder.extents import Size
from ..._builder.syntax import ValueType
from ..._builder.tracing import emit_many, type_of
from ..._builder.value import Value
from .._conversions import from_ordered, to_ordered
from .._elements import INT64
from .._program import Block
from .._scope import Node, translates
from .._tensors import convert, take_box, to_sizes
from .._values import map_elements


@translates("sort")
def _sort(node: Node, *operands: Value) -> Sequence[Value]:
    return _sort_by(node, node.op.blocks[0], operands, node.get("dimension", -1) % operands[0].ndim)


@translates("@ApproxTopK", "@stablehlo.dynamic_approx_top_k")
def _approximate_top_k(node: Node, *operands: Value) -> Sequence[Value]:
    """The exact answer is the best approximation. The inputs are followed by their inits, and then by an open `k`."""
    count, axis = len(node.op.results), node["mhlo.backend_config"]["reduction_dim"]
    (k,) = to_sizes(operands[-1]) if len(operands) > 2 * count else [node.type.shape[axis] or 0]
    results = _sort_by(node, node.callee, operands[:count], axis)
    return [take_box(x, [0] * x.ndim, (*x.shape[:axis], k, *x.shape[axis + 1 :])) for x in results]


def _sort_by(node: Node, comparator: Block, operands: Sequence[Value], axis: int) -> Sequence[Value]:
    # StableHLO's comparator takes both elements of each input in turn, and exg's all of one item first.
    order = [*range(0, 2 * len(operands), 2), *range(1, 2 * len(operands), 2)]
    template = f"exg.sort_by ($operands) axis {axis} : $signature $region0"
    return emit_many(template, operands, list(map(type_of, operands)), [node.scalar_region(comparator, order)])


@translates("chlo.top_k", "mhlo.topk")
def _top_k(node: Node, x: Value) -> Sequence[Value]:
    return top_k(node, x, node["k"], is_largest=node.get("largest", True))


@translates("@mhlo.topk")
def _custom_top_k(node: Node, x: Value) -> Sequence[Value]:
    attributes = node["mhlo.attributes"]
    return top_k(node, x, attributes["k"], is_largest=attributes.get("largest", True))


@translates("@stablehlo.dynamic_top_k")
def _dynamic_top_k(node: Node, x: Value, k: Value) -> Sequence[Value]:
    return top_k(node, x, *to_sizes(k))


def top_k(node: Node, x: Value, k: Size, *, is_largest: bool = True) -> Sequence[Value]:
    """Selects among integers, since exg's order of floats is not the total one: it has -0 equal 0, and NaN last."""
    numbers = convert(x, np.dtype(np.int8)) if x.dtype.kind == "b" else x
    keys, axis = map_elements(to_ordered, [numbers], x.shape), x.ndim - 1
    shape = (*x.shape[:-1], k)
    if isinstance(k, int):
        head, sorted_shape = f"exg.top_k {k} of $0 axis {axis} {'' if is_largest else 'smallest'}", shape
    else:
        head, sorted_shape = f"exg.sort $0 axis {axis} {'descending' if is_largest else ''}", x.shape
    types = [ValueType(sorted_shape, dtype) for dtype in (keys.dtype, INT64)]
    best, places = (take_box(y, [0] * x.ndim, shape) for y in emit_many(f"{head} : $type0 -> $results", [keys], types))
    values = map_elements(partial(from_ordered, dtype=numbers.dtype), [best], shape)
    return [convert(values, x.dtype), convert(places, node.op.results[1].type.dtype)]
