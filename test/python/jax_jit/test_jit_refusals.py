"""What `exg.jax.jit` cannot take is refused by name, with the user's line."""

import inspect
import re

import exg
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from exg.jax import jit
from jax.experimental import io_callback

X = np.array([1, 2], np.float32)
MESH = jax.sharding.Mesh(jax.devices()[:1], "i")
WHOLE = jax.sharding.PartitionSpec()

REFUSED = {
    "pure_callback": lambda x: jax.pure_callback(np.sin, x, x),
    "io_callback": lambda x: io_callback(np.sin, x, x, ordered=True),
    "debug_callback": lambda x: jax.debug.callback(print, x),
    "debug_print": lambda x: jax.lax.scan(lambda _, y: (None, jax.debug.print("{}", y)), None, x),
    "ffi_call": lambda x: jax.ffi.ffi_call("kernel", x)(x),
    "pmax": lambda x: jax.shard_map(lambda y: jax.lax.pmax(y, "i"), mesh=MESH, in_specs=jax.P("i"), out_specs=WHOLE)(x),
    "qr": lambda x: jax.scipy.linalg.qr(jnp.diag(x), pivoting=True),
    "eig": lambda x: jnp.linalg.eigvals(jnp.diag(x)),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_primitive_is_named_with_its_line(name):
    with pytest.raises(exg.CompileError) as caught:
        jit(REFUSED[name])(X)
    assert f"{__file__}:{inspect.getsourcelines(REFUSED[name])[1]}: {name}: " in str(caught.value)


def test_the_front_end_names_the_function():
    def draw(seed):
        return jax.random.bits(jax.random.key(seed, impl="rbg"))

    with pytest.raises(exg.CompileError, match=rf"cannot import draw:\s+.*rng_bit_generator.*{re.escape(__file__)}"):
        jit(draw)(1)


def test_a_write_to_an_outer_reference():
    total = jax.new_ref(X)
    with pytest.raises(exg.CompileError, match=r"swap: the jax\.Ref is from outside"):
        jit(lambda x: jax.ref.set(total, ..., x))(X)


def test_what_only_looks_alike_is_taken():
    def function(x):
        jax.pure_callback(np.sin, x, x)  # unused
        own = jax.new_ref(x)
        own[0] = 5.0
        y = jax.lax.platform_dependent(own[...], tpu=REFUSED["pure_callback"], default=jnp.negative)
        return jax.vmap(lambda y: y - jax.lax.psum(y, "i"), axis_name="i")(y)

    assert jit(function)(X).tolist() == [2, 5]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (("text", 0), TypeError, "at path x"),
        ((np.array(["text"]), 0), TypeError, "at path x"),
        ((2**40, 0), OverflowError, "path is x"),
        ((jax.ShapeDtypeStruct((2,), np.float32), 0), TypeError, "must be an array or a number"),
        ((X, []), ValueError, "Non-hashable static arguments"),
    ],
)
def test_bad_arguments(arguments, error, message):
    own = jit(lambda x, static: x, static_argnums=1)
    with pytest.raises(error, match=message):
        own(*arguments)
    assert own(X, 0).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"in_shardings": None}, TypeError, "there is no option 'in_shardings'"),
        ({"state": {0: 0}}, TypeError, "state is no option of exg.jax.jit"),
        ({"target": "tpu"}, ValueError, "target must be one of"),
        ({"cache_size": None}, ValueError, "cache_size must be a positive integer"),
        ({"static_argnums": 0, "donate_argnums": 0}, ValueError, "cannot intersect"),
    ],
)
def test_bad_keywords_are_refused_at_once(keywords, error, message):
    with pytest.raises(error, match=message):
        jit(lambda x: x, **keywords)
