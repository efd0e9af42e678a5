"""The Tile phase: chains of kernels give the same results in less memory."""

import numpy as np
import onnx
import pytest
from exg import Builder, ops, tensor
from exg import compile as compile_model
from exg.onnx import import_model
from fuzzer.tiling import observe_tiling
from support.mlir import affine_maps, wrap_body
from support.needs import need_from_toolkit
from support.reference import softmax
from support.runner import TOOLS, transform
from support.toolkit import LIBDEVICE

TILES, NO_TILES = "--tile-bytes=2048", f"--tile-bytes={2**40}"
TOLERANCES = {np.dtype(np.float16): 4e-3, np.dtype(np.float32): 2e-5}


def trace(function, *operands):
    builder = Builder()
    builder.graph(*(tensor(x.shape, x.dtype) for x in operands), name="main")(function)
    return builder.module()


def check_text(runner, text, inputs, expected, *flags, tiles=TILES):
    """The result is right with tiles and without, and tiles need less memory."""
    dtype, arenas = inputs[0].dtype, []
    for size in (tiles, NO_TILES):
        outcome = runner.run(text, inputs, size, "--poison", "--repeat=2", *flags)
        outcome.expect_values([expected.astype(dtype)], TOLERANCES[dtype], TOLERANCES[dtype])
        arenas.append(outcome.report["arena_bytes"])
    assert arenas[0] < arenas[1]


def check(runner, function, inputs, expected, *flags, tiles=TILES):
    check_text(runner, str(trace(function, *inputs)), inputs, expected, *flags, tiles=tiles)


def attend(q, k, v, seen=True, terms=0):
    scores = q.astype(float) @ k.swapaxes(-1, -2) / np.sqrt(q.shape[-1]) + terms
    return softmax(np.where(seen, scores, -np.inf), -1) @ v


def heads(draw, batch, rows, keys, element="f32"):
    return [draw.any((*batch, n, 16), element) for n in (rows, keys, keys)]


@pytest.mark.parametrize(("shape", "axis"), [((2048, 20), 1), ((2039, 20), 1), ((5, 2048), 0), ((5, 2039), 0)])
def test_softmax(exg, draw, shape, axis):
    """Without tiles the arena holds only the maxima and the sums, so there must be many of those."""
    x = draw.any(shape)
    check(exg, lambda x: ops.softmax(x, axis), [x], softmax(x, axis))


@pytest.mark.parametrize("name", ["layer_norm", "rms_norm"])
def test_norms(exg, draw, name):
    x, scale, bias = draw.any((3, 211, 24)), draw.any(24), draw.any(24)
    centred = x - x.mean(-1, keepdims=True) * (name == "layer_norm")
    expected = centred / np.sqrt((centred**2).mean(-1, keepdims=True) + 1e-5) * scale + bias
    check(exg, getattr(ops, name), [x, scale, bias], expected)


@pytest.mark.parametrize(("rows", "threads"), [(256, 1), (251, 3)])
def test_feed_forward(exg, draw, rows, threads):
    x, up, bias, down = (draw.whole(shape) for shape in [(rows, 16), (16, 64), 64, (64, 16)])
    expected = x + np.maximum(x @ up + bias, 0) @ down
    check(exg, lambda x: x + ops.relu(x @ up + bias) @ down, [x], expected, f"--threads={threads}")


@pytest.mark.parametrize(
    ("batch", "rows", "keys", "causal", "element", "threads"),
    [
        ((), 64, 64, False, "f32", 1),
        ((2, 3), 67, 45, False, "f32", 3),
        ((), 128, 128, True, "f32", 1),
        ((2,), 101, 101, True, "f32", 3),
        ((), 50, 120, True, "f32", 2),
        ((), 120, 50, True, "f32", 2),
        ((2,), 64, 64, False, "f16", 1),
        ((2,), 72, 72, True, "f16", 2),
    ],
)
def test_attention(exg, draw, batch, rows, keys, causal, element, threads):
    inputs = heads(draw, batch, rows, keys, element)
    expected = attend(*inputs, np.tri(rows, keys, dtype=bool) | (not causal))
    check(exg, lambda *qkv: ops.attention(*qkv, causal=causal), inputs, expected, f"--threads={threads}")


@pytest.mark.parametrize(("shape", "element"), [((2, 1, 70), "i1"), ((70, 70), "i1"), ((2, 70, 70), "f32")])
def test_attention_with_a_mask(exg, draw, shape, element):
    inputs, mask = heads(draw, (2,), 70, 70), draw.any(shape, element)
    expected = attend(*inputs, seen=mask) if element == "i1" else attend(*inputs, terms=mask)
    check(exg, ops.attention, [*inputs, mask], expected)


def test_only_a_causal_mask_skips_keys(draw):
    for causal in (False, True):
        module = trace(lambda *qkv, causal=causal: ops.attention(*qkv, causal=causal), *heads(draw, (), 128, 128))
        tiling = observe_tiling(TOOLS, str(module), TILES)
        assert (tiling.builds_loop, tiling.skips_keys) == (True, causal)


def test_a_key_that_one_row_sees_is_not_skipped(exg, draw):
    inputs, seen = heads(draw, (), 96, 96), np.tri(96, dtype=bool)
    seen[13, 90] = True
    check(exg, lambda *qkv: ops.attention(*qkv, seen), inputs, attend(*inputs, seen))


def test_attention_down_the_columns(exg, draw):
    inputs = heads(draw, (), 256, 96)
    check(exg, lambda q, k, v: v.T @ ops.softmax(k @ q.T / 4, 0), inputs, attend(*inputs).T)


def test_attention_with_a_transposed_result(cpu, draw):
    """The scores are so large that the values are packed in their place."""
    inputs = heads(draw, (), 520, 520)
    check(cpu, lambda q, k, v: v.T @ ops.softmax(q @ k.T / 4).T, inputs, attend(*inputs).T)


def test_values_that_are_updated_after_the_scores(exg, draw):
    def function(q, k, v):
        weights = ops.softmax(q @ k.T / 4)
        return weights @ v.at[9].set(1)

    q, k, v = inputs = heads(draw, (), 96, 96)
    check(exg, function, inputs, attend(q, k, np.where(np.arange(96)[:, None] == 9, 1, v)))


def test_a_mask_of_compared_positions(exg, draw):
    def function(*qkv):
        return ops.attention(*qkv, ops.asarray(np.arange(96)) <= np.arange(96)[:, None])

    inputs = heads(draw, (), 96, 96)
    check(exg, function, inputs, attend(*inputs, np.tri(96, dtype=bool)))
    assert observe_tiling(TOOLS, str(trace(function, *inputs)), TILES).skips_keys


def test_the_largest_values_do_not_overflow_on_the_way(exg):
    """The weights are divided by their sum only after the product."""
    q, v = np.zeros((100, 16), np.float32), np.full((100, 16), 3e38, np.float32)
    check(exg, ops.attention, [q, q, v], v)


def test_a_reshape_that_merges_many_dimensions(exg, draw):
    x = draw.any((4, 8, 64, 5))
    expected = softmax((x - x.max(-1, keepdims=True)).reshape(-1, 5), -1)
    check(exg, lambda x: ops.softmax((x - x.max(-1, keepdims=True)).reshape(-1, 5)), [x], expected)


def test_the_interpreter_runs_tiles(interp, draw):
    inputs = heads(draw, (), 67, 67)
    passes = ["--exg-import", "--exg-expand-sequences", "--exg-guard-operands", "--exg-simplify", "--exg-fuse"]
    module = trace(lambda *qkv: ops.attention(*qkv, causal=True), *inputs)
    tiled = transform(str(module), *passes, "--exg-tile=tile-bytes=64")
    assert "tensor.insert_slice" in tiled
    interp.check(tiled, inputs, [np.float32(attend(*inputs, np.tri(67, dtype=bool)))], rtol=2e-5, atol=2e-5)


def onnx_attention(length, pads, causal):
    """As exporters spell it: the mask of the padding is expanded to a square, and the causal one is a constant."""
    qkv, padding = f"float[2, 2, {length}, 16]", f"int64[2, 1, 1, {length}]"
    model = onnx.parser.parse_model(f"""<ir_version: 10, opset_import: ["" : 20]>
      g ({qkv} q, {qkv} k, {qkv} v, {padding} padding) => ({qkv} y) {{
        keys = Transpose <perm = [0, 1, 3, 2]> (k)
        products = MatMul(q, keys)
        scores = Div(products, root)
        expanded = Expand(padding, square)
        seen = Cast <to = 9> (expanded)
        terms = Where(seen, zero, lowest)
        padded = {"Add(scores, terms)" if pads else "Identity(scores)"}
        masked = {"Where(triangle, padded, hidden)" if causal else "Identity(padded)"}
        weights = Softmax <axis = -1> (masked)
        y = MatMul(weights, v)
      }}""")
    numbers = {"root": 4, "zero": 0, "lowest": np.finfo(np.float32).min, "hidden": -np.inf}
    constants = {name: np.array(number, np.float32) for name, number in numbers.items()}
    constants |= {"square": np.int64([2, 1, length, length]), "triangle": np.tri(length, dtype=bool)}
    model.graph.initializer.extend(onnx.numpy_helper.from_array(x, name) for name, x in constants.items())
    return import_model(model)


@pytest.mark.parametrize(("pads", "causal"), [(True, False), (False, True), (True, True)])
def test_onnx_attention(exg, draw, pads, causal):
    inputs, padding = heads(draw, (2, 2), 75, 75), np.arange(75) < np.reshape([75, 31], (2, 1, 1, 1))
    expected = attend(*inputs, (padding | (not pads)) & (np.tri(75, dtype=bool) | (not causal)))
    text = str(onnx_attention(75, pads, causal))
    check_text(exg, text, [*inputs, padding.astype(np.int64)], expected)
    assert observe_tiling(TOOLS, text, TILES).skips_keys == causal


def test_linalg_index_counts_in_the_whole_tensor(exg, draw):
    x, w = draw.whole((203, 4)), draw.whole((48, 4))
    expected = np.float32((x[:, :1] * np.subtract.outer(np.arange(203), 2 * np.arange(48))) @ w)
    body = f"""
      %empty = tensor.empty() : tensor<203x48xf32>
      %column = tensor.extract_slice %x[0, 0] [203, 1] [1, 1] : !x to tensor<203xf32>
      %wide = linalg.generic {{{affine_maps("i, j: i | i, j")}, iterator_types = ["parallel", "parallel"]}}
          ins(%column : tensor<203xf32>) outs(%empty : tensor<203x48xf32>) {{
      ^bb0(%element: f32, %old: f32):
        %i = linalg.index 0 : index
        %j = linalg.index 1 : index
        %distance = affine.apply affine_map<(i, j) -> (i - 2 * j)>(%i, %j)
        %integer = arith.index_cast %distance : index to i32
        %factor = arith.sitofp %integer : i32 to f32
        %product = arith.mulf %element, %factor : f32
        linalg.yield %product : f32
      }} -> tensor<203x48xf32>
      %zeros = arith.constant dense<0.0> : !y
      %y = linalg.matmul ins(%wide, %w : tensor<203x48xf32>, !w) outs(%zeros : !y) -> !y"""
    check_text(exg, *wrap_body(body, {"x": x, "w": w}, {"y": expected}), expected)


def test_a_chain_in_a_loop(exg, draw):
    def function(q, k, v, trips):
        return ops.for_loop(0, trips, lambda i, x: x + ops.attention(x, k, v, causal=True), q)

    q, k, v = inputs = heads(draw, (), 70, 70)
    for _ in range(3):
        q = q + attend(q, k, v, np.tri(70, dtype=bool))
    check(exg, function, [*inputs, np.int64(3)], q)


def test_a_chain_in_a_subgraph(exg, draw):
    x, y, _ = heads(draw, (), 70, 70)
    text = """
      !T = tensor<70x16xf32>
      func.func private @attend(%q: !T, %k: !T) -> !T attributes {no_inline} {
        %y = exg.attention %q, %k, %k : (!T, !T, !T) -> (!T)
        return %y : !T
      }
      func.func @main(%x: !T, %y: !T) -> !T {
        %a = call @attend(%x, %y) : (!T, !T) -> !T
        %b = call @attend(%a, %a) : (!T, !T) -> !T
        return %b : !T
      }"""
    first = attend(x, y, y)
    check_text(exg, text, [x, y], attend(first, first, first))


def builder_attention(shape, dtype, causal):
    return trace(lambda *qkv: ops.attention(*qkv, causal=causal), *[tensor(shape, dtype)] * 3)


def batched_layers(length):
    """All of it could be cut along the batch, but is too long for one chain."""

    def function(x):
        for layer in range(7):
            x = ops.attention(x * 2, x * 3, x * 4)
            for _ in range(layer % 4):
                x = ops.layer_norm(x)
        return x

    return trace(function, tensor((2, length, 64), np.float32))


LONG = {
    "layers": batched_layers,
    "plain": lambda length: builder_attention((1, 4, length, 64), np.float32, False),
    "causal": lambda length: builder_attention((1, 4, length, 64), np.float32, True),
    # A product with so few columns would rather pack its other operand, which is the square.
    "narrow": lambda length: builder_attention((1, 4, length, 8), np.float32, False),
    "onnx": lambda length: onnx_attention(length, True, True),
}


@pytest.mark.parametrize("form", LONG)
def test_memory_of_attention_grows_linearly(form):
    """With the square it would grow 16 times."""
    short, long = (compile_model(LONG[form](length), threads=1).report["arena_bytes"] for length in (1024, 4096))
    assert long <= 5 * short
    assert long < 4096 * 4096  # No square is stored, not even one of booleans.


@pytest.mark.parametrize("causal", [False, True])
def test_memory_of_long_attention_on_a_gpu(causal):
    need_from_toolkit(LIBDEVICE)
    module = builder_attention((8, 16, 2048, 64), np.float16, causal)
    assert compile_model(module, "gpu-sim").report["arena_bytes"] < 64e6
