"""Models and files that cannot be imported, and the names in messages."""

import subprocess
import sys
from pathlib import Path

import exg
import numpy as np
import onnx
import pytest
from onnx_text import build, parse, refusal, weighted, with_weights

WEIGHTS = np.arange(100, dtype=np.float32)


def test_one_message_lists_all_problems():
    message = refusal("""g (float[2] x, int64 n, bool c) => (a, b, grown, rows) <int64 three = {3}> {
      [first] u = my.Unknown(x)
      [second] a = TfIdfVectorizer(u)
      [branch] b = If(c) <
        then_branch = t () => (p) { [inner] p = my.Other(x) }, else_branch = e () => (q) { [typo] q = Neg(z) }>
      [growing] grown = Loop(three, "", x) <body = l (i, go, v) => (go, w) { w = ReduceSum<keepdims = 0>(v) }>
      [endless] rows = Loop("", "") <body = m (i, go) => (go, row) { row = Neg(x) }>
    }""")
    for part in ("my.Unknown 'first'", "Vectorizer 'second'", "my.Other 'inner'", "Neg 'typo'", "'endless': without"):
        assert message.count(part) == 1
    assert "Loop 'growing'" in message
    assert "'v' changes from float32[2] to float32[]" in message


@pytest.mark.parametrize("size", ["2", "N"])
def test_refusals_are_grouped(size):
    layers = " ".join(f"a{i} = my.Attend(x{i})  x{i + 1} = my.Normalize(a{i})" for i in range(200))
    assert refusal(f"g (float[{size}] x0) => (x200) {{ {layers} }}").splitlines()[1:] == [
        "  my.Attend 'a0', 'a1', 'a2', ... (200 in all): the operator is not supported",
        "  my.Normalize 'x1', 'x2', 'x3', ... (200 in all): the operator is not supported",
    ]


def test_causes_that_differ_only_in_particulars_are_grouped():
    nodes = " ".join(f"y{i} = Neg(typo{i})" for i in range(9))
    assert refusal(f"g () => ({', '.join(f'y{i}' for i in range(9))}) {{ {nodes} }}").splitlines()[1:] == [
        "  Neg 'y0', 'y1', 'y2', ... (9 in all): for the first, no input, initializer or node gives the value 'typo0'"
    ]


def test_sizes_that_must_be_fixed_are_counted():
    inputs = ", ".join(f"N{i}" for i in range(9))
    with pytest.raises(exg.CompileError, match=r"'N2', \.\.\. \(9 in all\) must be fixed for Unsqueeze 'y'$"):
        exg.onnx.import_model(parse(f"g (float[{inputs}] x) => (y) {{ s = Shape(x)  y = Unsqueeze(x, s) }}"))


def test_open_shapes_do_not_put_off_a_refusal():
    assert "my.Unknown 'y'" in refusal("g (float[N] x) => (y) { y = my.Unknown(x) }")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("g (string[1] x) => (y) { y = Identity(x) }", "input 'x': the element type string"),
        ("g (float[2] a, float[3] b) => (y) { y = Add(a, b) }", "Add 'y': the shapes (2,) and (3,)"),
        ("g (float[2] a, double[2] b) => (y) { y = Add(a, b) }", "float32 and float64"),
        ("g (float[2] a) => (y) { y = Relu<alpha = 1.0>(a) }", "no attribute 'alpha'"),
        ("g (float[0] a) => (y) { n = Size(a)  y = Div(n, n) }", "Div 'y': an integer division is by zero"),
        ("g (float[2] a) => (y) { y = Add(a) }", "does not take 1 inputs"),
        ("g (float a) => (y) { b = Add(a, c)  c = Neg(b)  y = Neg(c) }", "a cycle of the nodes 'b', 'c'"),
        ("g (float a) => (y) { y = Add(a, y) }", "a cycle of the nodes 'y'"),
        ("g (float a) => (y) { y = Neg(a)  y = Abs(a) }", "several are called 'y'"),
        ("g (float a) => (y) { b = Neg(a) }", "graph 'g': no input, initializer or node gives the value 'y'"),
    ],
)
def test_invalid_models(text, message):
    assert message in refusal(text)


def test_run_time_error_names_the_node():
    with pytest.raises(exg.UnpredictableError, match="embed/lookup"):
        build('g (float[3] x, int64[2] i) => (y) { ["embed/lookup"] y = Gather(x, i) }')([1, 2, 3], [0, 3])


def test_every_truncation_is_reported(tmp_path):
    contents, path = weighted(WEIGHTS[:2]).SerializeToString(), tmp_path / "model.onnx"
    # The last bytes import a domain that the model does not use.
    for size in range(len(contents) - 8):
        path.write_bytes(contents[:size])
        with pytest.raises(exg.CompileError, match="truncated"):
            exg.compile(path)


def test_another_kind_of_file(tmp_path):
    (tmp_path / "model.onnx").write_text("<html>Not found</html>\n")
    with pytest.raises(exg.CompileError, match="another kind of file"):
        exg.compile(tmp_path / "model.onnx")


def test_short_initializer():
    model = weighted(WEIGHTS)
    model.graph.initializer[0].raw_data = bytes(12)
    with pytest.raises(exg.CompileError, match=r"'w'.*does not match its type"):
        exg.compile(model)


@pytest.fixture
def external(tmp_path):
    """The path of a model whose weights are in w.bin beside it."""
    (tmp_path / "folder").mkdir()
    path = tmp_path / "folder" / "model.onnx"
    onnx.save(weighted(WEIGHTS), path, save_as_external_data=True, location="w.bin", size_threshold=0)
    return path


def test_external_data(external):
    assert exg.compile(external, threads=1)(WEIGHTS)[0].tolist() == (2 * WEIGHTS).tolist()
    with pytest.raises(exg.CompileError, match="is not loaded"):
        exg.compile(onnx.load(external, load_external_data=False))


def test_short_and_missing_external_data(external):
    external.with_name("w.bin").write_bytes(bytes(399))
    with pytest.raises(exg.CompileError, match=r"'w\.bin' is too short"):
        exg.compile(external)
    external.with_name("w.bin").unlink()
    with pytest.raises(exg.CompileError, match=r"'w\.bin' is missing"):
        exg.compile(external)


@pytest.mark.parametrize("way", ["relative", "absolute", "link"])
def test_external_data_stays_in_the_folder(external, tmp_path, way):
    outside = external.with_name("w.bin").rename(tmp_path / "w.bin")
    external.with_name("link").symlink_to(outside)
    model = onnx.load(external, load_external_data=False)
    model.graph.initializer[0].external_data[0].value = {"relative": "../w.bin", "absolute": str(outside)}.get(way, way)
    external.write_bytes(model.SerializeToString())
    with pytest.raises(exg.CompileError, match="outside the model's folder"):
        exg.compile(external)


@pytest.fixture
def cached(external, tmp_path):
    """The same as links into a folder of blobs, as in Hugging Face's cache."""
    (tmp_path / "blobs").mkdir()
    for number, path in enumerate([external, external.with_name("w.bin")]):
        path.rename(tmp_path / "blobs" / str(number))
        path.symlink_to(f"../blobs/{number}")
    return external


def test_external_data_in_a_download_cache(cached):
    assert exg.compile(cached, threads=1)(WEIGHTS)[0].tolist() == (2 * WEIGHTS).tolist()


def test_a_cached_model_cannot_name_other_blobs(cached):
    model = onnx.load(cached, load_external_data=False)
    model.graph.initializer[0].external_data[0].value = "../blobs/1"
    cached.write_bytes(model.SerializeToString())
    with pytest.raises(exg.CompileError, match="outside the model's folder"):
        exg.compile(cached)


def test_a_link_out_of_the_cache_is_refused(cached, tmp_path):
    blob = tmp_path / "blobs" / "1"
    blob.symlink_to(blob.rename(tmp_path / "private"))
    with pytest.raises(exg.CompileError, match="outside the model's folder"):
        exg.compile(cached)


def test_external_data_that_changes_before_the_first_call(tmp_path):
    model = with_weights("g (float[N, 100] x) => (y) { z = Squeeze(x)  y = Add(z, w) }", w=WEIGHTS)
    onnx.save(model, tmp_path / "model.onnx", save_as_external_data=True, location="w.bin", size_threshold=0)
    program = exg.compile(tmp_path / "model.onnx")
    (tmp_path / "new.bin").write_bytes((-WEIGHTS).tobytes())
    (tmp_path / "new.bin").replace(tmp_path / "w.bin")
    with pytest.raises(exg.CompileError, match=r"'w\.bin' has changed"):
        program(WEIGHTS[None])


@pytest.mark.parametrize(("opset", "message"), [(6, "Add 'y': versions before"), (999, "has opset 999")])
def test_opset_out_of_range(opset, message):
    with pytest.raises(exg.CompileError, match=message):
        exg.compile(parse("g (float x) => (y) { y = Add(x, x) }", opset))


def test_onnx_is_optional():
    script = "import sys, exg; assert 'onnx' not in sys.modules; sys.modules['onnx'] = None; exg.compile('m.onnx')"
    folder = Path(exg.__file__).parents[1]
    result = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True)
    assert "pip install onnx" in result.stderr


def nested_functions(depth, calls, leaf):
    head = '<domain: "my", opset_import: ["" : 20, "my" : 1]>'
    bodies = ["y = my.F{0}(x)", "t = my.F{0}(x) y = my.F{0}(t)"]
    functions = [f"{head} F{k} (x) => (y) {{ {bodies[calls - 1].format(k + 1)} }}" for k in range(depth)]
    return "\n".join([*functions, f"{head} F{depth} (x) => (y) {{ y = {leaf}(x) }}"])


def test_functions_that_double_60_times_are_checked_once_each():
    text = "g (float[N] x) => (y) { y = my.F0(x) }\n" + nested_functions(60, 2, "my.Unknown")
    assert refusal(text).count("my.Unknown 'F60/y'") == 1


def test_functions_that_nest_too_deep():
    model = "g (float[2] x) => (y) { y = my.F0(x) }\n" + nested_functions(2000, 1, "Neg")
    assert "recursion depth exceeded" in refusal(model)


def test_an_unknown_mode_is_not_guessed():
    text = 'g (float[1, 4, 1, 1] x) => (y) { y = DepthToSpace<blocksize = 2, mode = "dcr">(x) }'
    assert "there is no mode 'dcr'" in refusal(text)
