"""What cannot stay open is specialized, and no more than that."""

import copy
import gc
import pickle
import weakref

import exg
import numpy as np
import onnx
import pytest
from onnx_text import build, parse

UNSQUEEZE = "g (float[N] x, int64[2] s) => (y) { y = Unsqueeze(x, s) }"
DETERMINANTS = "g (float[B, N, N] x) => (y) { y = Det(x) }"


def count_variants(program, calls):
    reports = []
    for inputs, expected in calls:
        np.testing.assert_allclose(program(*inputs)[0], expected, rtol=1e-5)
        assert program(*inputs)[0].shape == np.shape(expected)
        reports.append(program.report)
    return len(set(map(id, reports)))


def determinants(batch, size):
    return [np.broadcast_to(2 * np.eye(size), (batch, size, size))], [2.0**size] * batch


def test_a_value_is_specialized_and_sizes_stay_open():
    program = build(UNSQUEEZE, target="interp")
    calls = [([np.arange(n), s], np.expand_dims(np.arange(n), s)) for n in (6, 12, 0) for s in ([0, 1], [-1, 0])]
    assert count_variants(program, calls) == 2
    assert "the value of the input 's' must be fixed" in repr(program)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda program: pickle.loads(pickle.dumps(program))])
def test_a_duplicate_goes_on_compiling(duplicate, tmp_path):
    onnx.save(parse(UNSQUEEZE), tmp_path / "model.onnx")
    original = duplicate(exg.compile(tmp_path / "model.onnx"))
    assert original([1, 2], [0, 1])[0].shape == (1, 1, 2)
    program = duplicate(original)
    assert program.outputs == original.outputs
    assert program(s=[1, 2], x=[1, 2])["y"].shape == (2, 1, 1)
    assert program.outputs != original.outputs


def test_one_variant_is_not_saved_for_all(tmp_path):
    program = build(UNSQUEEZE)
    program([1, 2], [0, 1], out=(buffer := np.empty((1, 1, 2), np.float32)))
    assert buffer.tolist() == [[[1, 2]]]
    with pytest.raises(exg.Error, match="the value of the input 's' must be fixed"):
        program.save(tmp_path / "program.exg")


def test_an_operator_fixes_only_the_dimensions_that_it_needs():
    program = build(DETERMINANTS, target="interp")
    assert repr(program).endswith("compiled on demand: the size of 'N' must be fixed for Det 'y'>")
    with pytest.raises(ValueError, match="until its first call: the size of 'N'"):
        _ = program.report
    assert count_variants(program, [determinants(batch, size) for batch in (3, 1, 0) for size in (2, 3)]) == 2
    assert program.inputs[0].shape == ("B", 3, 3)
    with pytest.raises(ValueError, match="'N' is 2, but 3"):
        program(np.ones((1, 2, 3)))
    assert type(build(DETERMINANTS, target="interp", shapes={"N": 2})) is exg.Program


def test_a_module_needs_the_sizes():
    with pytest.raises(exg.CompileError, match="the size of 'N' must be fixed for Det 'y'"):
        exg.onnx.import_model(parse(DETERMINANTS))


def test_a_bound_may_name_a_dimension_that_is_fixed():
    program = build(DETERMINANTS, bounds={"B": 4, "N": 3})
    assert count_variants(program, [determinants(4, 2), determinants(1, 2)]) == 1
    with pytest.raises(ValueError, match="B"):
        program(*determinants(5, 2)[0])


SQUEEZES = {
    "all axes": "y = Squeeze(x)",
    "if": """n = Shape<end = 1>(x)  c = Equal(n, one)
      y = If(c) <then_branch = a () => (p) { p = Squeeze(x, first) }, else_branch = b () => (q) { q = Identity(x) }>""",
}


@pytest.mark.parametrize("way", SQUEEZES)
def test_all_sizes_above_1_share_a_rank(way):
    text = f"g (float[N, 2] x) => (y) <int64[1] one = {{1}}, int64[1] first = {{0}}> {{ {SQUEEZES[way]} }}"
    calls = [([np.ones((n, 2))], np.ones((n, 2)).squeeze()) for n in (4, 1, 2, 9, 0, 30)]
    assert count_variants(build(text, target="interp"), calls) == 3


def test_a_branch_that_a_size_rules_out_refuses_no_call():
    text = """g (float[N] x) => (y) <int64 two = {2}> { n = Size(x)  c = Greater(n, two)
      y = If(c) <then_branch = a () => (p) { p = Gather(x, two) },
                 else_branch = b () => (q) { q = ReduceSum<keepdims = 0>(x) }> }"""
    program = build(text, target="interp")
    assert [program(x)[0] for x in ([1, 2], [1, 2, 7], [])] == [3, 7, 0]


def test_an_input_without_a_shape_fixes_only_its_rank():
    model = parse("g (float x) => (y) { y = Neg(x) }")
    model.graph.input[0].CopyFrom(onnx.helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, None))
    calls = [([np.ones(shape)], -np.ones(shape)) for shape in [(2,), (2, 3), (5,), (1, 0)]]
    assert count_variants(exg.compile(model, "interp"), calls) == 2


def test_only_the_latest_variants_are_kept():
    program, entries = build(DETERMINANTS, target="interp"), {}
    for size in (1, 2, 3, 4, 1, 5, 6):
        program(*determinants(1, size)[0])
        entries.setdefault(size, weakref.ref(program.entries["main"]))
    gc.collect()
    assert [size for size, entry in entries.items() if entry()] == [1, 4, 5, 6]


def test_a_size_from_an_input_is_specialized_if_a_later_node_needs_it_fixed():
    program = build("g (float[6] x, int64[2] s) => (y) { t = Reshape(x, s)  y = Squeeze(t) }", target="interp")
    calls = [([np.arange(6), s], np.arange(6).reshape(s).squeeze()) for s in ([1, 6], [2, 3], [1, 6])]
    assert count_variants(program, calls) == 2


def test_a_later_change_to_the_model_is_not_seen():
    model = parse(UNSQUEEZE)
    program = exg.compile(model, threads=1)
    model.graph.node[0].op_type = "Expand"
    assert program([1, 2], [2, 1])[0].tolist() == [[[1]], [[2]]]
