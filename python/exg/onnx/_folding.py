"""Decides which nodes are evaluated at import.

A node always means what its translation computes. If none of its operands depends on data, that is run either

- at once, and the results are constants: for shape arithmetic, for selections from weights, and to quantize them; or
- at once, and the results are formulas: for shape arithmetic on open sizes; or
- on demand. The node is translated as usual, and its results get a `Recipe`, in case a shape depends on them.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import count
from typing import TypeAlias

import numpy as np

from .._builder.extents import fixed, is_open
from .._builder.tracing import Formulas
from .._types import Array
from . import _arithmetic, _readings
from ._evaluation import Computation, Evaluator
from ._node import Node
from ._problems import Unsupported
from ._steps import graphs_of
from ._tensors import Contents, Item, Origin, Recipe, Tensor, are_small, map_tensors, tensors_in

Translate: TypeAlias = Callable[[Node], list[Item | None]]

_RESHAPES = frozenset({"Flatten", "Reshape", "Squeeze", "Unsqueeze"})
_JOINS = frozenset({"Concat", "ConcatFromSequence"})
_SELECTIONS = _JOINS | {"Gather", "Slice", "Split", "SplitToSequence"}
# An input of the model that passes through any other operator is data, and the module is never tied to its value.
_SHAPE_ARITHMETIC = _RESHAPES | {
    "Abs", "Add", "And", "BitShift", "BitwiseAnd", "BitwiseNot", "BitwiseOr", "BitwiseXor", "Cast", "CastLike", "Ceil",
    "Clip", "Concat", "ConstantOfShape", "CumSum", "Div", "Equal", "Expand", "Floor", "Gather", "GatherElements",
    "GatherND", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Max", "Min", "Mod", "Mul", "Neg", "Not", "Or",
    "Pad", "Pow", "Range", "Reciprocal", "ReduceMax", "ReduceMin", "ReduceProd", "ReduceSum", "Relu", "Round",
    "ScatterElements", "ScatterND", "Sign", "Slice", "Split", "Sqrt", "Sub", "Sum", "Tile", "Transpose", "Where", "Xor",
}  # fmt: skip
_DRAWS = frozenset({
    "Bernoulli", "Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike",
})  # fmt: skip
# From this position on, an input gives only its type.
_FIRST_TYPE_INPUT = {"CastLike": 1, "EyeLike": 0}
# Selections that overlap are folded until they amount to this many copies of a weight.
_MAX_COPIES = 2


class Folder:
    """Folds the nodes of one import."""

    def __init__(self) -> None:
        self._evaluator = Evaluator()
        # By the identity of a weight, while it lives: the elements that each distinct selection has taken.
        self._taken: dict[int, dict[Hashable, int]] = {}

    def run(self, node: Node, translate: Translate) -> list[Item | None]:
        """Returns the results of a node, as constants or as values of the graph that is being traced."""
        return _readings.attach(node, self._run(node, translate), lambda moved: self._fold(moved, translate))

    def _run(self, node: Node, translate: Translate) -> list[Item | None]:
        if (origin := _find_origin(node)) is None:
            return translate(node)
        if origin is Origin.SIZES and (formulas := self._apply_formulas(node, translate)) is not None:
            return formulas
        if origin is Origin.STORED and _is_cheap(node):
            node = _with_contents(node)
            if (constants := self._fold(node, translate)) is not None:
                return constants
            # NumPy would take a slice of a constant even so.
            results = translate(_with_value(node, 0) if node.op_type == "Slice" else node)
        else:
            results = translate(node)
        if origin is Origin.INPUTS and not are_small(results):
            return results
        if origin is Origin.STORED and node.op_type not in _RESHAPES | {"Transpose"}:
            origin = Origin.COMPUTED
        return self._with_recipes(node, translate, results, origin)

    def _apply_formulas(self, node: Node, translate: Translate) -> list[Item | None] | None:
        operands = _operands(node)
        if not are_small(operands) or any(operand.recipe and operand.origin is Origin.SIZES for operand in operands):
            return None
        return _arithmetic.apply(_with_contents(node), lambda moved: self._fold(moved, translate))

    def _fold(self, node: Node, translate: Translate) -> list[Item | None] | None:
        """Returns the results of a node of constants, unless they are better computed by the call."""
        if node.op_type in _RESHAPES:
            return [_reshape(node, translate)]
        computation = _trace(node, translate)
        results = computation.results
        if not are_small(results) and node.op_type != "QuantizeLinear":
            is_worthwhile = self._charge(node, results) if node.op_type in _SELECTIONS else not computation.values
            if not is_worthwhile:
                return None
        try:
            return self._evaluator.run(computation)
        except Unsupported:
            # As with data, only a call that reaches the node is to fail.
            if node.scope.is_conditional:
                return None
            raise

    def _with_recipes(
        self, node: Node, translate: Translate, results: Sequence[Item | None], origin: Origin
    ) -> list[Item | None]:
        @cache
        def evaluate() -> list[Tensor]:
            fixed(size for result in tensors_in(results) for size in result.shape)
            known = _with_contents(node)
            if formulas := [found for operand in _operands(known) if (found := operand.formulas) is not None]:
                if (applied := self._apply_formulas(known, translate)) is not None:
                    return tensors_in(applied)
                fixed(number for elements in formulas for number in elements.flat)
            return tensors_in(self._evaluator.run(_trace(known, translate)))

        def contents(number: int) -> Contents:
            data = evaluate()[number].data
            return data if isinstance(data, Formulas) else np.asarray(data)

        ingredients, numbers = [operand.recipe for operand in _operands(node) if operand.recipe], count()

        def attach(result: Tensor) -> Tensor:
            recipe = Recipe(partial(contents, next(numbers)), origin, ingredients)
            return replace(result, recipe=recipe) if result.origin is None else result

        return map_tensors(attach, results)

    def _charge(self, node: Node, results: Sequence[Item | None]) -> bool:
        """Books a selection against its weights, or returns False if the module would hold too many copies of one."""
        arrays = [operand.constant for operand in _operands(node) if operand.constant is not None]
        if node.op_type in _JOINS:
            charges = [(array, array.size) for array in arrays if not are_small([Tensor(array)])]
        else:
            charges = [(arrays[0], sum(int(result.data.size) for result in tensors_in(results)))]
        attributes = [attribute.SerializeToString() for attribute in node.proto.attribute]
        key = (node.op_type, *attributes, *(a.tobytes() if are_small([Tensor(a)]) else id(a) for a in arrays))
        accounts = [(self._account(array), array, amount) for array, amount in charges]
        for taken, array, amount in accounts:
            if key not in taken and sum(taken.values()) + amount > _MAX_COPIES * array.size:
                return False
        for taken, _, amount in accounts:
            taken[key] = amount
        return True

    def _account(self, weight: Array) -> dict[Hashable, int]:
        if id(weight) not in self._taken:
            weakref.finalize(weight, self._taken.pop, id(weight))
        return self._taken.setdefault(id(weight), {})


def _operands(node: Node) -> list[Tensor]:
    return tensors_in(node.items[: _FIRST_TYPE_INPUT.get(node.op_type)])


def _find_origin(node: Node) -> Origin | None:
    """Returns the latest origin of the operands, or None if the results depend on data."""
    if node.op_type in _DRAWS or (node.op_type == "Dropout" and node.has_input(2)):
        return None
    origin = Origin.SIZES if node.op_type == "EyeLike" and is_open(node.tensor(0).shape) else Origin.STORED
    for operand in _operands(node):
        if operand.origin is None:
            return None
        origin = max(origin, operand.origin)
    if origin is Origin.INPUTS and not (node.op_type in _SHAPE_ARITHMETIC and are_small(_operands(node))):
        return None
    # A graph may use any value around it, and a loop may never end.
    return None if graphs_of(node.proto) else origin


def _is_cheap(node: Node) -> bool:
    """Whether to look at stored operands now. The compiler folds the transposes of weights when it packs them."""
    if node.op_type in _RESHAPES:
        return node.tensor(0).constant is not None
    if node.op_type == "DequantizeLinear" and len(node.tensor(0).shape) > 1:
        # Even the smallest filters must stay integers, for their product to be one of integers.
        return False
    return node.op_type in _SELECTIONS or node.op_type == "QuantizeLinear" or are_small(_operands(node))


def _reshape(node: Node, translate: Translate) -> Tensor:
    """Returns a view of a constant. The translation gives only its shape, so it may have any element type."""
    weights = node.tensor(0)
    stand_in = Tensor(np.broadcast_to(False, fixed(weights.shape)))
    (result,) = tensors_in(_trace(replace(node, items=[stand_in, *node.items[1:]]), translate).results)
    return replace(weights, data=weights.data.reshape(result.shape))


def _with_contents(node: Node) -> Node:
    def to_constant(tensor: Tensor) -> Tensor:
        return Tensor(tensor.recipe.evaluate()).typed(tensor.dtype) if tensor.recipe else tensor

    end = _FIRST_TYPE_INPUT.get(node.op_type, len(node.items))
    return replace(node, items=[*map_tensors(to_constant, node.items[:end]), *node.items[end:]])


def _with_value(node: Node, position: int) -> Node:
    """Hides from the translation that an input is a constant."""
    tensor, items = node.tensor(position), list(node.items)
    items[position] = replace(tensor, data=tensor.stored().value())
    return replace(node, items=items)


def _trace(node: Node, translate: Translate) -> Computation:
    # A constant index would become part of the program, and each row of a table would need its own.
    return Computation(lambda: translate(_with_value(node, 1) if node.op_type == "Gather" else node))
