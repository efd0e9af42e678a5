"""The forms in which StableHLO arrives, the commands that take it, and what is refused."""

import os
import re
import subprocess
import sys
from pathlib import Path

import exg
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from against_xla import draw, export
from exg.stablehlo._command import main
from exg.stablehlo._importer import import_as_xla
from exg.stablehlo._parsing import parse
from jax import lax
from support.runner import REPOSITORY, TOOLS

ENVIRONMENT = {**os.environ, "EXG_PYTHON": sys.executable, "PYTHONPATH": str(Path(exg.__file__).parents[1])}
TEXT = """// Doubles, é.
func.func @main(%x: tensor<?xui8> loc("x")) -> tensor<?xui8> {
  %0 = stablehlo.add %x, %x : tensor<?xui8>
  return %0 : tensor<?xui8>
}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model.mlir").write_text(TEXT)
    np.save("x.npy", np.uint8([1, 100]))


def to_bytecode(text):
    with Path("model.mlirbc").open("wb") as file:
        parse(text, "").operation.write_bytecode(file)
    return Path("model.mlirbc")


def exported():
    return export(lambda x: x + x, np.uint8([0, 0]))


def refusal_of(source):
    with pytest.raises(exg.CompileError) as caught:
        exg.compile(source)
    return str(caught.value)


def wrap(body, type="tensor<2xf32>"):
    return f"func.func @main(%x: {type}) -> {type} {{\n{body}\nreturn %0 : {type}\n}}"


FORMS = {
    "text": lambda: TEXT,
    "file": lambda: "model.mlir",
    "windows": lambda: TEXT.replace("\n", "\r\n").encode("utf-16"),
    "carriage returns": lambda: TEXT.replace("\n", "\r"),
    "byte-order mark": lambda: TEXT.encode("utf-8-sig"),
    "nested": lambda: f"module {{ module {{ {TEXT} }} }}",
    "generic": lambda: parse(TEXT, "").operation.get_asm(print_generic_op_form=True),
    "bytecode": lambda: to_bytecode(TEXT),
    "artifact": lambda: exported().mlir_module_serialized,
    "exported": exported,
    "two platforms": lambda: jax.export.export(jax.jit(lambda x: x + x), platforms=["tpu", "cpu"])(np.uint8([0, 0])),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(form):
    (result,) = exg.compile(FORMS[form](), "interp")([1, 100])
    assert (result.dtype, result.tolist()) == (np.uint8, [2, 200])


def test_an_exported_function_keeps_its_unused_arguments():
    source = export(lambda unused, x, key: -x, np.zeros(3, "complex64"), np.float32(0), jax.random.key(0))
    assert exg.compile(source, "interp")(np.zeros(3), 2, [0, 0])[0] == -2


@pytest.mark.parametrize("mark", ["jax.buffer_donor = true", "tf.aliasing_output = 0 : i32"])
def test_donation(mark):
    assert "exg.donated" in str(exg.stablehlo.import_module(TEXT.replace(' loc("x")', f" {{{mark}}}")))


def test_names_and_lines():
    def function(state, gain):
        return {"next": state * gain["a"][0]}

    exg.stablehlo.import_module(export(function, 1.0, {"a": [2.0]})).save("out.mlir")
    for part in (
        'loc("state")',
        'loc("gain.a.0")',
        'exg.name = "next"',
        f'{__file__}":{function.__code__.co_firstlineno + 1}:',
    ):
        assert part in Path("out.mlir").read_text()


def test_constants_and_broadcasts_are_no_tensors():
    text = str(
        exg.stablehlo.import_module(export(lambda x, y: 2 * x + y[:, None] + jnp.arange(3), *map(np.ones, [(2, 3), 2])))
    )
    assert not any(word in text for word in ("exg.broadcast", "dense<", "linalg.fill"))


def test_ops_that_jaxlib_rewrites():
    quantized = "tensor<2x!quant.uniform<i8:f32, 0.25:3>>"
    text = wrap(f"""%a = chlo.sinh %x : tensor<2xf32> -> tensor<2xf32>
      %b = stablehlo.broadcast %a, sizes = [2] : (tensor<2xf32>) -> tensor<2x2xf32>
      %c = stablehlo.dot %b, %x : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2xf32>
      %q = stablehlo.uniform_quantize %c : (tensor<2xf32>) -> {quantized}
      %0 = stablehlo.uniform_dequantize %q : ({quantized}) -> tensor<2xf32>""")
    x = np.float32([1, 2])
    assert exg.compile(text)(x)[0].tolist() == [np.round(np.sinh(x) @ x * 4) / 4] * 2


def test_a_reverse_scan():
    text = wrap("""%zero = stablehlo.constant dense<0.0> : tensor<f32>
      %0, %1 = chlo.scan(%x) inits(%zero) dimension=0 attributes {is_reverse = true} {
      ^bb0(%a: tensor<f32>, %b: tensor<f32>):
        %sum = stablehlo.add %a, %b : tensor<f32>
        stablehlo.return %sum, %sum : tensor<f32>, tensor<f32>
      } : (tensor<2xf32>, tensor<f32>) -> (tensor<2xf32>, tensor<f32>)""")
    assert exg.compile(text, "interp")([1, 2])[0].tolist() == [3, 2]


def test_only_the_import_for_jit_takes_reciprocals():
    x, divisors = draw("float32", 40, 2), np.float32([3, 7])
    source = export(lambda x: x / divisors, x)
    np.testing.assert_array_equal(exg.compile(source)(x)[0], x / divisors)
    np.testing.assert_array_equal(exg.compile(import_as_xla(source, "f"))(x)[0], x * (1 / divisors))


def test_resources():
    text = wrap("%c = stablehlo.constant dense_resource<w> : tensor<2xf32> %0 = stablehlo.add %x, %c : tensor<2xf32>")
    blob = '{-# dialect_resources: { builtin: { w: "0x040000000000803F00000040" } } #-}'
    assert exg.compile(text + blob, "interp")([1, 1])[0].tolist() == [2, 3]
    assert "<string>:2:6: error: the file lacks the elements of a constant" in refusal_of(text)


def test_all_problems_are_named_at_once():
    text = wrap("""%a = stablehlo.convert %x : (tensor<2xf32>) -> tensor<2xf8E5M2>
      %b = stablehlo.custom_call @xla_ffi_python_cpu_callback(%x) : (tensor<2xf32>) -> tensor<2xf32>
      %c = stablehlo.custom_call @lapack_spotrf_ffi(%x) : (tensor<2xf32>) -> tensor<2xf32>
      %d = stablehlo.custom_call @mine(%x) : (tensor<2xf32>) -> tensor<2xf32>
      %e = stablehlo.replica_id : tensor<ui32>
      %0 = call @main(%x) : (tensor<2xf32>) -> tensor<2xf32>""")
    Path("bad.mlir").write_text(text)
    expected = [
        "cannot import bad.mlir:",
        "the type f8E5M2 at 'bad.mlir:2:6': exg has no such type",
        "stablehlo.custom_call @xla_ffi_python_cpu_callback at 'bad.mlir:3:12': it calls back into Python",
        "stablehlo.custom_call @lapack_spotrf_ffi at 'bad.mlir:4:12': it calls a library of another platform",
        "stablehlo.custom_call @mine at 'bad.mlir:5:12': exg does not know this target",
        "stablehlo.replica_id at 'bad.mlir:6:12': it involves several devices",
        "func.call at 'bad.mlir:7:12': @main calls itself",
    ]
    for line, start in zip(refusal_of("bad.mlir").splitlines(), expected, strict=True):
        assert line.strip().startswith(start)


def test_a_refusal_names_the_python_line():
    def function(key):
        return lax.rng_bit_generator(key, (2,))

    line = function.__code__.co_firstlineno + 1
    assert f"stablehlo.rng_bit_generator at '{__file__}:{line}:" in refusal_of(export(function, draw("uint32", 4)))


def test_an_op_that_needs_fixed_sizes_names_them():
    (type,) = jax.export.symbolic_args_specs([np.ones((1, 1, 3))], "1, 1, n")
    function = export(lambda x: lax.conv(x, x, (1,), "VALID"), type)
    assert "cannot be translated for open sizes; fix n with shapes" in refusal_of(function)
    assert exg.compile(function, shapes={"n": 2})([[[1, 2]]])[0] == 5


def test_a_custom_call_in_another_form():
    text = wrap("%0 = stablehlo.custom_call @mhlo.topk(%x) : (tensor<2xf32>) -> tensor<2xf32>")
    assert "it lacks the operands or attributes that JAX gives it" in refusal_of(text)


def test_damaged_input():
    assert "<string>:2:22: error: expected" in refusal_of(wrap("%0 = stablehlo.add %x : tensor<2xf32>"))
    artifact = exported().mlir_module_serialized
    assert "cannot read <string>" in refusal_of(artifact[:-1] + b"vhlo\0")
    with pytest.raises(exg.CompileError, match="cannot read <string>"):
        exg.stablehlo.import_module(artifact[:60])
    with pytest.raises(TypeError, match="expected StableHLO as str or bytes"):
        exg.stablehlo.import_module(3)


def test_other_mlir_keeps_its_own_errors():
    assert "Dialect `other' not found" in refusal_of("// from stablehlo.add\n" + wrap("%0 = other.op %x"))


@pytest.mark.parametrize(
    ("flags", "shape"),
    [([], "?"), (["--shape=x:7"], "7"), (["--input=x.npy"], "2"), (["--input=x.npy", "--bound=x:9"], "?")],
)
def test_the_command(flags, shape):
    assert main(["model.mlir", "-o", "out.mlir", *flags]) == 0
    assert f"tensor<{shape}xi8> {{exg.unsigned}}" in str(exg.Module.load("out.mlir"))


def test_the_command_writes_nothing_after_an_error():
    Path("bad.mlir").write_text(TEXT.replace("%x, %x", "%x, %y"))
    with pytest.raises(SystemExit, match=r"exg-import-stablehlo: error: bad.mlir:3:26: .*undeclared SSA value"):
        main(["bad.mlir", "-o", "out.mlir"])
    assert not Path("out.mlir").exists()


def test_exg_run():
    command = [TOOLS / "exg-run", "model.mlir", "--input=x.npy"]
    assert "[2, 200]" in subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, check=True).stdout


def test_the_listings_of_the_guide():
    guide = REPOSITORY / "docs/guide/stablehlo.md"
    (example,) = re.findall(r"```python\n(.*?)```", guide.read_text(encoding="utf-8"), re.DOTALL)
    exec(example, {})
    checker = REPOSITORY / "tools/docs/check_listings.py"
    subprocess.run([sys.executable, checker, f"--bin={TOOLS}", guide], env=ENVIRONMENT, check=True)
