"""The inputs of an entry point, and the names of their open dimensions."""

from __future__ import annotations

from .._importing.signature import Input
from .._types import UNNAMED
from ._program import Function, Port, Program, Var

# The position of an input, and one of its axes.
_Axis = tuple[int, int]


def read_inputs(program: Program, entry: Function) -> list[Input]:
    dimensions, inputs = _name_dimensions(program, entry), []
    for position, (var, port) in enumerate(zip(entry.body.arguments, _name_ports(program, entry), strict=True)):
        sizes = tuple(
            dimensions.get((position, axis), UNNAMED) if size is None else size
            for axis, size in enumerate(var.type.shape)
        )
        inputs.append(Input(port.name or f"input{position}", var.type.dtype, sizes, sizes))
    return inputs


def _name_ports(program: Program, entry: Function) -> list[Port]:
    """For symbolic shapes, JAX wraps the function that has the names in one that checks the shapes."""
    inner = _find_wrapped(program, entry)
    return [
        port if port.name else inner.get(var, port)
        for var, port in zip(entry.body.arguments, entry.inputs, strict=True)
    ]


def _find_wrapped(program: Program, entry: Function) -> dict[Var, Port]:
    """Returns what the wrapped function says about each value that it is passed."""
    for op in entry.body.ops:
        callee = program.functions.get(op.callee or "")
        if op.name == "call" and callee and any(port.dimension for port in callee.inputs):
            return dict(zip(op.operands, callee.inputs, strict=True))
    return {}


def _name_dimensions(program: Program, entry: Function) -> dict[_Axis, str]:
    """A dimension has a name if the wrapper passes it as that variable, or asserts that it equals one that it does."""
    wrapped = _find_wrapped(program, entry).items()
    names = {axis: port.dimension for var, port in wrapped if port.dimension and (axis := _find_axis(entry, var))}
    for op in entry.body.ops:
        test = op.operands[0].producer if op.name == "@shape_assertion" else None
        if test and test.name == "compare" and test.attributes["comparison_direction"] == "EQ":
            first, second = (_find_axis(entry, var) for var in test.operands)
            if first and second in names:
                names.setdefault(first, names[second])
    return names


def _find_axis(entry: Function, var: Var) -> _Axis | None:
    """Returns the axis of an input whose size a value is."""
    op = var.producer
    while op and op.name == "convert":
        op = op.operands[0].producer
    if op and op.name == "get_dimension_size" and op.operands[0] in entry.body.arguments:
        return entry.body.arguments.index(op.operands[0]), op.attributes["dimension"]
    return None
