"""Reads jaxlib's attributes as Python's numbers, strings, lists and dicts, and as NumPy's arrays."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np
from jaxlib.mlir import ir

from .._native import CompileError
from .._types import Array, DType

_ENUM = re.compile(r"#(?:stablehlo|chlo)<\w+ (\w+)>")
_STRUCT = re.compile(r"#stablehlo\.(?:dot|gather|scatter)<")
_FIELD = re.compile(r"(\w+) = (?:\[([\d, ]*)\]|(\d+))")
_LITERAL = re.compile(r"[^\s,()\[\]]+")


def read_attributes(op: ir.Operation) -> dict[str, Any]:
    """The fields of dimension numbers become attributes themselves."""
    found: dict[str, Any] = {}
    for name in op.attributes:
        try:
            attribute = op.attributes[name]
        except TypeError:
            # The bindings have no class for complex elements, which only a constant needs.
            continue
        if type(attribute) is ir.Attribute and _STRUCT.match(text := str(attribute)):
            for field, items, number in _FIELD.findall(text):
                found[field] = int(number) if number else [int(item) for item in items.split(",") if item]
        else:
            found[name] = _read(attribute)
    return found


def _read(attribute: ir.Attribute) -> Any:
    if isinstance(attribute, ir.DenseI64ArrayAttr | ir.DenseBoolArrayAttr):
        return list(attribute)
    if isinstance(attribute, ir.BoolAttr | ir.IntegerAttr | ir.FloatAttr | ir.FlatSymbolRefAttr):
        return attribute.value
    if isinstance(attribute, ir.StringAttr):
        return attribute.value_bytes.decode(errors="replace")
    if isinstance(attribute, ir.DenseIntElementsAttr) and str(attribute.type).endswith("xi64>"):
        return np.array(attribute).tolist()
    if isinstance(attribute, ir.ArrayAttr):
        return [_read(item) for item in attribute]
    if isinstance(attribute, ir.DictAttr):
        return {attribute[position].name: _read(attribute[position].attr) for position in range(len(attribute))}
    text = str(attribute)
    return enum[1] if (enum := _ENUM.fullmatch(text)) else text


def read_constant(op: ir.Operation, shape: tuple[int, ...], dtype: DType) -> Array:
    """Returns the value of a constant or, if all its elements are written as one, that element."""
    if dtype.kind in "biuf" and isinstance(value := op.attributes["value"], ir.DenseElementsAttr):
        view = np.asarray(value)
        return np.array(view.flat[0] if value.is_splat else view, dtype)
    # The bindings give other elements only as text. An op that stands alone is printed without a walk of its function.
    alone = op.clone(False).operation
    text = alone.get_asm()
    alone.erase()
    assert isinstance(text, str)
    elements = _parse_resource(text, dtype) if "dense_resource<" in text else _parse_dense(text, dtype)
    if elements.size not in (1, math.prod(shape)):
        raise CompileError("the file lacks the elements of a constant; print the module without eliding them")
    return elements.reshape(() if elements.size == 1 else shape)


def _parse_resource(text: str, dtype: DType) -> Array:
    # The first four bytes are the alignment.
    blob = re.search(r'"0x\w{8}(\w*)"', text.partition("dialect_resources")[2])
    return np.frombuffer(bytes.fromhex(blob[1] if blob else ""), dtype)


def _parse_dense(text: str, dtype: DType) -> Array:
    elements = text.partition("dense<")[2].partition(">")[0]
    if elements.startswith('"0x'):
        return np.frombuffer(bytes.fromhex(elements[3:-1]), dtype)
    part = np.finfo(dtype).dtype if dtype.kind == "c" else dtype
    return np.array([_parse_float(literal, part) for literal in _LITERAL.findall(elements)], part).view(dtype)


def _parse_float(literal: str, dtype: DType) -> Array:
    if literal.startswith("0x"):
        return np.array(int(literal, 16), f"u{dtype.itemsize}").view(dtype)
    return np.array(float(literal), dtype)
