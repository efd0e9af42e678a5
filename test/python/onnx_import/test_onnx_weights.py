"""Weights are read from their place in the file, and held once."""

import os
import subprocess
import sys
from pathlib import Path

import exg
import numpy as np
import onnx
import pytest
from onnx_text import normal, parse, weighted, with_weights

# Large enough for pages of their own.
WEIGHTS = normal(1 << 15)

# Prints by how many bytes an import raises the peak. A small one comes first, to load all code.
MEASURE = r"""
import re, sys, exg
def status(key):
    return 1024 * int(re.search(key + r":\s*(\d+)", open("/proc/self/status").read())[1])
exg.onnx.import_model(sys.argv[1])
before = status("VmRSS")
exg.onnx.import_model(sys.argv[2])
print(status("VmHWM") - before)
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


def run(model, *inputs):
    return exg.compile(model, "interp")(*inputs)


def test_weights_in_every_place_and_form(path):
    model = with_weights(
        """g (bool c) => (a, b, d, e, f, g, w) {
          a = Constant<value = float {0}>()
          b = If(c) <then_branch = t () => (y) { y = Identity(inner) }, else_branch = e () => (y) { y = Neg(w) }>
          d = my.F(c)  e = Identity(floats)  f = Identity(doubles)  g = Identity(ints) }
        <domain: "my", opset_import: ["" : 20]> F (c) => (y) { y = Constant<value = float {0}>() }""",
        w=WEIGHTS,
    )
    expected = [WEIGHTS + 1, WEIGHTS + 2, WEIGHTS + 3, WEIGHTS + 4, np.arange(999.0), np.arange(9999), WEIGHTS]
    model.graph.node[0].attribute[0].t.CopyFrom(onnx.numpy_helper.from_array(expected[0]))
    model.graph.node[1].attribute[0].g.initializer.append(onnx.numpy_helper.from_array(expected[1], "inner"))
    model.functions[0].node[0].attribute[0].t.CopyFrom(onnx.numpy_helper.from_array(expected[2]))
    for name, array in zip(["floats", "doubles", "ints"], expected[3:], strict=False):
        code = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
        model.graph.initializer.append(onnx.helper.make_tensor(name, code, array.shape, array))
    model.doc_string = "long, but no message " * 999
    onnx.save(model, path)
    for result, wanted in zip(run(path, True), expected, strict=True):
        np.testing.assert_array_equal(result, wanted, strict=True)


def test_packed_weights(path):
    model = with_weights("g () => (y) { y = DequantizeLinear(w, scale) }", 21, scale=np.float32(2))
    packed = np.arange(1 << 12, dtype=np.uint8)
    model.graph.initializer.add(name="w", data_type=onnx.TensorProto.UINT4, dims=[8191], raw_data=packed.tobytes())
    onnx.save(model, path)
    assert run(path)[0].tolist() == (2 * np.stack([packed & 15, packed >> 4], 1)).ravel()[:-1].tolist()


@pytest.mark.parametrize("is_external", [False, True])
def test_a_module_does_not_depend_on_the_files(path, is_external):
    onnx.save(weighted(WEIGHTS), path, save_as_external_data=is_external)
    module = exg.onnx.import_model(path)
    for file in path.parent.iterdir():
        file.write_bytes(bytes(file.stat().st_size))
    np.testing.assert_array_equal(run(module, WEIGHTS)[0], 2 * WEIGHTS)


def test_a_program_that_compiles_later_keeps_the_inline_weights(path):
    onnx.save(with_weights("g (float[N, M] x) => (y) { z = Squeeze(x)  y = Add(z, w) }", w=WEIGHTS), path)
    program = exg.compile(path, "interp")
    assert "on demand" in repr(program)
    path.unlink()
    np.testing.assert_array_equal(program(WEIGHTS[None])[0], 2 * WEIGHTS)


def test_a_model_from_a_pipe():
    reader, writer = os.pipe()
    os.write(writer, weighted(WEIGHTS[:2000]).SerializeToString())
    os.close(writer)
    module = exg.onnx.import_model(f"/dev/fd/{reader}")
    os.close(reader)
    np.testing.assert_array_equal(run(module, WEIGHTS[:2000])[0], 2 * WEIGHTS[:2000])


def test_truncations_around_large_weights_are_reported(path):
    contents = weighted(WEIGHTS).SerializeToString()
    # The last bytes import a domain that the model does not use.
    for size in [5000, *range(len(contents) - 90, len(contents) - 8)]:
        path.write_bytes(contents[:size])
        with pytest.raises(exg.CompileError, match="truncated"):
            exg.onnx.import_model(path)


@pytest.mark.parametrize("contents", [b"<html>" * 999, b"\xff" * 9999, bytes(9999)], ids=["text", "ones", "zeros"])
def test_a_large_file_of_another_kind(path, contents):
    path.write_bytes(contents)
    with pytest.raises(exg.CompileError, match="another kind of file"):
        exg.onnx.import_model(path)


@pytest.mark.parametrize(
    "fields",
    [
        {"data_type": onnx.TensorProto.FLOAT, "raw_data": bytes(7996)},
        {"data_type": onnx.TensorProto.FLOAT, "raw_data": bytes(8001)},
        {"data_type": onnx.TensorProto.INT32, "float_data": range(2000)},
    ],
    ids=["short", "long", "other field"],
)
def test_large_data_that_does_not_match(path, fields):
    model = parse("g () => (y) { y = Neg(w) }")
    model.graph.initializer.add(name="w", dims=[2000], **fields)
    onnx.save(model, path)
    with pytest.raises(exg.CompileError, match=r"'w'.*does not match its type"):
        exg.onnx.import_model(path)


def test_weights_are_shared_only_if_all_their_bits_are_equal():
    weights = {name: np.zeros(9999, np.float32) for name in "abcde"}
    weights["a"][1], weights["b"][2], weights["c"][2], weights["d"][2], weights["e"][1] = 1, 1, -0.0, 1, 1
    module = exg.onnx.import_model(with_weights("g () => (a, b, c, d, e) {}", **weights))
    assert [result.tobytes() for result in run(module)] == [array.tobytes() for array in weights.values()]
    assert len(module.bytecode()) < 3.5 * weights["a"].nbytes


@pytest.mark.parametrize(("is_external", "transposes"), [(False, 0), (True, 1)])
def test_an_import_holds_the_weights_once(path, is_external, transposes):
    weights = {f"w{number}": normal(720, 720) + number for number in range(32)}
    nodes = "  ".join(f"x{number + 1} = Gemm<transB = {transposes}>(x{number}, w{number})" for number in range(32))
    model = with_weights(f"g (float[1, 720] x0) => (x32) {{ {nodes} }}", **weights)
    onnx.save(model, path, save_as_external_data=is_external)
    onnx.save(weighted(WEIGHTS), small := path.with_name("small.onnx"))
    command = [sys.executable, "-c", MEASURE, small, path]
    peak = int(subprocess.check_output(command, cwd=Path(exg.__file__).parents[1]))
    assert peak < 1.25 * sum(array.nbytes for array in weights.values())
