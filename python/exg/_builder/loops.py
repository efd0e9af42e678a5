"""Loops whose carries may change their sizes.

The body is first traced with the types of the inits. Each axis along which a next carry then has another size is
*opened*: it gets a data size, and the body is traced again, until the types settle. Axes that start with one size and
go on with one size form a *group*, and share a data size. Axes are only opened and groups only split, so this ends.

    trace   carries          next carries             so
    1       [0], [0], [3]    [1], [1], [3]            the first two open, as one group
    2       [a], [a], [3]    [a + 1], [a + 1], [3]    the types have settled
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import suppress
from typing import Generic, TypeAlias, TypeVar

from . import syntax
from .emitter import Region, Ssa
from .extents import OpenSizeError, Size, all_of, data_size, identity, same
from .regions import differ_only_in_sizes, is_visible, loosen, terminate, to_condition
from .scalars import Scalars
from .shapes import concatenate, conform_all, zeros
from .sizes import admit
from .syntax import Type, ValueType
from .tracing import current, emit_many
from .value import Operand, Value

Extra = TypeVar("Extra")
# Takes the leading arguments of the body and the carries. Returns the next carries, and anything else.
Trace: TypeAlias = Callable[[list[Ssa], list[Value]], tuple[Sequence[Value], Extra]]
# The position of a carry, and one of its axes.
Axis: TypeAlias = tuple[int, int]
# The first axis of its group, for each axis that is open.
_Groups: TypeAlias = dict[Axis, Axis]


class Loop(Generic[Extra]):
    """A traced body, to which carries may be added before one of the `emit` methods makes a loop of it."""

    region: Region
    # What the last trace returned beside the next carries.
    extra: Extra
    _following: list[Value]

    def __init__(
        self, inits: Sequence[Value], trace: Trace[Extra], leading: Sequence[Type] = (), changing: Collection[Axis] = ()
    ) -> None:
        """`leading` are the types of the body's arguments before the carries. The `changing` axes start open."""
        self._inits = list(inits)
        self._trace = trace
        self._leading = leading
        self._abandon = current().checkpoint()
        try:
            self._settle(changing)
        except OpenSizeError as error:
            if not (error.depends_on_data and self.changes_sizes and self.keep_sizes()):
                raise
        except (IndexError, ValueError) as mistake:
            # The body may index or reduce a carry under a condition that the size of its init does not meet.
            empty = [axis for axis in self._axes() if same(_size(self._inits, axis), 0)]
            suspects = empty or (self._axes() if isinstance(mistake, IndexError) else [])
            if not (suspects and self._settles_if_opened(suspects, changing)):
                raise

    @property
    def changes_sizes(self) -> bool:
        return bool(self._groups)

    def keep_sizes(self) -> bool:
        """Traces a body that cannot do with open carries, so that a call is refused in which their sizes change.

        Returns whether they stay the same in any call.
        """
        self._abandon()
        self._trace_body({})
        with current().inside(self.region):
            conformed = conform_all(self._following, self._new_types(), "the next carry and the first")
        self._following = conformed or []
        return conformed is not None

    def add_carry(self, init: Value, step: Callable[[Value], Value]) -> None:
        """Adds a last carry, which keeps its type. `step` gives the next, and may use the values of the body."""
        self._extend(init, (), step)

    def stack(self, row: Value) -> None:
        """Adds a last result, which has a value of the body from each trip."""
        inner = [axis for axis, size in enumerate(row.shape) if not is_visible(size)]

        def append(rows: Value) -> Value:
            # Only the first trip tells the sizes that the body makes.
            count = rows.shape[0]
            agree = all_of(rows.shape[axis + 1] == row.shape[axis] for axis in inner)
            admit((count == 0) | agree, "the rows to stack must have one shape, but row {} has another", count)
            return concatenate([rows.reshape(count, *row.shape), row[None]])

        shape = [0 if axis in inner else size for axis, size in enumerate(row.shape)]
        self._extend(zeros((0, *shape), row.dtype), (0, *(axis + 1 for axis in inner)), append)

    def emit_for(self, bounds: Sequence[Ssa], goes_on: Value | None = None) -> list[Value]:
        """The loop ends early after a trip in which `goes_on`, a value of the body, is false."""
        types = self._new_types()
        with current().inside(self.region):
            following = loosen(self._following, types)
            if goes_on is None:
                terminate("exg.yield", following)
            else:
                terminate("exg.condition", [to_condition(goes_on), *following])
        operands = [*bounds, *loosen(self._inits, types)]
        return emit_many('"exg.for"($operands) ($region0) : $signature', operands, types, [self.region])

    def emit_while(self, condition: Callable[[list[Value]], Operand]) -> list[Value]:
        with current().region(self._new_types()) as test:
            terminate("exg.condition", [to_condition(condition(_to_values(test.arguments))), *test.arguments])
        types = self._new_types()
        with current().inside(self.region):
            terminate("exg.yield", loosen(self._following, types))
        template = '"exg.while"($operands) ($region0, $region1) : $signature'
        return emit_many(template, loosen(self._inits, types), types, [test, self.region])

    def emit_scan(self, scanned: Sequence[Value], length: Size, rows: Sequence[Value], *, reverse: bool) -> list[Value]:
        """Returns the carries, none of which may change its sizes, and then the stacked `rows`."""
        with current().inside(self.region):
            terminate("exg.yield", [*self._following, *rows])
        segments = f"operandSegmentSizes = array<i32: {len(scanned)}, {len(self._inits)}>"
        template = f'"exg.scan"($operands) <{{{segments}{syntax.flag(", reverse", reverse)}}}> ($region0) : $signature'
        types = [*self._new_types(), *(ValueType((length, *row.shape), row.dtype) for row in rows)]
        return emit_many(template, [*scanned, *self._inits], types, [self.region])

    def _settle(self, opened: Collection[Axis]) -> None:
        groups = _group({axis: identity(_size(self._inits, axis)) for axis in sorted(opened)})
        while True:
            self._trace_body(groups)
            changing = [axis for axis in self._axes() if axis in groups or not self._keeps(axis)]
            groups = _group({axis: identity(self._step_of(axis)) for axis in changing})
            if groups == self._groups:
                return
            self._abandon()

    def _trace_body(self, groups: _Groups) -> None:
        self._groups, count = groups, len(self._leading)
        with current().region([*self._leading, *self._new_types()]) as self.region:
            self._carries = _to_values(self.region.arguments[count:])
            following, self.extra = self._trace(self.region.arguments[:count], list(self._carries))
        self._following = list(following)
        if not differ_only_in_sizes(following, self._inits):
            raise TypeError(f"the next carries must be like {self._inits}, but are {self._following}")

    def _settles_if_opened(self, suspects: Collection[Axis], changing: Collection[Axis]) -> bool:
        """Tries again after a mistake, which stands unless it goes away when those suspects are open that do change."""
        with suppress(IndexError, TypeError, ValueError):
            self._abandon()
            self._settle({*suspects, *changing})
            kept = {axis for axis in suspects if self._keeps(axis) or self._restores(axis)}
            if kept:
                self._abandon()
                self._settle({*suspects} - kept | {*changing})
            return True
        return False

    def _extend(self, init: Value, changing: Collection[int], step: Callable[[Value], Value]) -> None:
        position = len(self._inits)
        self._inits.append(init)
        self._groups |= {(position, axis): (position, axis) for axis in changing}
        with current().inside(self.region):
            (carry,) = _to_values([current().add_argument(self._new_types()[-1])])
            self._following.append(step(carry))

    def _axes(self) -> list[Axis]:
        return [(position, axis) for position, init in enumerate(self._inits) for axis in range(init.ndim)]

    def _step_of(self, axis: Axis) -> tuple[Size, Size]:
        """Returns the size before a trip and after it."""
        return _size(self._carries, axis), _size(self._following, axis)

    def _keeps(self, axis: Axis) -> bool:
        return same(*self._step_of(axis))

    def _restores(self, axis: Axis) -> bool:
        return same(_size(self._following, axis), _size(self._inits, axis))

    def _new_types(self) -> list[ValueType]:
        """Returns the types of the carries, with a new data size for each group."""
        sizes = {first: data_size(current().unused_name()) for first in dict.fromkeys(self._groups.values())}
        shapes = [list(init.shape) for init in self._inits]
        for (position, axis), first in self._groups.items():
            shapes[position][axis] = sizes[first]
        return [ValueType(shape, init.dtype) for shape, init in zip(shapes, self._inits, strict=True)]


def _size(values: Sequence[Value], axis: Axis) -> Size:
    return values[axis[0]].shape[axis[1]]


def _group(keys: dict[Axis, Hashable]) -> _Groups:
    firsts: dict[Hashable, Axis] = {}
    return {axis: firsts.setdefault(key, axis) for axis, key in keys.items()}


def _to_values(arguments: Sequence[Ssa]) -> list[Value]:
    for argument in arguments:
        Scalars(current()).note_sizes(argument)
    return [Value(argument) for argument in arguments]
