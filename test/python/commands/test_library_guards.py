"""What a library from exg-compile refuses, and what the command leaves alone."""

import pytest
from support.deploy import COMPILER, compile_model, run, run_c, write
from support.runner import TOOLS

# Adds `steps[i]` to `counts[ids[i]]`, one i after another, `rounds` times.
COUNTER = """
ml_program.global private mutable @counts(dense<1> : tensor<4xi32>) : tensor<4xi32>
func.func @main(%ids: tensor<2xindex>, %rounds: index) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %steps = arith.constant dense<[10, STEP]> : tensor<2xi32>
  %old = ml_program.global_load @counts : tensor<4xi32>
  %trips = arith.muli %rounds, %c2 : index
  %new = scf.for %trip = %c0 to %trips step %c1 iter_args(%counts = %old) -> tensor<4xi32> {
    %i = arith.remui %trip, %c2 : index
    %id = tensor.extract %ids[%i] : tensor<2xindex>
    %step = tensor.extract %steps[%i] : tensor<2xi32>
    %count = tensor.extract %counts[%id] : tensor<4xi32>
    %more = arith.addi %count, %step : i32
    %next = tensor.insert %more into %counts[%id] : tensor<4xi32>
    scf.yield %next : tensor<4xi32>
  }
  ml_program.global_store @counts = %new : tensor<4xi32>
  return %new : tensor<4xi32>
}"""

CALLER = """
#include "model.h"
#include "other.h"
#include <stdio.h>
#include <string.h>
static _Alignas(EXG_ALIGNMENT) char arena[EXG_ARENA_BYTES_MAIN + 1], variables[EXG_VARIABLES_BYTES];
static ExgContext context;

static void call(const void *constants, int64_t first, int64_t second, int64_t rounds) {
  int64_t ids[] = {first, second};
  int32_t y[4];
  ExgStatus status = exg_entry_main(&context, arena, variables, constants, ids, &rounds, y);
  if (status == ExgStatusValid)
    printf("%%d %%d %%d %%d\\n", y[0], y[1], y[2], y[3]);
  else
    printf("status %%d: %%s\\n", status, context.failure);
}

int32_t onThirdTime(void *asked) { return ++*(int *)asked == 3; }

int main(void) { %s }
"""


def counter(step):
    return COUNTER.replace("STEP", str(step))


@pytest.fixture
def calls(tmp_path):
    """Runs C statements, linked with the counter and with one of other constants."""
    model = compile_model(counter(20), tmp_path / "model.o")
    other = compile_model(counter(30), tmp_path / "other.o", "--prefix=other")
    return lambda statements: run_c(tmp_path, CALLER % statements, model, other)


def test_constants_of_another_build(calls):
    refusal, result = calls(
        "exg_init(&context, variables); call(other_constants, 0, 1, 1); call(exg_constants, 0, 1, 1);"
    )
    assert refusal.startswith("status 1: the constants are not those of this build")
    assert result == "11 21 1 1"


def test_variables_that_init_has_not_filled(calls):
    lines = calls(
        "call(exg_constants, 0, 1, 1); memset(variables, -1, sizeof variables); call(exg_constants, 0, 1, 1);"
    )
    assert lines == ["status 1: the variables have not been filled; call this library's init first"] * 2


def test_calls_after_a_failure(calls):
    early, fine, late, refusal, from_copy, from_init = calls("""
      char copy[sizeof variables];
      exg_init(&context, variables);
      call(exg_constants, 9, 0, 1);
      call(exg_constants, 0, 1, 1);
      memcpy(copy, variables, sizeof copy);
      call(exg_constants, 0, 9, 1);
      call(exg_constants, 0, 1, 1);
      memcpy(variables, copy, sizeof copy);
      call(exg_constants, 2, 2, 1);
      exg_init(&context, variables);
      call(exg_constants, 3, 3, 1);""")
    assert early.startswith("status 2") and late.startswith("status 2")
    assert refusal.startswith("status 1: an earlier call failed and left the variables half updated")
    assert (fine, from_copy, from_init) == ("11 21 1 1", "11 21 31 1", "1 1 1 31")


def test_cancelling(calls):
    assert calls("""
      int asked = 0;
      context.isCancelled = onThirdTime;
      context.cancelData = &asked;
      exg_init(&context, variables);
      call(exg_constants, 0, 1, INT64_MAX / 2);
      printf("asked %d times\\n", asked);
      exg_init(&context, variables);
      call(exg_constants, 0, 1, 1000000);""") == [
        "status 3: the call was cancelled",
        "asked 3 times",
        "10000001 20000001 1 1",
    ]


def test_narrow_results_fill_their_elements(tmp_path):
    """Also one that only passes through, from an input whose spare bits are noise."""
    model = """func.func @main(%x: tensor<2xi32>, %y: tensor<2xui4>) -> (tensor<2xi48>, tensor<2xui4>) {
      %wide = arith.extsi %x : tensor<2xi32> to tensor<2xi48>
      return %wide, %y : tensor<2xi48>, tensor<2xui4>
    }"""
    caller = """#include "model.h"
    #include <stdio.h>
    int main(void) {
      ExgContext context = {0};
      int32_t x[] = {-18, 18};
      uint8_t y[] = {0xff, 0x13}, z[2];
      int64_t wide[2];
      exg_entry_main(&context, NULL, NULL, NULL, x, y, wide, z);
      printf("%lld %lld %d %d\\n", (long long)wide[0], (long long)wide[1], z[0], z[1]);
    }"""
    assert run_c(tmp_path, caller, compile_model(model, tmp_path / "model.o")) == ["-18 18 15 3"]


def test_a_header_of_the_user_is_kept(tmp_path):
    model, header = write(tmp_path / "model.mlir", counter(1)), write(tmp_path / "model.h", "int mine;\n")
    assert (
        "model.h' was not written by exg-compile" in run(COMPILER, model, "-o", tmp_path / "model.o", status=1).stderr
    )
    assert (header.read_text(), (tmp_path / "model.o").exists()) == ("int mine;\n", False)
    header.unlink()
    for _ in range(2):
        compile_model(model, tmp_path / "model.o")


def test_replaced_files_keep_their_modes(tmp_path):
    modes = {"model.o": 0o640, "model.h": 0o664, "weights": 0o600, "report.json": 0o604, "lowered.mlir": 0o600}
    for name, mode in modes.items():
        (tmp_path / name).touch()
        (tmp_path / name).chmod(mode)
    flags = f"--weights={tmp_path / 'weights'}", f"--report={tmp_path / 'report.json'}"
    compile_model(counter(1), tmp_path / "model.o", *flags)
    run(TOOLS / "exg-opt", tmp_path / "model.mlir", "-o", tmp_path / "lowered.mlir")
    assert {name: (tmp_path / name).stat().st_mode & 0o777 for name in modes} == modes
    assert all((tmp_path / name).stat().st_size for name in modes)
