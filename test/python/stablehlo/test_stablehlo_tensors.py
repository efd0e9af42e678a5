"""The ops that move, combine or order the elements of tensors."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from against_xla import check, draw, run_everywhere, translate
from jax import lax

DTYPES = ["bool", "uint8", "float32", "complex64"]


@pytest.mark.parametrize("dtype", DTYPES)
def test_layout(dtype):
    def function(x, fill):
        spread = lax.broadcast_in_dim(x[:, :1], (2, 3, 4, 5), (1, 2, 3))
        moved = [x.transpose(2, 0, 1).reshape(5, 12), x[::-1, 1::2, ::-1], spread, spread.T[1:4, ::-1], x[:0]]
        padded = [lax.pad(x, value, [(1, 2, 0), (-1, 3, 2), (2, -3, 1)]) for value in (fill, np.ones((), dtype))]
        return moved, padded, jnp.pad(x, 1), jnp.concatenate([x, x[:0], x[1:]]), jnp.eye(3, 4, dtype=dtype)

    check(function, draw(dtype, 3, 4, 5), draw(dtype), exact=True)


@pytest.mark.parametrize("start", [np.int8(2), np.int32(-100), np.int64(2**40), np.uint8(255), np.uint64(2**63)])
def test_starts_are_clamped(start):
    def function(x, i):
        starts = {"start_indices": (i, i), "allow_negative_indices": False}
        return lax.dynamic_slice(x, slice_sizes=(2, 3), **starts), lax.dynamic_update_slice(x, -x[:2, :3], **starts)

    check(function, draw("float32", 6, 7), start, exact=True)


@pytest.mark.parametrize("dtype", ["int32", "complex64"])
def test_gathers(dtype):
    def function(x, i):
        rows = jax.vmap(lambda row, start: lax.dynamic_slice(row, (start, start), (2, 2)))(x, i[:, 0])
        along = jnp.take_along_axis(x, i[:, :, None], 1, mode="clip")
        return x[i], x[:, i, 1:], x[i, :, i], x.at[i.astype("uint8")].get(mode="fill"), x[i[0, 0], :, 1], rows, along

    check(function, draw(dtype, 3, 4, 5), np.array([[0, 7], [-1, 2], [2, -9]]), exact=True)


@pytest.mark.parametrize("dtype", ["uint8", "float32", "complex64"])
def test_scatters(dtype):
    def function(x, i):
        rows = jax.vmap(lambda row, at: row.at[at].add(row[:2]))(x, i)
        fixed = [x.at[1:, 2].set(x[:2, 0]), x.at[0, :, 1:3].multiply(x[1, :, :2]), x.at[5].set(1)]
        return x.at[i].add(1), x.at[:, i[:, 0], 1].set(x[:, :3, 0]), x.at[i, :, i].max(x[0, :, 0]), rows, fixed

    check(function, draw(dtype, 3, 4, 5), np.array([[0, 7], [-1, 2], [2, 2]]))


@pytest.mark.parametrize(("marks", "expected"), [("", [0, 0, 1]), ("attributes {mhlo.num_partitions = 1}", [0, 0, 0])])
def test_a_box_that_reaches_outside_is_cut_unless_the_module_is_for_xla(marks, expected):
    text = f"""module {marks} {{
      func.func @main(%x: tensor<3xi32>, %i: tensor<1xi32>, %u: tensor<2xi32>) -> tensor<3xi32> {{
        %0 = "stablehlo.scatter"(%x, %i, %u) ({{
        ^bb0(%a: tensor<i32>, %b: tensor<i32>):
          stablehlo.return %b : tensor<i32>
        }}) {{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0],
             scatter_dims_to_operand_dims = [0]>}} : (tensor<3xi32>, tensor<1xi32>, tensor<2xi32>) -> tensor<3xi32>
        return %0 : tensor<3xi32>
      }} }}"""
    for (result,) in run_everywhere(text, [0, 0, 0], [2], [1, 2]):
        assert result.tolist() == expected


@pytest.mark.parametrize("dtype", DTYPES)
def test_reductions(dtype):
    def function(x, init):
        plain = [x.sum((0, 2)), x.prod(1), x.max(), x.min(0), x.any(1), x[:, :0].sum(1), x[:1].sum(0)]
        places = [] if dtype == "complex64" else [x.argmax(1), x.argmin(), lax.reduce(x, init, lax.max, [2])]
        return plain, places

    check(function, draw(dtype, 3, 4, 5), draw(dtype))


@pytest.mark.parametrize("dtype", [*DTYPES, "bfloat16"])
def test_products(dtype):
    def function(a, b):
        wide = lax.dot_general(a, b, (([2], [1]), ([], [])), preferred_element_type=np.promote_types(dtype, "float32"))
        outer = lax.dot_general(a[0], b[0], (([], []), ([1], [0])))
        return (
            a @ b,
            jnp.einsum("bij,bji->b", a, b),
            jnp.einsum("bij,cji->cb", a, b),
            wide,
            outer,
            a[:, :, :0] @ b[:, :0],
        )

    check(function, draw(dtype, 2, 3, 4), draw(dtype, 2, 4, 3))


@pytest.mark.parametrize("dtype", ["uint8", "float32", "complex64"])
def test_running_results(dtype):
    def function(x):
        ops = [lax.cumsum, lax.cumprod, lax.cummax, *[lax.cumlogsumexp] * (dtype == "float32")]
        return [op(x, axis, reverse=reverse) for op in ops for axis, reverse in [(0, True), (1, False), (1, True)]]

    check(function, draw(dtype, 4, 18))
    assert "exg.reduce_windows" not in translate(function, draw(dtype, 17, 18))


def test_windows():
    def pool(x, window=(1, 2, 3, 1)):
        return lax.reduce_window(x, -np.inf, lax.max, window, window, "SAME")

    def function(x):
        spread = lax.reduce_window(
            x, 0.0, lax.add, (2, 2, 1, 1), (1, 2, 1, 1), [(1, 0)] * 4, (1, 2, 1, 1), (1, 2, 1, 1)
        )
        return (
            pool(x),
            pool(x, (1, 1, 2, 2)),
            pool(x, (2, 2, 2, 2)),
            spread,
            jax.grad(lambda x: (pool(x) ** 2).sum())(x),
        )

    check(function, draw("float32", 2, 5, 7, 3))
    assert translate(function, draw("float32", 2, 5, 7, 3)).count("exg.pool max") >= 2


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
@pytest.mark.parametrize("layout", [("NHWC", "HWIO", "NHWC"), ("NCHW", "OIHW", "CHWN")], ids="-".join)
def test_convolutions_and_their_gradients(layout, dtype):
    def convolve(x, w):
        return lax.conv_general_dilated(x, w, (2, 1), [(1, 2), (-1, 1)], None, (1, 2), layout, feature_group_count=2)

    def function(x, w):
        y, pull_back = jax.vjp(convolve, x, w)
        return y, pull_back(y)

    sizes = ({"N": 2, "H": 5, "W": 6, "C": 4}, {"H": 3, "W": 2, "I": 2, "O": 6})
    check(function, *(draw(dtype, *map(size.get, names)) / 2 for size, names in zip(sizes, layout, strict=False)))


def test_sorts():
    def function(x, keys):
        best = [lax.top_k(y, 4) for y in (x, keys, keys > 1)]
        return jnp.sort(x), jnp.argsort(x, descending=True), lax.sort((keys, x), 0, num_keys=2), best

    x = np.float32([[0, -0.0, np.nan, 1, -np.nan, -np.inf], [-0.0, 0, -1, 0, -2, -3], [2, 2, 1, 5, 2, np.inf]])
    check(function, x, draw("uint8", 3, 6) & 0x83, exact=True)
    check(lambda x: lax.approx_max_k(x, 3), draw("float32", 2, 9), exact=True)


@pytest.mark.parametrize("dtype", ["float64", "complex64"])
def test_factors_and_solves(dtype):
    def function(a, b):
        square = a @ a.conj().mT + 4 * np.eye(3, dtype=dtype)
        ways = [{}, {"lower": True, "unit_diagonal": True}, {"transpose_a": True, "conjugate_a": True}]
        solves = [
            lax.linalg.triangular_solve(square, b, left_side=side, **way) for way in ways for side in (False, True)
        ]
        return jnp.linalg.cholesky(square), jnp.linalg.cholesky(-square), jnp.linalg.solve(square, b), solves

    check(function, draw(dtype, 2, 3, 3), draw(dtype, 2, 3, 3, seed=1))


@pytest.mark.parametrize("length", [5, 8])
def test_spectra(length):
    def function(z):
        return jnp.fft.fftn(z), jnp.fft.ifft(z), jnp.fft.rfft2(z.real), jnp.fft.irfft2(z, (3, length))

    check(function, draw("complex128", 2, 3, length))


def test_batch_normalization():
    x, dy, features = draw("float32", 4, 3, 5), draw("float32", 4, 3, 5, seed=1), draw("float32", 3)
    whole, row, options = "tensor<4x3x5xf32>", "tensor<3xf32>", "{epsilon = 0.125 : f32, feature_index = 1}"
    text = f"""func.func @main(%x: {whole}, %s: {row}, %dy: {whole}) -> ({whole}, {whole}, {row}, {row}) {{
      %y, %m, %v = "stablehlo.batch_norm_training"(%x, %s, %s) {options}
          : ({whole}, {row}, {row}) -> ({whole}, {row}, {row})
      %d:3 = "stablehlo.batch_norm_grad"(%x, %s, %m, %v, %dy) {options}
          : ({whole}, {row}, {row}, {row}, {whole}) -> ({whole}, {row}, {row})
      return %y, %d#0, %d#1, %d#2 : {whole}, {whole}, {row}, {row}
    }}"""

    def normalize(x, scale, offset):
        return jax.nn.standardize(x, (0, 2), epsilon=0.125) * scale[:, None] + offset[:, None]

    y, pull_back = jax.vjp(normalize, x, features, features)
    for results in run_everywhere(text, x, features, dy):
        for result, expected in zip(results, [y, *pull_back(dy)], strict=True):
            np.testing.assert_allclose(result, expected, atol=1e-5)
