"""Seeded random programs in func, scf, linalg and tensor, each with a NumPy evaluation of itself.

Tensors hold wrapping i32, so results are exact in any order. Values are drawn from everything in scope, which makes
repeated operands, destinations that are read later, and carries that swap or repeat all common.

Every statement is a piece of MLIR text and a step that does the same to a dictionary of arrays.
"""

import itertools
import math
import random
from dataclasses import dataclass

import numpy as np

from support import random_arithmetic, random_structure
from support.mlir import dense, shaped
from support.random_block import INDEX, Block, Value, declarations, types

MAX_DEPTH = 3
MAX_ELEMENTS = 40000


@dataclass(frozen=True)
class Function:
    name: str
    text: str
    body: Block
    results: list[Value]


class RandomProgram:
    def __init__(self, seed):
        self.random, self.arrays = random.Random(seed), np.random.default_rng(seed)
        self.inlining = random.Random(f"inlining {seed}")
        self.numbers = itertools.count()
        # Few extents, so that shapes often coincide.
        self.extents = [self.random.choice([2, 3, 4, 8]), self.random.choice([1, 5, 7, 16, 17, 33, 100])]
        self.shapes = [(self.extents[1],) * 2, *(self.new_shape() for _ in range(2))]
        self.variables = {f"@variable{k}": self.array(self.shape()) for k in range(self.random.choice([0, 0, 1, 2]))}
        self.functions = []

        shapes = [self.shape() for _ in range(self.random.randint(1, 3))]
        self.inputs = [*map(self.array, shapes), *self.arrays.integers(0, 1000, 3)]
        body = Block(self, [*shapes, INDEX, INDEX, INDEX])
        self.fill(body, self.random.randint(5, 12))
        results = [*body.unused_tensors(), *(body.tensor() for _ in range(self.random.randint(1, 2)))]
        self.main = self.define(body, results, "main")

    def new_shape(self):
        shape = tuple(self.random.choices(self.extents, k=self.random.choice([1, 2, 2, 2, 3])))
        return shape if self.is_small(shape) else shape[1:]

    def shape(self):
        return self.random.choice(self.shapes)

    @staticmethod
    def is_small(shape):
        return len(shape) <= 4 and math.prod(shape) <= MAX_ELEMENTS

    def array(self, shape):
        return self.arrays.integers(-(2**31), 2**31, shape, np.int32)

    def fill(self, block, statements):
        weights = dict(random_arithmetic.STATEMENTS)
        if self.variables:
            weights |= random_structure.STATE
        if block.depth < MAX_DEPTH:
            weights |= {make: weight / (1 + block.depth) for make, weight in random_structure.STATEMENTS.items()}
        for make in self.random.choices(list(weights), list(weights.values()), k=statements):
            make(block)

    def define(self, body, results, name=None):
        visibility, name = ("", name) if name else ("private ", f"f{len(self.functions)}")
        header = f"func.func {visibility}@{name}({declarations(body.arguments)}) -> ({types(results)})"
        if visibility and self.inlining.random() < 0.5:
            header += " attributes {no_inline}"
        self.functions.append(Function(name, f"{header} {body.text('return', results)}", body, results))
        return self.functions[-1]

    @property
    def text(self):
        variables = [
            f"ml_program.global private mutable {name}({dense(start)}) : {shaped(start.shape, 'i32')}"
            for name, start in self.variables.items()
        ]
        return "\n".join([*variables, *(function.text for function in self.functions), ""])

    def evaluate(self, calls):
        """The results of the last of `calls` calls."""
        values = dict(self.variables)
        with np.errstate(over="ignore"):
            return [self.main.body.run(values, self.inputs, self.main.results) for _ in range(calls)][-1]
