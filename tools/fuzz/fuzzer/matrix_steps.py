"""The steps of a chain that factor and solve. Each first multiplies, so that the result is one of whole numbers."""

from fuzzer.chain import Chain, Step
from fuzzer.complex_ops import ComplexProduct
from fuzzer.elements import COMPLEX, FLOATS, Shape
from fuzzer.ir import Value
from fuzzer.linalg_ops import Iota
from fuzzer.matrix_ops import PIVOTS, Cholesky, TriangularSolve
from fuzzer.product_ops import Matmul
from fuzzer.shape_ops import Permute

MAX_ROWS = 17


def square_for(c: Chain, x: Value) -> Shape | None:
    """The shape of the matrices that `x` can be multiplied by."""
    rank = len(x.shape)
    if c.inexact or x.element not in (*FLOATS, *COMPLEX) or rank < 2 or {rank - 2, rank - 1} & {*c.kept_axes(x)}:
        return None
    shape = (*x.shape[:-1], x.shape[-2])
    return shape if x.shape[-2] <= MAX_ROWS and c.fits(shape) else None


def masked(c: Chain, x: Value, relation: str, factor: Value | float) -> Value:
    """`factor` where the row has the `relation` to the column, in matrices like `x`."""
    rows, columns = (c.op(Iota(axis), [], x.shape[-2:], "i32") for axis in (0, 1))
    return c.apply("mul", c.convert(c.apply(relation, rows, columns, element="i1"), x.element), factor)


def product(c: Chain, a: Value, b: Value) -> Value:
    return c.op(ComplexProduct() if a.element in COMPLEX else Matmul(), [a, b], (*a.shape[:-1], b.shape[-1]))


def cholesky(c: Chain, x: Value) -> Value | None:
    if (shape := square_for(c, x)) is None:
        return None
    x, rank = c.tame(c.resize(x, shape)), len(shape)
    factor = c.apply("add", masked(c, x, "gt", x), masked(c, x, "eq", c.b.random.choice(PIVOTS)))
    mirrored = c.op(Permute((*range(rank - 2), rank - 1, rank - 2)), [factor], shape)
    a = product(c, factor, c.apply("conj", mirrored) if x.element in COMPLEX else mirrored)
    return c.op(Cholesky(), [c.apply("add", a, masked(c, x, "lt", x)) if c.b.chance(0.5) else a], shape)


def triangular_solve(c: Chain, x: Value) -> Value | None:
    if (shape := square_for(c, x)) is None:
        return None
    kind, entries = TriangularSolve(c.b.chance(0.5), c.b.chance(0.3)), c.tame(c.operand(shape, x.element))
    diagonal = masked(c, entries, "eq", 1 if kind.unit_diagonal else c.b.random.choice(PIVOTS))
    triangle = c.apply("add", masked(c, entries, "lt" if kind.upper else "gt", entries), diagonal)
    unread = masked(c, entries, ("g" if kind.upper else "l") + ("e" if kind.unit_diagonal else "t"), entries)
    return c.op(kind, [c.apply("add", triangle, unread), product(c, triangle, c.tame(x))], x.shape)


STEPS = [Step(cholesky, 1.5), Step(triangular_solve, 1.5)]
