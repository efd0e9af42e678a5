"""Convolutions with their channels first, whose images are stored with the channels last."""

import numpy as np
import pytest
from support.mlir import Constant, constant_if
from support.network import Network
from support.reference import conv

# Sixteen floats fill the widest vector, so every host reorders these images.
IMAGE = (2, 16, 7, 9)


def chain(net, y, weight):
    z = net.elementwise("max", net.elementwise("add", y, weight(16, 1, 1)), Constant(np.zeros((), np.float32)))
    return [net.conv(net.elementwise("add", net.conv(z, weight(16, 16, 3, 3), pad=1), y), weight(19, 16, 1, 1), 2)]


def groups(net, y, weight):
    return [net.conv(net.conv(y, weight(36, 8, 3, 3), pad=1, groups=2), weight(18, 12, 1, 1), groups=3)]


def depthwise(net, y, weight):
    z = net.conv(y, weight(16, 1, 3, 3), pad=1, groups=16)
    return [net.conv(z, weight(32, 1, 3, 3), stride=2, pad=1, groups=16)]


def concatenations(net, y, weight):
    """The parts come in either order, and a part that is not reordered may be the first."""
    z, plain = net.conv(y, weight(17, 16, 1, 1)), net.conv(y, weight(2, 16, 1, 1))
    wide = [net.concat(parts, 1) for parts in ([y, plain, z], [plain, y, z])]
    return [*(net.conv(x, weight(16, 35, 2, 2)) for x in wide), *(net.concat([y, y], axis) for axis in (0, 2, 3))]


def slices(net, y, weight):
    z = net.slice(y, [1, 3, 1, 2], [1, 11, 5, 7])
    return [net.conv(z, weight(16, 11, 3, 3), pad=1), z, net.slice(y, [0, 5, 6, 0], [2, 1, 1, 9])]


def pools(net, y, weight):
    z = net.max_pool(y)
    return [net.conv(z, weight(16, 16, 2, 2)), net.reduce("sum", z, 2, 3), net.reduce("max", z, 1)]


def reshapes(net, y, weight):
    """Flattening needs the program's order; a shuffle of channels and a row of pixels do not."""
    shuffled = net.reshape(net.transpose(net.reshape(y, 2, 2, 8, 7, 9), 0, 2, 1, 3, 4), *IMAGE)
    return [
        net.matmul(net.reshape(y, 2, -1), weight(16 * 7 * 9, 3)),
        net.conv(shuffled, weight(16, 16, 1, 1)),
        net.conv(net.reshape(y, 2, 16, 63), weight(16, 16, 3), pad=1),
    ]


def both_orders(net, y, weight):
    z = net.conv(y, weight(16, 16, 3, 3), pad=1)
    square = net.slice(z, [0, 0, 0, 0], [2, 16, 7, 7])
    mirrored = net.elementwise("sub", square, net.transpose(square, 0, 1, 3, 2))
    return [y, z, mirrored, net.transpose(y, 0, 2, 3, 1), net.matmul(y, weight(9, 5))]


@pytest.mark.parametrize(
    "build", [chain, groups, depthwise, concatenations, slices, pools, reshapes, both_orders], ids=lambda f: f.__name__
)
def test_ops_after_a_convolution(cpu, draw, build):
    net = Network()
    y = net.conv(draw.whole((2, 5, 8, 10)), Constant(draw.whole((16, 5, 2, 2))))
    outcome = net.check(cpu, build(net, y, lambda *shape: Constant(draw.whole(shape, limit=2))))
    assert ((2, 7, 9, 16), (5, 2, 2), 1) in outcome.reductions


@pytest.mark.parametrize(("budget", "order"), [(8064, (2, 7, 9, 16)), (8063, IMAGE)])
def test_the_budget_must_hold_an_image(cpu, draw, budget, order):
    net = Network()
    y = net.conv(draw.whole((2, 5, 8, 10)), draw.whole((16, 5, 2, 2)))
    outcome = net.check(cpu, [net.max_pool(y)], f"--scratch-budget={budget}")
    assert (order, (5, 2, 2), 1) in outcome.reductions


@pytest.mark.parametrize("constant", [False, True], ids=["input", "constant"])
def test_extents_of_zero_and_one(cpu, draw, constant):
    net, results = Network(), []
    for shape in [(0, 16, 3, 3), (1, 0, 3, 3), (1, 16, 1, 1), (3, 1, 1, 5)]:
        y = net.conv(draw.whole(shape), constant_if(constant, draw.whole((16, shape[1], 3, 3))), pad=1)
        results.append(net.max_pool(y))
    net.check(cpu, results)


@pytest.mark.parametrize(("flags", "is_stored"), [([], True), (["--scratch-budget=0"], False)])
def test_padding_of_few_channels_is_stored(cpu, draw, flags, is_stored):
    x, weight = draw.whole((2, 9, 11, 3)), draw.whole((16, 5, 5, 3))
    body = "%r = exg.conv %x, %w strides [2, 2] low [2, 1] high [2, 3] : (!x, !w) -> !r"
    expected = conv(x, weight, (2, 2), pad=(2, 2, 1, 3)).astype(np.float32)
    outcome = cpu.check_body(body, {"x": x, "w": Constant(weight)}, {"r": expected}, *flags)
    assert outcome.report["arena_bytes"] == is_stored * np.zeros((2, 13, 15, 3), np.float32).nbytes
