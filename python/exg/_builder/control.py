"""Branches, loops and run-time conditions. Each function given to them is traced once, and may use outer values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .._arrays import converts
from . import syntax
from .dtypes import BOOL, astype, is_weak, result_type
from .emitter import Ssa
from .extents import Size, to_size
from .shapes import conform_all, narrow
from .sizes import admit, agree, to_operand
from .syntax import ValueType
from .tracing import current, emit_many, from_index, to_index, to_scalar, to_value, type_of
from .trees import flatten
from .value import Counter, Operand, Value


class Nest:
    """The values of a nest, and the means to make or check others like it."""

    def __init__(self, tree: Any) -> None:
        leaves, self.structure = flatten(tree)
        self.values = [to_value(leaf) for leaf in leaves]
        self.types = [type_of(value) for value in self.values]

    def of_arguments(self, arguments: Sequence[Ssa]) -> Any:
        return self.structure.build(map(Value, arguments))

    def match(self, tree: Any, role: str) -> list[Value]:
        """Returns the values of a nest that must have the same types. Python scalars adopt them."""
        leaves = self.structure.match(tree)
        if leaves is not None:
            values = [
                astype(leaf, type.dtype)
                if is_weak(leaf) and converts(result_type(leaf), type.dtype)
                else to_value(leaf)
                for leaf, type in zip(leaves, self.types, strict=True)
            ]
            if (conformed := conform_all(values, self.types, f"{role} and the first")) is not None:
                return conformed
            tree = self.structure.build(values)
        raise TypeError(f"{role} must be like {self.structure.build(self.values)!r}, but is {tree!r}")


def cond(predicate: Operand, if_true: Callable[..., Any], if_false: Callable[..., Any], *operands: Any) -> Any:
    """`if_true(*operands) if predicate else if_false(*operands)`. Both results must have the same types."""
    condition = to_condition(predicate)
    with current().region() as then_region:
        results = Nest(if_true(*operands))
        terminate("exg.yield", results.values)
    with current().region() as else_region:
        terminate("exg.yield", results.match(if_false(*operands), "the result of the second branch"))
    template = '"exg.if"($0) ($region0, $region1) : $signature'
    return results.structure.build(emit_many(template, [condition], results.types, [then_region, else_region]))


def while_loop(condition: Callable[[Any], Operand], body: Callable[[Any], Any], init: Any) -> Any:
    """Starts with `carry = init`, repeats `carry = body(carry)` while `condition(carry)`, and returns the carry."""
    carry = Nest(init)
    with current().region(carry.types) as test:
        terminate("exg.condition", [to_condition(condition(carry.of_arguments(test.arguments))), *test.arguments])
    with current().region(carry.types) as trip:
        terminate("exg.yield", carry.match(body(carry.of_arguments(trip.arguments)), "the next carry"))
    template = '"exg.while"($operands) ($region0, $region1) : $signature'
    return carry.structure.build(emit_many(template, carry.values, carry.types, [test, trip]))


def for_loop(
    start: Value | Size, stop: Value | Size, body: Callable[[Value, Any], Any], init: Any, *, step: Value | Size = 1
) -> Any:
    """Repeats `carry = body(i, carry)` for `i in range(start, stop, step)`, and returns the carry.

    `i` is an int64, and `step` must be positive.
    """
    bounds = [_to_bound(bound) for bound in (start, stop, step)]
    if not isinstance(step, Value):
        admit(to_size(step) >= 1, "the step must be positive, not {}", step)
    counter_class = Counter if not isinstance(start, Value) and (to_size(start) >= 0) is True else Value
    carry = Nest(init)
    with current().region(["index", *carry.types]) as trip:
        index, *arguments = trip.arguments
        result = body(counter_class(from_index(index)), carry.of_arguments(arguments))
        terminate("exg.yield", carry.match(result, "the next carry"))
    template = '"exg.for"($operands) ($region0) : $signature'
    return carry.structure.build(emit_many(template, [*bounds, *carry.values], carry.types, [trip]))


def scan(body: Callable[[Any, Any], tuple[Any, Any]], init: Any, xs: Any, *, reverse: bool = False) -> tuple[Any, Any]:
    """Repeats `carry, y = body(carry, x)` for each row `x` of `xs`, and returns the carry and the stacked `y`s.

    With `reverse` it starts at the last row; each `y` still lies where its `x` does.
    """
    carry, inputs = Nest(init), Nest(xs)
    if not (length := agree(*(type.shape[:1] for type in inputs.types))):
        raise ValueError(f"scan needs tensors with the same number of rows, not {inputs.values}")
    scanned = [narrow(value, length + value.shape[1:], "the inputs of a scan") for value in inputs.values]
    rows = [ValueType(type.shape[1:], type.dtype) for type in inputs.types]
    with current().region([*rows, *carry.types]) as trip:
        result = body(carry.of_arguments(trip.arguments[len(rows) :]), inputs.of_arguments(trip.arguments[: len(rows)]))
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise TypeError(f"the body of a scan must return a carry and an output, not {result!r}")
        outputs = Nest(result[1])
        terminate("exg.yield", [*carry.match(result[0], "the next carry"), *outputs.values])
    carries = len(carry.types)
    properties = f"operandSegmentSizes = array<i32: {len(rows)}, {carries}>{syntax.flag(', reverse', reverse)}"
    template = f'"exg.scan"($operands) <{{{properties}}}> ($region0) : $signature'
    stacked = [ValueType(length + type.shape, type.dtype) for type in outputs.types]
    results = emit_many(template, [*scanned, *carry.values], [*carry.types, *stacked], [trip])
    return carry.structure.build(results[:carries]), outputs.structure.build(results[carries:])


def require(condition: Operand, message: str) -> None:
    """Makes the call raise `UnpredictableError`, with `message`, unless every element of `condition` is true."""
    value = astype(condition, BOOL)
    emit_many(f"exg.require $0, {syntax.string(message)}", [to_condition(value.all() if value.ndim else value)], [])


def terminate(op: str, operands: Sequence[Value | Ssa]) -> None:
    emit_many(f'"{op}"($operands) : $signature', operands, [])


def to_condition(operand: Operand) -> Ssa:
    value = to_value(operand)
    if (value.size == 1) is False:
        raise ValueError(f"a condition must have one element, but has the shape {value.shape}; use .any() or .all()")
    return to_scalar(astype(value.reshape(()), BOOL), "i1")


def _to_bound(bound: Value | Size) -> Ssa:
    if not isinstance(bound, Value):
        return to_operand(to_size(bound))
    if bound.ndim or bound.dtype.kind not in "iu":
        raise TypeError(f"the bounds and the step of a loop must be integers of rank 0, not {type_of(bound)}")
    return to_index(bound)
