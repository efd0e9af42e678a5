"""exg.elementwise, exg.cast and exg.reduce."""

import math

import numpy as np
import pytest
from support.batch import Batch
from support.draw import special_pairs
from support.elements import ALL, FLOATS, INTEGERS, NUMBERS, decode, encode, sample, summands
from support.mlir import DTYPES, Constant, constant_if
from support.reference import erf, sigmoid


def divide(a, b):
    return a / b if a.dtype.kind == "f" else (a - np.fmod(a, b)) // b


# kind: the number of operands, the element types, the reference
EXACT = {
    "add": (2, NUMBERS, np.add),
    "sub": (2, NUMBERS, np.subtract),
    "mul": (2, NUMBERS, np.multiply),
    "div": (2, NUMBERS, divide),
    "rem": (2, NUMBERS, np.fmod),
    "min": (2, NUMBERS, np.minimum),
    "max": (2, NUMBERS, np.maximum),
    "neg": (1, NUMBERS, np.negative),
    "abs": (1, NUMBERS, np.abs),
    "relu": (1, NUMBERS, lambda x: np.maximum(x, 0)),
    "sqrt": (1, FLOATS, np.sqrt),
    "reciprocal": (1, FLOATS, np.reciprocal),
    "floor": (1, FLOATS, np.floor),
    "ceil": (1, FLOATS, np.ceil),
    "round": (1, FLOATS, np.rint),
    "and": (2, ["i1", *INTEGERS], np.bitwise_and),
    "or": (2, ["i1", *INTEGERS], np.bitwise_or),
    "xor": (2, ["i1", *INTEGERS], np.bitwise_xor),
    "not": (1, ["i1", *INTEGERS], np.invert),
}
APPROXIMATE = {
    "pow": (2, FLOATS, np.power),
    "exp": (1, FLOATS, np.exp),
    "log": (1, FLOATS, np.log),
    "rsqrt": (1, FLOATS, lambda x: 1 / np.sqrt(x)),
    "tanh": (1, FLOATS, np.tanh),
    "erf": (1, FLOATS, erf),
    "sigmoid": (1, FLOATS, sigmoid),
    "sin": (1, FLOATS, np.sin),
    "cos": (1, FLOATS, np.cos),
}
COMPARISONS = {
    "eq": (2, ALL, np.equal),
    "ne": (2, ALL, np.not_equal),
    "lt": (2, NUMBERS, np.less),
    "le": (2, NUMBERS, np.less_equal),
    "gt": (2, NUMBERS, np.greater),
    "ge": (2, NUMBERS, np.greater_equal),
}
KINDS = EXACT | APPROXIMATE | COMPARISONS
AWKWARD = [0.5, 1.5, -0.5, -2.5, 1e-4, -12, 20, -30, 100, -100, 1e4, -1e4, 6e4, 2**23 + 1, 1e30, -1e30]


def add_elementwise(batch, kind, *operands):
    count, _, reference = KINDS[kind]
    op = f"elementwise {kind} {', '.join(['{}'] * count)}"
    batch.add(op, operands[:count], reference, element="i1" if kind in COMPARISONS else None, exact=kind in EXACT)


def operand_pair(draw, element):
    a, b = (decode(sample(draw, (37,), element)) for _ in range(2))
    if element in FLOATS:
        first, second = special_pairs("f64")
        a, b = np.concatenate([a, first, AWKWARD]), np.concatenate([b, second, AWKWARD[::-1]])
    elif element in INTEGERS:
        a, b = np.append(a, [7, 7, -7, -7, 5]), np.append(b, [2, -2, 2, -2, 5])
        b[(b == 0) | (b == -1)] = 3
    return encode(a, element), encode(b, element)


@pytest.mark.parametrize(
    ("element", "constant"), [*((element, False) for element in ALL), ("i1", True), ("i8", True), ("f32", True)]
)
def test_every_kind(backend, draw, element, constant):
    batch, (a, b) = Batch(), operand_pair(draw, element)
    mask, a, b = (constant_if(constant, x) for x in (draw.any(a.shape, "i1"), a, b))
    for kind, (_, elements, _) in KINDS.items():
        if element in elements:
            add_elementwise(batch, kind, a, b)
    batch.add("elementwise select {}, {}, {}", [mask, a, b], np.where, element=element)
    batch.check(backend)


BROADCASTS = [
    ((), ()),
    ((), (7, 17)),
    ((7, 17), (17,)),
    ((7, 1), (1, 17)),
    ((2, 1, 5), (3, 1)),
    ((1, 1), (1,)),
    ((0, 3), (3,)),
    ((4, 1), (0,)),
]


@pytest.mark.parametrize("element", ["f32", "bf16", "i16"])
def test_broadcasting(backend, draw, element):
    batch = Batch()
    for left, right in BROADCASTS:
        a, b = sample(draw, left, element), encode(draw.between(1, 9, right), element)
        for kind in ["div", "lt"]:
            add_elementwise(batch, kind, a, b)
        batch.add("elementwise select {}, {}, {}", [draw.any(right, "i1"), b, a], np.where, element=element)
    batch.check(backend)


@pytest.mark.parametrize("element", ["f32", "i32"])
def test_constants_that_invite_folding(backend, draw, element):
    """NaN times 0 is not 0, and even a neutral operand can enlarge the result."""
    batch, (x, _) = Batch(), operand_pair(draw, element)
    for kind, value in [("mul", -1), ("mul", 1), ("mul", 0), ("add", 0), ("sub", 0), ("div", 1)]:
        add_elementwise(batch, kind, x, Constant(encode(value, element)))
        if kind != "div":
            add_elementwise(batch, kind, Constant(encode(np.full((2, 1), value), element)), x)
    for kind in ["sub", "eq", "le"]:
        add_elementwise(batch, kind, x, x)
    batch.check(backend)


def test_signs_of_zero(backend):
    body = """
      %minus_one = arith.constant dense<-1.0> : tensor<f32>
      %zero = arith.constant dense<0.0> : tensor<f32>
      %negated = exg.elementwise neg %x : !x -> !x
      %scaled = exg.elementwise mul %x, %minus_one : !x, tensor<f32> -> !x
      %sum = exg.elementwise add %x, %zero : !x, tensor<f32> -> !x
      %a = exg.elementwise reciprocal %negated : !x -> !x
      %b = exg.elementwise reciprocal %scaled : !x -> !x
      %c = exg.elementwise reciprocal %sum : !x -> !x"""
    flipped = np.float32([-np.inf, np.inf])
    backend.check_body(body, {"x": np.float32([0.0, -0.0])}, {"a": flipped, "b": flipped, "c": np.abs(flipped)})


def cast(x, target):
    if x.dtype.kind != "f" or target not in INTEGERS:
        return x
    limits = np.iinfo(DTYPES[target])
    return np.array([0 if math.isnan(v) else int(min(max(v, limits.min), limits.max)) for v in x.tolist()])


# Each lies just above a tie of a narrow float type, so rounding by way of a wider one gives the wrong neighbour.
NEAR_TIES = {
    "f64": [1 + 2**-8 + 2**-40, 1 + 2**-11 + 2**-40],
    "i32": [2**24 + 2**16 + 1],
    "i64": [2**60 + 2**36 + 1, 2**60 + 2**52 + 1],
}
FLOAT_EDGES = [np.nan, np.inf, -np.inf, -0.0, 0.9, -0.9, 127.5, 128, -129, 32768, 65519, 65520, 1 + 2**-8, 1 + 2**-11]
FLOAT_EDGES += [2.0**31, -(2.0**31), 2.0**31 - 128, 2.0**63, -(2.0**63), 1e300]


@pytest.mark.parametrize("source", ALL)
def test_cast(backend, draw, source):
    edges = [*FLOAT_EDGES, *AWKWARD] if source in FLOATS else [0, 1, -1, 2, 256, 257, 2049, 65519, 65520]
    x = np.concatenate([sample(draw, (17,), source), encode(edges + NEAR_TIES.get(source, []), source)])
    batch = Batch()
    for target in ALL:
        for operand in (x, Constant(x)) if target in ("i1", "i32", "bf16") else (x,):
            batch.add("cast {}", [operand], lambda x, target=target: cast(x, target), element=target)
    for shape in [(), (0, 3)]:
        batch.add("cast {}", [sample(draw, shape, source)], lambda x: x, element="f32")
    batch.check(backend)


def extreme(x, sign):
    if x.dtype.kind == "f":
        return sign * np.inf
    return np.iinfo(x.dtype).max if sign > 0 else np.iinfo(x.dtype).min


REDUCTIONS = {
    "sum": (NUMBERS, np.sum),
    "product": (NUMBERS, np.prod),
    "min": (NUMBERS, lambda x, **axes: x.min(initial=extreme(x, 1), **axes)),
    "max": (NUMBERS, lambda x, **axes: x.max(initial=extreme(x, -1), **axes)),
    "mean": (FLOATS, lambda x, **axes: x.sum(**axes) / np.ones_like(x).sum(**axes)),
    "sum_squares": (NUMBERS, lambda x, **axes: (x * x).sum(**axes)),
    "all": (["i1"], np.all),
    "any": (["i1"], np.any),
}
# shape, axes, keep_dims. Over a size of one or no axes, sum_squares still squares.
COMMON_AXES = [((3, 19), [1], False), ((3, 0), [1], True)]
MORE_AXES = [
    ((5, 17), [0], True),
    ((2, 3, 4), [2, 0], False),
    ((3, 4), [0, 1], False),
    ((5, 1), [1], True),
    ((1,), [0], False),
    ((5,), [], False),
    ((), [], False),
    ((0, 3), [1], False),
]


def add_reduce(batch, kind, x, axes, keep=False):
    op = f"reduce {kind} {{}} axes {axes}{' keep_dims' * keep}"
    reference = REDUCTIONS[kind][1]
    batch.add(op, [x], lambda x: reference(x, axis=tuple(axes), keepdims=keep), exact=kind not in ("mean", "product"))


@pytest.mark.parametrize("element", ALL)
def test_reduce(backend, draw, element):
    batch = Batch()
    for shape, axes, keep in COMMON_AXES + MORE_AXES * (element in ("f32", "i32", "i1")):
        x = summands(draw, shape, element)
        odd = encode(decode(x) | 1 if element in INTEGERS else draw.rng.choice([-1, 0.5, 2, 3], shape), element)
        special = {"product": odd, "all": draw.rng.random(shape) < 0.95, "any": draw.rng.random(shape) < 0.05}
        for kind, (elements, _) in REDUCTIONS.items():
            if element in elements:
                add_reduce(batch, kind, np.asarray(special.get(kind, x)), axes, keep)
    batch.check(backend)


@pytest.mark.parametrize("element", FLOATS)
def test_reduce_nan_and_infinities(backend, element):
    x = np.ones((64, 19))
    x[:, 3], x[:, 18] = special_pairs("f64")
    x = encode(np.vstack([x, np.full((2, 19), [[np.inf], [-np.inf]])]), element)
    batch = Batch()
    for kind in ["sum", "product", "min", "max", "mean"]:
        add_reduce(batch, kind, x, [1])
    batch.check(backend)


@pytest.mark.parametrize("element", ["f16", "bf16"])
def test_narrow_floats_are_combined_in_f32(backend, element):
    """In its own type a sum of ones stalls at 2048 or 256, and the other rows overflow f16 on the way."""
    batch = Batch()
    for kind in ["sum", "mean", "sum_squares"]:
        add_reduce(batch, kind, encode(np.ones((5000, 2)), element), [0])
    add_reduce(batch, "mean", encode(np.full(70000, 2), element), [0])
    add_reduce(batch, "sum", encode([49152, 49152, -49152], element), [0])
    add_reduce(batch, "product", encode([1024, 1024, 2**-10], element), [0])
    batch.check(backend)
