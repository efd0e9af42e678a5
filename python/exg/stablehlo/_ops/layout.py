"""The ops that make tensors, move their elements or tell their sizes."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from ..._builder import shapes
from ..._builder.extents import Size, as_size, ceil_divide, same
from ..._builder.sizes import admit, to_shape
from ..._builder.value import Value
from .._folding import known_number
from .._scope import Node, translates
from .._tensors import clamp_start, concatenate, pad, put_box, reshape, reverse, take_box, to_sizes, transpose
from .._values import Iota, Known, splat, view

_SHOWN_OPERAND = re.compile(r"\{(\d+)\}")


def _result_shape(node: Node, sizes: Value | None) -> Sequence[Size]:
    """An op has its shape in its type or, if its name starts with `dynamic_`, in an operand."""
    if sizes is None or node.type.is_static:
        return [size or 0 for size in node.type.shape]
    return to_shape(to_sizes(sizes, node.type.shape))


@translates("constant", on_scalars=True)
def _constant(node: Node) -> Value:
    known = Known(node["value"], node.dtype)
    return known if known.ndim else splat(known, _result_shape(node, None))


@translates("iota", "dynamic_iota")
def _iota(node: Node, sizes: Value | None = None) -> Value:
    shape, axis = _result_shape(node, sizes), node["iota_dimension"]
    return view(Iota([shape[axis]], node.dtype), [axis], shape)


@translates("broadcast_in_dim", "dynamic_broadcast_in_dim", on_scalars=True)
def _broadcast(node: Node, x: Value, sizes: Value | None = None) -> Value:
    shape, axes = _result_shape(node, sizes), node["broadcast_dimensions"]
    if not all(same(size, 1) or same(size, shape[axis]) for size, axis in zip(x.shape, axes, strict=True)):
        # Only a call tells whether such a size is 1.
        x = shapes.broadcast_to(x, [shape[axis] for axis in axes])
    return view(x, axes, shape)


@translates("reshape", "dynamic_reshape", on_scalars=True)
def _reshape(node: Node, x: Value, sizes: Value | None = None) -> Value:
    return reshape(x, _result_shape(node, sizes))


@translates("transpose")
def _transpose(node: Node, x: Value) -> Value:
    return transpose(x, node["permutation"])


@translates("reverse")
def _reverse(node: Node, x: Value) -> Value:
    return reverse(x, node["dimensions"])


@translates("concatenate")
def _concatenate(node: Node, *operands: Value) -> Value:
    return concatenate(operands, node["dimension"])


@translates("pad")
def _pad(node: Node, x: Value, fill: Value) -> Value:
    return pad(x, fill, node["edge_padding_low"], node["edge_padding_high"], node["interior_padding"])


@translates("dynamic_pad")
def _dynamic_pad(_: Node, x: Value, fill: Value, *amounts: Value) -> Value:
    return pad(x, fill, *map(to_sizes, amounts))


@translates("slice", "real_dynamic_slice")
def _slice(node: Node, x: Value, *lists: Value) -> Value:
    given = map(to_sizes, lists) if lists else (node[name] for name in ("start_indices", "limit_indices", "strides"))
    starts, limits, strides = given
    sizes = [ceil_divide(limit - start, stride) for start, limit, stride in zip(starts, limits, strides, strict=True)]
    return take_box(x, starts, to_shape(sizes), strides)


@translates("dynamic_slice")
def _dynamic_slice(node: Node, x: Value, *starts: Value) -> Value:
    sizes = node["slice_sizes"]
    return take_box(x, [clamp_start(*pair) for pair in zip(starts, _room(x, sizes), strict=True)], sizes)


@translates("dynamic_update_slice")
def _dynamic_update_slice(_: Node, x: Value, update: Value, *starts: Value) -> Value:
    return put_box(x, update, [clamp_start(*pair) for pair in zip(starts, _room(x, update.shape), strict=True)])


def _room(x: Value, sizes: Sequence[Size]) -> list[Size]:
    return [whole - part for whole, part in zip(x.shape, sizes, strict=True)]


@translates("get_dimension_size", on_scalars=True)
def _get_dimension_size(node: Node, x: Value) -> Value:
    return Known(np.array(x.shape[node["dimension"]], object), node.dtype)


@translates("set_dimension_size")
def _set_dimension_size(node: Node, x: Value, size: Value) -> Value:
    axis = node["dimension"]
    return take_box(x, [0] * x.ndim, to_shape((*x.shape[:axis], *to_sizes(size), *x.shape[axis + 1 :])))


@translates("@shape_assertion")
def _assert_shapes(node: Node, condition: Value, *shown: Value) -> list[Value]:
    """Each `{N}` of the message stands for an operand."""
    holds, numbers = known_number(condition), [known_number(x) for x in shown]
    if holds is None or any(number is None for number in numbers):
        raise ValueError("its condition does not follow from the shapes of the inputs")
    parts = _SHOWN_OPERAND.split(node.get("error_message", "the shapes of the inputs do not meet an assertion"))
    sizes = [as_size(numbers[int(position)]) for position in parts[1::2] if int(position) < len(numbers)]
    texts = [text.replace("{", "(").replace("}", ")") for text in parts[::2]]
    admit(holds, "{}".join(texts) if len(texts) == len(sizes) + 1 else "?".join(texts), *sizes)
    return []


@translates("@Sharding", "@LayoutConstraint", "@annotate_device_placement", "sdy.sharding_constraint", "sdy.reshard")
def _ignore_placement(_: Node, *operands: Value) -> Sequence[Value]:
    """On one device, it does not matter where a tensor should lie."""
    return operands
