"""Branches, loops and run-time conditions. The functions given to them may use outer values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from .._arrays import converts
from . import syntax
from .dtypes import BOOL, astype, is_weak, result_type
from .emitter import Ssa
from .extents import Size, as_size, same
from .loops import Loop, Trace
from .regions import Arm, differ_only_in_sizes, is_visible, join_arms, to_condition
from .shapes import narrow, zeros
from .sizes import admit, agree, to_operand
from .syntax import ValueType
from .tracing import current, emit_many, from_index, to_index, to_value, type_of
from .trees import flatten
from .value import Counter, Operand, Value


class Nest:
    """The values of a nest, and the means to make or check others like it."""

    def __init__(self, tree: Any) -> None:
        leaves, self.structure = flatten(tree)
        self.values = [to_value(leaf) for leaf in leaves]
        self.types = [type_of(value) for value in self.values]

    def match(self, tree: Any, role: str) -> list[Value]:
        """Returns the values of a nest that must have the same ranks and dtypes. Python scalars adopt them."""
        leaves = self.structure.match(tree)
        if leaves is not None:
            values = [
                astype(leaf, type.dtype)
                if is_weak(leaf) and converts(result_type(leaf), type.dtype)
                else to_value(leaf)
                for leaf, type in zip(leaves, self.types, strict=True)
            ]
            if differ_only_in_sizes(values, self.values):
                return values
            tree = self.structure.build(values)
        raise TypeError(f"{role} must be like {self.structure.build(self.values)!r}, but is {tree!r}")


def cond(predicate: Operand, if_true: Callable[..., Any], if_false: Callable[..., Any], *operands: Any) -> Any:
    """`if_true(*operands) if predicate else if_false(*operands)`. The two results may differ only in their sizes."""
    condition = to_condition(predicate)
    with current().region() as region:
        results = Nest(if_true(*operands))
        first = Arm(region, results.values)
    with current().region() as region:
        second = Arm(region, results.match(if_false(*operands), "the result of the second branch"))
    return results.structure.build(join_arms(condition, first, second))


def while_loop(condition: Callable[[Any], Operand], body: Callable[[Any], Any], init: Any) -> Any:
    """Starts with `carry = init`, repeats `carry = body(carry)` while `condition(carry)`, and returns the carry."""
    carry = Nest(init)
    build = carry.structure.build
    loop = Loop(carry.values, lambda _, values: (carry.match(body(build(values)), "the next carry"), None))
    return build(loop.emit_while(lambda values: condition(build(values))))


def for_loop(
    start: Value | Size, stop: Value | Size, body: Callable[[Value, Any], Any], init: Any, *, step: Value | Size = 1
) -> Any:
    """Repeats `carry = body(i, carry)` for `i in range(start, stop, step)`, and returns the carry.

    `i` is an int64, and `step` must be positive.
    """
    bounds = [_to_bound(bound) for bound in (start, stop, step)]
    if not isinstance(step, Value):
        admit(as_size(step) >= 1, "the step must be positive, not {}", step)
    counter_class = Counter if not isinstance(start, Value) and (as_size(start) >= 0) is True else Value
    carry = Nest(init)

    def trace(leading: list[Ssa], values: list[Value]) -> tuple[list[Value], None]:
        result = body(counter_class(from_index(*leading)), carry.structure.build(values))
        return carry.match(result, "the next carry"), None

    return carry.structure.build(Loop(carry.values, trace, ["index"]).emit_for(bounds))


def scan(body: Callable[[Any, Any], tuple[Any, Any]], init: Any, xs: Any, *, reverse: bool = False) -> tuple[Any, Any]:
    """Repeats `carry, y = body(carry, x)` for each row `x` of `xs`, and returns the carry and the stacked `y`s.

    With `reverse` it starts at the last row; each `y` still lies where its `x` does.
    """
    carry, inputs = Nest(init), Nest(xs)
    if not (length := agree(*(type.shape[:1] for type in inputs.types))):
        raise ValueError(f"scan needs tensors with the same number of rows, not {inputs.values}")
    scanned = [narrow(value, length + value.shape[1:], "the inputs of a scan") for value in inputs.values]

    def trace(rows: list[Ssa], values: list[Value]) -> tuple[list[Value], Nest]:
        result = body(carry.structure.build(values), inputs.structure.build(map(Value, rows)))
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise TypeError(f"the body of a scan must return a carry and an output, not {result!r}")
        return carry.match(result[0], "the next carry"), Nest(result[1])

    abandon = current().checkpoint()
    loop = Loop(carry.values, trace, [ValueType(type.shape[1:], type.dtype) for type in inputs.types])
    if not _can_stack(loop.extra):
        types = loop.extra.types
        if not (loop.changes_sizes and loop.keep_sizes() and _can_stack(loop.extra)):
            raise TypeError(f"the outputs of a scan must keep their sizes, but are {types}; append them to a carry")
    outputs = loop.extra
    if loop.changes_sizes and same(length[0], 0):
        abandon()
        results = [*carry.values, *(zeros((0, *type.shape), type.dtype) for type in outputs.types)]
    elif loop.changes_sizes:
        abandon()
        results = _scan_by_counting(carry.values, trace, scanned, length[0], reverse)
    else:
        results = loop.emit_scan(scanned, length[0], outputs.values, reverse=reverse)
    carries = len(carry.values)
    return carry.structure.build(results[:carries]), outputs.structure.build(results[carries:])


def _can_stack(outputs: Nest) -> bool:
    return all(is_visible(size) for type in outputs.types for size in type.shape)


def _scan_by_counting(
    inits: Sequence[Value], trace: Trace[Nest], scanned: Sequence[Value], length: Size, reverse: bool
) -> list[Value]:
    """The carries of an `exg.scan` must keep their shapes, and those of an `exg.for` need not."""

    def trace_at(leading: list[Ssa], values: list[Value]) -> tuple[Sequence[Value], tuple[Value, Nest]]:
        count = Counter(from_index(*leading))
        row = Counter((length - 1 - count)._ssa) if reverse else count
        following, outputs = trace([x[row]._ssa for x in scanned], values)
        return following, (row, outputs)

    loop = Loop(inits, trace_at, ["index"])
    row, outputs = loop.extra

    def store(output: Value, rows: Value) -> Value:
        return rows.at[row].set(output)

    for output in outputs.values:
        loop.add_carry(zeros((length, *output.shape), output.dtype), partial(store, output))
    return loop.emit_for([_to_bound(bound) for bound in (0, length, 1)])


def require(condition: Operand, message: str) -> None:
    """Makes the call raise `UnpredictableError`, with `message`, unless every element of `condition` is true."""
    value = astype(condition, BOOL)
    emit_many(f"exg.require $0, {syntax.string(message)}", [to_condition(value.all() if value.ndim else value)], [])


def _to_bound(bound: Value | Size) -> Ssa:
    if not isinstance(bound, Value):
        return to_operand(as_size(bound))
    if bound.ndim or bound.dtype.kind not in "iu":
        raise TypeError(f"the bounds and the step of a loop must be integers of rank 0, not {type_of(bound)}")
    return to_index(bound)
