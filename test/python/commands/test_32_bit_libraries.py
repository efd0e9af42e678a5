"""Where addresses have 32 bits, sizes still have 64, and the context is laid out differently."""

import re

import numpy as np
import pytest
from fuzzer.libraries import PROCESSORS, caller_source
from library_cases import case_of, element_types, workload
from support.deploy import COMPILER, compile_model, run, symbols, write
from support.needs import need
from support.runner import ERROR, REPOSITORY

EXAMPLES = REPOSITORY / "docs" / "examples"
PRELUDE = '#include "model.h"\n#include <stdio.h>\nstatic _Alignas(EXG_ALIGNMENT) char arena[1 << 16];\n'
FUNCTIONS = {
    "exp": np.exp, "log": np.log, "tanh": np.tanh, "sin": np.sin, "atan": np.arctan, "sqrt": np.sqrt,
    "floor": np.floor, "roundeven": np.rint,
}  # fmt: skip


@pytest.fixture(params=["cortex-a9", "cortex-m4"])
def call(request, tmp_path):
    """Links a C program with a model, and gives the lines that it prints."""
    processor = PROCESSORS[request.param]
    need(processor.compiler[0], processor.emulator[0])

    def call(model, source, *flags):
        library = compile_model(model, tmp_path / "model.o", *processor.flags, *flags)
        run(*processor.compiler, write(tmp_path / "main.c", source), library, "-lm", "-o", tmp_path / "main")
        return run(*processor.emulator, "main", cwd=tmp_path).stdout.decode().splitlines()

    return call


def math_functions():
    operands = {"f32": np.arange(1, 20, dtype=np.float32) / 4, "f64": np.arange(1, 20) / 4}
    results = {f"{name}_{x}": function(operands[x]) for name, function in FUNCTIONS.items() for x in operands}
    case = case_of(
        "\n".join(f"%{name}_{x} = math.{name} %{x} : !{x}" for name in FUNCTIONS for x in operands), operands, results
    )
    case.atol = 5e-5
    return case


CASES = {"decode": lambda: workload("decode"), "functions": math_functions, "types": element_types}


@pytest.mark.parametrize("name", CASES)
def test_values(call, tmp_path, name):
    case = CASES[name]()
    (tmp_path / "inputs").write_bytes(case.input_bytes)
    call(case.model, caller_source(case.inputs, case.expected))
    case.check_outputs((tmp_path / "outputs").read_bytes(), name)


def test_open_sizes_are_served_or_refused_with_their_numbers(call):
    source = r"""static void show(int64_t length, int64_t rows, int64_t width) {
      ExgContext context = {0};
      exg_sizes_main_t sizes;
      float scores[] = {0, 0, 0, 0}, table[] = {1, 2, 3, 4, 5, 6, 7, 8}, mean[] = {-1, -1};
      if (exg_sizes_main(&context, length, rows, width, &sizes) ||
          exg_entry_main(&context, arena, NULL, exg_constants, length, rows, width, scores, table, mean))
        puts(context.failure);
      else
        printf("[%d] %g %g\n", (int)sizes.out_mean_shape[0], mean[0], mean[1]);
    }
    int main(void) {
      show(4, 4, 2), show(1, 1, 1), show(3, 4, 2), show(-1, -1, 2);
      show((1LL << 32) + 4, (1LL << 32) + 4, 2), show(1 << 16, 1 << 16, 1 << 16);
    }
    """
    *valid, differing, negative, wrapping, huge = call(EXAMPLES / "lengths.mlir", PRELUDE + source)
    assert valid == ["[2] 4 5", "[1] 1 -1"]
    assert re.fullmatch(r".*lengths.mlir:6:\d+: .* length = 3 must be rows = 4", differing)
    assert "length = -1 must be from 0" in negative
    assert "= 4294967300" in wrapping
    assert "= 65536" in huge


def test_a_failed_check_names_its_place_and_spoils_nothing_else_of_the_context(call):
    source = r"""int main(void) {
      _Alignas(EXG_ALIGNMENT) char variables[EXG_VARIABLES_BYTES];
      ExgContext context = {.pool = arena, .needed = 7};
      int32_t x[] = {1, 0, 1, 1}, total[4];
      exg_init(&context, NULL);
      puts(context.failure);
      exg_init(&context, variables);
      int status = exg_entry_main(&context, arena, variables, exg_constants, x, total);
      printf("%d %s\n", status, context.failure);
      return context.pool != arena || context.device || context.isCancelled || context.needed != 7;
    }
    """
    refusal, failure = call(EXAMPLES / "total.mlir", PRELUDE + source)
    assert refusal == "the variables are null"
    assert re.fullmatch(r"2 .*total.mlir:8:12: an integer division is by zero or overflows", failure)


def test_a_size_that_outgrows_its_capacity_is_told(call):
    source = r"""int main(void) {
      ExgContext context = {0};
      int64_t start = 27, path[128], shape[1];
      int status = exg_entry_main(&context, arena, NULL, exg_constants, 32, &start, path, shape);
      printf("%d %s %lld\n%s\n", status, context.outgrown, (long long)context.needed, context.failure);
      status = exg_entry_main(&context, arena, NULL, exg_constants, 128, &start, path, shape);
      printf("%d %lld %lld\n", status, (long long)shape[0], (long long)path[77]);
    }
    """
    outgrown, failure, valid = call(EXAMPLES / "collect.mlir", PRELUDE + source)
    assert outgrown == "4 steps 33"
    assert "a size of 33 outgrows the capacity 'steps', which is 32" in failure
    assert valid == "0 112 9232"


def test_a_long_call_is_cancelled(call):
    source = r"""static int32_t isDue(void *left) { return --*(int *)left < 0; }
    int main(void) {
      int left = 1;
      ExgContext context = {.isCancelled = isDue, .cancelData = &left};
      // From 1, the sequence goes on for ever.
      int32_t x = 1, y;
      int status = exg_entry_main(&context, arena, NULL, exg_constants, &x, &y);
      printf("%d %d\n", status, left);
    }
    """
    model = """func.func @main(%x: i32) -> i32 {
      %y = scf.while (%n = %x) : (i32) -> i32 {
        %goes_on = arith.trunci %n : i32 to i1
        scf.condition(%goes_on) %n : i32
      } do {
      ^bb0(%n: i32):
        %square = arith.muli %n, %n : i32
        scf.yield %square : i32
      }
      return %y : i32
    }"""
    assert call(model, PRELUDE + source) == ["3 -1"]


def test_a_program_beyond_the_address_space_is_refused(tmp_path):
    model = """!T = tensor<32768x32768xf32>
    func.func @main(%x: !T) -> !T {
      %y = arith.negf %x : !T
      return %y : !T
    }"""
    command = [COMPILER, write(tmp_path / "model.mlir", model), "-o", tmp_path / "model.o"]
    assert "needs 8589934592 bytes" in run(*command, "--triple=riscv32-unknown-elf", status=ERROR).stderr
    run(*command, "--triple=riscv64-unknown-elf")


@pytest.mark.parametrize("triple", ["riscv32-unknown-elf", "riscv64-unknown-elf", "thumbv7em-none-eabi"])
def test_firmware_calls_no_function_that_only_c23_has(tmp_path, triple):
    model = """!T = tensor<1x4x4x2xf32>
    func.func @main(%x: !T) -> (!T, tensor<1x2x2x2xf32>, tensor<1x2xf32>) {
      %whole = math.roundeven %x : !T
      %larger = arith.maximumf %x, %whole : !T
      %pooled = exg.pool max %x window [3, 3] : !T -> tensor<1x2x2x2xf32>
      %least = exg.reduce min %x axes [1, 2] : !T -> tensor<1x2xf32>
      return %larger, %pooled, %least : !T, tensor<1x2x2x2xf32>, tensor<1x2xf32>
    }"""
    called = symbols(compile_model(model, tmp_path / "model.o", f"--triple={triple}"), "--undefined-only")
    assert "rintf" in called
    assert [name for name in called if name.startswith(("fmaximum", "fminimum", "roundeven"))] == []


@pytest.mark.parametrize(("abi", "has_fpu"), [("eabi", False), ("eabihf", True)])
def test_only_the_hard_float_abi_needs_an_fpu(tmp_path, abi, has_fpu):
    flags = [f"--triple=thumbv7em-none-{abi}", "--cpu=cortex-m4"]
    library = compile_model(EXAMPLES / "lengths.mlir", tmp_path / "model.o", *flags)
    assert ("__aeabi_fadd" not in symbols(library, "--undefined-only")) == has_fpu


@pytest.mark.parametrize("element", ["f16", "bf16"])
def test_webassembly_refuses_half_floats(tmp_path, element):
    model = f"func.func @main(%x: {element}) -> {element} {{ return %x : {element} }}"
    command = [COMPILER, write(tmp_path / "model.mlir", model), "-o", tmp_path / "model.o"]
    assert "WebAssembly" in run(*command, "--triple=wasm32-unknown-unknown", status=ERROR).stderr
