"""cholesky and triangular_solve. exg's ops have a lower factor and the matrix on the left; transposes give the rest."""

from __future__ import annotations

from functools import partial

from ..._builder.syntax import flag
from ..._builder.tracing import emit
from ..._builder.value import Value
from .._elements import apply
from .._scope import Node, translates
from .._tensors import transpose
from .._values import map_elements


def _flip(x: Value, is_wanted: bool) -> Value:
    return transpose(x, [*range(x.ndim - 2), x.ndim - 1, x.ndim - 2]) if is_wanted else x


@translates("cholesky")
def _cholesky(node: Node, x: Value) -> Value:
    is_upper = not node.get("lower", False)
    return _flip(emit("exg.cholesky $0 : $type0 -> $results", [_flip(x, is_upper)], x.shape, x.dtype), is_upper)


@translates("triangular_solve")
def _triangular_solve(node: Node, matrix: Value, rhs: Value) -> Value:
    if node["transpose_a"] == "ADJOINT" and matrix.dtype.kind == "c":
        matrix = map_elements(partial(apply, "complex.conj"), [matrix], matrix.shape)
    is_right = not node["left_side"]
    is_flipped = (node["transpose_a"] != "NO_TRANSPOSE") != is_right
    flags = f"{flag('upper', node['lower'] == is_flipped)} {flag('unit_diagonal', node['unit_diagonal'])}"
    operands = [_flip(matrix, is_flipped), _flip(rhs, is_right)]
    template = f"exg.triangular_solve $operands {flags} : $types -> $results"
    return _flip(emit(template, operands, operands[1].shape, rhs.dtype), is_right)
