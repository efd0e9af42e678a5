"""The moves of random programs that involve loops, branches, calls, variables and order."""

from collections.abc import Callable, Sequence

from fuzzer.builder import Builder, Move, embed
from fuzzer.control_ops import After, Branch, Call, For, Forall, Read, Require, Select, While, Write
from fuzzer.ir import SCALAR, TOKEN, Function, Index, Rows, Tensor, Type, Value, Variable
from fuzzer.tensor_moves import band, reshaped, sliced, stencil

MAX_DEPTH = 3
MAX_TRIPS = 4


def types_of(values: Sequence[Value]) -> list[Type]:
    return [value.type for value in values]


def is_native(b: Builder) -> bool:
    return b.settings.native and b.chance(0.9)


def has_room(b: Builder) -> bool:
    return b.depth < MAX_DEPTH and b.context.fuel > 0


def companions(b: Builder, x: Value) -> list[Value]:
    """`x` and further values to pass along with it, mostly of its type so that they can trade places."""
    values = [x]
    for _ in range(b.random.choice([0, 0, 1, 1, 1, 2])):
        if b.chance(0.7):
            values.append(x if b.chance(0.2) else b.value(x.type))
        elif b.settings.dynamic and b.chance(0.7):
            values.append(b.value(Rows(x.shape)))
        else:
            values.append(b.pick() if b.chance(0.6) else b.value(SCALAR if b.chance(0.5) else Index(x.shape[0])))
    return values


def evolve(b: Builder, state: list[Value], steps: Sequence[int]) -> list[Value]:
    """Updates some of the values, then lets some trade places or be replaced. The first must be a tensor."""
    olds, state = state, list(state)
    for step in range(b.random.choice(steps)):
        k = b.random.randrange(len(state))
        if step and b.context.fuel <= 0:
            break
        if b.chance(0.15):
            b.apply(b.context.statements, b.pick())
        else:
            state[k] = b.update(state[k])
    alike = [k for k, value in enumerate(olds) if value.type == olds[0].type]
    if b.chance(0.45):
        for k, value in zip(alike, [state[k] for k in alike[1:] + alike[:1]], strict=True):
            state[k] = value
    for k, old in enumerate(olds):
        if b.chance(0.15) or (state[k].type != old.type and not state[k].fits(old.type)):
            state[k] = b.value(old.type)
    return state


def gather_unused(b: Builder, state: list[Value]) -> list[Value]:
    """Mixes what the block computed and would drop into a yield, if possible one that is not a mere alias."""
    b.context.used.update(state)
    tensors = [k for k, value in enumerate(state) if isinstance(value.type, Tensor) and value.shape]
    computed = [k for k in tensors if state[k] in b.own and state[k] not in b.block.arguments]
    for value in b.unused():
        if value not in b.context.used and (value not in b.block.arguments or b.chance(0.6)):
            k = b.random.choice([k for k in computed if state[k].shape == value.shape] or computed or tensors)
            state[k] = b.absorb(state[k], value)
            b.context.used.add(state[k])
    return state


def trip_limit(b: Builder, x: Value) -> tuple[Value, Index]:
    """An upper bound and the type of a counter below it, which often just fits the rows of `x`."""
    most = min(MAX_TRIPS, max(2, b.random.choice([2, 3, x.shape[0] - 1, x.shape[0]])))
    if b.chance(0.55):
        return b.number(b.random.choice([0, 1] + [most] * 14)), Index(most)
    return b.index(most + 1), Index(most)


def continuation(b: Builder) -> Value:
    """A value that is 0 now and then."""
    return b.index(4)


def for_loop(b: Builder, x: Value) -> Value:
    inits, native = companions(b, x), is_native(b)
    kind = For(native, 2 if b.chance(0.08) else 1, native and b.chance(0.25))
    lower, (upper, counter) = b.index(2) if b.chance(0.1) else b.number(0), trip_limit(b, x)
    body = b.nested([counter, *types_of(inits)])
    state = evolve(body, body.block.arguments[1:], [0, 1, 1, 1, 2, 2, 3])
    more = [continuation(body)] if kind.exits else []
    block = body.close(more + gather_unused(body, state))
    return b.add(kind, [lower, upper, *inits], types_of(inits), block)[0]


def while_loop(b: Builder, x: Value) -> Value:
    """Both regions may do work. Under scf, the first may forward more or fewer values than it is given."""
    inits, native, (limit, counter) = companions(b, x), is_native(b), trip_limit(b, x)
    final = Index(counter.bound + 1)
    before = b.nested([final, *types_of(inits)])
    state, types = evolve(before, before.block.arguments[1:], [0, 0, 1]), types_of(inits)
    if not native and b.chance(0.4):
        extra = before.pick()
        state, types = (state[:1], types[:1]) if b.chance(0.4) else ([*state, extra], [*types, extra.type])
    more = continuation(before) if b.chance(0.4) else before.number(1)
    first = before.close([more, *gather_unused(before, state)])

    after = b.nested([counter, *types])
    state = evolve(after, after.block.arguments[1:], [0, 1, 1, 2])[: len(inits)]
    state += [after.value(init.type) for init in inits[len(state) :]]
    second = after.close(gather_unused(after, state))
    return b.add(While(native), [limit, *inits], [final, *types], first, second)[1]


def ping_pong(b: Builder, x: Value) -> Value:
    """Each trip computes one carry from the other and swaps them. The second may start undefined."""
    undefined = b.chance(0.5)
    spare = b.cast(b.empty(x.shape), x.type) if undefined else b.value(x.type)
    upper, counter = trip_limit(b, x)
    body = b.nested([counter, x.type, x.type])
    _, source, target = body.block.arguments
    new = body.mix([source], body.hide(target)) if undefined else stencil(body, source, target)
    (new,) = gather_unused(body, [body.update(new) if b.chance(0.3) else new])
    block = body.close([new, source])
    result, other = b.add(For(is_native(b)), [b.number(0), upper, x, spare], [x.type] * 2, block)
    if undefined:
        b.undefined.append(b.hide(other))
    return result


def row_by_row(b: Builder, x: Value) -> Value | None:
    """A loop overwrites every row of a destination."""
    if x.shape[0] > 6:
        return None
    destination = x if b.chance(0.3) else b.destination(x.shape)
    body = b.nested([Index(x.shape[0]), destination.type])
    i, carry = body.block.arguments
    place = band(x.shape, 0, i, 1)
    body.hide(carry)
    row = body.extract(x, place if b.chance(0.6) else body.place(x.shape, place.shape))
    (row,) = gather_unused(body, [body.update(row)])
    block = body.close([body.insert(row, carry, place)])
    return b.add(For(is_native(b)), [b.number(0), b.number(x.shape[0]), destination], [destination.type], block)[0]


def forall(b: Builder, x: Value) -> Value | None:
    if x.shape[0] < 2:
        return None
    trips = b.random.randint(2, min(x.shape[0], MAX_TRIPS))
    inits = [x, b.value(x.type)] if b.chance(0.3) else [x]
    body = b.nested([Index(trips), *[Tensor((x.shape[0] // trips, *x.shape[1:]))] * len(inits)])
    block = body.close(gather_unused(body, evolve(body, body.block.arguments[1:], [1, 1, 2])))
    return b.add(Forall(trips), inits, types_of(inits), block)[0]


def branch(b: Builder, x: Value) -> Value:
    values, count = companions(b, x), 3 if b.chance(0.12) else 2
    selector, arms = b.index(count), [b.nested() for _ in range(count)]
    blocks = [arm.close(gather_unused(arm, evolve(arm, values, [0, 0, 1, 1, 1, 2]))) for arm in arms]
    return b.add(Branch(count == 2 and is_native(b)), [selector], types_of(values), *blocks)[0]


def define(b: Builder, types: list[Type], results_of: Callable[[Builder], list[Value]]) -> Function:
    body = Builder(b.context, types, b.depth + 1)
    results = results_of(body)
    results += [value for value in body.unused() if value not in results and value not in body.block.arguments]
    function = Function(body.close(results), no_inline=b.chance(0.85))
    b.program.functions.append(function)
    b.context.depths[function] = body.depth
    return function


def invoke(b: Builder, callee: Function, operands: list[Value]) -> Value:
    return b.add(Call(callee), operands, types_of(callee.body.yields))[0]


def call_new(b: Builder, x: Value) -> Value:
    """The callee updates its arguments, and may also return them, parts of them, or a value twice."""

    def results_of(body: Builder) -> list[Value]:
        results = evolve(body, body.block.arguments[:-1], [0, 1, 1, 1, 2])
        results = results[:1] if b.chance(0.3) else results
        if b.chance(0.45):
            source = b.random.choice([results[0], body.block.arguments[0]])
            results.append(sliced(body, source) if b.chance(0.5) else source)
        return results

    operands = companions(b, x)
    if b.chance(0.2):
        operands.append(sliced(b, x))
    index = Index(max(2, x.shape[0] - b.random.randint(0, 1)))
    return invoke(b, define(b, [*types_of(operands), index], results_of), [*operands, b.value(index)])


def call_again(b: Builder, x: Value) -> Value | None:
    """Another call of a function, whose summary must suit callers that differ in what lives on and what overlaps."""
    callees = [
        callee
        for callee, depth in b.context.depths.items()
        if depth > b.depth and embed(callee.body.arguments[0].shape, x.shape) is not None
    ]
    if not callees:
        return None
    callee = b.random.choice(callees)
    first, *others = types_of(callee.body.arguments)
    shape = callee.body.arguments[0].shape
    place = None if shape == x.shape else b.place(x.shape, shape)
    operand = b.cast(b.extract(x, place) if place else x, first)
    result = invoke(b, callee, [operand, *(operand if t == first and b.chance(0.3) else b.value(t) for t in others)])
    if result.shape != shape:
        return b.absorb(x, result)
    return b.insert(result, x, place) if place else result


def select(b: Builder, x: Value) -> Value:
    return b.op(Select(), [b.index(2), *b.random.sample([x, b.value(x.type)], 2)], x.type)


def after(b: Builder, x: Value) -> Value | None:
    """Forces an order, such as a read behind the update that it conflicts with."""
    if b.settings.route == "func":
        return None
    computed = [value for value in b.own if not isinstance(value.type, Index)][-3:] or [x]
    dependence = b.random.choice(computed)
    unused = dependence not in b.context.used and dependence is not x
    result = b.op(After(b.chance(0.3)), [x, dependence], x.type)
    if unused:
        b.context.used.discard(dependence)
    return result


def require(b: Builder, x: Value) -> Value | None:
    if b.settings.route == "func":
        return None
    b.add(Require(), [b.index(4)], [])
    return x


def read(b: Builder, variable: Variable) -> Value:
    return b.op(Read(variable), [], variable.type)


def write(b: Builder, variable: Variable, x: Value) -> None:
    b.add(Write(variable), [x], [TOKEN] if b.settings.native and b.chance(0.3) else [])


def use_variable(b: Builder, x: Value) -> Value | None:
    """Updates a variable, or exchanges it with `x`. Its old value may still be read afterwards."""
    if not b.program.variables:
        return None
    variable = b.random.choice(b.program.variables)
    old = read(b, variable)
    if old.type == x.type and b.chance(0.35):
        write(b, variable, x)
        return old
    if b.context.fuel > 0 and b.chance(0.85):
        kept = sliced(b, old) if b.chance(0.2) else None
        new = b.update(old) if b.chance(0.8) else b.value(old.type)
        write(b, variable, new)
        if b.chance(0.4):
            return x
        old = kept or b.random.choice([old, new, None]) or read(b, variable)
    return b.absorb(x, old)


def alias(b: Builder, x: Value) -> Value:
    """A value that may share the buffer of `x`, in a way that is easy to overlook."""
    way = b.random.choice(["slice", "slice", "reshape", "select", "after", "branch", "branch", "loop", "call", "call"])
    if way == "branch":
        arms = [b.nested(), b.nested()]
        other = arms[1].update(x) if b.chance(0.3) else arms[1].value(x.type)
        blocks = [arms[0].close([x]), arms[1].close(gather_unused(arms[1], [other]))]
        return b.add(Branch(is_native(b)), [b.index(2)], [x.type], *b.random.sample(blocks, 2))[0]
    if way == "loop":
        upper, counter = trip_limit(b, x)
        body = b.nested([counter, x.type, x.type])
        _, first, second = body.block.arguments
        inits = b.random.sample([x, b.value(x.type)], 2)
        block = body.close([b.random.choice([second, second, x]), first])
        return b.add(For(is_native(b)), [b.number(0), upper, *inits], [x.type] * 2, block)[0]
    if way == "call" and has_room(b):
        b.context.fuel -= 1
        return invoke(b, define(b, [x.type], lambda body: [alias(body, body.block.arguments[0])]), [x])
    if way == "reshape":
        return reshaped(b, x)
    if way == "select":
        return select(b, x)
    return (way == "after" and after(b, x)) or (x if b.chance(0.2) else sliced(b, x))


def stale_read(b: Builder, x: Value) -> Value | None:
    """Updates a tensor or its alias, and reads the other one later."""
    if b.context.fuel <= 0:
        return None
    other = alias(b, x)
    if b.chance(0.25):
        other = alias(b, other)
    b.context.used.update([x, other])
    if b.chance(0.4):
        return b.absorb(x, b.update(other))
    new = b.update(x)
    if b.chance(0.6):
        return b.absorb(new, other)
    b.context.used.discard(other)  # It is left to a later op, which need not depend on the update.
    return new


def nesting(make: Callable[[Builder, Value], Value | None], weight: float) -> Move:
    def guarded(b: Builder, x: Value) -> Value | None:
        if not has_room(b) or not b.chance(1 / (1 + b.depth / 2)):
            return None
        b.context.fuel -= 1
        return make(b, x)

    return Move(guarded, weight)


UPDATES = [
    nesting(for_loop, 8),
    nesting(while_loop, 3),
    nesting(ping_pong, 1),
    nesting(row_by_row, 0.8),
    nesting(forall, 1),
    nesting(branch, 5),
    nesting(call_new, 5),
    nesting(call_again, 6),
    Move(select, 0.3),
    Move(after, 0.8),
    Move(require, 0.6),
    Move(use_variable, 7),
    Move(stale_read, 6),
]
