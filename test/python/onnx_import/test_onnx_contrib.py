"""The operators of ONNX Runtime's own domain. tools/conformance/contrib_operators.py compares them with that itself."""

import re

import contrib_cases
import contrib_reference
import exg
import numpy as np
import pytest
import quantized_cases
from contrib_cases import Call, draw
from exg.onnx._contrib import SCHEMAS
from onnx_text import TARGETS, agrees, build

SEEDS = {"GroupQueryAttention": 60, "MultiHeadAttention": 30, "Attention": 15, "RotaryEmbedding": 10}


def compile_once(call, target="interp"):
    program = exg.compile(call.model(), target, threads=1)
    assert type(program) is exg.Program, program
    return program


def check(calls, target="interp"):
    program = compile_once(calls[0], target)
    for call in calls:
        with np.errstate(over="ignore"):
            expected = contrib_reference.evaluate(call)
        assert call.error(program(*call.feeds().values()), expected) <= call.tolerance, call


def decoder_step(ends, length, past, total, dtype=np.float32, **attributes):
    """Returns a call of a GroupQueryAttention as language models have it."""
    call = Call("GroupQueryAttention", 0, total, dtype, {"num_heads": 4, "kv_num_heads": 2, "do_rotary": 1})
    call.attributes |= attributes
    call.sizes = {"batch": len(ends), "length": length, "past": past, "total": total}
    call.floats(0, "batch", "length", 64)
    for position in (3, 4):
        call.floats(position, "batch", 2, "past", 8)
    call.give(5, (np.array(ends) - 1).astype(np.int32), "batch")
    call.give(6, np.int32(total))
    for position in (7, 8):
        call.floats(position, 10, 4)
    call.outputs = dict.fromkeys(range(3), True)
    return call


def test_every_operator_has_cases():
    quantized = re.findall(r"com\.microsoft\.(\w+)", " ".join(make().nodes for make in quantized_cases.CASES.values()))
    assert {name for _, name in SCHEMAS} == {*contrib_cases.OPERATORS, *quantized}


@pytest.mark.parametrize("op_type", contrib_cases.OPERATORS)
def test_variants_agree_with_numpy(op_type):
    for seed in range(SEEDS.get(op_type, 6)):
        check(draw(op_type, seed))


@pytest.mark.parametrize("target", ["cpu", "gpu-sim"])
@pytest.mark.parametrize("op_type", ["Attention", "GroupQueryAttention", "MultiHeadAttention"])
def test_attention_compiles(op_type, target):
    check(draw(op_type, 3 if target == "cpu" else 4), target)


@pytest.mark.parametrize("target", TARGETS)
def test_one_program_takes_a_prompt_and_then_tokens(target):
    padded_prompt, growing, in_place = ([5, 2], 5, 0, 5), ([6, 3], 1, 5, 6), ([7, 4, 2], 2, 9, 7)
    check([decoder_step(*step) for step in (padded_prompt, growing, in_place)], target)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("batch", [1, 2])
def test_the_cache_may_be_state(target, batch):
    state, model = {"x3": "y1", "x4": "y2"}, decoder_step([1], 1, 0, 1).model()
    program = exg.compile(model, target, threads=1, shapes={"batch": batch}, state=state, bounds={"past": 8})
    caches = [np.zeros((batch, 2, 0, 8), np.float32)] * 2
    for ends, length in ([4, 2], 4), ([5, 3], 1), ([7, 5], 2):
        call = decoder_step(ends[:batch], length, 0, ends[0])
        call.inputs[3], call.inputs[4] = caches
        y, *caches = contrib_reference.evaluate(call)
        results = program(*(array for name, array in call.feeds().items() if name not in state))
        agrees([*results, *(program.variables[name] for name in state)], [y, *caches])


@pytest.mark.parametrize("softcap", [0.0, 2.0])
def test_a_query_whose_bias_hides_every_key_gives_zero(softcap):
    call = decoder_step([3], 3, 0, 3, softcap=softcap)
    call.give(10, np.array([[[[-np.inf, 0, 0]] * 3]], np.float32), 1, 1, "length", "total")
    check([call])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("has_bias", [False, True])
def test_padding_need_not_be_finite(target, has_bias):
    call = decoder_step([7, 3, 4], 1, 9, 7)
    if has_bias:
        call.floats(10, 1, 1, "length", "total")
    expected = contrib_reference.evaluate(call)
    for position in (3, 4):
        call.inputs[position][1, :, 3:7], call.inputs[position][2, :, 5] = np.nan, -np.inf
    agrees(compile_once(call, target)(*call.feeds().values())[:1], expected[:1])


@pytest.mark.parametrize("target", TARGETS)
def test_the_padding_of_a_single_sequence_need_not_be_finite(target):
    call = decoder_step([3], 1, 9, 7)
    expected = contrib_reference.evaluate(call)
    for position in (3, 4):
        call.inputs[position][:, :, 3:] = np.nan
    program = exg.compile(call.model(), target, threads=1, shapes={"batch": 1})
    agrees(program(*call.feeds().values())[:1], expected[:1])


def test_a_narrow_cache_is_not_widened():
    text = str(exg.onnx.import_model(decoder_step([1], 1, 0, 1, np.float16).model()))
    assert "x2x?x8xf16>" in text
    assert "x2x?x8xf32>" not in text


@pytest.mark.parametrize("target", ["interp", "cpu"])
def test_lengths_out_of_range_fail(target):
    program = compile_once(decoder_step([1], 1, 0, 1), target)
    for step, message in [
        (([0], 1, 3, 4), "seqlens_k"),
        (([4, 5], 1, 3, 4), "seqlens_k"),
        (([1], 2, 3, 5), "seqlens_k"),
        (([2**31], 1, 3, 4), "seqlens_k"),
        (([2], 3, 3, 2), "total_sequence_length is 2"),
        (([5], 1, 3, 5), "5"),
        (([11], 1, 10, 11), "outside cos_cache"),
    ]:
        with pytest.raises(exg.UnpredictableError, match=message):
            program(*decoder_step(*step).feeds().values())


@pytest.mark.parametrize("position", [-1, 16])
def test_a_position_outside_the_tables_fails(position):
    call = draw("RotaryEmbedding", 0)[0]
    call.inputs[1][...] = position
    with pytest.raises(exg.UnpredictableError, match="outside cos_cache"):
        compile_once(call)(*call.feeds().values())


@pytest.mark.parametrize(
    ("op_type", "attributes", "inputs", "message"),
    [
        ("GroupQueryAttention", {"k_quant_type": "PER_TENSOR"}, {}, "k_quant_type = 'PER_TENSOR' is not supported"),
        ("GroupQueryAttention", {"sliding_window_cache": 1}, {}, "sliding_window_cache = 1 is not supported"),
        ("GroupQueryAttention", {"local_window_size": 0}, {}, "must be -1 or at least 1"),
        ("GroupQueryAttention", {"kv_num_heads": 7}, {}, "cannot share 7 heads"),
        ("GroupQueryAttention", {"kv_num_heads": 0}, {}, "kv_num_heads must be at least 1"),
        ("GroupQueryAttention", {"later": 1}, {}, "has no attribute 'later'"),
        ("GroupQueryAttention", {}, dict.fromkeys((3, 4), np.int8([1])), "a quantized cache of int8"),
        ("GroupQueryAttention", {}, {14: np.float32([1])}, "'q_norm_weight' is not supported"),
        ("GroupQueryAttention", {}, {17: np.float32([1])}, "does not take 18 inputs"),
        ("GroupQueryAttention", {}, {11: np.ones(7, np.float32)}, "'head_sink' must have the shape"),
        ("MultiHeadAttention", {}, {9: np.int32([0])}, "'cache_indirection' is not supported"),
        ("MultiHeadAttention", {}, {0: np.ones((1, 1, 1, 3, 8), np.float32)}, "packed"),
        ("Attention", {"do_rotary": 1}, {}, "do_rotary = 1 is not supported"),
        ("Attention", {"qkv_hidden_sizes": [1, 2, 3]}, {}, "cannot split"),
        ("Attention", {}, {3: np.ones((1, 1, 2, 2), np.int32)}, "a mask of rank 4"),
        ("RotaryEmbedding", {"is_packed_batching": 1}, {}, "is_packed_batching = 1 is not supported"),
        ("RotaryEmbedding", {}, {1: np.float32([0])}, "'position_ids' cannot have the element type float32"),
    ],
)
def test_refusals_name_their_cause(op_type, attributes, inputs, message):
    call = draw(op_type, 0)[0]
    call.attributes |= attributes
    for position, array in inputs.items():
        call.give(position, array, *array.shape)
    with pytest.raises(exg.CompileError, match=f"com.microsoft.{op_type} 'y0': .*{message}"):
        exg.onnx.import_model(call.model())


def test_operators_need_no_opset_that_has_them():
    text = "g (float[2] x, float[2] w) => (y) { n = LayerNormalization(x, w)  y = com.microsoft.Gelu(n) }"
    results = build(text, 11, target="interp")(np.float32([1, 3]), np.float32([1, 2]))
    agrees(results, [np.float32(y) for y in contrib_reference.gelu(np.array([-1.0, 2.0]))])
