"""exg's activations, norms, attention and recurrent layers."""

from functools import partial

import numpy as np
import pytest
from support.batch import Batch, cases_for
from support.draw import SPECIAL_FLOATS
from support.elements import FLOATS, encode, sample
from support.mlir import constant_if
from support.reference import erf, sigmoid

# Where terms of about 1 cancel, the error is that of the type that they are computed in.
ATOL = {"f16": 2e-6, "bf16": 2e-6, "f32": 2e-6, "f64": 1e-14}
VARIANTS = [*((element, False) for element in FLOATS), ("f32", True)]


def log_softmax(x, axis):
    shifted = x - x.max(axis, keepdims=True, initial=-np.inf)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def softmax(x, axis):
    return np.exp(log_softmax(x, axis))


SOFTMAXES = [((3, 19), 1), ((5, 17), 0), ((2, 3, 4), 1), ((5000,), 0), ((4, 1), 1), ((0, 3), 1), ((3, 0), 1)]
EXTREME_ROWS = [
    [1e4, 1e4 - 8, 0],
    [-1e4, -1e4, -1e4 - 8],
    [0, -200, -2000],
    [0, -np.inf, 1],
    [-np.inf, -np.inf, -np.inf],
    [0, np.inf, 1],
    [0, np.nan, 1],
]


@pytest.mark.parametrize("element", FLOATS)
def test_softmax_and_log_softmax(backend, draw, element):
    batch = Batch()
    cases = [(sample(draw, shape, element), axis) for shape, axis in cases_for(SOFTMAXES, element, 4)]
    for x, axis in [*cases, (encode(EXTREME_ROWS, element), 1)]:
        batch.add(f"softmax {{}} axis {axis}", [x], partial(softmax, axis=axis), exact=False)
        batch.add(
            f"log_softmax {{}} axis {axis}", [x], partial(log_softmax, axis=axis), exact=False, atol=ATOL[element]
        )
    batch.check(backend)


def norm(x, *weights, op, roles, axis, epsilon):
    def mean(x):
        return x.sum(tuple(range(axis, x.ndim)), keepdims=True) / np.prod(x.shape[axis:])

    weights = dict(zip(roles, weights, strict=True))
    if op == "layer_norm":
        x = x - mean(x)
    return x / np.sqrt(mean(x * x) + (epsilon or 1e-5)) * weights.get("scale", 1) + weights.get("bias", 0)


def add_norms(batch, x, weights, axis, epsilon, atol):
    for op in ["layer_norm", "rms_norm"]:
        text = f"{op} {{}} {' '.join(f'{role} {{}}' for role in weights)} axis {axis}"
        reference = partial(norm, op=op, roles=weights, axis=axis, epsilon=epsilon)
        suffix = f" epsilon {epsilon}" if epsilon else ""
        batch.add(text + suffix, [x, *weights.values()], reference, exact=False, atol=atol)


# shape, the shapes of the weights, axis, epsilon
NORMS = [
    ((3, 19), {"scale": (19,), "bias": (19,)}, 1, None),
    ((2, 3, 5), {"scale": (3, 1)}, 1, 0.5),
    ((4, 5), {"bias": ()}, 0, None),
    ((2, 3, 4), {"scale": (2, 1, 4), "bias": (3, 4)}, 2, None),
    ((4, 1), {}, 1, None),
    ((0, 3), {"scale": (3,)}, 1, None),
    ((3, 0), {}, 1, None),
]


@pytest.mark.parametrize(("element", "constant"), VARIANTS)
def test_norms(backend, draw, element, constant):
    batch = Batch()
    for shape, shapes, axis, epsilon in cases_for(NORMS, element, 2):
        weights = {role: constant_if(constant, sample(draw, s, element)) for role, s in shapes.items()}
        add_norms(batch, sample(draw, shape, element), weights, axis, epsilon, ATOL[element])
    batch.check(backend)


@pytest.mark.parametrize(("element", "mean"), [("f16", 2000), ("bf16", 250), ("f32", 1e6), ("f64", 1e14)])
def test_norms_of_extreme_rows(backend, element, mean):
    """The sums of the first row are exact, but its squares are not, and in f16 they overflow."""
    steps = np.array([-3, 1, 0, 2])
    rows = [mean + steps, 1e-3 * steps, [0] * 4, [5] * 4, [1, np.nan, 2, 3], [1, np.inf, 2, 3]]
    batch = Batch()
    add_norms(batch, encode(rows, element), {}, 1, None, ATOL[element])
    batch.check(backend)


GELUS = {
    "": lambda x: x / 2 * (1 + erf(x / np.sqrt(2))),
    "approximate": lambda x: x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))),
}


@pytest.mark.parametrize("element", FLOATS)
def test_gelu(backend, draw, element):
    line = encode([*np.linspace(-6, 6, 49), *SPECIAL_FLOATS, 100, -100, 6e4, -6e4, 1e30, -1e30], element)
    batch = Batch()
    for x in [line, sample(draw, (), element), sample(draw, (0, 3), element)]:
        for option, reference in GELUS.items():
            batch.add(f"gelu {{}} {option}", [x], reference, exact=False, atol=ATOL[element])
    batch.check(backend)


def attention(query, key, value, mask=None, *, scale=None, causal=False):
    scores = query @ key.swapaxes(-1, -2) * (query.shape[-1] ** -0.5 if scale is None else scale)
    if mask is not None:
        scores = np.where(mask, scores, -np.inf) if mask.dtype == bool else scores + mask
    if causal:
        scores = np.where(np.tri(*scores.shape[-2:]), scores, -np.inf)
    return softmax(scores, -1) @ value


def add_attention(batch, operands, atol, scale=None, causal=False):
    op = f"attention {{}}, {{}}, {{}} {'mask {}' * (len(operands) - 3)}"
    op += f"{'' if scale is None else f' scale {scale}'}{' causal' * causal}"
    batch.add(op, operands, partial(attention, scale=scale, causal=causal), exact=False, atol=atol)


# query, key, value, the mask's shape and whether it is boolean, attributes
ATTENTIONS = [
    ((2, 5, 4), (2, 7, 4), (2, 7, 3), ((5, 7), False), {"causal": True}),
    ((5, 4), (3, 4), (3, 17), ((5, 3), True), {"scale": 0.75}),
    ((2, 3, 4, 8), (2, 1, 6, 8), (6, 2), ((2, 1, 1, 6), True), {"causal": True}),
    ((4, 2), (3, 2), (2, 3, 5), None, {"causal": True, "scale": -1.5}),
    ((1, 3), (1, 3), (1, 2), ((), False), {}),
    ((2, 3), (4, 3), (4, 2), None, {"scale": 0.0}),
    ((0, 3), (4, 3), (4, 2), None, {}),
    ((2, 3), (0, 3), (0, 2), None, {}),
]


@pytest.mark.parametrize(("element", "constant"), VARIANTS)
def test_attention(backend, draw, element, constant):
    batch = Batch()
    for query, key, value, mask, options in cases_for(ATTENTIONS, element, 2):
        others = [sample(draw, shape, element) for shape in (key, value)]
        if mask:
            others.append(sample(draw, mask[0], "i1" if mask[1] else element))
        operands = [sample(draw, query, element), *(constant_if(constant, x) for x in others)]
        add_attention(batch, operands, ATOL[element], **options)
    batch.check(backend)


@pytest.mark.parametrize("element", ["f16", "f32"])
def test_attention_with_extreme_scores(backend, draw, element):
    """The scores overflow f16. The second query sees no key, and a NaN among the hidden scores does no harm."""
    query, key = encode([[300, 300], [1, 1], [-300, 300]], element), encode([[300, 300], [300, 0], [0, 1]], element)
    value, seen = sample(draw, (3, 2), element), np.array([[1, 1, 0], [0, 0, 0], [1, 1, 0]], bool)
    batch = Batch()
    add_attention(batch, [query, key, value, encode(np.where(seen, 0, -np.inf), element)], ATOL[element])
    add_attention(batch, [query, encode([*key[:2], [np.nan, 0]], element), value, seen], ATOL[element])
    batch.check(backend)


def lstm_step(x, weights, recurrence, bias, h, c):
    i, f, g, o = np.split(x @ weights + h @ recurrence + bias, 4, 1)
    c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
    return [sigmoid(o) * np.tanh(c), c]


def gru_step(x, weights, recurrence, bias, recurrence_bias, h):
    xr, xz, xn = np.split(x @ weights + bias, 3, 1)
    hr, hz, hn = np.split(h @ recurrence + recurrence_bias, 3, 1)
    z = sigmoid(xz + hz)
    return [(1 - z) * np.tanh(xn + sigmoid(xr + hr) * hn) + z * h]


# op: the step, and the numbers of gates, biases and states
LAYERS = {"lstm": (lstm_step, 4, 1, 2), "gru": (gru_step, 3, 2, 1)}
# steps, batch, inputs, hidden, reverse, the magnitude of the input
SEQUENCES = [
    (4, 2, 3, 5, True, 1),
    (5, 1, 7, 17, False, 1),
    (1, 2, 1, 1, False, 1e4),
    (0, 2, 3, 2, True, 1),
    (2, 0, 3, 2, False, 1),
    (2, 1, 0, 2, False, 1),
]
# The state may be rounded to its type at each step.
RECURRENT_ATOL = {"f16": 4e-3, "bf16": 3e-2, "f32": 5e-6, "f64": 1e-13}


def recur(xs, *operands, op, reverse):
    step, _, _, states = LAYERS[op]
    weights, state = operands[:-states], operands[-states:]
    outputs = np.empty((len(xs), *state[0].shape))
    for t in range(len(xs))[:: -1 if reverse else 1]:
        state = step(xs[t], *weights, *state)
        outputs[t] = state[0]
    return [outputs, *state]


@pytest.mark.parametrize(("element", "constant"), VARIANTS)
@pytest.mark.parametrize("op", LAYERS)
def test_recurrent_layer(backend, draw, op, element, constant):
    batch, (_, gates, biases, states) = Batch(), LAYERS[op]
    for steps, rows, inputs, hidden, reverse, magnitude in cases_for(SEQUENCES, element, 1)[: 2 if constant else None]:
        shapes = [(inputs, gates * hidden), (hidden, gates * hidden)]
        shapes += [(gates * hidden,)] * biases + [(rows, hidden)] * states
        operands = [encode(draw.any((steps, rows, inputs)) * magnitude, element)]
        operands += [constant_if(constant, encode(draw.any(shape) / 2, element)) for shape in shapes]
        text = f"{op} {', '.join(['{}'] * 6)}{' reverse' * reverse}"
        batch.add(text, operands, partial(recur, op=op, reverse=reverse), exact=False, atol=RECURRENT_ATOL[element])
    batch.check(backend, "--repeat=2")


@pytest.mark.parametrize("rows", [0, 1, 7])
def test_shapes_given_on_the_command_line(backend, draw, rows):
    program = """
      !X = tensor<?x5xf32>
      !W = tensor<5x3xf32>
      !Y = tensor<?x3xf32>
      exg.graph @main(%x: !X, %w: !W) -> (!Y, tensor<3xf32>) {
        %normal = exg.layer_norm %x axis 1 : (!X) -> !X
        %product = exg.matmul %normal, %w : !X, !W -> !Y
        %active = exg.gelu %product : !Y
        %both = exg.concat %active, %product axis 0 : !Y, !Y -> !Y
        %shares = exg.softmax %both axis 1 : !Y -> !Y
        %total = exg.reduce sum %shares axes [0] : !Y -> tensor<3xf32>
        %r = exg.elementwise add %shares, %total : !Y, tensor<3xf32> -> !Y
        exg.return %r, %total : !Y, tensor<3xf32>
      }"""
    x, w = draw.any((rows, 5)), draw.any((5, 3))
    product = norm(np.float64(x), op="layer_norm", roles=[], axis=1, epsilon=None) @ w
    shares = softmax(np.vstack([GELUS[""](product), product]), 1)
    expected = [np.float32(shares + shares.sum(0)), np.float32(shares.sum(0))]
    backend.check(program, [x, w], expected, f"--shape=0:{rows}x5", rtol=1e-5)


def test_approximate_gelu_keeps_its_digits_in_the_negative_tail(backend):
    x = np.linspace(-6, -2, 9)
    expected = x / (1 + np.exp(-2 * np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))
    program = """func.func @main(%x: tensor<9xf32>) -> tensor<9xf32> {
      %y = exg.gelu %x approximate : tensor<9xf32>
      return %y : tensor<9xf32>
    }"""
    backend.check(program, [x.astype(np.float32)], [expected.astype(np.float32)], rtol=2e-5)
