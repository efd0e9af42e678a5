"""exg-import-onnx."""

import os
import re
import subprocess
import sys
from pathlib import Path

import exg
import numpy as np
import onnx
import pytest
from exg.onnx._command import main
from onnx_text import parse, weighted
from support.runner import TOOLS


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(parse("g (float[N] x, int64[2] s, float[M] unused) => (y) { [view] y = Reshape(x, s) }"), "view.onnx")
    np.save("x.npy", np.zeros(6, np.float32))
    np.save("s.npy", [2, 3])
    np.savez("named.npz", unused=np.zeros(1, np.float32), s=[2, 3])
    np.savez_compressed("numbered.npz", np.zeros(6, np.float32), [2, 3], np.zeros(1, np.float32))
    np.savez("stray.npz", x=0, y=0)
    Path("cut.npz").write_bytes(Path("named.npz").read_bytes()[:100])


@pytest.mark.parametrize("output", ["out.mlir", "out.mlirbc"])
def test_inputs_fix_shapes_and_values(output):
    assert main(["view.onnx", "-o", output, "--input=x.npy", "--input=s.npy", "--input=x.npy"]) == 0
    exg.Module.load(output).save("text.mlir")
    assert 'loc("view")' in Path("text.mlir").read_text()
    program = exg.compile(output, threads=1)
    assert program(range(6), [2, 3], range(6))[0].shape == (2, 3)
    with pytest.raises(exg.UnpredictableError):
        program(range(6), [3, 2], range(6))


@pytest.mark.parametrize("files", [["numbered.npz"], ["named.npz", "x.npy"]])
def test_archives_as_inputs(files):
    assert main(["view.onnx", "-o", "out.mlir", *(f"--input={file}" for file in files)]) == 0
    program = exg.compile("out.mlir", threads=1)
    assert [type.shape for type in (*program.inputs, *program.outputs)] == [(6,), (2,), (1,), (2, 3)]


@pytest.mark.parametrize(
    ("flags", "widens"), [("", True), ("--target=interp", True), ("--target=gpu-sim", False), ("--target=cuda", False)]
)
def test_target_decides_the_precision(flags, widens):
    onnx.save(parse("g (float16[2] x) => (y) { y = Mul(x, x) }"), "square.onnx")
    assert main(["square.onnx", "-o", "out.mlir", *flags.split()]) == 0
    assert ("f32" in Path("out.mlir").read_text()) == widens


def test_shapes():
    onnx.save(parse("g (float[A, B] a, float[C] b, float[D] c) => (y) { y = Sum(a, b, c) }"), "sum.onnx")
    assert main(["sum.onnx", "-o", "out.mlir", "--shape=0:2x3,1:3", "--shape=2:1"]) == 0
    assert exg.compile("out.mlir", threads=1).outputs[0].shape == (2, 3)


def test_weights_are_a_resource():
    onnx.save(weighted(np.arange(100)), "add.onnx")
    assert main(["add.onnx", "-o", "out.mlir"]) == 0
    assert "dense_resource" in Path("out.mlir").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.onnx", "missing.onnx: No such file"),
        ("view.onnx", r"'x' is float32\[N\].*use --shape$"),
        ("view.onnx --shape=0:6,2:1", "the input 's' must be fixed.*make it an initializer"),
        ("view.onnx --shape=0:2y", "must be like"),
        ("view.onnx --shape=7:2", "no input 7"),
        ("view.onnx --input=x.npy", "takes 3 inputs, but got 1, and none for 's', 'unused'"),
        ("view.onnx --input=named.npz --input=named.npz", "gives the input 's' again"),
        ("view.onnx --input=stray.npz", "or as the inputs 'x', 's', 'unused', but it has 'y'"),
        ("view.onnx --input=cut.npz", "cannot read cut.npz as an .npz file"),
        ("view.onnx --input=missing.npz", "missing.npz: No such file"),
        ("view.onnx --target=tpu", "invalid choice"),
        ("view.onnx --input=view.onnx", "cannot read view.onnx as an .npy file"),
    ],
)
def test_failure_leaves_the_output(arguments, message):
    Path("out.mlir").write_text("old")
    with pytest.raises(SystemExit, match=message):
        main([*arguments.split(), "-o", "out.mlir"])
    assert Path("out.mlir").read_text() == "old"


def test_as_a_module(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(exg.__file__).parents[1]))
    result = subprocess.run([sys.executable, "-m", "exg.onnx", "x.npy", "-o", "out"], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("exg-import-onnx: error: cannot parse x.npy")


def run_tool(name, *arguments, **environment):
    """Of the test's environment, the tool gets nothing that leads to the importer."""
    inherited = {key: value for key, value in os.environ.items() if key not in ("PATH", "EXG_PYTHON")}
    environment = inherited | {"PATH": "/nonexistent", "PYTHONPATH": str(Path(exg.__file__).parents[1])} | environment
    return subprocess.run([TOOLS / name, *arguments], capture_output=True, text=True, env=environment, check=False)


def test_exg_run_takes_onnx():
    done = run_tool("exg-run", "view.onnx", *(f"--input={x}.npy" for x in "xsx"), EXG_PYTHON=sys.executable)
    assert "result 0: 2x3xf32 = [[0, 0, 0], [0, 0, 0]]" in done.stdout, done.stderr


def test_exg_run_finds_inputs_by_name():
    done = run_tool("exg-run", "view.onnx", "--input=named.npz", "--input=x.npy", EXG_PYTHON=sys.executable)
    assert "result 0: 2x3xf32 = [[0, 0, 0], [0, 0, 0]]" in done.stdout, done.stderr


def test_exg_compile_takes_onnx():
    onnx.save(parse("g (float[N] x) => (y) { y = Relu(x) }"), "relu.onnx")
    done = run_tool("exg-compile", "relu.onnx", "--shape=0:5", "-o", "relu.o", EXG_PYTHON=sys.executable)
    assert done.returncode == 0, done.stderr
    assert "float *output0 /* 5xf32 */" in Path("relu.h").read_text()


def test_tools_pass_on_the_importers_message():
    Path("cut.onnx").write_bytes(Path("view.onnx").read_bytes()[:20])
    done = run_tool("exg-run", "cut.onnx", EXG_PYTHON=sys.executable)
    assert done.returncode == 1
    assert "truncated" in done.stderr


@pytest.mark.parametrize("flags", [[], ["--shape=0:6,2:1"]])
def test_exg_compile_is_told_only_of_its_own_flags(flags):
    done = run_tool("exg-compile", "view.onnx", *flags, "-o", "view.o", EXG_PYTHON=sys.executable)
    assert "must be fixed" in done.stderr
    assert set(re.findall(r"--[a-z-]+", done.stderr)) <= {"--shape"}


def test_tools_say_how_to_get_the_importer():
    done = run_tool("exg-run", "view.onnx")
    assert done.returncode == 1
    assert "pip install" in done.stderr
