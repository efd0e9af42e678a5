"""`Builder.call`: models as subgraphs."""

import exg
import numpy as np
import onnx
import pytest
from exg import ops
from onnx_text import TARGETS, agrees, normal, parse, weighted, with_weights

W = normal(16, 16) / 4
# New rows attend to all rows so far.
DECODER = with_weights(
    """g (float[new, 16] x, float[old, 16] past) => (y, present) {
      rows = MatMul(x, w)  present = Concat<axis = 0>(past, rows)
      keys = Transpose(present)  scores = MatMul(x, keys)  shares = Softmax(scores)  y = MatMul(shares, present) }""",
    w=W,
)
SUBTRACT = parse("g (float[N, 2] a, float[N, 2] b) => (y) { y = Sub(a, b) }")
NONZERO = parse("g (int64[N] x) => (y) { y = NonZero(x) }")


def decode(x, past):
    present = np.concatenate([past, x @ W])
    shares = np.exp(x @ present.T)
    return shares / shares.sum(1, keepdims=True) @ present, present


def floats(*shape):
    return exg.tensor(shape, np.float32)


def trace(function, *types):
    """`function` gets `builder.call`, and then the arguments."""
    builder = exg.Builder()
    builder.graph(*types, name="main")(lambda *values: function(builder.call, *values))
    return builder.module()


def build(function, *types, target="interp"):
    return exg.compile(trace(function, *types), target, threads=1)


@pytest.fixture(params=["path", "proto", "module"])
def as_source(request, tmp_path):
    """Gives a model in each form that `call` takes."""

    def convert(model):
        onnx.save(model, tmp_path / "model.onnx")
        return {"path": tmp_path / "model.onnx", "proto": model}.get(request.param) or exg.onnx.import_model(model)

    return convert


@pytest.mark.parametrize("target", TARGETS)
def test_a_prompt_and_a_loop_with_a_growing_cache(as_source, target):
    model = as_source(DECODER)

    def generate(call, prompt, steps):
        y, cache = call(model, prompt, np.zeros((0, 16)))
        return ops.for_loop(0, steps, lambda _, carry: call(model, *carry), [y[-1, None], cache])

    program = build(generate, floats("n", 16), exg.tensor((), int), target=target)
    for length, steps in [(3, 4), (1, 0)]:
        y, cache = decode(normal(length, 16), np.zeros((0, 16), np.float32))
        for _ in range(steps):
            y, cache = decode(y[-1:], cache)
        agrees(program(normal(length, 16), steps), [y, cache])


@pytest.mark.parametrize("target", TARGETS)
def test_sizes_from_data_go_in_and_out_of_a_branch(as_source, target):
    model = as_source(NONZERO)

    def function(call, x):
        return ops.cond(x[0] > 0, lambda: call(model, x[x < 5])[0], lambda: -call(model, x)[0])

    program = build(function, exg.tensor(4, int), target=target)
    assert program([1, 7, 0, 2])[0].tolist() == [[0, 2]]
    assert program([0, 7, 0, 2])[0].tolist() == [[-1, -3]]


@pytest.mark.parametrize("target", TARGETS)
def test_fixed_sizes_and_inputs_by_name(as_source, target):
    model = as_source(SUBTRACT)
    program = build(lambda call, x: call(model, b=x, a=[[1, 2]]) + call(model, x, b=2 * x), floats(1, 2), target=target)
    agrees(program([[5, 7]]), np.float32([[[-4, -5]], [[-5, -7]]]))


def test_the_loop_appends_to_the_cache_in_place():
    def generate(call, y, steps):
        return ops.for_loop(0, steps, lambda _, carry: call(DECODER, *carry), [y, ops.zeros((0, 16), np.float32)])

    copies = build(generate, floats(1, 16), exg.tensor((), int), target="cpu").report["copies"]
    assert [copy for copy in copies if copy["loop_depth"] and copy["bytes"] > W[0].nbytes] == []


def test_results_have_the_sizes_of_the_caller():
    def function(call, x):
        y, present = call(DECODER, x[:1], x)
        assert (str(y.shape), str(present.shape)) == ("(min(n, 1), 16)", str((x.shape[0] + y.shape[0], 16)))
        assert call(DECODER, W[:2], W)[1].shape == (18, 16)

    trace(function, floats("n", 16))


def test_weights_are_stored_once(as_source):
    weights = normal(5000)
    model = as_source(with_weights("g (float[N, 1] x) => (y) { y = Mul(x, w) }", w=weights))
    module = trace(lambda call, x: call(model, x) + call(model, x[:2]) + call(model, [[1]]), floats("n", 1))
    assert weights.nbytes < len(module.bytecode()) < 1.5 * weights.nbytes


def test_a_file_is_read_once_and_traced_once_for_each_type(tmp_path):
    model = with_weights("g (float[N, 16] x) => (y) { y = MatMul(x, w) }", w=W)
    onnx.save(model, path := tmp_path / "layer.onnx", save_as_external_data=True, location="w.bin", size_threshold=0)

    def function(call, x):
        (y,) = call(path, x)
        (tmp_path / "w.bin").unlink()
        return call(str(path), *call(path, y))[0], call(path, x[:1])[0]

    module = trace(function, floats(2, 16))
    assert str(module).count("exg.graph private @layer.") == 2
    agrees(exg.compile(module, "interp")(W[:2]), [W[:2] @ W @ W @ W, W[:1] @ W])


def test_a_model_that_changes_between_calls(tmp_path):
    model, path = weighted(W[0]), tmp_path / "model.onnx"

    def function(call, x):
        for row in W[:2]:
            model.graph.initializer[0].raw_data = row.tobytes()
            model.doc_string += "The size of the file changes too."
            onnx.save(model, path)
            (x,) = call(path, *call(model, x))
        return x

    agrees(build(function, floats(16))(W[2]), [W[2] + 2 * W[0] + 2 * W[1]])


def test_small_constants_and_extents_give_shapes_and_attributes():
    model = parse(
        "g (float[?] x, int64[2] shape, int64[1] axes) => (y) { z = Reshape(x, shape)  y = ReduceSum(z, axes) }"
    )

    def function(call, x):
        n = x.shape[0]
        results = [call(model, ops.concatenate([x, x]), [2, n], [axis])[0] for axis in (0, 1)]
        assert [str(result.shape) for result in results] == ["(1, n)", "(2, 1)"]
        return results

    assert [result.tolist() for result in build(function, floats("n"))([1, 2, 3])] == [[[2, 4, 6]], [[6], [6]]]
    with pytest.raises(exg.CompileError, match=r"the input 'axes' determines a shape or attribute; give a NumPy array"):
        trace(lambda call, x, axes: call(model, x, [2, 2], axes), floats(4), exg.tensor(1, int))


def test_a_model_in_a_subgraph_and_in_two_entry_points(as_source):
    builder, model = exg.Builder(), as_source(SUBTRACT)
    negate = builder.subgraph(lambda x: builder.call(model, x, 2 * x))
    builder.graph(floats("n", 2), name="one")(negate)
    builder.graph(floats("n", 2), name="two")(lambda x: builder.call(model, x, *negate(x)))
    entries = exg.compile(builder.module(), "interp").entries
    assert [entries[name]([[1, 2]])[0].tolist() for name in ("one", "two")] == [[[-1, -2]], [[2, 4]]]


def test_calls_share_the_generator_of_a_model(as_source):
    noise = parse("g (float[N] x) => (y) { y = RandomUniformLike(x) }")
    builder, model = exg.Builder(), as_source(noise)
    builder.random(1)

    @builder.graph(floats(2))
    def main(x):
        def append(_, drawn):
            return ops.concatenate([drawn, *builder.call(model, drawn[:1])])

        return ops.for_loop(0, 2, append, x[:1])[1:], builder.call(model, x)[0]

    program = exg.compile(builder.module(), "interp")
    assert len(program.variables) == 2
    agrees([np.concatenate(program([0, 0]))], exg.compile(noise, "interp")([0] * 4))


def test_open_sizes_that_must_agree_are_left_to_the_call(as_source):
    model = as_source(SUBTRACT)
    program = build(lambda call, a, b: call(model, a, b), floats("n", 2), floats("m", "k"))
    assert program([[3, 4]], [[1, 1]])[0].tolist() == [[2, 3]]
    for shape in [(2, 2), (1, 1)]:
        with pytest.raises(ValueError, match=r"the input 'b' of .* must agree along axis"):
            program([[3, 4]], np.zeros(shape))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (lambda x: ([x], {}), TypeError, "takes 2 inputs, but got 1, and none for 'b'"),
        (lambda x: ([x] * 3, {}), TypeError, "takes 2 inputs, but got 3$"),
        (lambda x: ([x], {"c": x}), TypeError, "has no input 'c'; its inputs are 'a', 'b'"),
        (lambda x: ([x], {"a": x}), TypeError, "'a' of .* is given both by position and by name"),
        (lambda x: ([x, x.astype(int)], {}), TypeError, r"'b' of .* must be float32\[N, 2\], but is int64\[3, 2\]"),
        (lambda x: ([x, [x, x]], {}), TypeError, "'b' of .* must be one value, not a list of them"),
        (lambda x: ([x, "text"], {}), TypeError, "'b' of .* but has elements of"),
        (lambda x: ([x, [[1], [2, 3]]], {}), TypeError, "'b' of .* is no array"),
        (lambda x: ([x, x[0]], {}), ValueError, r"'b' of .* must be float32\[N, 2\], but is float32\[2\]"),
        (lambda x: ([x[:, :1], x], {}), ValueError, r"'a' of .* must be float32\[N, 2\], but is float32\[3, 1\]"),
        (lambda x: ([x, x[:1]], {}), ValueError, r"'b' of .* where N is 3, but is float32\[1, 2\]"),
        (lambda x: ([x, [[1, 2]]], {}), ValueError, r"'b' of .* where N is 3, but is float32\[1, 2\]"),
    ],
)
def test_wrong_arguments(as_source, arguments, error, message):
    def function(call, x):
        args, kwargs = arguments(x)
        call(as_source(SUBTRACT), *args, **kwargs)

    with pytest.raises(error, match=message):
        trace(function, floats(3, 2))


@pytest.mark.parametrize(
    ("model", "error", "message"),
    [
        (b"bytes", TypeError, "model must be the path of an ONNX file"),
        ("missing.onnx", FileNotFoundError, "missing.onnx"),
        (parse("g (float[N] x) => (y) { y = my.Odd(x) }"), exg.CompileError, "my.Odd 'y': the operator is not"),
        (parse("g (float[N] x) => (y) { y = Squeeze(x) }"), exg.CompileError, "'n' must be fixed for Squeeze 'y'"),
    ],
    ids=["type", "file", "operator", "open size"],
)
def test_wrong_models(model, error, message):
    with pytest.raises(error, match=message):
        trace(lambda call, x: call(model, x), floats("n"))


COUNTER = """
  ml_program.global private mutable @total(dense<0> : tensor<2xi32>) : tensor<2xi32>
  func.func private @add(%a: tensor<2xi32>, %b: tensor<2xi32>) -> tensor<2xi32> {
    %sum = arith.addi %a, %b : tensor<2xi32>
    return %sum : tensor<2xi32>
  }
  func.func @count(%x: tensor<2xi32>) -> tensor<2xi32> {
    %old = ml_program.global_load @total : tensor<2xi32>
    %new = func.call @add(%old, %x) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
    ml_program.global_store @total = %new : tensor<2xi32>
    return %new : tensor<2xi32>
  }"""


@pytest.mark.parametrize("target", TARGETS)
def test_modules_of_other_dialects_keep_their_own_symbols(target):
    builder, (first, second) = exg.Builder(), (exg.Module.parse(COUNTER) for _ in range(2))
    text = str(first)
    builder.variable("total", 0)
    builder.graph(exg.tensor(2, np.int32), name="add")(
        lambda x: builder.call(first, x) + builder.call(first, x) + builder.call(second, x)
    )
    program = exg.compile(builder.module(), target, threads=1)
    assert [result.tolist() for result in program([1, 2])] == [[1, 2], [2, 4], [1, 2]]
    assert {"module.0.total", "module.1.0.total"} <= set(program.variables)
    assert str(first) == text


def test_built_modules_nest_and_keep_their_own_weights():
    inner = trace(lambda call, x: x.astype(np.float32) @ W, exg.tensor(16, np.uint8))
    middle = trace(lambda call, x: (call(inner, x)[0] @ W.T, x // 2), exg.tensor(16, np.uint8))

    def function(call, x):
        y, half = call(middle, x)
        return y @ (W + 1), half

    module, x = trace(function, exg.tensor(16, np.uint8)), np.arange(200, 216, dtype=np.uint8)
    for source in (module, module.bytecode(), str(module)):
        agrees(exg.compile(source, "interp")(x), [x @ W @ W.T @ (W + 1), x // 2])


def test_a_module_with_unsigned_types():
    same = exg.Module.parse("func.func @main(%x: tensor<2xui8>) -> tensor<2xui8> { return %x : tensor<2xui8> }")
    agrees(build(lambda call, x: call(same, x)[0] // 2, exg.tensor(2, np.uint8))([2, 200]), [np.uint8([1, 100])])


def test_a_module_whose_later_entry_point_calls_another():
    builder, inner = exg.Builder(), trace(lambda _, x: -x, floats())
    builder.graph(floats(), name="main")(lambda x: x + 1)
    builder.graph(floats(), name="other")(lambda x: builder.call(inner, x))
    program = build(lambda call, x: call(builder.module(), x), floats())
    assert (list(program.entries), program(2)) == (["main"], [3])


def test_a_module_of_scalars_is_refused():
    with pytest.raises(exg.CompileError, match="must take and give tensors"):
        trace(lambda call: call(exg.Module.parse("func.func @main(%x: f32) -> f32 { return %x : f32 }"), 1))


def test_a_module_needs_a_default_entry_point():
    builder = exg.Builder()
    for name in "ab":
        builder.graph(name=name)(lambda: 1)
    with pytest.raises(ValueError, match=r"the entry point 'main', or only one, not \['a', 'b'\]"):
        trace(lambda call: call(builder.module()))


def test_a_call_outside_a_graph():
    with pytest.raises(ValueError, match="no graph is being traced"):
        exg.Builder().call(NONZERO, [1])
