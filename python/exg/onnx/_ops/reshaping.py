"""Reshape. In its target, 0 copies the size of the input's axis, and -1 stands for what the others leave."""

from ... import ops
from ..._builder.extents import Size, all_of, depends_on_data, product, same, select
from ..._builder.sizes import admit
from ..._builder.tracing import to_value
from ..._builder.value import Value
from .._node import Node
from .._numbers import is_settled_as_count, is_unsettled, to_size
from .._registry import operator


@operator("Reshape")
def reshape(node: Node) -> Value:
    x = node.input(0)
    # A number that is a size elsewhere is that size here too.
    sizes = [to_size(number) if is_settled_as_count(number) else number for number in node.signed(1) or []]
    if not node.attribute("allowzero", 0):
        is_valid = all_of(size != 0 for size in sizes[x.ndim :] if isinstance(size, int) or is_unsettled(size))
        admit(is_valid, f"a 0 in the target of a Reshape copies a size, but the input has only {x.ndim}")
        sizes[: x.ndim] = map(_copy_for_zero, sizes, x.shape)
    unknown = [axis for axis, size in enumerate(sizes) if is_unsettled(size) or same(size, -1)]
    rest = product(size for axis, size in enumerate(sizes) if axis not in unknown)
    if not unknown or not (any(map(is_unsettled, sizes)) or depends_on_data([rest])):
        return x.reshape(sizes)
    if len(unknown) > 1 or not _determines(x.size, rest):
        return x.reshape(_infer_at_run_time(x.size, sizes, unknown))
    (axis,) = unknown
    given, sizes[axis] = sizes[axis], x.size // rest
    admit((given == -1) | (given == sizes[axis]), "cannot reshape {} elements with a size of {}", x.size, given)
    return x.reshape(sizes)


def _copy_for_zero(size: Size, old: Size) -> Size:
    """An open size stays what it is. To choose at run time would hide from all later nodes which sizes are equal."""
    if is_unsettled(size) or (size == 0) is True:
        return select(size == 0, old, size)
    if not same(size, old):
        admit((size != 0) | (old == 0), "a Reshape to the size {} would copy the size {} instead", size, old)
    return size


def _determines(total: Size, rest: Size) -> bool:
    """Whether the quotient can be a size. One by a data size would have the capacity of the whole tensor."""
    return not same(rest, 0) and (isinstance(rest, int) or same(total // rest * rest, total))


def _infer_at_run_time(total: Size, numbers: list[Size], unknown: list[int]) -> list[Size]:
    """Gives each unknown size an extent without a bound, since bounds would multiply."""
    inferred = sum(select(number == -1, 1, 0) for number in numbers)
    rest = product(select(number == -1, 1, number) for number in numbers)
    admit((inferred == 0) | ((inferred == 1) & (rest != 0)), "the target of a Reshape does not determine its -1")
    quotient = to_value(total) // to_value(select(rest == 0, 1, rest))
    return [
        ops.to_size(ops.where(number == -1, quotient, number)) if axis in unknown else number
        for axis, number in enumerate(numbers)
    ]
