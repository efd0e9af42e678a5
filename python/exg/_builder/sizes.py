"""What ops demand of sizes. A demand that no sizes meet is an error now, and one that some meet is left to a call."""

from __future__ import annotations

from collections.abc import Sequence

from .emitter import Ssa
from .extents import Condition, Extent, Shape, Size, Truth, as_sizes, at_least, broadcast, may_be_equal
from .scalars import Scalars
from .tracing import current


def admit(condition: Truth, message: str, *sizes: Size, error: type[Exception] = ValueError) -> None:
    """Unless a condition holds, raises `error` now or has a call refused. Each `{}` shows one of `sizes`."""
    if isinstance(condition, Condition):
        Scalars(current()).admit(condition, message, *sizes)
    elif not condition:
        raise error(message.format(*sizes))


def expect(condition: Truth) -> bool:
    """Returns whether a condition can hold that the compiler itself checks for the next op."""
    return isinstance(condition, Condition) or condition


def agree(*shapes: Sequence[Size]) -> Shape | None:
    """Returns the shape that all these are expected to be, with each size fixed that is so in one, or else None."""
    if len(set(map(len, shapes))) != 1:
        return None
    columns = list(zip(*shapes, strict=True))
    shape = tuple(next((size for size in sizes if isinstance(size, int)), sizes[0]) for sizes in columns)
    pairs = ((size, chosen) for sizes, chosen in zip(columns, shape, strict=True) for size in sizes)
    return shape if all(expect(size == chosen) for size, chosen in pairs) else None


def admit_equal(first: Sequence[Size], second: Sequence[Size], role: str) -> bool:
    """Returns whether two shapes can be equal, and has a call refused in which they are not."""
    if not may_be_equal(first, second):
        return False
    for axis, (a, b) in enumerate(zip(first, second, strict=True)):
        admit(a == b, f"{role} must agree along axis {axis}, but have the sizes {{}} and {{}}", a, b)
    return True


def nonnegative(size: Size, role: str = "a size") -> Size:
    admit(size >= 0, f"{role} must be at least 0, but is {{}}", size)
    return at_least(size, 0)


def to_shape(shape: object) -> Shape:
    sizes = as_sizes(shape)
    if any((size < 0) is True for size in sizes):
        raise ValueError(f"the shape {sizes} has a negative size")
    return tuple(map(nonnegative, sizes))


def broadcast_shapes(*shapes: Shape) -> Shape:
    result: list[Size] = [1] * max(map(len, shapes), default=0)
    for shape in shapes:
        for axis, size in enumerate(shape, -len(shape)):
            # Nearly all cases, and much cheaper than a condition.
            if isinstance(result[axis], int) and result[axis] == 1:
                result[axis] = size
                continue
            if (size == result[axis]) is True:
                continue
            if not expect((size == result[axis]) | (size == 1) | (result[axis] == 1)):
                raise ValueError(f"the shapes {' and '.join(map(str, shapes))} do not broadcast")
            result[axis] = broadcast(result[axis], size)
    return tuple(result)


def check_broadcasts(source: Shape, target: Shape) -> None:
    pairs = zip(reversed(source), reversed(target), strict=False)
    if len(source) > len(target) or not all(expect((size == wanted) | (size == 1)) for size, wanted in pairs):
        raise ValueError(f"the shape {source} does not broadcast to {target}")


def to_operand(size: Size) -> Ssa:
    """Returns a size as an `index`."""
    return Scalars(current()).emit(size)


def open_sizes(shape: Sequence[Size]) -> list[Ssa]:
    """Returns an `index` for each `?` of a type."""
    return [to_operand(size) for size in shape if isinstance(size, Extent)]


def list_sizes(sizes: Sequence[Size | Ssa], operands: list[Ssa]) -> str:
    """Returns a list for the template of an op, and appends those sizes to its operands that are no integers."""
    items = []
    for size in sizes:
        items.append(str(size) if isinstance(size, int) else f"${len(operands)}")
        if not isinstance(size, int):
            operands.append(size if isinstance(size, Ssa) else to_operand(size))
    return f"[{', '.join(items)}]"
