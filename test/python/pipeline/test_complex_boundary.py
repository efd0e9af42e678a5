"""Complex numbers as callers give and get them: from Python, through exg-run and from C."""

import exg as api
import numpy as np
import pytest
from support.cases import COMPLEX, Cases, whole
from support.deploy import compile_model, run_c

TARGETS = ["interp", "cpu", "gpu-sim"]

# `kept` has a size that depends on data.
SELECT = """
!Z = tensor<?xcomplex<f32>>
exg.graph @main(%z: !Z {exg.dims = ["n"]} loc("z"), %mask: tensor<?xi1> {exg.dims = ["n"]} loc("mask"))
    -> (!Z {exg.name = "kept"}, !Z {exg.name = "squares"}) {
  %ones, %at = exg.compress %mask by %mask axis 0 : tensor<?xi1>, tensor<?xi1> -> tensor<?xi1>, tensor<?xi64>
  %kept = exg.gather %z[%at] axis 0 : !Z, tensor<?xi64> -> !Z
  %squares = linalg.mul ins(%z, %z : !Z, !Z) outs(%z : !Z) -> !Z
  exg.return %kept, %squares : !Z, !Z
}
"""
# One entry point calls the other, and both call a subgraph.
POWERS = """
!Z = tensor<2x3xcomplex<f64>>
exg.graph private @times(%a: !Z, %b: !Z) -> !Z attributes {no_inline} {
  %product = linalg.mul ins(%a, %b : !Z, !Z) outs(%a : !Z) -> !Z
  exg.return %product : !Z
}
exg.graph @square(%z: !Z) -> !Z {
  %square = exg.call @times(%z, %z) : (!Z, !Z) -> !Z
  exg.return %square : !Z
}
exg.graph @main(%z: !Z {exg.donated} loc("z")) -> (!Z {exg.name = "cube"}) {
  %square = exg.call @square(%z) : (!Z) -> !Z
  %cube = exg.call @times(%square, %z) : (!Z, !Z) -> !Z
  exg.return %cube : !Z
}
"""


def compile_text(text, target="cpu", **settings):
    return api.compile(api.Module.parse(text), target, threads=1, **settings)


def assert_equal(got, want):
    np.testing.assert_array_equal(got, want, strict=True)


@pytest.mark.parametrize("is_open", [False, True], ids=["fixed", "open"])
def test_files_of_any_shape(backend, draw, is_open):
    cases = Cases(is_open)
    for element in COMPLEX:
        for shape in [(), (1,), (2,), (3, 2), (2, 0), (0, 2)]:
            z = whole(draw, shape, element)
            cases.add("%y = tensor.cast %z : !z to !y", {"z": z}, {"y": z})
    cases.check(backend)


def test_special_parts_keep_their_bits(backend):
    z, cases = np.float32([np.nan, 1, -0.0, np.inf, 2, -0.0, -np.inf, np.nan]).view(np.complex64), Cases()
    cases.add("%y = exg.reshape %z : !z -> !y", {"z": z}, {"y": z.reshape(2, 2)})
    assert cases.run(backend).expect_valid().results[0].tobytes() == z.tobytes()


@pytest.mark.parametrize("convert", [np.asfortranarray, lambda z: z.astype(">c16")], ids=["fortran", "big-endian"])
def test_other_layouts_of_a_file(backend, draw, tmp_path, convert):
    z = whole(draw, (2, 3), "complex<f64>")
    np.save(tmp_path / "z.npy", convert(z))
    backend.check(POWERS, [tmp_path / "z.npy"], [z * z * z])


@pytest.mark.parametrize("wrong", [np.zeros((2, 3), np.complex64), np.zeros((2, 3, 2)), np.zeros((2, 2), complex)])
def test_a_file_of_another_type_is_refused(backend, wrong):
    backend.run(POWERS, [wrong]).expect_error("2x3xcomplex<f64>")


def test_results_are_printed_as_pairs(backend):
    outcome = backend.run(SELECT, [np.complex64([1 + 2j, 3j]), np.array([False, True])], output_dir=False)
    assert "1xcomplex<f32> = [(0, 3)]" in outcome.stdout
    assert "2xcomplex<f32> = [(-3, 4), (-9, 0)]" in outcome.stdout


@pytest.mark.parametrize("mask", [[], [False], [True, False, True, True]], ids=len)
def test_a_file_whose_size_depends_on_data(backend, draw, mask):
    z, mask = whole(draw, len(mask), "complex<f32>"), np.array(mask, bool)
    backend.check(SELECT, [z, mask], [z[mask], z * z])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("bounds", [{}, {"n": 70}], ids=["unbounded", "bounded"])
def test_open_sizes_from_python(draw, target, bounds):
    program = compile_text(SELECT, target, bounds=bounds)
    for n in (3, 70, 0, 1):
        z, mask = whole(draw, n, "complex<f32>"), draw.any(n, "i1")
        kept, squares = program(z, mask)
        assert_equal(kept, z[mask])
        assert_equal(squares, z * z)
    with pytest.raises(ValueError, match=r"\b2\b.*\b3\b|\b3\b.*\b2\b"):
        program(np.zeros(2, np.complex64), np.zeros(3, bool))


def test_a_shape_is_given_without_the_parts(draw):
    z = whole(draw, 4, "complex<f32>")
    assert_equal(compile_text(SELECT, shapes={"z": (4,)})(z, np.ones(4, bool))[0], z)


@pytest.mark.parametrize("target", TARGETS)
def test_subgraphs_and_entry_points(draw, target):
    z = whole(draw, (2, 3), "complex<f64>")
    assert_equal(compile_text(POWERS, target)(z.copy())[0], z * z * z)
    assert_equal(compile_text(POWERS, target, entry="square")(z)[0], z * z)


def test_python_converts_what_it_is_given(draw):
    program, z = compile_text(POWERS), whole(draw, (3, 2), "complex<f64>").T
    for given in (z.copy(), z.tolist(), z.astype(np.complex64), z.real.copy()):
        wanted = np.array(given, complex) ** 3  # The input is donated.
        assert_equal(program(given)[0], wanted)
    with pytest.raises(ValueError, match=r"must be complex128\[2, 3\]"):
        program(np.zeros((2, 3, 2)))


FIXED_CALLER = """#include "model.h"
#include <complex.h>
#include <stdio.h>

int main(void) {
  static _Alignas(EXG_ALIGNMENT) char arena[EXG_ARENA_BYTES_MAIN + 1];
  ExgContext context = {0};
  double complex z[6] = {I, 2, 1 + I, 0, 0, -2 * I}, cube[6];
  int status = exg_entry_main(&context, arena, NULL, exg_constants, (double *)z, (double *)cube);
  for (int i = 0; i < 6; ++i)
    printf("%g%+gj\\n", creal(cube[i]), cimag(cube[i]));
  return status;
}
"""
OPEN_CALLER = """#include "model.h"
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  ExgContext context = {0};
  exg_sizes_main_t sizes;
  if (exg_sizes_main(&context, 3, &sizes) != ExgStatusValid)
    return 1;
  void *arena = aligned_alloc(EXG_ALIGNMENT, (sizes.arena_bytes + 64) / 64 * 64);
  float z[] = {1, 2, 3, 4, 5, 6}, kept[6], squares[6];
  uint8_t mask[] = {1, 0, 1};
  int64_t shape[2];
  int status = exg_entry_main(&context, arena, NULL, exg_constants, 3, z, mask, kept, shape, squares);
  printf("%d floats, %d x %d\\n", (int)sizes.out_kept_elements, (int)shape[0], (int)shape[1]);
  printf("%g %g %g %g\\n", kept[0], kept[1], kept[2], kept[3]);
  printf("%d x %d, %g %g\\n", (int)sizes.out_squares_shape[0], (int)sizes.out_squares_shape[1], squares[4], squares[5]);
  free(arena);
  return status;
}
"""


def test_c_passes_its_own_complex_numbers(tmp_path):
    library = compile_model(POWERS, tmp_path / "model.o")
    assert list(map(complex, run_c(tmp_path, FIXED_CALLER, library))) == [-1j, 8, -2 + 2j, 0, 0, 8j]
    assert "double *out_cube /* 2x3xcomplex<f64> */" in (tmp_path / "model.h").read_text()


def test_c_sees_the_parts_as_a_last_dimension(tmp_path):
    library = compile_model(SELECT, tmp_path / "model.o")
    assert run_c(tmp_path, OPEN_CALLER, library) == ["6 floats, 2 x 2", "1 2 5 6", "3 x 2, -11 60"]


def test_a_variable_is_refused(backend):
    program = """
    exg.variable @phase = dense<(1.0, 0.0)> : tensor<2xcomplex<f32>>
    exg.graph @main() -> tensor<2xcomplex<f32>> {
      %phase = exg.read @phase : tensor<2xcomplex<f32>>
      exg.return %phase : tensor<2xcomplex<f32>>
    }"""
    backend.run(program).expect_error("model.mlir:2:", "a variable cannot be complex")


def test_state_is_refused(backend):
    backend.run(POWERS, [], "--state=z:cube").expect_error("a variable cannot be complex")


@pytest.mark.parametrize(
    "op",
    [
        "exg.elementwise neg %z : !Z -> !Z",
        "exg.matmul %z, %z : !Z, !Z -> !Z",
        "exg.cumulative sum %z axis 0 : !Z -> !Z",
        "exg.pad %z low [0, 0] high [0, 0] value (1.0 : f32) : !Z -> !Z",
    ],
)
def test_real_ops_are_refused(backend, op):
    program = f"!Z = tensor<2x2xcomplex<f32>>\nexg.graph @main(%z: !Z) -> !Z {{\n%y = {op}\nexg.return %y : !Z\n}}"
    backend.run(program, [np.zeros((2, 2), np.complex64)]).expect_error("model.mlir:3:", "complex<f32>")


@pytest.mark.parametrize("element", ["complex<f16>", "complex<i32>"])
def test_other_parts_are_refused(backend, element):
    program = f"!Z = tensor<2x{element}>\nexg.graph @main(%z: !Z) -> !Z {{\nexg.return %z : !Z\n}}"
    backend.run(program).expect_error(element, "elements must be")
