"""Random numbers: their bits, their state and their distributions."""

import math

import exg
import numpy as np
import pytest
from exg import ops
from fuzzer.selection_ops import threefry
from traced import type_of

TARGETS = ["interp", "cpu", "gpu-sim"]
COUNT = 20_000


def compile_draws(draw, *arrays, seed=7, target="cpu", threads=1):
    builder = exg.Builder()
    generator = builder.random(seed)
    builder.graph(*map(type_of, arrays), name="main")(lambda *values: draw(generator, *values))
    return exg.compile(builder.module(), target, threads=threads)


def stream(first, end, seed=7):
    return threefry(np.uint64(seed), np.arange(first, end, dtype=np.uint64))


def assert_follows(samples, cdf, steps=0.0):
    """Kolmogorov's test, which fails one right sample in a million. `steps` is the spacing of a narrow type."""
    ordered = np.sort(samples.astype(float).ravel())
    distance = abs(cdf(ordered) - (np.arange(ordered.size) + 0.5) / ordered.size).max()
    assert distance < 2.7 / math.sqrt(ordered.size) + steps


def assert_frequencies(samples, probabilities):
    expected = np.multiply(probabilities, samples.size)
    assert (abs(np.bincount(samples, minlength=len(expected)) - expected) <= 5 * np.sqrt(expected)).all()


@pytest.mark.parametrize("target", TARGETS)
def test_known_answers(target):
    """Those of Random123 for Threefry-2x32 with 20 rounds. Word 0 is the low half of each number."""
    program = compile_draws(lambda generator: generator.bits(), target=target)
    for key, counter, bits in [
        (0, 0, 0x99BA4EFE_6B200159),
        (2**64 - 1, 2**64 - 1, 0xBB002BE7_1CB996FC),
        (0x03707344_13198A2E, 0x85A308D3_243F6A88, 0x483DF7A0_C4923A9C),
    ]:
        program.variables["random"] = np.uint64([key, counter])
        assert program()[0] == bits == threefry(np.uint64(key), np.uint64([counter]))[0]


@pytest.mark.parametrize("target", TARGETS)
def test_draws_in_loops_and_branches_go_on_with_the_stream(target):
    def draw(generator, trips):
        def step(i, drawn):
            more = ops.cond(i % 2 == 0, lambda: generator.bits(ops.to_size(i)), lambda: generator.bits(1))
            return ops.concatenate([drawn, more])

        return ops.for_loop(0, trips, step, generator.bits((2, 3)).reshape(-1))

    program = compile_draws(draw, 0, target=target)
    np.testing.assert_array_equal(program(5)[0], stream(0, 14))
    np.testing.assert_array_equal(program(0)[0], stream(14, 20))
    assert program.variables["random"].tolist() == [7, 20]
    program.reset_variables()
    np.testing.assert_array_equal(program(0)[0], stream(0, 6))


def test_targets_and_threads_agree():
    def draw(generator):
        floats = [generator.uniform(-0.3, 1.7, (3, 33), dtype) for dtype in (np.float16, np.float32, np.float64)]
        integers = [generator.integers(-3, 1000, 99, np.int16), generator.integers(3 * 2**61, size=99)]
        return [*floats, *integers, generator.bernoulli(0.3, 99), generator.uniform(size=40_000, dtype=np.float32)]

    expected = compile_draws(draw, target="interp")()
    for target, threads in [("cpu", 1), ("cpu", 3), ("gpu-sim", 1)]:
        results = compile_draws(draw, target=target, threads=threads)()
        assert [x.tobytes() for x in results] == [x.tobytes() for x in expected]


def test_seeds_and_generators_are_independent():
    builder = exg.Builder()
    generators = [builder.random(seed, name) for seed, name in [(1, "a"), (2, "b"), (-1, "c")]]
    builder.graph(name="main")(lambda: [generator.bits(4) for generator in generators])
    for bits, seed in zip(exg.compile(builder.module(), "interp")(), [1, 2, 2**64 - 1], strict=True):
        np.testing.assert_array_equal(bits, stream(0, 4, seed))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_floats(dtype):
    def draw(generator):
        uniforms = [generator.uniform(*ends, size=COUNT, dtype=dtype) for ends in [(), (-2, 6), (1024, 1025)]]
        return [*uniforms, generator.normal(size=COUNT + 1, dtype=dtype), generator.normal(3, 0.5, (2, COUNT), dtype)]

    fractions, spread, narrow, standard, shifted = results = compile_draws(draw)()
    assert {x.dtype for x in results} == {np.dtype(dtype)}
    assert fractions.min() >= 0 and fractions.max() < 1 and narrow.max() < 1025
    steps, normal_cdf = 4 * np.finfo(dtype).eps, np.vectorize(lambda x: (1 + math.erf(x / math.sqrt(2))) / 2)
    assert_follows(fractions, lambda x: x, steps)
    assert_follows(spread, lambda x: (x + 2) / 8, steps)
    assert_follows(standard, normal_cdf, steps)
    assert_follows(shifted, lambda x: normal_cdf((x - 3) / 0.5), steps)
    # These two rows come from the same fractions. Their difference is normal if they are independent.
    assert_follows(shifted[0].astype(float) - shifted[1], lambda x: normal_cdf(x / math.sqrt(0.5)), steps)


@pytest.mark.parametrize(("dtype", "digits"), [(np.float32, 24), (np.float64, 53)])
def test_normals_are_box_and_mullers(dtype, digits):
    (normals,) = compile_draws(lambda generator: generator.normal(size=2000, dtype=dtype))()
    first = stream(0, 1000)
    second = first << 32 if dtype is np.float32 else stream(1000, 2000)
    u, v = ((bits >> (64 - digits)) * 2.0**-digits for bits in (first, second))
    points = np.sqrt(-2 * np.log(1 - u)) * np.exp(2j * np.pi * (v - 0.5))
    np.testing.assert_allclose(normals, np.concatenate([points.real, points.imag]), 0, 32 * np.finfo(dtype).eps)


def test_integers_have_no_bias():
    def draw(generator, high):
        return [
            generator.integers(3 * 2**62, size=COUNT, dtype=np.uint64),
            generator.integers(-2, high, (COUNT, 2), np.int8),
            generator.integers(7, size=COUNT),
            generator.integers(-(2**63), 2**63, COUNT),
        ]

    huge, traced, small, any_bits = compile_draws(draw, high := np.int8([1, 3]))(high)
    pairs = zip(stream(0, COUNT).tolist(), stream(COUNT, 2 * COUNT).tolist(), strict=True)
    assert huge.tolist() == [(first << 64 | second) * 3 * 2**62 >> 128 for first, second in pairs]
    assert_frequencies(traced[:, 0] + 2, [1 / 3] * 3)
    assert_frequencies(traced[:, 1] + 2, [1 / 5] * 5)
    assert_frequencies(small, [1 / 7] * 7)
    assert_follows(any_bits, lambda x: x / 2**64 + 0.5)


def test_an_empty_range_fails_the_call():
    with pytest.raises(exg.UnpredictableError, match="less than the high one"):
        compile_draws(lambda generator, high: generator.integers(high), 0, target="interp")(0)


def test_bernoulli_and_categorical():
    def draw(generator, p, logits):
        return [generator.bernoulli(p, (COUNT, 3)), generator.categorical(logits, COUNT), generator.categorical(logits)]

    probabilities = np.float32([[0, 0.2, 0.8, 0], [0.25, 0, 0.25, 0.5], [0, 0, 0, 1]])
    with np.errstate(divide="ignore"):
        arrays = np.float32([0, 0.3, 1]), np.log(probabilities) + 1000
    flips, many, one = compile_draws(draw, *arrays)(*arrays)
    for column, p in zip(flips.T, arrays[0], strict=True):
        assert_frequencies(column, [1 - p, p])
    for row, wanted in zip(many, probabilities, strict=True):
        assert_frequencies(row, wanted)
    assert one.shape == (3,) and probabilities[range(3), one].all()


def test_open_sizes():
    builder = exg.Builder()
    generator = builder.random(7)

    @builder.graph(exg.tensor(("n", 3), np.float32))
    def main(x):
        return generator.normal(x, 0.01, dtype=np.float32), generator.categorical(x * 100)

    program = exg.compile(builder.module(), poison=True)
    for n in (0, 1, 5):
        noisy, best = program(x := np.arange(3 * n).reshape(n, 3))
        np.testing.assert_allclose(noisy, x, atol=0.06)
        assert len(set((noisy - x).ravel())) == x.size
        assert best.tolist() == [2] * n


@pytest.mark.parametrize(
    ("draw", "error", "message"),
    [
        (lambda generator: generator.uniform(dtype=int), TypeError, "float type"),
        (lambda generator: generator.integers(3, dtype=float), TypeError, "integer type"),
        (lambda generator: generator.integers(0.5), TypeError, "must be integers"),
        (lambda generator: generator.integers(3, 3), ValueError, "at least one"),
        (lambda generator: generator.integers(200, dtype=np.int8), ValueError, "fit in int8"),
        (lambda generator: generator.normal([1, 2], size=3), ValueError, "does not broadcast"),
        (lambda generator: generator.bits(-1), ValueError, "negative size"),
        (lambda generator: generator.categorical(1.0), ValueError, "rank 1"),
        (lambda generator: generator.categorical([]), ValueError, "no categories"),
        (lambda generator: exg.Builder().random(2**64), ValueError, "64 bits"),
        (lambda generator: exg.Builder().random(1).bits(), ValueError, "another Builder"),
    ],
)
def test_mistake(draw, error, message):
    with pytest.raises(error, match=message):
        compile_draws(draw)
