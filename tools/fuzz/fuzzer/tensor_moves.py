"""The straight-line moves of random programs: updates of a tensor, and statements that derive others from it."""

import math
from collections.abc import Callable

from fuzzer.builder import Builder, Move, Place
from fuzzer.elements import Shape
from fuzzer.ir import SCALAR, Tensor, Value
from fuzzer.linalg_ops import Broadcast, Generic, Named, Transpose
from fuzzer.scalar_ops import Insert
from fuzzer.tensor_ops import Concat, Pad, Window

MAX_ELEMENTS = 40000
MAX_PRODUCT_DEPTH = 100  # Or a long row would meet a square matrix too large to interpret.


def band(shape: Shape, axis: int, start: int | Value, size: int, stride: int = 1) -> Place:
    """All of a tensor, but for a range along one axis."""

    def along(here: int, elsewhere: Shape) -> Shape:
        return (*elsewhere[:axis], here, *elsewhere[axis + 1 :])

    offsets: list[int | None] = [0] * len(shape)
    offsets[axis] = None if isinstance(start, Value) else start
    window = Window(tuple(offsets), along(size, shape), along(stride, (1,) * len(shape)))
    return Place(window, [start] if isinstance(start, Value) else [], window.sizes)


def elementwise(b: Builder, x: Value) -> Value:
    return b.mix([x, b.tensor(x.shape)] if b.chance(0.8) else [x])


def accumulate(b: Builder, x: Value) -> Value:
    """Reads its destination, and an input that may be transposed, mirrored or broadcast, and may be `x` or a part."""
    rank = len(x.shape)
    read = tuple(b.random.sample(range(rank), b.random.choice([rank, b.random.randint(0, rank)])))
    shape = tuple(x.shape[loop] for loop in read)
    y = x if shape == x.shape and b.chance(0.5) else b.tensor(shape)
    mirrors = bool(read) and b.chance(0.3)
    outs = [x, b.tensor(x.shape)] if b.chance(0.2) else [x]
    return b.add(Generic((read,), True, mirrors), [y, *outs], [out.type for out in outs])[0]


def permute(b: Builder, x: Value) -> Value:
    """Reads other elements of `x` than the one that it writes."""
    loops, destination = tuple(range(len(x.shape))), x if b.chance(0.6) else b.destination(x.shape)
    if x.shape == x.shape[::-1] and len(x.shape) > 1 and b.chance(0.7):
        if b.chance(0.5):
            return b.op(Transpose(loops[::-1]), [b.static(x), b.static(destination)], Tensor(x.shape))
        return b.op(Generic((loops[::-1], loops)), [x, b.tensor(x.shape), destination], destination.type)
    return b.op(Generic((loops,), mirrors=True), [x, destination], destination.type)


def reduce_into(b: Builder, x: Value) -> Value | None:
    """Ops that do not fuse with each other, and that read `x` and update it over several steps."""
    if len(x.shape) == 2:
        (m, n), k = x.shape, min(b.random.choice(x.shape), MAX_PRODUCT_DEPTH)
        return b.op(Named("matmul"), [b.tensor((m, k)), b.tensor((k, n)), x], x.type)
    sources = [y for y in b.tensors() if len(y.shape) == 2 and x.shape[0] in y.shape]
    if len(x.shape) != 1 or not sources:
        return None
    y = b.choose(sources)
    read = b.random.choice([read for read in [(0, 1), (1, 0)] if y.shape[read.index(0)] == x.shape[0]])
    return b.op(Generic((read,), accumulates=True), [y, x], x.type)


def copy(b: Builder, x: Value) -> Value:
    destination = b.destination(x.shape)
    return b.op(Named("copy"), [x, destination], destination.type)


def set_element(b: Builder, x: Value) -> Value:
    return b.op(Insert(), [b.value(SCALAR), x, *b.position(x.shape)], x.type)


def swap_elements(b: Builder, x: Value) -> Value:
    first = b.op(Insert(), [b.element(x), x, *b.position(x.shape)], x.type)
    return b.op(Insert(), [b.element(x), first, *b.position(x.shape)], x.type)


def set_part(b: Builder, x: Value) -> Value:
    place = b.place(x.shape)
    return b.insert(b.constant(place.shape) if b.chance(0.15) else b.tensor(place.shape), x, place)


def update_part(b: Builder, x: Value) -> Value | None:
    """Applies any update to a part, and puts it back, mostly where it was."""
    if b.context.fuel <= 0:
        return None
    place = b.place(x.shape)
    part = b.update(b.extract(x, place))
    return b.insert(part, x, place if b.chance(0.75) else b.place(x.shape, place.shape))


def move_part(b: Builder, x: Value) -> Value:
    """Moves or combines windows, which may be the same, overlap or be disjoint."""
    places = [b.place(x.shape)]
    places += [b.place(x.shape, places[0].shape) for _ in range(2)]
    parts = [b.extract(x, place) for place in places[: b.random.randint(1, 2)]]
    part = b.mix(parts) if len(parts) > 1 or b.chance(0.4) else parts[0]
    return b.insert(part, x, b.random.choice(places[len(parts) - 1 :]))


def swap_parts(b: Builder, x: Value) -> Value:
    """Both parts come from the old tensor, so the second is read after the first is written."""
    first = b.place(x.shape)
    places = [first, b.place(x.shape, first.shape)]
    parts = [b.extract(x, place) for place in places]
    parts = [b.mix([part]) if b.chance(0.4) else part for part in parts]
    for part, place in zip(parts, places[::-1] if b.chance(0.6) else places, strict=True):
        x = b.insert(part, x, place)
    return x


def stencil(b: Builder, x: Value, target: Value | None = None) -> Value:
    axis = b.random.randrange(len(x.shape))
    reach = min(b.random.randint(1, 2), x.shape[axis] - 1)
    places = [band(x.shape, axis, start, x.shape[axis] - reach) for start in range(reach + 1)]
    inner = b.mix([b.extract(x, places[0]), b.extract(x, places[-1])])
    return b.insert(inner, target or x, b.random.choice(places))


def assemble(b: Builder, x: Value) -> Value | None:
    """Rebuilds a tensor from two pieces, side by side or interleaved."""
    axis = b.random.randrange(len(x.shape))
    n = x.shape[axis]
    if n < 2:
        return None
    cut = b.random.randint(1, n - 1)
    places = [band(x.shape, axis, 0, cut), band(x.shape, axis, cut, n - cut)]
    concatenates = b.chance(0.5)
    if not concatenates and b.chance(0.4):
        places = [band(x.shape, axis, 0, (n + 1) // 2, 2), band(x.shape, axis, 1, n // 2, 2)]
    parts = [b.extract(x, place if b.chance(0.5) else b.place(x.shape, place.shape)) for place in places]
    parts = [b.mix([part]) if b.chance(0.5) else part for part in parts]
    if concatenates:
        return b.op(Concat(axis), parts if b.chance(0.5) else parts[::-1], Tensor(x.shape))
    half = b.hide(b.insert(parts[0], b.destination(x.shape), places[0]))
    return b.insert(parts[1], half, places[1])


def shift(b: Builder, x: Value) -> Value:
    """Pads a part back to the size of the whole."""
    part = b.extract(x, b.place(x.shape, tuple(max(1, n - b.random.randint(0, 1)) for n in x.shape)))
    gaps = [n - m for m, n in zip(part.shape, x.shape, strict=True)]
    low = tuple(b.random.randint(0, gap) for gap in gaps)
    high = tuple(gap - before for gap, before in zip(gaps, low, strict=True))
    return b.op(Pad(low, high, b.random.choice([0, 7])), [part], Tensor(x.shape, part.dynamic))


def reshaped(b: Builder, x: Value) -> Value:
    size = math.prod(x.shape)
    rows = b.random.choice([n for n in range(2, 7) if size % n == 0] or [1])
    return b.reshape(x, (size,) if len(x.shape) > 1 and b.chance(0.6) else (rows, size // rows))


def update_reshaped(b: Builder, x: Value) -> Value | None:
    return b.reshape(b.update(reshaped(b, x)), x.shape) if b.context.fuel > 0 else None


def update_rows(b: Builder, x: Value) -> Value | None:
    return b.splice(b.update(b.rows(x)), x) if b.settings.dynamic else None


def sliced(b: Builder, x: Value) -> Value:
    return b.extract(x, b.place(x.shape))


def transpose(b: Builder, x: Value) -> Value:
    order = tuple(b.random.sample(range(len(x.shape)), len(x.shape))) if len(x.shape) != 2 else (1, 0)
    shape = tuple(x.shape[axis] for axis in order)
    return b.op(Transpose(order), [b.static(x), b.static(b.destination(shape))], Tensor(shape))


def broadcast(b: Builder, x: Value) -> Value | None:
    axis = b.random.randint(0, len(x.shape))
    shape = (*x.shape[:axis], b.random.choice([2, 3]), *x.shape[axis:])
    if len(shape) > 3 or math.prod(shape) > MAX_ELEMENTS:
        return None
    return b.op(Broadcast(axis), [b.static(x), b.static(b.destination(shape))], Tensor(shape))


def concat(b: Builder, x: Value) -> Value | None:
    axis = b.random.randrange(len(x.shape))
    shape = (*x.shape[:axis], 2 * x.shape[axis], *x.shape[axis + 1 :])
    return b.op(Concat(axis), [x, b.tensor(x.shape)], Tensor(shape)) if math.prod(shape) <= MAX_ELEMENTS else None


def partial_move(make: Callable[[Builder, Value], Value | None], weight: float) -> Move:
    """Parts of a tiny tensor are all alike, and moving them changes nothing."""
    return Move(lambda b, x: make(b, x) if math.prod(x.shape) > 2 else None, weight)


UPDATES = [
    Move(elementwise, 3),
    Move(accumulate, 2),
    Move(permute, 2),
    Move(reduce_into, 1.2),
    Move(copy, 0.3),
    Move(set_element, 2.5),
    partial_move(swap_elements, 1),
    partial_move(set_part, 3),
    partial_move(update_part, 4),
    partial_move(move_part, 4),
    partial_move(swap_parts, 1.5),
    partial_move(stencil, 1),
    partial_move(assemble, 1.2),
    partial_move(shift, 0.5),
    partial_move(update_reshaped, 1.2),
    Move(update_rows, 2),
]
STATEMENTS = [
    Move(Builder.update, 10),
    partial_move(sliced, 1.5),
    Move(reshaped, 0.7),
    Move(transpose, 0.5),
    Move(broadcast, 0.5),
    Move(concat, 0.4),
    Move(lambda b, x: b.constant(x.shape), 0.5),
]
