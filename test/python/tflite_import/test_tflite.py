"""TFLite models, through exg.compile, exg-import-tflite, exg-run and exg-compile."""

import os
import subprocess
import sys
from pathlib import Path

import exg
import numpy as np
import pytest
from exg._tflite.command import main
from exg._tflite.model import Model
from support.runner import TOOLS
from support.tflite_files import ADD, CUSTOM, MEAN, RELU, TOPK_V2, Operator, Tensor, convolution, write_tflite

# With the scales below, a convolution is an exact sum, less the zero points.
WEIGHTS = 64 * np.random.default_rng(0).integers(-1, 2, (3, 3, 3, 2))


def rows(name, dtype="float32", **fields):
    return Tensor(name, (1, 4), dtype, open=(0,), **fields)


def write_image_model(name, open):
    image = Tensor("image", (1, 6, 6, 2), "int8", open, scale=0.5, zero_point=-3)
    conv, features = convolution(image, "features;fused", WEIGHTS, scale=0.5, zero_point=5)
    write_tflite(Path(name), ([image], [conv], [features]))


def convolve(images):
    padded = np.pad(images.astype(int) + 3, [(0, 0), (1, 1), (1, 1), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (1, 2))
    return np.clip(np.einsum("nhwcij,fijc->nhwf", windows, WEIGHTS // 64) + 5, -128, 127)


def draw_images(*shape):
    return np.random.default_rng(1).integers(-30, 30, (*shape, 2)).astype(np.int8)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_image_model("batch.tflite", open=(0,))
    write_image_model("any.tflite", open=(0, 1, 2))
    np.save("x.npy", draw_images(3, 5, 7))


def test_the_batch_stays_open():
    program = exg.compile("batch.tflite", threads=1)
    assert program.inputs == (exg.tensor(("batch", 6, 6, 2), np.int8),)
    for images in (draw_images(1, 6, 6), draw_images(3, 6, 6)):
        np.testing.assert_array_equal(program(images)[0], convolve(images))


@pytest.mark.parametrize(
    ("settings", "batch"),
    [
        ({"shapes": {"batch": 2}}, 2),
        ({"memory_limit": 10**6}, 1),
        ({"memory_limit": 10**6, "shapes": {"image": (2, 6, 6, 2)}}, 2),
        ({"memory_limit": 10**6, "bounds": {"batch": 4}}, "batch"),
    ],
)
def test_the_batch_from_python(settings, batch):
    assert exg.compile(Path("batch.tflite"), threads=1, **settings).inputs[0].shape == (batch, 6, 6, 2)


@pytest.mark.parametrize(
    ("flags", "shape"),
    [
        ("", ("batch", 6, 6, 2)),
        ("--stored-shapes", (1, 6, 6, 2)),
        ("--stored-shapes --shape=batch:2", (2, 6, 6, 2)),
        ("--shape=image:2x9x8x2", (2, 9, 8, 2)),
        ("--input=x.npy", (3, 5, 7, 2)),
        ("--input=x.npy --bound=0:4x9x9x2", ("batch", 5, 7, 2)),
    ],
)
def test_sizes_from_the_flags(flags, shape):
    assert main(["any.tflite", "-o", "out.mlirbc", *flags.split()]) == 0
    program = exg.compile("out.mlirbc", "interp")
    assert program.inputs[0].shape == shape
    images = draw_images(*(2 if size == "batch" else size for size in shape[:3]))
    np.testing.assert_array_equal(program(images)[0], convolve(images))


def test_a_mean_over_the_batch_fixes_it():
    x, axes, y = Tensor("x", (2, 4), open=(0,)), Tensor("axes", (1,), "int32", data=[0]), Tensor("y", (4,))
    path = write_tflite(Path("mean.tflite"), ([x], [Operator(MEAN, [x, axes], [y])], [y]))
    values = np.arange(16, dtype=np.float32).reshape(4, 4)
    np.testing.assert_array_equal(exg.compile(path, "interp")(values[:2])[0], values[:2].mean(0))
    np.testing.assert_array_equal(exg.compile(path, "interp", shapes={"batch": 4})(values)[0], values.mean(0))
    with pytest.raises(exg.CompileError, match="the sum or mean 'y': its axes must have fixed sizes"):
        exg.compile(path, "interp", bounds={"batch": 4})


def test_several_batches_may_differ():
    a, b, c, d = map(rows, "abcd")
    path = write_tflite(Path("two.tflite"), ([a, b], [Operator(RELU, [a], [c]), Operator(RELU, [b], [d])], [c, d]))
    results = exg.compile(path, "interp")(np.ones((2, 4)), np.ones((3, 4)))
    assert [result.shape for result in results] == [(2, 4), (3, 4)]


def test_signatures_are_entry_points_and_give_the_names():
    a, b, c = map(rows, ["serving_a:0", "serving_b:0", "Call:0"])
    add = {"right": a, "left": b}, [Operator(ADD, [a, b], [c])], {"sum": c}, "add"
    write_tflite(Path("both.tflite"), add, ({'a "b",c': a}, [Operator(RELU, [a], [c])], {"kept": c}, "rectify"))
    assert main(["both.tflite", "-o", "out.mlir", "--input=x.npy", "--stored-shapes"]) == 0
    module = exg.Module.load("out.mlir")
    assert [module._native.signature(entry)[0] for entry in ("add", "rectify")] == [["right", "left"], ['a "b",c']]
    assert 'exg.name = "kept"' in str(module)
    assert exg.compile(module, "interp").entries["rectify"]([[1, -2, 3, -4]])[0].tolist() == [[1, 0, 3, 0]]
    with pytest.raises(ValueError, match="has several signatures"):
        exg.compile("both.tflite", shapes=[(2, 4)])


def test_ops_are_located_at_their_layer():
    assert main(["batch.tflite", "-o", "out.mlir"]) == 0
    assert 'loc("features")' in Path("out.mlir").read_text()


def write_bad_models():
    x, y, wave = rows("x"), rows("y"), rows("z", "complex64")
    k, best, places = Tensor("k", (), "int32", data=4), rows("best"), rows("places", "int32")
    operators = [Operator(CUSTOM, [x], [y], custom="Mine"), Operator(TOPK_V2, [y, k], [best, places])]
    write_tflite(Path("unsupported.tflite"), ([x], operators, [best, places]))
    write_tflite(Path("unknown.tflite"), ([x], [Operator(9999, [x], [y])], [y]))
    write_tflite(Path("arity.tflite"), ([x], [Operator(ADD, [x], [y])], [y]))
    write_tflite(Path("complex.tflite"), ([wave], [], [wave]))
    Path("empty.tflite").touch()
    Path("cut.tflite").write_bytes(Path("batch.tflite").read_bytes()[:-40])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.tflite", "missing.tflite: No such file"),
        ("empty.tflite", "empty.tflite is not a TFLite model: it is empty"),
        ("x.npy", "x.npy is not a TFLite model: it lacks the identifier TFL3"),
        ("cut.tflite", "cut.tflite: the file is truncated or damaged"),
        ("unsupported.tflite", "Mine 'y': custom operators are not supported\n  TOPK_V2 'best': .* cannot translate"),
        ("unknown.tflite", "cannot import unknown.tflite: Arm's converter (crashed|fails)"),
        ("arity.tflite", "Arm's converter fails at 'y': 'tfl.add' op operand #1"),
        ("complex.tflite", "input 'z': its type must be one of float32"),
        ("batch.tflite --input=x.npy", r"the input 'image' must be int8\[batch, 6, 6, 2\], but has the shape"),
        ("batch.tflite --shape=batch:0", "the sizes of 'image' must be from 1 to"),
        ("batch.tflite --shape=length:2", "no input or dimension 'length'"),
    ],
)
def test_failure_leaves_the_output(arguments, message):
    write_bad_models()
    Path("out.mlir").write_text("old")
    with pytest.raises(SystemExit, match=f"(?s)^exg-import-tflite: error: .*{message}"):
        main([*arguments.split(), "-o", "out.mlir"])
    assert Path("out.mlir").read_text() == "old"


def test_any_damaged_byte_is_read_or_refused():
    data, refusals = Path("any.tflite").read_bytes(), 0
    for place in range(len(data)):
        Path("damaged.tflite").write_bytes(data[:place] + bytes([data[place] ^ 0xFF]) + data[place + 1 :])
        try:
            Model("damaged.tflite")
        except exg.CompileError:
            refusals += 1
    assert 0 < refusals < len(data)


def test_the_converter_is_optional(monkeypatch):
    monkeypatch.delitem(sys.modules, "exg._tflite")
    monkeypatch.setitem(sys.modules, "tosa_converter_for_tflite", None)
    with pytest.raises(ModuleNotFoundError, match="pip install tosa-converter-for-tflite"):
        exg.compile("batch.tflite")


def run_tool(name, *arguments):
    environment = os.environ | {"EXG_PYTHON": sys.executable, "PYTHONPATH": str(Path(exg.__file__).parents[1])}
    done = subprocess.run([TOOLS / name, *arguments], capture_output=True, text=True, env=environment, check=False)
    assert done.returncode == 0, done.stderr


def test_exg_run_takes_the_sizes_of_its_input():
    run_tool("exg-run", "any.tflite", "--input=x.npy", "--output-dir=.")
    np.testing.assert_array_equal(np.load("0.npy"), convolve(np.load("x.npy")))


def test_exg_compile_takes_the_stored_shape():
    run_tool("exg-compile", "batch.tflite", "-o", "model.o")
    header = Path("model.h").read_text()
    assert "in_image /* 1x6x6x2xi8 */" in header
    assert "out_features_fused /* 1x6x6x3xi8 */" in header
