"""Models and arrays as people have them. Each gives the clean file's result, or a message that names the cause."""

import subprocess

import numpy as np
import pytest
from support.runner import ERROR, TIMEOUT_SECONDS, TOOLS, transform

X = np.arange(6, dtype=np.float32).reshape(2, 3)
MODEL = """// Größe: 2×3
func.func private @square(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = arith.mulf %x, %x : tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = call @square(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
"""  # noqa: RUF001


def identity(shape, element):
    t = f"tensor<{''.join(f'{n}x' for n in shape)}{element}>"
    return f"func.func @main(%x: {t}) -> {t} {{ return %x : {t} }}"


def run_tool(name, *arguments, **options):
    return subprocess.run(
        [TOOLS / name, *arguments], capture_output=True, timeout=TIMEOUT_SECONDS, check=False, **options
    )


# Arrays


@pytest.mark.parametrize(
    ("element", "shape", "byte_order", "order", "version"),
    [
        *(("f32", (2, 3, 7), "<", "C", version) for version in (1, 2, 3)),
        *((element, (2, 3, 7), "<", "F", 1) for element in ("f32", "i8", "i1")),
        *((element, (2, 3, 7), ">", order, 1) for element in ("f16", "f32", "i64") for order in "CF"),
        *((element, (5,), "<", "C", 1) for element in ("i1", "f16")),
        *((element, (), ">", "C", 3) for element in ("i1", "f64")),
        ("f32", (0,), "<", "C", 1),
        ("i16", (2, 0, 3), ">", "F", 2),
    ],
)
def test_npy_forms(exg, draw, tmp_path, element, shape, byte_order, order, version):
    x, path = np.asarray(draw.any(shape, element)), tmp_path / "x.npy"
    with path.open("wb") as file:
        np.lib.format.write_array(file, x.astype(x.dtype.newbyteorder(byte_order), order), (version, 0))
    exg.check(identity(shape, element), [path], [x])


DAMAGE = {
    "empty": (lambda data: b"", "not a .npy file"),
    "cut_in_the_magic": (lambda data: data[:4], "not a .npy file"),
    "cut_in_the_header": (lambda data: data[:40], "header is truncated"),
    "cut_in_the_data": (lambda data: data[:-1], "file is truncated"),
    "saved_twice": (lambda data: data + data, "too long"),
    "text": (lambda data: b"1 2 3\n4 5 6\n", "numpy.save"),
    "strings": (lambda data: data.replace(b"<f4", b"<U1"), "'<U1' is not supported"),
    "future": (lambda data: data.replace(b"NUMPY\1", b"NUMPY\4"), "version 4"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_unreadable_npy(exg, tmp_path, damage):
    path, (change, message) = tmp_path / "damaged.npy", DAMAGE[damage]
    np.save(path, X)
    path.write_bytes(change(path.read_bytes()))
    exg.run(MODEL, [path]).expect_error("damaged.npy", message)


def difference(first="", second=""):
    return f"""func.func @main(%a: tensor<i64> {first}, %b: tensor<i64> {second}) -> tensor<i64> {{
      %r = arith.subi %a, %b : tensor<i64>
      return %r : tensor<i64>
    }}"""


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz(exg, tmp_path, save):
    path, named = tmp_path / "x.npz", difference('loc("left")', 'loc("right")')
    for model, arrays, keywords in [
        (named, [7, 2], {}),
        (named, [], {"right": 2, "left": 7}),
        (difference(), [], {"z": 7, "a": 2}),
        (difference(), [], {"arr_1": 2, "arr_0": 7}),
    ]:
        save(path, *arrays, **keywords)
        exg.check(model, [path], [np.int64(5)])
    save(path, left=7)
    exg.check(named, [np.int64(2), path], [np.int64(5)])
    exg.run(named, [path]).expect_error("takes 2 inputs, but got 1")
    save(path, left=7, wrong=2)
    exg.run(named, [path]).expect_error("'wrong'", "'left', 'right'")


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_unreadable_npz(exg, tmp_path, save):
    path = tmp_path / "x.npz"
    save(path, np.arange(500))
    whole = path.read_bytes()
    for damaged in (whole[:-10], whole[:100], whole[:200] + bytes([whole[200] ^ 1]) + whole[201:]):
        path.write_bytes(damaged)
        exg.run(MODEL, [path]).expect_error("x.npz", "truncated or damaged")
    save(path, words=["a"])
    exg.run(MODEL, [path]).expect_error("x.npz", "words.npy", "not supported")


@pytest.mark.parametrize(
    ("array", "element"), [(np.int8([1, 2]), "i8"), (X, "f32"), (np.array(True), "i1")], ids=["i8", "f32", "i1"]
)
def test_results_are_saved_as_numpy_spells_them(exg, tmp_path, array, element):
    outcome = exg.check(identity(array.shape, element), [array], [array])
    np.save(tmp_path / "own.npy", array)
    headers = [path.read_bytes()[10:].split(b"}")[0] for path in (outcome.folder / "out/0.npy", tmp_path / "own.npy")]
    assert headers[0] == headers[1]


def test_an_empty_result_is_printed_briefly(exg):
    x = np.zeros((10**10, 0), np.float32)
    assert "= []\n" in exg.run(identity(x.shape, "f32"), [x], output_dir=False).stdout


# Models

SAVED = {
    "byte-order mark": lambda: MODEL.encode("utf-8-sig"),
    "UTF-16": lambda: MODEL.encode("utf-16"),
    "Windows-1252": lambda: MODEL.encode("cp1252"),
    "CRLF": lambda: MODEL.replace("\n", "\r\n").encode(),
    "CR": lambda: MODEL.replace("\n", "\r").encode(),
    "module": lambda: f"module @model attributes {{a.b}} {{\n{MODEL}}}".encode(),
    "nested modules": lambda: f"module {{ module @outer {{ module {{\n{MODEL}}} }} }}".encode(),
    "debug locations": lambda: transform(MODEL, "--mlir-print-debuginfo").encode(),
    "generic syntax": lambda: transform(MODEL, "--mlir-print-op-generic").encode(),
    "bytecode": lambda: run_tool("exg-opt", "--emit-bytecode", input=MODEL.encode()).stdout,
}


@pytest.mark.parametrize("form", SAVED)
def test_model_forms(exg, tmp_path, form):
    path, contents = tmp_path / "model.mlir", SAVED[form]()
    path.write_bytes(contents)
    exg.check(path, [X], [X * X])

    np.save(tmp_path / "x.npy", X)
    piped = run_tool("exg-run", "-", f"--input={tmp_path / 'x.npy'}", input=contents)
    assert b"[[0, 1, 4], [9, 16, 25]]" in piped.stdout, piped.stderr
    planned = run_tool("exg-opt", "--exg-to-plan", input=contents)
    assert b"exg.kernel" in planned.stdout, planned.stderr


def test_two_modules_side_by_side(exg):
    exg.run(f"module {{\n{MODEL}}}\nmodule {{\n{MODEL}}}", [X]).expect_error("model.mlir:", "module")


def test_a_diagnostic_follows_the_debug_location(exg):
    body = '%r = exg.call @main(%x) : (f32) -> f32 loc("net.py":12:3)\nexg.return %r : f32'
    exg.run(f"exg.graph @main(%x: f32) -> f32 {{ {body} }}").expect_error("net.py:12:3", "recursi")


def test_bytecode_whose_weights_ask_for_a_large_alignment(exg, tmp_path):
    program = """
    func.func @main() -> tensor<2xi32> {
      %weights = arith.constant dense_resource<weights> : tensor<2xi32>
      return %weights : tensor<2xi32>
    }
    {-# dialect_resources: {builtin: {weights: "0x000400000100000002000000"}} #-}"""
    transform(program, "--emit-bytecode", "-o", str(tmp_path / "model.mlirbc"))
    exg.check(tmp_path / "model.mlirbc", [], [np.int32([1, 2])])


# Paths


@pytest.mark.parametrize("name", ["my model", "modèle 名", "a,b=c", "100% {x}", 'it\'s "x"'])
def test_awkward_paths(tmp_path, name):
    folder = tmp_path / name
    folder.mkdir()
    model, x, report = (folder / f"{name}.{suffix}" for suffix in ("mlir", "npy", "html"))
    model.write_text(MODEL, encoding="utf-8")
    np.save(x, X)
    for command in (
        ["exg-run", model, f"--input={x}", f"--output-dir={folder / name}", f"--report={report}"],
        ["exg-opt", model, "--exg-to-plan", "-o", folder / f"{name}.plan"],
        ["exg-compile", model, "-o", folder / f"{name}.so"],
    ):
        done = run_tool(*command)
        assert done.returncode == 0, done.stderr
    np.testing.assert_array_equal(np.load(folder / name / "0.npy"), X * X)
    suffixes = ["", ".h", ".html", ".mlir", ".npy", ".plan", ".so"]
    assert sorted(path.name for path in folder.iterdir()) == [name + suffix for suffix in suffixes]


def test_an_output_that_is_a_link_stays_one(tmp_path):
    target, link = tmp_path / "target.mlir", tmp_path / "link.mlir"
    target.write_text("earlier")
    link.symlink_to(target)
    transform(MODEL, "-o", str(link))
    assert (link.is_symlink(), "arith.mulf" in target.read_text()) == (True, True)


@pytest.mark.parametrize("flag", ["--report=model.mlir", "--report=./x.npy"])
def test_a_report_does_not_replace_an_input(tmp_path, flag):
    (tmp_path / "model.mlir").write_text(MODEL, encoding="utf-8")
    np.save(tmp_path / "x.npy", X)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = run_tool("exg-run", "model.mlir", "--input=x.npy", flag, cwd=tmp_path)
    assert (done.returncode, {path: path.read_bytes() for path in tmp_path.iterdir()}) == (ERROR, before)
