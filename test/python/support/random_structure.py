"""The loops, branches, calls and variable accesses of random programs. Each appends ops to a block."""

from support.random_arithmetic import combine
from support.random_block import INDEX, Block, declarations, names, type_for, types

MAX_TRIPS = 4


def some_tensors(block):
    """One to three tensors, mostly of one shape so that they can trade places."""
    first = block.tensor()
    more = range(block.random.randint(0, 2))
    return [first, *(block.tensor(first.shape if block.chance(0.7) else None) for _ in more)]


def shapes_of(values):
    return [value.shape for value in values]


def finish(block, shapes):
    """Fills a region and picks its results. Most of its otherwise dead values are mixed into one result."""
    block.program.fill(block, block.random.randint(0, 4))
    results = [block.tensor(shape) for shape in shapes]
    k = block.random.randrange(len(results))
    for value in block.unused_tensors():
        if not value.used and value not in results and block.chance(0.7):
            results[k] = combine(block, results[k], block.fit(value, shapes[k]))
    return results


def bindings(arguments, inits):
    return ", ".join(f"{argument} = {init}" for argument, init in zip(arguments, inits, strict=True))


def index_constant(block, n):
    constant = block.op(f"arith.constant {n} : index", INDEX, [], lambda: n)
    block.own.remove(constant)
    return constant


def trip_count(block):
    if block.chance(0.4):
        return index_constant(block, block.random.choice([0, 1, 2, 2, 3, 3, MAX_TRIPS]))
    return block.index(MAX_TRIPS + 1)


def for_loop(block):
    inits, count = some_tensors(block), trip_count(block)
    zero, one = index_constant(block, 0), index_constant(block, 1)
    body = block.nested([INDEX, *shapes_of(inits)])
    counter, *carries = body.arguments
    results = finish(body, shapes_of(inits))

    def evaluate(values, count, *state):
        for i in range(count):
            state = body.run(values, [i, *state], results)
        return state

    header = f"scf.for {counter} = {zero} to {count} step {one} iter_args({bindings(carries, inits)})"
    text = f"{header} -> ({types(inits)}) {body.text('scf.yield', results)}"
    block.statement(text, shapes_of(inits), [count, *inits], evaluate)


def while_loop(block):
    """Both regions do work, and the first forwards other values than it is given."""
    inits, count = [index_constant(block, 0), *some_tensors(block)], trip_count(block)
    before = block.nested(shapes_of(inits))
    shapes = shapes_of(inits[1:])
    forwarded = [before.arguments[0], *finish(before, block.random.choice([shapes, shapes[:1], shapes + shapes[:1]]))]
    more = before.helper(f"arith.cmpi ult, {forwarded[0]}, {count} : index")
    after = block.nested(shapes_of(forwarded))
    counter = after.arguments[0]
    step = after.op(f"arith.addi {counter}, {index_constant(after, 1)} : index", INDEX, [counter], lambda i: i + 1)
    results = [step, *finish(after, shapes)]

    def evaluate(values, count, *state):
        while (passed := before.run(values, state, forwarded))[0] < count:
            state = after.run(values, passed, results)
        return passed

    first = before.text(f"scf.condition({more})", forwarded)
    second = after.text("scf.yield", results, f"\n^bb0({declarations(after.arguments)}):")
    header = f"scf.while ({bindings(before.arguments, inits)}) : ({types(inits)}) -> ({types(forwarded)})"
    block.statement(f"{header} {first} do {second}", shapes_of(forwarded), [count, *inits], evaluate)


def branch(block):
    shapes, bit = shapes_of(some_tensors(block)), block.index(2)
    condition = block.helper(f"arith.cmpi eq, {bit}, {index_constant(block, 0)} : index")
    arms = [block.nested(), block.nested()]
    results = [finish(arm, shapes) for arm in arms]
    regions = " else ".join(arm.text("scf.yield", values) for arm, values in zip(arms, results, strict=True))
    text = f"scf.if {condition} -> ({types(results[0])}) {regions}"
    block.statement(text, shapes, [bit], lambda values, bit: arms[bit].run(values, [], results[bit]))


def call(block):
    """Calls a new function, or one that exists and nests no deeper than is allowed here."""
    program = block.program
    existing = [function for function in program.functions if function.body.depth > block.depth]
    if existing and block.chance(0.6):
        callee = block.random.choice(existing)
        tensors = [block.tensor(argument.shape) for argument in callee.body.arguments[1:]]
    else:
        tensors = some_tensors(block)
        body = Block(program, [INDEX, *shapes_of(tensors)], block.depth + 1)
        callee = program.define(body, finish(body, shapes_of(some_tensors(body))))
    operands = [block.index(1000), *tensors]
    text = f"func.call @{callee.name}({names(operands)}) : ({types(operands)}) -> ({types(callee.results)})"
    shapes = shapes_of(callee.results)
    block.statement(text, shapes, operands, lambda values, *given: callee.body.run(values, given, callee.results))


def load(block, name=None):
    name = name or block.random.choice(list(block.program.variables))
    shape = block.program.variables[name].shape
    text = f"ml_program.global_load {name} : {type_for(shape)}"
    return block.statement(text, [shape], [], lambda values: [values[name]])[0]


def store(block):
    name = block.random.choice(list(block.program.variables))
    x = block.tensor(block.program.variables[name].shape)
    if block.chance(0.5):
        x = combine(block, load(block, name), x)

    def evaluate(values, x):
        values[name] = x
        return []

    block.statement(f"ml_program.global_store {name} = {x} : {x.type}", [], [x], evaluate)


# statement: how often, at the top level
STATEMENTS = {for_loop: 4, while_loop: 2, branch: 3, call: 4}
STATE = {load: 3, store: 3}
