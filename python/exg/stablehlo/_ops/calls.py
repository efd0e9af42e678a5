"""Calls and composites.

JAX makes a function of every `jit`, and of much of its library. They are inlined, so that constants and counters reach
the ops that use them. A large function with several callers becomes a subgraph, so the module grows only linearly.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..._builder import syntax
from ..._builder.emitter import Region
from ..._builder.extents import Extent, at_least, is_open
from ..._builder.regions import terminate
from ..._builder.syntax import ValueType
from ..._builder.tracing import current, emit_many, type_of
from ..._builder.value import Value
from .._folding import known_number
from .._program import Port
from .._scope import Node, Scope, translates
from .._values import Known
from .sorting import top_k

_MAX_INLINED_OPS = 1000


@translates("call", on_scalars=True)
def _call(node: Node, *operands: Value) -> Sequence[Value]:
    scope, name = node.scope, str(node.op.callee)
    is_shared = _count_callers(scope)[name] > 1 and _count_ops(scope, name) > _MAX_INLINED_OPS
    if not (is_shared and _can_isolate(node, operands)):
        return node.call(list(map(_note_dimension, operands, scope.program.functions[name].inputs)))
    key = ("subgraph", name, *map(type_of, operands))
    if key not in scope.notes:
        body, types = _isolate(node, operands, "exg.return")
        current().graph(symbol := current().unused_symbol(name), body, types, public=False)
        scope.notes[key] = symbol, types
    symbol, types = scope.notes[key]
    return emit_many(f"exg.call {syntax.symbol(symbol)}($operands) : $signature", operands, types)


@translates("composite", on_scalars=True)
def _composite(node: Node, *operands: Value) -> Sequence[Value]:
    if node["name"] == "chlo.top_k" and "k" in node.get("composite_attributes"):
        return top_k(node, operands[0], node["composite_attributes"]["k"])
    if not _can_isolate(node, operands):
        return node.call(operands)
    body, types = _isolate(node, operands, "exg.yield")
    template = f"exg.sequence {syntax.string(node['name'])} ($operands) : $signature $region0"
    return emit_many(template, operands, types, [body])


def _note_dimension(x: Value, port: Port) -> Value:
    """JAX's symbolic dimensions are positive, as the module asserts before it passes them on."""
    size = known_number(x) if port.dimension else None
    return Known(np.array(at_least(size, 1), object), x.dtype) if isinstance(size, Extent) else x


def _can_isolate(node: Node, operands: Sequence[Value]) -> bool:
    """Open sizes are formulas of values that an isolated region does not see."""
    is_static = all(var.type.is_static for var in node.op.results) and not any(is_open(x.shape) for x in operands)
    has_sizes = any(port.dimension for port in node.scope.program.functions[str(node.op.callee)].inputs)
    return is_static and bool(node.op.results) and not has_sizes and not node.scope.is_scalar


def _isolate(node: Node, operands: Sequence[Value], terminator: str) -> tuple[Region, list[ValueType]]:
    with current().region([type_of(x) for x in operands], isolated=True) as body:
        results = node.call([Value(argument) for argument in body.arguments])
        terminate(terminator, results)
    return body, [type_of(result) for result in results]


def _count_callers(scope: Scope) -> Counter[str | None]:
    if "callers" not in scope.notes:
        functions = scope.program.functions.values()
        scope.notes["callers"] = Counter(op.callee for function in functions for op in function.body.walk())
    callers: Counter[str | None] = scope.notes["callers"]
    return callers


def _count_ops(scope: Scope, name: str) -> int:
    """Counts the ops of a function with all its calls inlined."""
    if (key := ("ops", name)) not in scope.notes:
        ops = scope.program.functions[name].body.walk()
        scope.notes[key] = sum(1 + (_count_ops(scope, op.callee) if op.callee else 0) for op in ops)
    return int(scope.notes[key])
