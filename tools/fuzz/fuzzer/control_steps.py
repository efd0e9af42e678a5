"""The steps that put a part of a chain in a loop, a branch, a call or a sequence."""

from collections.abc import Callable
from dataclasses import replace

from fuzzer.builder import Builder
from fuzzer.chain import Chain, Step
from fuzzer.control_moves import continuation, has_room, is_native, types_of
from fuzzer.control_ops import Branch, Call, For, Scan, UserOp, While
from fuzzer.elements import COMPLEX
from fuzzer.ir import Block, Function, Index, Tensor, Value
from fuzzer.product_ops import Matmul
from fuzzer.tensor_moves import band
from fuzzer.tensor_ops import ExtractSlice, InsertSlice


def tensor_type(x: Value) -> Tensor:
    return Tensor(x.shape, element=x.element)


def combine(c: Chain, x: Value, y: Value) -> Value:
    return c.apply("xor" if x.element == "i1" else "add", x, c.conform(y, x))


def next_carry(c: Chain, carry: Value) -> Value:
    new = c.extend(carry, c.b.random.randint(1, 2))
    new = combine(c, carry, new) if c.b.chance(0.5) else c.conform(new, carry)
    return c.tame(new) if c.b.chance(0.5) else new


def for_loop(c: Chain, x: Value) -> Value:
    b, native = c.b, is_native(c.b)
    kind, (upper, counter) = For(native, exits=native and b.chance(0.2)), c.trip_limit()
    inits = [x, c.operand(x.shape, x.element)] if b.chance(0.3) else [x]
    body = c.within(b.nested([counter, *types_of(inits)]))
    _, carry, *others = body.b.block.arguments
    state = [*others, next_carry(body, carry)]
    block = body.b.close([continuation(body.b), *state] if kind.exits else state)
    return c.add(kind, [b.number(0), upper, *inits], list(map(tensor_type, inits)), block)[-1]


def while_loop(c: Chain, x: Value) -> Value:
    b, (limit, counter) = c.b, c.trip_limit()
    final = Index(counter.bound + 1)
    before, body = c.within(b.nested([final, x.type])).b, c.within(b.nested([counter, x.type]))
    first = before.close([continuation(before), before.block.arguments[1]])
    second = body.b.close([next_carry(body, body.b.block.arguments[1])])
    return b.hide(b.add(While(is_native(b)), [limit, x], [final, x.type], first, second)[1])


def recur(c: Chain, row: Value, carry: Value, weights: Value | None) -> tuple[Value, Value]:
    """The next carry and an output. The product needs no carry, so it may be taken for all trips at once."""
    row = c.conform(c.extend(row, 1), row) if c.b.chance(0.3) else row
    row = c.op(Matmul(), [row, weights], carry.shape) if weights else row
    new = combine(c, next_carry(c, carry) if c.b.chance(0.5) else carry, row)
    return new, c.b.random.choice([new, new, row, carry])


def over_rows(c: Chain, x: Value) -> Value | None:
    """A scan, or the same as a loop that reads and writes a row on each trip."""
    if not x.shape or x.shape[0] > 17:
        return None
    b, (trips, *rest), n = c.b, x.shape, c.extent()
    row, shape = Tensor(tuple(rest), element=x.element), (*rest[:-1], n)
    multiplies = (
        bool(rest) and x.element not in ("i1", *COMPLEX) and c.fits((trips, *shape), (rest[-1], n)) and b.chance(0.8)
    )
    weights = c.operand((rest[-1], n), x.element) if multiplies else None
    init = c.operand(shape if weights else row.shape, x.element)
    types = [tensor_type(init), Tensor((trips, *init.shape), element=x.element)]
    if 0 in x.shape + init.shape or b.chance(0.5):
        body = c.within(b.nested([row, init.type]))
        block = body.b.close(list(recur(body, body.b.block.arguments[0], body.b.block.arguments[1], weights)))
        last, stack = c.add(Scan(b.chance(0.3)), [x, init], types, block)
    else:
        start = c.operand(types[1].shape, x.element)
        body = c.within(b.nested([Index(trips), *types]))
        i, carry, outputs = body.b.block.arguments
        new, output = recur(
            body, body.op(ExtractSlice(band(x.shape, 0, i, 1).window), [x, i], row.shape), carry, weights
        )
        outputs = body.op(InsertSlice(band(outputs.shape, 0, i, 1).window), [output, outputs, i], outputs.shape)
        bounds = [b.number(b.random.choice([0, 0, 0, 1])), b.number(trips)]
        kind = For(is_native(b), step=2 if b.chance(0.15) else 1)
        last, stack = c.add(kind, [*bounds, init, start], types, body.b.close([new, outputs]))
    return b.random.choice([last, stack]) if b.chance(0.6) else combine(c, stack, last)


def branch(c: Chain, x: Value) -> Value:
    selector, first, second = c.b.index(2), c.within(c.b.nested()), c.within(c.b.nested())
    y = first.extend(x, c.b.random.randint(1, 2))
    blocks = [first.b.close([y]), second.b.close([second.conform(second.extend(x, c.b.random.randint(0, 1)), y)])]
    return c.add(Branch(is_native(c.b)), [selector], [tensor_type(y)], *c.b.random.sample(blocks, 2))[0]


def isolated(c: Chain, x: Value, repeats: bool) -> tuple[Block, Callable[[Value], list[Value]]]:
    """A body that takes its weights as arguments, and a function that gives it operands with new weights."""
    words = c.b.pick()  # Indices are drawn from it.
    body = replace(c, b=Builder(c.b.context, [x.type, words.type], c.b.depth + 1), values=[], parameters=[])
    first = body.b.hide(body.b.block.arguments[0])
    y = body.extend(first, c.b.random.randint(1, 3))
    block, parameters = body.b.close([body.conform(y, first) if repeats else y]), body.parameters or []
    block.arguments += [parameter for parameter, _ in parameters]
    return block, lambda x: [x, words, *(c.fresh(p.shape, p.element, scale, constant=0.8) for p, scale in parameters)]


def call(c: Chain, x: Value) -> Value:
    """The callee may run again with other weights, like a layer of a network."""
    repeats = c.b.chance(0.6)
    block, operands_for = isolated(c, x, repeats)
    callee = Function(block, no_inline=c.b.chance(0.7))
    c.b.program.functions.append(callee)
    for _ in range(1 + repeats):
        (x,) = c.add(Call(callee), operands_for(x), [tensor_type(block.yields[0])])
    return x


def repeat(c: Chain, x: Value) -> Value:
    """The same ops twice over, which exg-outline can make one subgraph."""
    state = c.b.random.getstate()
    for _ in range(2):
        c.b.random.setstate(state)
        x = next_carry(replace(c, values=[]), x)
    return x


def sequence(c: Chain, x: Value) -> Value:
    block, operands_for = isolated(c, x, repeats=False)
    return c.add(UserOp(), operands_for(x), [tensor_type(block.yields[0])], block)[0]


def nesting(make: Callable[[Chain, Value], Value | None], weight: float) -> Step:
    def guarded(c: Chain, x: Value) -> Value | None:
        if not has_room(c.b) or not c.b.chance(1 / (1 + c.b.depth)):
            return None
        c.b.context.fuel -= 1
        return make(c, x)

    return Step(guarded, weight)


STEPS = [
    nesting(for_loop, 2),
    nesting(while_loop, 0.7),
    nesting(over_rows, 3),
    nesting(branch, 1.5),
    nesting(call, 2),
    nesting(repeat, 0.7),
    nesting(sequence, 0.5),
]
