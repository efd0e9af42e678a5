"""reduce and dot_general."""

from __future__ import annotations

from collections.abc import Sequence

from ..._builder.extents import same
from ..._builder.syntax import integers
from ..._builder.tracing import emit
from ..._builder.value import Value
from ..._types import kind_of
from .. import _conversions
from .._arithmetic import compute
from .._elements import FLOAT32, Element
from .._scope import Node, translates
from .._tensors import calculate, common_shape, convert, reshape
from .._values import emit_generic, full, splat
from ._combiners import find_kind, is_neutral


@translates("reduce")
def _reduce(node: Node, *operands: Value) -> Sequence[Value]:
    count, (block,), axes = len(node.op.results), node.op.blocks, sorted(node["dimensions"])
    converted = [convert(x, var.type.dtype) for x, var in zip(operands, node.op.results * 2, strict=True)]
    inputs, inits = converted[:count], converted[count:]
    whole = common_shape(inputs)
    kept = [axis for axis in range(len(whole)) if axis not in axes]
    shape = tuple(whole[axis] for axis in kept)
    if any(same(whole[axis], 0) for axis in axes):
        return [splat(init, shape) for init in inits]
    if kind := find_kind(block):
        (x,), (init,) = inputs, inits
        if all(same(whole[axis], 1) for axis in axes):
            total = reshape(x, shape)
        else:
            total = emit(f"exg.reduce {kind} $0 axes {integers(axes)} : $type0 -> $results", [x], shape, x.dtype)
        return [total if is_neutral(init, kind) else calculate(block.ops[0].name, total, init)]

    def step(*elements: Element) -> Sequence[Element]:
        return node.combine(block, elements[count:] + elements[:count])

    loops = [(kept + axes).index(axis) for axis in range(len(whole))]
    return emit_generic(step, [(x, loops) for x in inputs], shape, inits, len(axes))


@translates("dot_general")
def _dot_general(node: Node, lhs: Value, rhs: Value) -> Value:
    """The loops run over the batches, the other dimensions of each side, and then the sums."""
    sides = [
        (x, node.get(f"{side}_batching_dimensions"), node.get(f"{side}_contracting_dimensions"))
        for x, side in ((lhs, "lhs"), (rhs, "rhs"))
    ]
    shape, summed = [lhs.shape[axis] for axis in sides[0][1]], len(sides[0][2])
    rank = lhs.ndim + rhs.ndim - len(shape) - 2 * summed
    inputs = []
    for x, batches, sums in sides:
        loops = {axis: loop for loop, axis in [*enumerate(batches), *enumerate(sums, rank)]}
        for axis in (axis for axis in range(x.ndim) if axis not in loops):
            loops[axis] = len(shape)
            shape.append(x.shape[axis])
        # The compiler lays out the operands of a product itself, and knows it best by plain ones.
        inputs.append((Value(x._ssa), [loops[axis] for axis in range(x.ndim)]))
    dtype = FLOAT32 if kind_of(node.dtype) == "f" and node.dtype.itemsize < FLOAT32.itemsize else node.dtype

    def step(a: Element, b: Element, *so_far: Element) -> list[Element]:
        product = compute("multiply", _conversions.convert(a, dtype), _conversions.convert(b, dtype))
        return [compute("add", *so_far, product) if so_far else product]

    (total,) = emit_generic(step, inputs, tuple(shape), [full(0, dtype)] if summed else [], summed)
    return convert(total, node.dtype)
