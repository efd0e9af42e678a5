"""A block of a random program: the values in scope, how operands are chosen, and the ops that change a shape."""

import math
import textwrap
from dataclasses import dataclass

import numpy as np

from support.mlir import shaped

INDEX = None  # in place of a shape: a scalar of type index, which is never negative


@dataclass(eq=False)
class Value:
    name: str
    shape: tuple[int, ...] | None
    used: bool = False

    def __str__(self):
        return self.name

    @property
    def type(self):
        return type_for(self.shape)


def type_for(shape):
    return "index" if shape is INDEX else shaped(shape, "i32")


def names(values):
    return ", ".join(map(str, values))


def types(values):
    return ", ".join(value.type for value in values)


def declarations(values):
    return ", ".join(f"{value}: {value.type}" for value in values)


@dataclass(frozen=True)
class Window:
    """A strided part of a tensor, at offsets that are numbers or index values."""

    offsets: list
    sizes: tuple[int, ...]
    strides: list[int]

    def __str__(self):
        return " ".join(f"[{names(part)}]" for part in (self.offsets, self.sizes, self.strides))

    @property
    def operands(self):
        return [offset for offset in self.offsets if isinstance(offset, Value)]

    def slices(self, operands):
        operands = iter(operands)
        starts = [next(operands) if isinstance(offset, Value) else offset for offset in self.offsets]
        ranges = zip(starts, self.sizes, self.strides, strict=True)
        return tuple(slice(start, start + (size - 1) * stride + 1, stride) for start, size, stride in ranges)


class Block:
    def __init__(self, program, shapes, depth=0, outer=()):
        self.program, self.random, self.depth = program, program.random, depth
        self.arguments = [self.value(shape) for shape in shapes]
        self.outer, self.own = list(outer), list(self.arguments)
        self.lines, self.steps = [], []

    def nested(self, shapes=()):
        return Block(self.program, shapes, self.depth + 1, self.outer + self.own)

    def name(self):
        return f"%v{next(self.program.numbers)}"

    def value(self, shape):
        return Value(self.name(), shape)

    def statement(self, text, shapes, operands, evaluate):
        """Appends an op. `evaluate` takes the dictionary of all values, then the operands, and returns a list."""
        results = [self.value(shape) for shape in shapes]
        self.lines.append(f"{names(results)} = {text}" if results else text)
        self.steps.append((results, operands, evaluate))
        self.own += results
        for operand in operands:
            operand.used = True
        return results

    def op(self, text, shape, operands, evaluate):
        """Appends an op whose one result depends on its operands alone."""
        return self.statement(text, [shape], operands, lambda _, *arrays: [evaluate(*arrays)])[0]

    def helper(self, text):
        """Appends an op whose result no other statement may pick, and returns its name."""
        name = self.name()
        self.lines.append(f"{name} = {text}")
        return name

    def text(self, terminator, results, label=""):
        for result in results:
            result.used = True
        lines = "\n".join([*self.lines, f"{terminator} {names(results)} : {types(results)}"])
        return f"{{{label}\n{textwrap.indent(lines, '  ')}\n}}"

    def run(self, values, arguments, results):
        values.update(zip(self.arguments, arguments, strict=True))
        for defined, operands, evaluate in self.steps:
            values.update(zip(defined, evaluate(values, *(values[v] for v in operands)), strict=True))
        return [values[result] for result in results]

    def chance(self, probability):
        return self.random.random() < probability

    def choose(self, candidates):
        """Favours this block's own values and those that nothing uses yet."""
        weights = [(3 if value in self.own else 1) * (1 if value.used else 4) for value in candidates]
        return self.random.choices(candidates, weights)[0]

    def unused_tensors(self):
        return [value for value in self.own if value.shape is not INDEX and not value.used]

    def tensor(self, shape=None):
        """A tensor in scope; if none has the shape, or now and then anyway, one that is made to fit."""
        tensors = [value for value in self.outer + self.own if value.shape is not INDEX]
        if shape is None:
            return self.choose(tensors)
        matching = [value for value in tensors if value.shape == shape]
        return self.choose(matching) if matching and self.chance(0.9) else self.fit(self.choose(tensors), shape)

    def destination(self, shape):
        """For an op that overwrites all of it: a fresh tensor, or any other of that shape."""
        matching = [value for value in self.outer + self.own if value.shape == shape]
        if matching and self.chance(0.6):
            return self.random.choice(matching)
        return self.helper(f"tensor.empty() : {type_for(shape)}")

    def index(self, bound):
        """A run-time index below `bound`."""
        source = self.choose([value for value in self.outer + self.own if value.shape is INDEX])
        offset = self.random.randrange(bound)
        text = f"affine.apply affine_map<(i) -> ((i + {offset}) mod {bound})>({source})"
        if self.chance(0.7):
            constants = [self.helper(f"arith.constant {n} : index") for n in (offset, bound)]
            text = f"arith.remui {self.helper(f'arith.addi {source}, {constants[0]} : index')}, {constants[1]} : index"
        result = self.op(text, INDEX, [source], lambda i: (i + offset) % bound)
        self.own.remove(result)  # Too narrow a range to be the source of further indices.
        return result

    def window(self, shape, sizes=None):
        sizes = sizes or tuple(self.random.choice([n, 1, max(n - 1, 1), self.random.randint(1, n)]) for n in shape)
        strides = [2 if 2 * size - 1 <= n and self.chance(0.2) else 1 for n, size in zip(shape, sizes, strict=True)]
        rooms = [n - (size - 1) * stride for n, size, stride in zip(shape, sizes, strides, strict=True)]
        offsets = [self.index(room) if room > 1 and self.chance(0.5) else self.random.randrange(room) for room in rooms]
        return Window(offsets, sizes, strides)

    def extract_slice(self, x, window, shape):
        text = f"tensor.extract_slice {x}{window} : {x.type} to {type_for(shape)}"
        return self.op(text, shape, [x, *window.operands], lambda x, *at: x[window.slices(at)].reshape(shape))

    def insert_slice(self, part, x, window):
        def evaluate(part, x, *at):
            result = x.copy()
            result[window.slices(at)] = np.reshape(part, window.sizes)
            return result

        text = f"tensor.insert_slice {part} into {x}{window} : {part.type} into {x.type}"
        return self.op(text, x.shape, [part, x, *window.operands], evaluate)

    def pad(self, x, shape):
        low = [self.random.randint(0, n - m) for m, n in zip(x.shape, shape, strict=True)]
        high = [n - m - before for m, n, before in zip(x.shape, shape, low, strict=True)]
        fill = self.random.choice([0, -3])
        arguments = ", ".join(f"{self.name()}: index" for _ in shape)
        region = f"{{ ^bb0({arguments}): tensor.yield {self.helper(f'arith.constant {fill} : i32')} : i32 }}"
        text = f"tensor.pad {x} low{low} high{high} {region} : {x.type} to {type_for(shape)}"
        return self.op(text, shape, [x], lambda x: np.pad(x, np.transpose([low, high]), constant_values=fill))

    def reshape(self, x, shape):
        """Collapses to one dimension, then expands."""
        flat = (math.prod(shape),)
        if len(x.shape) > 1:
            text = f"tensor.collapse_shape {x} [{list(range(len(x.shape)))}] : {x.type} into {type_for(flat)}"
            x = self.op(text, flat, [x], np.ravel)
        if len(shape) > 1:
            groups = f"[{list(range(len(shape)))}] output_shape {list(shape)}"
            text = f"tensor.expand_shape {x} {groups} : {x.type} into {type_for(shape)}"
            x = self.op(text, shape, [x], lambda x: x.reshape(shape))
        return x

    def fit(self, x, shape):
        """Slices, pads and reshapes `x` into `shape`."""
        if len(x.shape) != len(shape) or (x.shape != shape and math.prod(x.shape) == math.prod(shape)):
            return self.reshape(self.fit(self.reshape(x, (math.prod(x.shape),)), (math.prod(shape),)), shape)
        common = tuple(map(min, x.shape, shape))
        if common != x.shape:
            x = self.extract_slice(x, self.window(x.shape, common), common)
        if common == shape:
            return x
        # Padding with a constant washes the data out, so mostly the rest comes from a tensor of the right shape.
        matching = [value for value in self.outer + self.own if value.shape == shape]
        if matching and self.chance(0.7):
            return self.insert_slice(x, self.choose(matching), self.window(shape, common))
        return self.pad(x, shape)
