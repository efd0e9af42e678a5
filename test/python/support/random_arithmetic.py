"""The straight-line statements of random programs. Each appends ops to a block."""

import math

import numpy as np

from support.mlir import affine_maps, dense
from support.random_block import INDEX, names, type_for, types


def combine(block, a, b):
    """An elementwise op. Products, which drift toward zero as they wrap, are rare."""
    named, arith, evaluate = block.random.choices(
        [("add", "addi", np.add), ("sub", "subi", np.subtract), ("mul", "muli", np.multiply)], [4, 3, 1]
    )[0]
    text = f"arith.{arith} {a}, {b} : {a.type}"
    if block.chance(0.8):
        destination = block.random.choice([a, b]) if block.chance(0.5) else block.destination(a.shape)
        text = f"linalg.{named} ins({a}, {b} : {a.type}, {a.type}) outs({destination} : {a.type}) -> {a.type}"
    return block.op(text, a.shape, [a, b], evaluate)


def elementwise(block):
    x = block.tensor()
    combine(block, x, block.tensor(x.shape))


def generic(block):
    """Reads one operand transposed or broadcast, and its destinations too; may have two results."""
    x = block.tensor()
    rank = len(x.shape)
    axes = block.random.sample(range(rank), block.random.choice([rank, block.random.randint(1, rank)]))
    y = block.tensor(tuple(x.shape[axis] for axis in axes))
    outs = [block.tensor(x.shape) for _ in range(block.random.choice([1, 1, 2]))]
    loops = names(f"d{axis}" for axis in range(rank))
    maps = affine_maps(f"{loops}: {' | '.join([loops, names(f'd{axis}' for axis in axes), *[loops] * len(outs)])}")
    iterators = names(['"parallel"'] * rank)
    olds, news = [f"%old{k}" for k in range(len(outs))], ["%sum", "%mixed"][: len(outs)]
    text = f"""linalg.generic {{{maps}, iterator_types = [{iterators}]}}
    ins({x}, {y} : {types([x, y])}) outs({names(outs)} : {types(outs)}) {{
^bb0(%x: i32, %y: i32, {names(f"{old}: i32" for old in olds)}):
  %position = linalg.index {rank - 1} : index
  %i = arith.index_cast %position : index to i32
  %difference = arith.subi %x, %i : i32
  %bits = arith.xori %difference, %y : i32
  %sum = arith.addi %bits, %old0 : i32
  %mixed = arith.subi {olds[-1]}, %bits : i32
  linalg.yield {names(news)} : {names(["i32"] * len(outs))}
}} -> ({types(outs)})"""

    def evaluate(_, x, y, *olds):
        y = np.expand_dims(y.transpose(np.argsort(axes)), [axis for axis in range(rank) if axis not in axes])
        bits = (x - np.arange(x.shape[-1], dtype=np.int32)) ^ y
        return [bits + olds[0], olds[-1] - bits][: len(olds)]

    block.statement(text, [x.shape] * len(outs), [x, y, *outs], evaluate)


def constant(block):
    shape = block.program.shape()
    result, n = type_for(shape), block.random.randint(-3, 3)
    array, text = np.full(shape, n, np.int32), f"arith.constant dense<{n}> : {result}"
    if block.chance(0.4):
        scalar = block.helper(f"arith.constant {n} : i32")
        text = f"linalg.fill ins({scalar} : i32) outs({block.destination(shape)} : {result}) -> {result}"
    elif array.size <= 1200 and block.chance(0.6):
        array = block.program.array(shape)
        text = f"arith.constant {dense(array)}"
    block.op(text, shape, [], lambda: array)


def overwrite(block, op, x, shape, suffix, evaluate):
    text = f"linalg.{op} ins({x} : {x.type}) outs({block.destination(shape)} : {type_for(shape)}) {suffix}"
    block.op(text, shape, [x], evaluate)


def copy(block):
    x = block.tensor()
    overwrite(block, "copy", x, x.shape, f"-> {x.type}", np.copy)


def transpose(block):
    x = block.tensor()
    rank = len(x.shape)
    order = [1, 0] if rank == 2 else block.random.sample(range(rank), rank)
    shape = tuple(x.shape[axis] for axis in order)
    overwrite(block, "transpose", x, shape, f"permutation = {order}", lambda x: x.transpose(order))


def broadcast(block):
    x = block.tensor()
    axis = block.random.randint(0, len(x.shape))
    shape = (*x.shape[:axis], block.random.choice(block.program.extents), *x.shape[axis:])
    if block.program.is_small(shape):
        suffix = f"dimensions = [{axis}]"
        overwrite(block, "broadcast", x, shape, suffix, lambda x: np.broadcast_to(np.expand_dims(x, axis), shape))


def reduce(block):
    x = block.tensor()
    if len(x.shape) > 1:
        axis = block.random.randrange(len(x.shape))
        start = block.tensor(x.shape[:axis] + x.shape[axis + 1 :])
        op, fold = block.random.choice([("addi", np.add), ("xori", np.bitwise_xor), ("maxsi", np.maximum)])
        text = f"linalg.reduce {{ arith.{op} }} ins({x} : {x.type}) outs({start} : {start.type}) dimensions = [{axis}]"
        block.op(text, start.shape, [x, start], lambda x, start: fold(start, fold.reduce(x, axis, np.int32)))


def matmul(block):
    m, k, n = block.random.choices(block.program.extents, [1, 3], k=3)
    a, b, c = block.tensor((m, k)), block.tensor((k, n)), block.tensor((m, n))
    text = f"linalg.matmul ins({a}, {b} : {types([a, b])}) outs({c} : {c.type}) -> {c.type}"
    block.op(text, c.shape, [a, b, c], lambda a, b, c: a @ b + c)


def part_shape(block, window):
    """The window's sizes, or those without the ones."""
    reduced = tuple(n for n in window.sizes if n > 1)
    return reduced if reduced and block.chance(0.5) else window.sizes


def extract_slice(block):
    x = block.tensor()
    window = block.window(x.shape)
    block.extract_slice(x, window, part_shape(block, window))


def insert_slice(block):
    x = block.tensor()
    window = block.window(x.shape)
    block.insert_slice(block.tensor(part_shape(block, window)), x, window)


def update_slice(block):
    """Moves or combines windows of one tensor, which may be the same, overlap or be disjoint."""
    x = block.tensor()
    source = block.window(x.shape)
    shape = part_shape(block, source)
    part = block.extract_slice(x, source, shape)
    if block.chance(0.7):
        neighbour = block.chance(0.6)
        other = block.extract_slice(x, block.window(x.shape, source.sizes), shape) if neighbour else block.tensor(shape)
        part = combine(block, part, other)
    block.insert_slice(part, x, source if block.chance(0.5) else block.window(x.shape, source.sizes))


def extract(block):
    """Makes an index of an element, so that data steers offsets, branches and trip counts."""
    x = block.tensor()
    at = [block.index(n) for n in x.shape]
    element = block.helper(f"tensor.extract {x}[{names(at)}] : {x.type}")
    high = block.helper(f"arith.shrui {element}, {block.helper('arith.constant 3 : i32')} : i32")
    block.op(f"arith.index_cast {high} : i32 to index", INDEX, [x, *at], lambda x, *at: int(x[at]) % 2**32 >> 3)


def insert(block):
    def evaluate(x, value, *at):
        result = x.copy()
        result[at] = value
        return result

    x, value = block.tensor(), block.index(1000)
    at = [block.index(n) for n in x.shape]
    element = block.helper(f"arith.index_cast {value} : index to i32")
    block.op(f"tensor.insert {element} into {x}[{names(at)}] : {x.type}", x.shape, [x, value, *at], evaluate)


def reshape(block):
    x = block.tensor()
    block.reshape(x, block.random.choice([x.shape[::-1], (math.prod(x.shape),), (math.prod(x.shape[1:]), x.shape[0])]))


def pad(block):
    x = block.tensor()
    shape = tuple(n + block.random.randint(0, 3) for n in x.shape)
    if block.program.is_small(shape):
        block.pad(x, shape)


def concat(block):
    x = block.tensor()
    axis, count = block.random.randrange(len(x.shape)), block.random.randint(2, 3)
    shape = (*x.shape[:axis], x.shape[axis] * count, *x.shape[axis + 1 :])
    if block.program.is_small(shape):
        parts = [x, *(block.tensor(x.shape) for _ in range(count - 1))]
        text = f"tensor.concat dim({axis}) {names(parts)} : ({types(parts)}) -> {type_for(shape)}"
        block.op(text, shape, parts, lambda *parts: np.concatenate(parts, axis))


# statement: how often
STATEMENTS = {
    elementwise: 6,
    generic: 3,
    constant: 1.5,
    copy: 0.5,
    transpose: 2,
    broadcast: 1,
    reduce: 1.5,
    matmul: 1.5,
    extract_slice: 1.5,
    insert_slice: 1.5,
    update_slice: 4,
    extract: 1,
    insert: 1,
    reshape: 1,
    pad: 0.5,
    concat: 1,
}
