"""exg.Module, and the models and options that exg.compile takes."""

import os
import subprocess
import sys
from pathlib import Path

import exg
import numpy as np
import pytest
from exg import _tools
from traced import build, floats

DOUBLE = """
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = arith.addf %x, %x : tensor<2xf32>
  return %y : tensor<2xf32>
}
"""
DYNAMIC = """
func.func @main(%s: f32, %x: tensor<?x?xf32>) -> (f32, tensor<?x?xf32>) { return %s, %x : f32, tensor<?x?xf32> }
"""


def constants(*names):
    graph = "func.func @{}() -> i32 {{ %c = arith.constant {} : i32 return %c : i32 }}"
    return " ".join(graph.format(name, number) for number, name in enumerate(names))


def test_passes_change_only_their_module():
    module = exg.Module.parse(DOUBLE)
    clone = module.clone()
    module.run("exg-import,canonicalize")
    module.verify()
    assert "exg.graph @main" in str(module)
    assert "func.func @main" in str(clone)


def test_remarks_become_warnings():
    module = exg.Module.parse("func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> { return %x : tensor<2xf32> }")
    with pytest.warns(UserWarning, match="remark") as caught:
        module.run("exg-to-plan{explain-copies}")
    assert caught[0].filename == __file__


def test_failures_carry_the_diagnostics(tmp_path):
    (tmp_path / "bad.mlir").write_text("\nnonsense")
    with pytest.raises(exg.CompileError, match=r"bad\.mlir:2:"):
        exg.Module.load(tmp_path / "bad.mlir")
    with pytest.raises(exg.Error, match="no-such-pass"):
        exg.Module.parse(DOUBLE).run("no-such-pass")
    with pytest.raises(exg.CompileError, match="no entry point"):
        exg.compile("module {}")
    with pytest.raises(exg.CompileError, match='"absent" is for no input, dimension or capacity'):
        exg.compile(DYNAMIC, bounds={"absent": 4})
    with pytest.raises(FileNotFoundError):
        exg.compile("missing.mlir")


@pytest.mark.parametrize("name", ["model.mlir", "model.mlirbc"])
def test_a_saved_module_keeps_its_weights_and_locations(tmp_path, name):
    build(lambda i: exg.ops.take(floats(1000), i), 0).save(tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert (tmp_path / name).read_bytes().startswith(b"ML\xefR") == name.endswith("bc")
    program = exg.compile(tmp_path / name)
    assert program(999) == [floats(1000)[999]]
    with pytest.raises(exg.UnpredictableError, match=Path(__file__).name):
        program(1000)


def test_kinds_of_model(tmp_path):
    path, module = tmp_path / "{model}.mlir", exg.Module.parse(DOUBLE)
    path.write_text(DOUBLE)
    for model in (DOUBLE, DOUBLE.replace("\n", " " * 300), module, module.bytecode(), path, str(path)):
        assert exg.compile(model, "interp")([1, 2])[0].tolist() == [2, 4]
    assert "func.func" in str(module)


@pytest.mark.parametrize("target", ["cpu", "interp", "gpu-sim"])
def test_targets(target):
    program = exg.compile(DOUBLE, target)
    assert program([1, 2])[0].tolist() == [2, 4]
    assert program.inputs == program.outputs == (exg.tensor(2, np.float32),)
    assert program.report["compile_seconds"] > 0
    assert (program.report["arena_bytes"] is None) == (target == "interp")


@pytest.mark.parametrize("shapes", [[None, (2, 3)], {1: [2, 3]}, [(), np.array([2, 3])]])
def test_shapes(shapes):
    assert [type.shape for type in exg.compile(DYNAMIC, "interp", shapes=shapes).outputs] == [(), (2, 3)]


def test_entries():
    program = exg.compile(constants("a", "main", "b"))
    assert list(program.entries) == ["main", "a", "b"]
    assert (program(), program.entries["b"]()) == ([1], [2])
    assert exg.compile(constants("only"), "interp")() == [0]
    assert list(exg.compile(constants("a", "main"), "interp", entry="a").entries) == ["a"]
    assert exg.compile(constants("a", "main", "b"), "interp", entry=["b", "a"])() == [2]
    with pytest.raises(TypeError, match=r"program\.entries"):
        exg.compile(constants("a", "b"), "interp")()


def test_limits():
    loop = build(lambda n: exg.ops.while_loop(lambda i: i < n, lambda i: i + 1, 0), 0)
    with pytest.raises(exg.UnpredictableError, match="more than 5 iterations"):
        exg.compile(loop, max_iterations=5)(6)
    with pytest.raises(exg.CompileError, match="limit"):
        exg.compile(build(lambda x: x @ x @ x, floats(32, 32)), memory_limit=64, scratch_budget=0)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"model": 3}, TypeError, "exg.Module"),
        ({"target": "tpu"}, ValueError, "cpu, interp, cuda, gpu-sim"),
        ({"threads": 0}, ValueError, "from 1 to 1024"),
        ({"memory_limit": 1e6}, TypeError, "memory_limit must be an integer"),
        ({"entry": "other"}, ValueError, r"\['main'\]"),
        ({"shapes": (2, 3)}, TypeError, "shapes must be like"),
        ({"shapes": [(-1,)]}, ValueError, "negative"),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        exg.compile(**{"model": DOUBLE, **options})


def test_only_bf16_needs_ml_dtypes(monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    exg.compile(DOUBLE, "interp")
    with pytest.raises(ImportError, match="pip install ml_dtypes"):
        exg.compile(DOUBLE.replace("f32", "bf16"), "interp")


def test_console_scripts(tmp_path):
    def run(function):
        script = f"import pathlib, exg._tools as t; t._BIN = pathlib.Path({str(tmp_path)!r}); t.{function}()"
        environment = {**os.environ, "PYTHONPATH": str(Path(_tools.__file__).parents[1])}
        return subprocess.run([sys.executable, "-c", script, "a b"], env=environment, capture_output=True, text=True)

    (tmp_path / "exg-lsp-server").write_text('#!/bin/sh\necho "$1"\nexit 2\n')
    (tmp_path / "exg-lsp-server").chmod(0o755)
    found, missing = run("exg_lsp_server"), run("exg_opt")
    assert (found.returncode, found.stdout) == (2, "a b\n")
    assert missing.returncode == 1
    assert "exg-opt: error: cannot run" in missing.stderr
