"""A mistake raises while it is traced, so the traceback shows the user's line."""

import exg
import numpy as np
import pytest
from exg import ops
from traced import build, floats

VECTOR = exg.tensor(3, np.float32)


def escape(x):
    inner = []
    ops.for_loop(0, 2, lambda i, y: inner.append(y + 1) or y, x)
    return inner[0]


MISTAKES = [
    (lambda x: x + x.T, ValueError, r"\(2, 3\) and \(3, 2\) do not broadcast"),
    (lambda x: x @ x, ValueError, "cannot multiply"),
    (lambda x: x.reshape(4, -1), ValueError, "cannot reshape"),
    (lambda x: x.sum(2), ValueError, "axis 2 is out of bounds"),
    (lambda x: x.transpose(0, 0), ValueError, "twice"),
    (lambda x: x[:0].max(), ValueError, "no elements"),
    (lambda x: ops.sort(x, 2), ValueError, "axis 2 is out of bounds"),
    (lambda x: ops.argsort(x.sum()), ValueError, "out of bounds"),
    (lambda x: ops.top_k(x, 4), ValueError, "cannot take 4 of 3"),
    (lambda x: ops.top_k(x, -1, 0), ValueError, "cannot take -1 of 2"),
    (lambda x: ops.top_k(x, 1.0), TypeError, "integer"),
    (lambda x: ops.cumsum(x, -3), ValueError, "axis -3 is out of bounds"),
    (lambda x: ops.fft(x, x.T), ValueError, "do not broadcast"),
    (lambda x: ops.ifft(x, axis=2), ValueError, "axis 2 is out of bounds"),
    (lambda x: ops.resize(x, 4, "bilinear"), ValueError, "nearest, linear, cubic"),
    (lambda x: ops.resize(x, (1, 2, 3)), ValueError, "cannot resize"),
    (lambda x: ops.resize(x, -1), ValueError, "cannot resize"),
    (lambda x: ops.resize(x[:, :0], 2), ValueError, "cannot resize"),
    (lambda x: x & x, TypeError, "integers or bool"),
    (lambda x: x * 1j, TypeError, "no element type complex128"),
    (lambda x: x.astype(int) ** -1, TypeError, "exponent"),
    (lambda x: x[2], IndexError, "out of bounds"),
    (lambda x: x[[0, -3]], IndexError, "out of bounds"),
    (lambda x: x[0, 0, 0], IndexError, "at most 2"),
    (lambda x: x[x], IndexError, "must be integers"),
    (lambda x: x[[0], [1]], IndexError, "only one array"),
    (lambda x: x[ops.span(x.argmax(), 3)], IndexError, "out of bounds"),
    (lambda x: x.at[0].set(x), ValueError, "does not broadcast"),
    (lambda x: x.astype(int).at[0].set(0.5), TypeError, "astype"),
    (lambda x: x.__setitem__(0, 1), TypeError, r"x.at\[key\]"),
    (lambda x: x if x.sum() > 0 else -x, TypeError, "ops.cond"),
    (lambda x: range(x.argmax()), TypeError, "only at run time"),
    (lambda x: np.concatenate([x, x]), TypeError, "exg.ops"),
    (lambda x: ops.concatenate([x, x.T]), ValueError, "cannot join"),
    (lambda x: ops.pad(x, -1), ValueError, "at least 0"),
    (lambda x: ops.conv(x[None], floats(1, 3, 3)), ValueError, "does not fit"),
    (lambda x: ops.attention(x, x.T, x), ValueError, r"\[..., L, E\]"),
    (lambda x: ops.cond(x > 0, lambda: x, lambda: x), ValueError, "one element"),
    (lambda x: ops.cond(True, lambda: x, lambda: (x, x)), TypeError, "second branch"),
    (lambda x: ops.for_loop(0, 2, lambda i, y: y + i, x), TypeError, r"float32\[2, 3\].*float64\[2, 3\]"),
    (lambda x: ops.for_loop(0, 2, lambda i, y: y, x, step=0), ValueError, "positive"),
    (lambda x: ops.while_loop(lambda y: True, lambda y: y[1], x), TypeError, "next carry"),
    (lambda x: ops.scan(lambda c, row: (c, row), 0, (x, x.T)), ValueError, "same number of rows"),
    (escape, ValueError, "outside the graph, loop body or branch"),
]


@pytest.mark.parametrize(("function", "error", "message"), MISTAKES)
def test_mistake(function, error, message):
    with pytest.raises(error, match=message):
        build(function, floats(2, 3))


def test_values_stay_in_their_graph():
    builder, kept = exg.Builder(), []
    builder.graph(VECTOR, name="first")(kept.append)
    with pytest.raises(ValueError, match="no graph is being traced"):
        kept[0] + 1
    with pytest.raises(ValueError, match="outside the graph"):
        builder.graph(VECTOR)(lambda x: x + kept[0])
    with pytest.raises(ValueError, match="pass it as an argument"):
        builder.graph(VECTOR)(lambda x: builder.subgraph(lambda: x + 1)())
    assert list(exg.compile(builder.module(), "interp").entries) == ["first"]


def test_declarations():
    builder = exg.Builder()
    variable = builder.variable("state", 0)
    with pytest.raises(ValueError, match="already has"):
        builder.graph(name="state")(lambda: None)
    with pytest.raises(TypeError, match=r"exg\.tensor"):
        builder.graph(lambda: None)
    with pytest.raises(ValueError, match="donate"):
        builder.graph(VECTOR, donate=1)
    with pytest.raises(ValueError, match="another Builder"):
        build(variable.read)


def test_recursion():
    builder = exg.Builder()

    @builder.subgraph
    def forever(x):
        return forever(x)

    with pytest.raises(ValueError, match="calls itself"):
        builder.graph(VECTOR)(forever)
