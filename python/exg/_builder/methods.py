"""Gives the methods and operators of `Value` the functions that they stand for."""

from . import contractions, dtypes, elementwise, indexing, powers, reductions, shapes
from .value import IMPLEMENTATIONS


def install() -> None:
    IMPLEMENTATIONS.astype = dtypes.astype
    IMPLEMENTATIONS.reshape = shapes.reshape
    IMPLEMENTATIONS.transpose = shapes.transpose
    IMPLEMENTATIONS.sum = reductions.sum
    IMPLEMENTATIONS.prod = reductions.prod
    IMPLEMENTATIONS.max = reductions.max
    IMPLEMENTATIONS.min = reductions.min
    IMPLEMENTATIONS.mean = reductions.mean
    IMPLEMENTATIONS.all = reductions.all
    IMPLEMENTATIONS.any = reductions.any
    IMPLEMENTATIONS.argmax = reductions.argmax
    IMPLEMENTATIONS.argmin = reductions.argmin
    IMPLEMENTATIONS.negative = elementwise.negative
    IMPLEMENTATIONS.abs = elementwise.abs
    IMPLEMENTATIONS.invert = elementwise.invert
    IMPLEMENTATIONS.add = elementwise.add
    IMPLEMENTATIONS.subtract = elementwise.subtract
    IMPLEMENTATIONS.multiply = elementwise.multiply
    IMPLEMENTATIONS.divide = elementwise.divide
    IMPLEMENTATIONS.floor_divide = elementwise.floor_divide
    IMPLEMENTATIONS.remainder = elementwise.remainder
    IMPLEMENTATIONS.power = powers.power
    IMPLEMENTATIONS.bitwise_and = elementwise.bitwise_and
    IMPLEMENTATIONS.bitwise_or = elementwise.bitwise_or
    IMPLEMENTATIONS.bitwise_xor = elementwise.bitwise_xor
    IMPLEMENTATIONS.compare = elementwise.compare
    IMPLEMENTATIONS.matmul = contractions.matmul
    IMPLEMENTATIONS.index = indexing.get
    IMPLEMENTATIONS.place = indexing.Place
