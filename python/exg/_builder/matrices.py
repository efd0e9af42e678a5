"""Factors of matrices, and linear systems."""

from __future__ import annotations

import numpy as np

from .._types import kind_of
from . import syntax
from .dtypes import astype, result_type
from .shapes import broadcast_to
from .sizes import broadcast_shapes, expect
from .tracing import emit
from .value import Operand, Value


def cholesky(a: Operand) -> Value:
    """Returns the lower triangular `l` with `l @ l.T == a`, which has NaN unless `a` is positive definite."""
    (matrix,) = _to_floats(a)
    _check_square(matrix)
    return emit("exg.cholesky $0 : $type0 -> $results", [matrix], matrix.shape, matrix.dtype)


def solve_triangular(a: Operand, b: Operand, *, lower: bool = False, unit_diagonal: bool = False) -> Value:
    """Returns the `x` with `a @ x == b`, and reads one triangle of `a`, as `scipy.linalg.solve_triangular` does."""
    matrix, rhs = _to_floats(a, b)
    _check_square(matrix)
    if not rhs.ndim or not expect(matrix.shape[-1] == rhs.shape[-2:][0]):
        raise ValueError(f"right-hand sides of the shape {rhs.shape} do not fit matrices of the shape {matrix.shape}")
    columns = rhs[:, None] if rhs.ndim == 1 else rhs
    batch = broadcast_shapes(matrix.shape[:-2], columns.shape[:-2])
    operands = [broadcast_to(x, batch + x.shape[-2:]) for x in (matrix, columns)]
    flags = f"{syntax.flag('upper', not lower)} {syntax.flag('unit_diagonal', unit_diagonal)}"
    x = emit(f"exg.triangular_solve $operands {flags} : $types -> $results", operands, operands[1].shape, rhs.dtype)
    return x[..., 0] if rhs.ndim == 1 else x


def _to_floats(*operands: Operand) -> list[Value]:
    """Integers become float64, as in `numpy.linalg`."""
    dtype = result_type(*operands)
    return [astype(operand, dtype if kind_of(dtype) == "f" else np.float64) for operand in operands]


def _check_square(matrix: Value) -> None:
    if matrix.ndim < 2 or not expect(matrix.shape[-2] == matrix.shape[-1]):
        raise ValueError(f"expected square matrices, but got the shape {matrix.shape}")
