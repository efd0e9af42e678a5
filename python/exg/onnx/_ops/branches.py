"""If. Its graphs may use the values around them, as the regions of `exg.if` may."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import onnx

from ... import ops
from ..._builder.emitter import Region
from ..._builder.extents import Condition, OpenSizeError, depends_on_data, negate, select
from ..._builder.regions import Arm, is_visible, join_arms
from ..._builder.sizes import admit
from ..._builder.tracing import current
from ..._importing.problems import some_of
from .._node import Node
from .._precision import widest
from .._problems import Blocked, Invalid
from .._registry import Outputs, operator
from .._tensors import Item, Origin, Recipe, Tensor, from_elements, is_sequence, map_tensors, tensors_in, to_list
from . import _packing
from ._graphs import conditional, describe, differ_only_in_sizes, from_values, run_graph, to_values

# A longer list is no shape.
_MAX_RANK = 32


class _Branch(NamedTuple):
    """A region that lacks only its terminator."""

    region: Region
    items: list[Item | None]


@operator(
    "If",
    limits="Both branches must give the same ranks and element types, if the condition depends on data",
    fixes="Those that decide the condition, if the branches give other ranks or element types",
)
def if_(node: Node) -> Outputs:
    graphs = {True: node.attribute("then_branch"), False: node.attribute("else_branch")}
    if not _is_constant(node) and (results := _branch(node, graphs)) is not None:
        return results
    return run_graph(node, graphs[bool(node.static(0).item())], [])


def _is_constant(node: Node) -> bool:
    with suppress(OpenSizeError):
        return node.tensor(0).origin not in (None, Origin.INPUTS) and node.static(0) is not None
    return False


def _condition_on_sizes(node: Node) -> Condition | None:
    return None if (formulas := node.tensor(0).formulas) is None else formulas.item()


def _branch(node: Node, graphs: dict[bool, onnx.GraphProto]) -> list[Item | None] | None:
    """Returns None if the condition has to be known at import."""
    origin, condition = node.tensor(0).origin, _condition_on_sizes(node)
    # A variant for the sizes of a call needs only one of the branches.
    is_trial = origin is Origin.SIZES and not depends_on_data([condition])
    scope = replace(node.scope, is_in_branch=True, is_trial=node.scope.is_trial or is_trial)
    branches = []
    for truth, graph in graphs.items():
        try:
            branches.append(_trace(conditional(replace(node, scope=scope)), graph))
        except Invalid as invalid:
            _require(node, not truth, f"the branch cannot run with these shapes: {invalid}")
            return run_graph(conditional(node), graphs[not truth], [])
    first, second = branches
    if first is None or second is None:
        if is_trial:
            return None
        raise Blocked
    if node.is_fixed(0) and not depends_on_data([condition]) and _types(first) != _types(second):
        return None
    if differences := _find_differences(first.items, second.items):
        if origin is None:
            node.refuse(f"the branches must give the same ranks and element types, but {some_of(differences)}")
        return None
    return _join(node, first, second)


def _trace(node: Node, graph: onnx.GraphProto) -> _Branch | None:
    """Returns None after a problem, so that those of the other branch are found too."""
    with current().region() as region, suppress(Blocked):
        return _Branch(region, run_graph(node, graph, []))
    return None


def _require(node: Node, truth: bool, message: str) -> None:
    if (condition := _condition_on_sizes(node)) is not None:
        admit(condition if truth else negate(condition), message.replace("{", "(").replace("}", ")"))
    else:
        ops.require(node.input(0) == truth, message)


def _types(branch: _Branch) -> list[object]:
    return [tensor.type for tensor in tensors_in(branch.items)]


def _find_differences(first: Sequence[Item | None], second: Sequence[Item | None]) -> list[str]:
    """Says what keeps the results of two branches from being joined."""
    if len(first) != len(second):
        return [f"they have {len(first)} and {len(second)} outputs"]
    return [
        f"output {position} is {describe(a)} or {describe(b)}"
        for position, (a, b) in enumerate(zip(first, second, strict=True))
        if not (differ_only_in_sizes(a, b) or (is_sequence(a) and is_sequence(b)))
    ]


def _join(node: Node, first: _Branch, second: _Branch) -> list[Item | None]:
    pairs = list(zip(first.items, second.items, strict=True))
    layouts = [_packing.common_layout(*pair) for pair in pairs]
    arms = []
    for region, given in (first, second):
        with current().inside(region):
            items = list(map(_packing.pack_if_needed, given, layouts))
            # One branch may hold a float wider than the other does, but both must yield one type.
            arms.append(Arm(region, to_values(map_tensors(widest, items) if node.scope.widens else items)))
    values = iter(join_arms(node.input(0), *arms))
    results = [item and from_values(values, item) for item in items]
    if node.tensor(0).origin is not Origin.SIZES:
        return results
    # If a result must be known at import, so must the condition.
    recipe = Recipe(partial(node.static, 0), Origin.SIZES)
    results = map_tensors(lambda tensor: replace(tensor, recipe=recipe), results)
    return [_select(_condition_on_sizes(node), *pair) or result for pair, result in zip(pairs, results, strict=True)]


def _select(condition: Condition | None, first: Item | None, second: Item | None) -> Tensor | None:
    """Returns formulas for a choice between two shapes, so that they still follow from the sizes."""
    if condition is None or not (isinstance(first, Tensor) and isinstance(second, Tensor)):
        return None
    if not (first.is_known and second.is_known and first.type == second.type and first.dtype.kind == "i"):
        return None
    a, b = (to_list(tensor.read()) for tensor in (first, second))
    if len(a) > _MAX_RANK or not all(map(is_visible, [*a, *b])):
        return None
    return Tensor(from_elements(list(map(partial(select, condition), a, b)), first.shape, first.dtype))
