"""`exg.jax.jit` takes, caches and gives what `jax.jit` does."""

import dataclasses
import gc
import inspect
import pickle
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import exg
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from exg.jax import jit
from support.jax_results import assert_agrees, assert_same_trees

X = np.array([1, 2, 3], np.float32)


class Point(NamedTuple):
    x: object
    y: object


@jax.tree_util.register_dataclass
@dataclasses.dataclass
class Scaled:
    value: object
    scale: int = dataclasses.field(metadata={"static": True})


@pytest.fixture(params=[False, True], ids=["x32", "x64"])
def x64(request):
    with jax.enable_x64(request.param):
        yield


# Arguments and results


def test_pytrees_and_keywords():
    def function(point, nothing, *rest, scaled, table):
        assert nothing is None
        return {"point": Point(point.y, point.x - rest[0]), "more": [None, (), scaled.value * scaled.scale, table["b"]]}

    own = jit(function)
    for scale in (2, 3):
        args, kwargs = (Point(X, 2 * X), None, 1.5), {"table": {"b": -X, "a": X}, "scaled": Scaled(X, scale)}
        assert_same_trees(own(*args, **kwargs), jax.jit(function)(*args, **kwargs))


def test_keywords_in_any_order():
    own = jit(lambda self, other: self - other)
    assert [own(self=5, other=3), own(other=3, self=5), own(5, other=3), own(5, 3)] == [2] * 4


@pytest.mark.parametrize(
    "make",
    [
        lambda: True,
        lambda: 3,
        lambda: 0.1,
        lambda: 1 + 2j,
        lambda: np.float64(0.1),
        lambda: np.int64(3),
        lambda: np.bool_(True),
        lambda: np.arange(3.0),
        lambda: np.array([1, 2**32 - 1], np.uint64),
        lambda: np.array([1, 255], np.uint8),
        lambda: np.array([1j, 2]),
        lambda: np.arange(12, dtype=np.float32).reshape(3, 4).T[::2],
        lambda: np.zeros((0, 2), np.float32),
        lambda: np.arange(3.0).view(np.recarray),
        lambda: jnp.arange(3.0),
        lambda: jnp.asarray(0.1),
        lambda: jnp.arange(3, dtype=jnp.bfloat16),
    ],
    ids=lambda make: inspect.getsource(make).strip().removeprefix("lambda: ")[:-1],
)
def test_a_leaf_has_the_type_that_jax_gives_it(x64, make):
    # The product's type shows whether the leaf's was weak.
    assert_agrees(lambda x: (x, x * jnp.float16(0.5)), make())


def test_weak_and_strong_types_are_apart():
    own = jit(lambda x: x * jnp.float16(1))
    leaves = [1.0, np.float32(1), jnp.asarray(1.0), jnp.float32(1)]
    assert [own(leaf).dtype for leaf in leaves] == ["float16", "float32"] * 2


@pytest.mark.parametrize("generator", ["threefry2x32", "philox4x32"])
def test_keys_go_in_and_out(generator):
    def function(key):
        return jax.random.split(key), jax.random.bits(key, 2)

    own, key = jit(function), jax.random.key(1, impl=generator)
    for _ in range(2):
        results = own(key)
        assert_same_trees(results, function(key))
        key = results[0][1]


def test_constants_and_unused_arguments():
    table, offset = np.arange(300, dtype=np.float32), jnp.arange(3.0)
    assert_agrees(lambda unused, rows: (jnp.take(table, rows) + offset, 7, table), X, np.array([5, 299, 0]))


def test_no_arguments_and_no_results():
    assert jit(lambda: jnp.arange(2))().tolist() == [0, 1]
    assert jit(lambda x: None)(X) is None


def test_the_gradient_by_an_integer():
    gradient = jit(jax.grad(lambda x, n: x * n.sum(), (0, 1), allow_int=True))(2.0, np.array([3, 4]))
    assert gradient[0] == 7
    for nothing in (gradient[1], jit(lambda x: x)(gradient[1])):
        assert (nothing.shape, nothing.dtype) == ((2,), jax.dtypes.float0)


def test_results_serve_numpy_and_jax():
    y = jit(lambda x: 2 * x)(X).block_until_ready()
    assert isinstance(y, np.ndarray)
    assert (y + 1).at[0].set(9).tolist() == [9, 5, 7]
    assert y.tolist() == pickle.loads(pickle.dumps(y)).tolist() == [2, 4, 6]
    assert jax.jit(jnp.sum)(y) == y.sum() == 12
    assert jax.grad(lambda x: x @ y)(y).tolist() == [2, 4, 6]


def test_results_share_no_memory():
    own = jit(lambda x: (x, x))
    arrays = [X, *own(X), *own(X)]
    assert len({array.ctypes.data for array in arrays}) == 5


# Static and donated arguments


@pytest.mark.parametrize("static", [{"static_argnums": 1}, {"static_argnames": "how"}])
def test_static_arguments(static):
    @jit(**static)
    def reduce(x, how="sum"):
        return getattr(x, how)()

    assert [reduce(X), reduce(X, "max"), reduce(X, "min")] == [6, 3, 1]
    assert [reduce(X, how="max"), reduce(X, how="min")] == [3, 1]


def test_a_static_position_from_the_end():
    own = jit(lambda *arguments: arguments[0][: arguments[-1]], static_argnums=-1)
    assert [own(X, 1).size, own(X, 2).size, own(X, X, 1).size] == [1, 2, 1]


def test_equal_static_values_of_other_types_are_apart():
    own = jit(lambda value: jnp.asarray(value), static_argnums=0)
    assert [own(value).dtype for value in (1, 1.0, True)] == ["int32", "float32", "bool"]


def test_methods():
    class Model:
        def __init__(self, scale):
            self.scale = scale

        @jit(static_argnums=0)
        def apply(self, x):
            """Scales."""
            return self.scale * x

    assert [Model(2).apply(3), Model(5).apply(3), Model.apply(Model(7), 3)] == [6, 15, 21]
    assert (Model.apply.__name__, Model.apply.__doc__) == ("apply", "Scales.")
    assert list(inspect.signature(Model(2).apply).parameters) == ["x"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("donate", [{"donate_argnums": 3}, {"donate_argnames": "state"}])
def test_donation_spares_the_users_arrays(donate):
    @jit(static_argnums=0, **donate)
    def advance(steps, unused, x, state):
        return jax.lax.fori_loop(0, steps, lambda i, state: state.at[i].add(x[i]), state)

    for start in (np.zeros(1000, np.float32), jnp.zeros(1000)):
        assert advance(3, 0, X, advance(3, 0, X, start))[:4].tolist() == [2, 4, 6, 0]
        assert not start.any()
    assert str(advance.module(3, 0, X, start)).count("exg.donated") == 1


@jit
def decorated(x):
    return -x


def test_pickles():
    assert pickle.loads(pickle.dumps(decorated)) is decorated
    assert pickle.loads(pickle.dumps(jit(pow, static_argnums=1)))(X, 2).tolist() == [1, 4, 9]


# The cache


def counting(**keywords):
    """A function, and the shapes for which it has been traced."""
    traces = []
    return jit(lambda x: traces.append(jnp.shape(x)) or x + 1, **keywords), traces


def test_arrays_of_one_type_share_a_program():
    own, traces = counting()
    assert len({own.program(x) for x in (X, X.astype(np.float64), jnp.asarray(X), own(X))}) == 1
    assert traces == [(3,)]
    own.clear_cache()
    own(X)
    assert traces == [(3,)] * 2


def test_the_program_unused_for_longest_is_freed():
    own, traces = counting(cache_size=2)
    programs = [weakref.ref(own.program(X[:size])) for size in (1, 2, 1, 3)]
    gc.collect()
    assert [program() is not None for program in programs] == [True, False, True, True]
    assert own(X[:2]).tolist() == [2, 3]
    assert traces == [(1,), (2,), (3,), (2,)]  # so JAX has not kept it either


def test_settings_of_jax_are_in_the_signature():
    own = jit(lambda x: x + jnp.ones((1, 1)))
    assert own(X).dtype == np.float32
    with jax.enable_x64():
        assert own(X).dtype == np.float64
    with jax.numpy_rank_promotion("raise"), pytest.raises(ValueError, match="rank_promotion"):
        own(X)


def test_threads_compile_once_and_get_their_own_results():
    own, start = jit(lambda x: x * x), threading.Barrier(4)

    def work(number):
        start.wait()
        assert all(own(X + number).tolist() == ((X + number) ** 2).tolist() for _ in range(100))
        return own.program(X)

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(work, range(4)))) == 1


# Under JAX's transformations


@pytest.mark.filterwarnings("error")
def test_an_inner_function_joins_the_outer_program():
    square = jit(lambda x: x * x)
    assert jit(jax.vmap(jax.grad(square)))(X).tolist() == [2, 4, 6]
    assert jit(lambda x: jit(lambda: x + 1)())(X).tolist() == [2, 3, 4]
    assert jit(square)(X).tolist() == jit(jax.jit(jnp.square))(X).tolist() == [1, 4, 9]


def test_a_transformation_outside_is_left_to_xla_with_a_warning():
    with pytest.warns(UserWarning, match="put exg.jax.jit outermost") as caught:
        assert jax.grad(jit(lambda x: x * x))(3.0) == 6
    assert len(caught) == 1


def test_disable_jit():
    with jax.disable_jit():
        assert jit(lambda x: x if x > 0 else -x)(-2) == 2


# Programs and modules


def test_options_reach_the_compiler():
    assert jit(jnp.sin, target="interp").program(X).report["arena_bytes"] is None
    profiled = jit(jnp.sin, profile=True, threads=1)
    profiled(X)
    assert profiled.program(X).report["kernels"]


def test_a_module_for_open_sizes():
    rows = jax.ShapeDtypeStruct(jax.export.symbolic_shape("rows, 3"), np.float32)
    program = exg.compile(jit(lambda x, w: x @ w).module(rows, X))
    for count in (1, 4):
        assert program(np.ones((count, 3), np.float32), X)[0].tolist() == [6] * count


@pytest.mark.parametrize("search", [jnp.argmax, jnp.argmin])
@pytest.mark.parametrize("dtype", [np.float32, np.int32, np.uint8])
def test_the_blocks_of_a_gpu_share_a_search(search, dtype):
    x = np.random.default_rng(0).integers(-9, 9, (3, 50_000)).astype(dtype)
    if dtype is np.float32:
        x[1, [777, 40_000]], x[2] = np.nan, -np.inf
    function = jit(lambda x: search(x, 1), target="gpu-sim", profile=True)
    np.testing.assert_array_equal(function(x), search(x, 1))
    assert function.program(x).report["kernels"][0]["blocks"] > 8
