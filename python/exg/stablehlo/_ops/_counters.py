"""Finds the carries of a while that stay as they are, and those that count."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from .._folding import known_number
from .._program import Op, Var
from .._scope import Scope


class _Sum(NamedTuple):
    """A value plus a constant. A constant alone has no `root`."""

    root: Var | None
    offset: int


@dataclass(frozen=True)
class _Call:
    """A call that a value lies in, within the call `outer`."""

    op: Op
    arguments: list[Var]
    outer: _Call | None


def find_steps(loop: Op, scope: Scope) -> list[int | None]:
    """Returns what each trip adds to each carry, where that is a constant."""
    body = loop.blocks[1]
    sums = (_trace(var, scope, None) for var in body.results)
    return [sum.offset if sum.root is carry else None for sum, carry in zip(sums, body.arguments, strict=True)]


def _trace(var: Var, scope: Scope, call: _Call | None, depth: int = 8) -> _Sum:
    """Follows a value back through calls, and through at most `depth` additions."""
    op = var.producer
    if call and var in call.arguments:
        return _trace(call.op.operands[call.arguments.index(var)], scope, call.outer, depth)
    if op and op.name == "call":
        callee = scope.program.functions[str(op.callee)].body
        return _trace(callee.results[op.results.index(var)], scope, _Call(op, callee.arguments, call), depth)
    if op and op.name == "convert" and op.operands[0].type == var.type:
        return _trace(op.operands[0], scope, call, depth)
    if var.type.shape or var.type.dtype.kind not in "iu":
        return _Sum(var, 0)
    if op and op.name == "constant":
        return _Sum(None, op.attributes["value"].item())
    if op and op.name == "add" and depth:
        a, b = (_trace(operand, scope, call, depth - 1) for operand in op.operands)
        return _Sum(var, 0) if a.root and b.root else _Sum(a.root or b.root, a.offset + b.offset)
    is_outer = not call and var in scope.values
    number = known_number(scope.values[var]) if is_outer else None
    return _Sum(None, number) if isinstance(number, int) else _Sum(var, 0)
