"""What surrounds the arithmetic: calls, entry signatures, globals, constants and file formats."""

import subprocess

import numpy as np
import pytest
from support.mlir import DTYPES, dense, type_of, without_inlining
from support.runner import TOOLS

EITHER_INLINING = pytest.mark.parametrize("prepare", [str, without_inlining], ids=["inlined", "called"])

PUBLIC_FUNCTIONS = """
  !T = tensor<7x17xi32>
  func.func @twice(%x: !T) -> !T {
    %r = linalg.add ins(%x, %x : !T, !T) outs(%x : !T) -> !T
    return %r : !T
  }
  func.func @thrice(%x: !T) -> !T {
    %t = call @twice(%x) : (!T) -> !T
    %r = arith.addi %t, %x : !T
    return %r : !T
  }
  func.func @main(%x: !T) -> !T {
    %t = call @thrice(%x) : (!T) -> !T
    %r = call @twice(%t) : (!T) -> !T
    return %r : !T
  }"""


@pytest.mark.parametrize(("entry", "factor"), [("twice", 2), ("thrice", 3), ("main", 6)])
def test_public_functions_that_call_each_other(exg, draw, entry, factor):
    x = draw.any((7, 17), "i32")
    exg.check(PUBLIC_FUNCTIONS, [x], [x * factor], f"--entry={entry}", "--repeat=2")


@EITHER_INLINING
def test_callee_given_a_slice_and_its_source(exg, draw, prepare):
    program = """
      !T = tensor<17x17xi32>
      !Row = tensor<17xi32>
      func.func private @add_to_row(%t: !T, %line: !Row, %i: index) -> !T {
        %row = tensor.extract_slice %t[%i, 0] [1, 17] [1, 1] : !T to !Row
        %sum = linalg.add ins(%row, %line : !Row, !Row) outs(%row : !Row) -> !Row
        %r = tensor.insert_slice %sum into %t[%i, 0] [1, 17] [1, 1] : !Row into !T
        return %r : !T
      }
      func.func @main(%x: !T, %line: !Row, %i: index) -> !T {
        %t = call @add_to_row(%x, %line, %i) : (!T, !Row, index) -> !T
        %column = tensor.extract_slice %t[0, 16] [17, 1] [1, 1] : !T to !Row
        %half = call @add_to_row(%t, %column, %i) : (!T, !Row, index) -> !T
        %first = tensor.extract_slice %half[0, 0] [17, 1] [1, 1] : !T to !Row
        %r = call @add_to_row(%half, %first, %i) : (!T, !Row, index) -> !T
        return %r : !T
      }"""
    x, line = draw.any((17, 17), "i32"), draw.any((17,), "i32")
    t = x.copy()
    t[3] = t[3] + line
    for column in (16, 0):
        t[3] = t[3] + t[:, column]
    exg.check(prepare(program), [x, line, np.int64(3)], [t])


def test_callee_with_unused_arguments_and_results(backend, draw):
    program = """
      !T = tensor<17xi32>
      func.func private @twice(%a: !T, %b: !T, %c: !T) -> (!T, !T) attributes {no_inline} {
        %r = arith.addi %b, %b : !T
        return %c, %r : !T, !T
      }
      func.func @main(%x: !T, %y: !T) -> !T {
        %unused, %r = call @twice(%x, %y, %x) : (!T, !T, !T) -> (!T, !T)
        return %r : !T
      }"""
    x, y = draw.any((17,), "i32"), draw.any((17,), "i32")
    backend.check(program, [x, y], [2 * y])


@pytest.mark.parametrize("element", ["i1", "i8", "i16", "i32", "i64", "f32", "f64"])
def test_scalar_arguments_and_results(exg, draw, element):
    program = f"""
      !T = tensor<17x{element}>
      func.func @main(%value: {element}, %x: !T, %i: index) -> ({element}, !T, index, {element}) {{
        %old = tensor.extract %x[%i] : !T
        %r = tensor.insert %value into %x[%i] : !T
        %square = arith.muli %i, %i : index
        return %old, %r, %square, %value : {element}, !T, index, {element}
      }}"""
    x, value = draw.any((17,), element), np.ones((), DTYPES[element])
    expected = np.where(np.arange(17) == 5, value, x)
    exg.check(program, [value, x, np.int64(5)], [x[5], expected, np.int64(25), value])


def test_only_scalars(exg):
    program = """
      func.func @main(%x: f32, %y: f32) -> f32 {
        %t = math.tanh %x : f32
        %r = arith.mulf %t, %y : f32
        return %r : f32
      }"""
    exg.check(program, [np.float32(0.5), np.float32(3)], [np.float32(3 * np.tanh(0.5))], rtol=2e-6)


def test_no_results(exg, draw):
    exg.check("func.func @main(%x: tensor<7xf32>) { return }", [draw.any((7,))], [])


def test_many_arguments_and_results(exg, draw):
    inputs = [draw.any((n,)) for n in range(1, 41)]
    names, types = [f"%x{k}" for k in range(40)], [type_of(x) for x in inputs]
    arguments, results = ", ".join(map("{}: {}".format, names, types)), ", ".join(types[::-1])
    program = f"func.func @main({arguments}) -> ({results}) {{ return {', '.join(names[::-1])} : {results} }}"
    exg.check(program, inputs, inputs[::-1])


@pytest.mark.parametrize("calls", [1, 2, 5])
def test_globals(exg, draw, calls):
    start, step, x = (draw.any((7, 17), "i32") for _ in range(3))
    program = f"""
      !T = tensor<7x17xi32>
      ml_program.global private mutable @a({dense(start)}) : !T
      ml_program.global private mutable @b(dense<1> : tensor<7x17xi32>) : !T
      ml_program.global private @step({dense(step)}) : !T
      func.func @main(%x: !T) -> (!T, !T) {{
        %a = ml_program.global_load @a : !T
        %b = ml_program.global_load @b : !T
        %step = ml_program.global_load_const @step : !T
        %product = arith.muli %step, %x : !T
        %sum = linalg.add ins(%a, %product : !T, !T) outs(%a : !T) -> !T
        ml_program.global_store @a = %b : !T
        ml_program.global_store @b = %sum : !T
        %stored = ml_program.global_load @b : !T
        return %a, %stored : !T, !T
      }}"""
    a, b = start, np.ones_like(start)
    for _ in range(calls):
        old, a, b = a, b, a + step * x
    exg.check(program, [x], [old, b], f"--repeat={calls}")


@pytest.mark.parametrize("calls", [1, 6])
def test_ring_buffer_in_globals(exg, draw, calls):
    program = """
      !Ring = tensor<4x17xi32>
      !Row = tensor<17xi32>
      ml_program.global private mutable @ring(dense<0> : tensor<4x17xi32>) : !Ring
      ml_program.global private mutable @count(dense<0> : tensor<i32>) : tensor<i32>
      func.func @main(%x: !Row) -> (!Row, !Ring) {
        %one = arith.constant 1 : i32
        %four = arith.constant 4 : i32
        %counter = ml_program.global_load @count : tensor<i32>
        %count = tensor.extract %counter[] : tensor<i32>
        %next = arith.addi %count, %one : i32
        %wrapped = tensor.from_elements %next : tensor<i32>
        ml_program.global_store @count = %wrapped : tensor<i32>
        %slot = arith.remui %count, %four : i32
        %i = arith.index_cast %slot : i32 to index
        %factor = tensor.splat %next : !Row
        %row = arith.muli %x, %factor : !Row
        %ring = ml_program.global_load @ring : !Ring
        %updated = tensor.insert_slice %row into %ring[%i, 0] [1, 17] [1, 1] : !Row into !Ring
        ml_program.global_store @ring = %updated : !Ring
        %evicted = tensor.extract_slice %ring[%i, 0] [1, 17] [1, 1] : !Ring to !Row
        return %evicted, %updated : !Row, !Ring
      }"""
    x, ring = draw.any((17,), "i32"), np.zeros((4, 17), np.int32)
    for count in range(calls):
        evicted, ring[count % 4] = ring[count % 4].copy(), x * (count + 1)
    exg.check(program, [x], [evicted, ring], f"--repeat={calls}")


@pytest.mark.parametrize("flag", ["--threads=1", "--threads=2", "--scratch-budget=0"])
@pytest.mark.parametrize("second", ["%w2", "%w1", "%given", "%splat"])
@EITHER_INLINING
def test_weights_passed_through_calls(exg, draw, second, flag, prepare):
    """One callee gets a constant at one site and `second` at another; it also reads its weights elementwise."""
    x, w1, w2, given = (draw.whole((100, 100), limit=1) for _ in range(4))
    program = f"""
      !T = tensor<100x100xf32>
      func.func private @product(%x: !T, %w: !T) -> !T {{
        %zero = arith.constant dense<0.0> : !T
        %r = linalg.matmul ins(%x, %w : !T, !T) outs(%zero : !T) -> !T
        return %r : !T
      }}
      func.func private @layer(%x: !T, %w: !T) -> !T {{
        %once = call @product(%x, %w) : (!T, !T) -> !T
        %r = arith.addf %once, %w : !T
        return %r : !T
      }}
      func.func @main(%x: !T, %given: !T) -> (!T, !T) {{
        %w1 = arith.constant {dense(w1)}
        %w2 = arith.constant {dense(w2)}
        %splat = arith.constant dense<2.0> : !T
        %hidden = call @layer(%x, %w1) : (!T, !T) -> !T
        %r = call @layer(%hidden, {second}) : (!T, !T) -> !T
        return %r, %w1 : !T, !T
      }}"""
    w = {"%w1": w1, "%w2": w2, "%given": given, "%splat": np.full_like(w1, 2)}[second]
    exg.check(prepare(program), [x, given], [(x @ w1 + w1) @ w + w, w1], flag)


def with_resources(draw, constant):
    """A program that uses one resource as weights, transposed, and returns two others; its input; its results."""
    x, w, table, mask = draw.whole((7, 17)), draw.whole((33, 17)), draw.any((5,), "i64"), draw.any((11,), "i1")
    arrays = {"w": w, "table": table, "mask": mask}
    constants = [f"%{n} = {constant.format(f'dense_resource<{n}>', type_of(a))}" for n, a in arrays.items()]
    # A blob begins with its alignment.
    blobs = [f'{name}: "0x08000000{array.tobytes().hex()}"' for name, array in arrays.items()]
    program = f"""
      func.func @main(%x: tensor<7x17xf32>) -> (tensor<7x33xf32>, tensor<5xi64>, tensor<11xi1>) {{
        {" ".join(constants)}
        %empty = tensor.empty() : tensor<17x33xf32>
        %wt = linalg.transpose ins(%w : tensor<33x17xf32>) outs(%empty : tensor<17x33xf32>) permutation = [1, 0]
        %zero = arith.constant dense<0.0> : tensor<7x33xf32>
        %r = linalg.matmul ins(%x, %wt : tensor<7x17xf32>, tensor<17x33xf32>)
            outs(%zero : tensor<7x33xf32>) -> tensor<7x33xf32>
        return %r, %table, %mask : tensor<7x33xf32>, tensor<5xi64>, tensor<11xi1>
      }}
      {{-# dialect_resources: {{ builtin: {{ {", ".join(blobs)} }} }} #-}}"""
    return program, [x], [x @ w.T, table, mask]


CONSTANTS = {"arith": "arith.constant {0} : {1}", "tosa": '"tosa.const"() <{{values = {0} : {1}}}> : () -> {1}'}


@pytest.mark.parametrize("dialect", CONSTANTS)
def test_resource_constants(exg, draw, dialect):
    exg.check(*with_resources(draw, CONSTANTS[dialect]))


@pytest.mark.parametrize("dialect", CONSTANTS)
def test_bytecode(exg, draw, tmp_path, dialect):
    program, inputs, expected = with_resources(draw, CONSTANTS[dialect])
    model = tmp_path / "model.mlirbc"
    subprocess.run([str(TOOLS / "exg-opt"), "--emit-bytecode", "-o", str(model)], input=program, text=True, check=True)
    exg.check(model, inputs, expected)


@pytest.mark.parametrize(
    ("stored", "element", "dtype"), [("ui4", "ui4", np.uint8), ("i8", "!quant.uniform<i8:f32, 0.5:3>", np.int8)]
)
def test_results_of_narrow_unsigned_and_quantized_types(backend, stored, element, dtype):
    program = f"""
      !T = tensor<2x{element}>
      func.func @main() -> !T {{
        %r = "tosa.const"() {{values = dense<[1, 15]> : tensor<2x{stored}>}} : () -> !T
        return %r : !T
      }}"""
    backend.check(program, [], [dtype([1, 15])])
