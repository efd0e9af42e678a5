"""Makes a failing program small, by trying one edit after another."""

import copy
import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from fuzzer.control_ops import Branch, Call, For, Read, UserOp, While, Write
from fuzzer.elements import UNSIGNED, random_elements
from fuzzer.evaluator import evaluate
from fuzzer.extent_ops import Pattern
from fuzzer.extents import DataSize, Size, depends_on_data, is_open
from fuzzer.ir import SCALAR, Block, Bundle, Function, Index, InvalidProgram, Op, Program, Settings, Tensor, Value
from fuzzer.open_chain import SAMPLES
from fuzzer.printer import to_mlir
from fuzzer.scalar_ops import Number
from fuzzer.selection_ops import Compress, Unique
from fuzzer.settings import legalize
from fuzzer.specialize import specialize
from fuzzer.tensor_ops import Constant

# An edit may leave uses without a definition. It returns the stand-ins that it suggests, and `repair` does the rest.
StandIns = dict[Value, Value]
Edit = Callable[[], StandIns | None]
OPTIONAL_FLAGS = ("--always-copy", "--scratch-budget", "--separate-launches", "--winograd", "--tile-bytes", "--unroll")


def size(program: Program) -> int:
    """Every accepted edit lowers this, so shrinking ends."""
    ops = sum(4 + len(op.operands) + len(op.results) for op in program.walk())
    ends = sum(len(block.arguments) + len(block.yields) for block in program.blocks())
    marks = len(program.donated) + sum(function.no_inline for function in program.functions)
    symbols = len(program.functions) + len(program.variables)
    settings = program.settings
    options = settings.calls + len(settings.passes) + len(settings.flags) + settings.limits_memory + bool(settings.cpu)
    openness = len(program.invocations) + len(program.bounds) + bool(program.labels)
    return ops + ends + marks + symbols + options + openness + len(open_sizes(program))


def open_sizes(program: Program) -> list[str]:
    return sorted({str(n) for argument in program.given for n in argument.shape if isinstance(n, Size)})


def calls_of(program: Program, function: Function) -> list[Op]:
    return [op for op in program.walk() if op.kind == Call(function)]


def constant_like(value: Value, salt: int) -> Op:
    if isinstance(value.type, Index):
        return Op(Number(value.bound - 1), [], [Value(value.type)])
    if is_open(*value.shape):
        return Op(Pattern(salt), [], [Value(value.type)])
    if (isinstance(value.type, Tensor) and value.element not in UNSIGNED) or value.type == SCALAR:
        return Op(Constant(random_elements(random.Random(salt), value.shape, value.element)), [], [Value(value.type)])
    raise InvalidProgram("no constant has this type")


def input_like(program: Program, value: Value) -> Value:
    argument, source = Value(value.type), random.Random(len(program.inputs))
    program.main.arguments.append(argument)
    program.inputs[argument] = random_elements(source, (SAMPLES,), value.element)
    return argument


def repair(program: Program, body: Block, stand_ins: StandIns) -> None:
    """Replaces each value that is not in scope by its stand-in, or else by a constant or, if it is open, an input."""
    constants: dict[Value, Op] = {}
    inputs: dict[Value, Value] = {}

    def resolve(value: Value, scope: set[Value]) -> Value:
        while value not in scope and value in stand_ins:
            value = stand_ins[value]
        if value in scope:
            return value
        if body is program.main and is_open(*value.shape) and not depends_on_data(*value.shape):
            if value not in inputs:
                inputs[value] = input_like(program, value)
            return inputs[value]
        if value not in constants:
            constants[value] = constant_like(value, len(body.ops) + len(constants))
        return constants[value].results[0]

    def visit(block: Block, outer: set[Value]) -> None:
        scope = outer | set(block.arguments)
        for op in block.ops:
            op.operands[:] = [resolve(value, scope) for value in op.operands]
            for region in op.regions:
                if isinstance(op.kind, UserOp):
                    repair(program, region, stand_ins)
                else:
                    visit(region, scope)
            scope.update(op.results)
        block.yields[:] = [resolve(value, scope) for value in block.yields]

    visit(body, set())
    body.ops[:0] = constants.values()


def writes(op: Op) -> bool:
    blocks = [op.kind.callee.body] if isinstance(op.kind, Call) else op.regions
    return isinstance(op.kind, Write) or any(writes(inner) for block in blocks for inner in block.ops)


def drop_dead_ops(block: Block, used: set[Value]) -> None:
    used.update(block.yields)
    for op in block.ops[::-1]:
        if used.isdisjoint(op.results) and not writes(op):
            block.ops.remove(op)
            continue
        used.update(op.operands)
        for region in op.regions:
            drop_dead_ops(region, used)


def drop_unused_symbols(program: Program) -> None:
    # A function follows those that it calls.
    for function in program.functions[::-1]:
        if not calls_of(program, function):
            program.functions.remove(function)
    accessed = {op.kind.variable for op in program.walk() if isinstance(op.kind, Read | Write)}
    program.variables = [variable for variable in program.variables if variable in accessed]
    program.donated &= set(program.main.arguments)


def pair_ends(olds: list[Value], news: list[Value]) -> StandIns:
    return {old: new for old, new in zip(olds[::-1], news[::-1], strict=False) if new.fits(old.type)}


def bypass(block: Block, op: Op, stand_ins: StandIns) -> StandIns:
    block.ops.remove(op)
    return stand_ins


def bypass_resizing(program: Program, block: Block, op: Op, result: Value, operand: Value) -> None:
    """Replaces a result that has new data sizes by an operand, whose extents take their place everywhere."""
    block.ops.remove(op)
    for body in program.bodies:
        repair(program, body, {result: operand})
    sizes = {str(n): m for n, m in zip(result.shape, operand.shape, strict=True) if n != m}
    vars(program).update(vars(specialize(program, sizes)))


def differ_in_data_sizes(result: Value, operand: Value) -> bool:
    if not isinstance(operand.type, Tensor) or (result.element, len(result.shape)) != (
        operand.element,
        len(operand.shape),
    ):
        return False
    changed = [n for n, m in zip(result.shape, operand.shape, strict=True) if n != m]
    return bool(changed) and all(isinstance(n, DataSize) for n in changed)


def hoist(block: Block, op: Op, region: Block) -> StandIns:
    position = block.ops.index(op)
    block.ops[position : position + 1] = region.ops
    return pair_ends(region.arguments, op.operands) | pair_ends(op.results, region.yields)


def delete_column(bundle: Bundle, k: int) -> StandIns:
    first, *others = (values.pop(-k) for values in bundle.lists)
    return {value: first for value in others if value is not first and first.fits(value.type)}


def assign(values: list[Value], k: int, value: Value) -> None:
    values[k] = value


def simpler_settings(settings: Settings) -> Iterator[Settings]:
    yield replace(settings, limits_memory=False)
    yield replace(settings, cpu="")
    yield replace(settings, calls=1)
    yield replace(settings, calls=min(settings.calls, 2))
    yield replace(settings, passes=())
    for k in range(len(settings.passes)):
        yield replace(settings, passes=legalize([*settings.passes[:k], *settings.passes[k + 1 :]]))
    for flag in OPTIONAL_FLAGS:
        yield replace(settings, flags=tuple(other for other in settings.flags if not other.startswith(flag)))


def drop_state(program: Program, position: int) -> None:
    program.main.arguments.remove(program.states.pop(position))
    del program.main.yields[position]


def check_states(program: Program) -> None:
    if program.settings.state and not program.states:
        raise InvalidProgram("there is no state")
    for past, present in zip(program.states, program.main.yields, strict=False):
        fixed = tuple(m if is_open(n) else n for n, m in zip(past.shape, present.shape, strict=False))
        is_alike = len(past.shape) == len(fixed) and (fixed, past.element) == (present.shape, present.element)
        if past not in program.main.arguments or not is_alike:
            raise InvalidProgram("a state has no input, or an output of another type")


def fix_size(program: Program, name: str) -> None:
    vars(program).update(vars(specialize(program, {name: program.invocations[0].sizes[name]})))


def call_edits(program: Program) -> Iterator[Edit]:
    """Fewer calls, and then static extents for the sizes on which the remaining ones agree."""
    calls = program.invocations
    yield from (partial(setattr, program, "invocations", [call]) for call in calls)
    for k in range(len(calls) if len(calls) > 2 else 0):
        yield partial(setattr, program, "invocations", calls[:k] + calls[k + 1 :])
    if not program.states:
        yield program.bounds.clear
        yield program.labels.clear
    for name in open_sizes(program):
        if len({call.sizes[name] for call in calls}) == 1:
            yield partial(fix_size, program, name)


def bundles(program: Program) -> Iterator[Bundle]:
    main = program.main
    if len(main.yields) > 1:
        yield Bundle(len(main.yields) - len(program.states), [main.yields])
    for op in program.walk():
        yield from op.kind.bundles(op)
    for function in program.functions:
        body, calls = function.body, calls_of(program, function)
        yield Bundle(len(body.yields), [body.yields, *(call.results for call in calls)])
        yield Bundle(len(body.arguments), [body.arguments, *(call.operands for call in calls)])
    yield Bundle(len(main.arguments), [main.arguments])


def op_edits(program: Program, block: Block, op: Op) -> Iterator[Edit]:
    """Ways to do without an op: its results become operands, other values of their types, or constants."""
    earlier = [result for other in block.ops[: block.ops.index(op)] for result in other.results]
    candidates = list(dict.fromkeys([*op.operands[::-1], *block.arguments, *earlier[::-1]]))
    if len(op.results) > 1:
        yield partial(bypass, block, op, pair_ends(op.results, op.operands))
    elif op.results:
        fitting = [value for value in candidates if value.fits(op.results[0].type)]
        yield from (partial(bypass, block, op, {op.results[0]: value}) for value in fitting[:3])
    if isinstance(op.kind, Compress | Unique | For | While | Branch):
        pairs = itertools.product(op.results, candidates if isinstance(op.kind, Branch) else op.operands)
        yield from (
            partial(bypass_resizing, program, block, op, *pair) for pair in pairs if differ_in_data_sizes(*pair)
        )
    yield partial(bypass, block, op, {})
    yield from (partial(hoist, block, op, region) for region in op.regions)
    if isinstance(op.kind, Call) and len(calls_of(program, op.kind.callee)) == 1:
        yield partial(hoist, block, op, op.kind.callee.body)


def edits(program: Program) -> Iterator[Edit]:
    """Those that may remove much come first."""
    main = program.main
    yield from (partial(setattr, program, "settings", settings) for settings in simpler_settings(program.settings))
    yield from call_edits(program)
    yield from (partial(drop_state, program, position) for position in range(len(program.states)))
    for bundle in bundles(program):
        yield from (partial(delete_column, bundle, k + 1) for k in range(bundle.count))
    for k in range(len(main.yields)):
        sources = [value for op in main.ops if main.yields[k] in op.results for value in op.operands]
        yield from (partial(assign, main.yields, k, value) for value in sources if isinstance(value.type, Tensor))
    for block in program.blocks():
        for op in block.ops[::-1]:
            yield from op_edits(program, block, op)
    yield from (partial(program.donated.discard, value) for value in main.arguments)
    yield from (partial(setattr, function, "no_inline", False) for function in program.functions)


def edited(program: Program, edit: Edit, sweep: bool) -> bool:
    """Applies an edit to the program that it was made for. Returns whether that is still valid."""
    try:
        stand_ins = edit() or {}
        drop_unused_symbols(program)
        for body in program.bodies:
            repair(program, body, stand_ins)
            if sweep:
                drop_dead_ops(body, set())
        drop_unused_symbols(program)
        check_states(program)
        # Calls without one right result are left out later, but each open extent needs a tensor that tells it.
        (to_mlir if program.settings.opens else evaluate)(program)
    except InvalidProgram:
        return False
    return True


def shrink(program: Program, fails: Callable[[Program], bool]) -> Program:
    """A valid program, no larger, for which `fails` still holds, and no longer does after any one edit."""
    while True:
        # Dead code is dropped after each edit, unless the failure needs it.
        start, swept = size(program), copy.deepcopy(program)
        sweep = edited(swept, lambda: None, True) and (size(swept) == start or fails(swept))
        program, position = swept if sweep else program, 0
        while True:
            candidate = copy.deepcopy(program)
            edit = next(itertools.islice(edits(candidate), position, None), None)
            if edit is None:
                break
            if edited(candidate, edit, sweep) and size(candidate) < size(program) and fails(candidate):
                program = candidate
            else:
                position += 1
        if size(program) == start:
            return program
