"""exg-compile, as a deployer uses it: C programs call what it writes."""

import json
import platform
import re
import shutil
import zlib

import numpy as np
import pytest
from library_cases import SIZES, case_of, element_types, workload
from support.deploy import COMPILER, INPUTS, STRICT, Program, compile_model, run, run_c, symbols, write
from support.needs import need
from support.runner import ERROR, REPOSITORY, UNPREDICTABLE

COUNTER = REPOSITORY / "docs" / "examples" / "counter.mlir"
POOL = REPOSITORY / "lib" / "Runtime" / "ThreadPool.c"
CROSS_CC = "aarch64-linux-gnu-gcc"

on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="cc must compile for x86-64")


def constant_function(name, value):
    return f"""func.func @"{name}"() -> tensor<i32> {{
      %c = arith.constant dense<{value}> : tensor<i32>
      return %c : tensor<i32>
    }}
    """


# Calls


@pytest.mark.parametrize("library", ["model.o", "model.so"])
@pytest.mark.parametrize("name", ["lstm", "decode"])
def test_two_callers_get_the_values_and_allocate_nothing(tmp_path, name, library):
    counts = Program(workload(name), tmp_path / library, link=[INPUTS / "CountAllocations.c"]).check(callers=2)
    assert counts["allocations_before"] > 0
    assert counts["allocations"] == 0


@pytest.mark.parametrize("library", ["model.o", "model.so"])
def test_mapped_weights(tmp_path, library):
    weights, report = tmp_path / "weights.bin", tmp_path / "report.json"
    Program(workload("lstm"), tmp_path / library, f"--report={report}", weights=weights).check()
    assert weights.stat().st_size == json.loads(report.read_text())["constant_bytes"] + 64 > 64
    assert "exg_constants" not in symbols(tmp_path / library)
    assert f"#define EXG_CONSTANTS_CRC32 {zlib.crc32(weights.read_bytes())}\n" in (tmp_path / "model.h").read_text()


def test_element_types(tmp_path):
    Program(element_types(), tmp_path / "model.o").check()
    header = (tmp_path / "model.h").read_text()
    assert {shape: c for c, shape in re.findall(r"const (\w+) \*input\d+ /\* (\w+) \*/", header)} == {
        "19xf16": "uint16_t",
        "19xbf16": "uint16_t",
        "19xf64": "double",
        "19xi8": "int8_t",
        "19xi64": "int64_t",
        "19xui8": "uint8_t",
        "19xi1": "uint8_t",
        "0x3xf32": "float",
    }


def test_failed_check_names_its_place(tmp_path):
    zero = np.zeros(4, np.int32)
    case = case_of("%q = arith.divsi %x, %y : !x", {"x": zero, "y": zero}, {"q": zero})
    failure = Program(case, tmp_path / "model.o").run(status=UNPREDICTABLE).stderr
    assert re.search(r"model\.mlir:\d+:\d+: an integer division", failure)


def test_entries_share_the_variables_that_init_sets(tmp_path):
    model = COUNTER.read_text().replace("dense<0>", "dense<3>")
    source = r"""#include "model.h"
    #include <stdio.h>
    static ExgContext context;
    static void show(void *variables) {
      int32_t count = -1;
      exg_entry_read(&context, NULL, variables, exg_constants, &count);
      printf("%d\n", count);
    }
    int main(void) {
      _Alignas(EXG_ALIGNMENT) char one[EXG_VARIABLES_BYTES], other[EXG_VARIABLES_BYTES];
      if (exg_variables_bytes != EXG_VARIABLES_BYTES || exg_constants_bytes != EXG_CONSTANTS_BYTES ||
          exg_arena_bytes_step != EXG_ARENA_BYTES_STEP || exg_init(NULL, one) != ExgStatusError ||
          exg_init(&context, NULL) != ExgStatusError)
        return 1;
      puts(context.failure);
      if (exg_init(&context, one) || context.failure || exg_init(&context, other))
        return 2;
      show(one);
      for (int i = 0; i < 2; ++i)
        exg_entry_step(&context, NULL, one, exg_constants);
      show(one);
      show(other);
      exg_entry_init(&context, NULL, one, exg_constants);
      show(one);
      exg_init(&context, one);
      show(one);
    }
    """
    lines = run_c(tmp_path, source, compile_model(model, tmp_path / "model.o"))
    assert lines == ["the variables are null", "3", "12", "3", "10", "3"]


def test_entry_flag_keeps_only_those(tmp_path):
    library = compile_model(COUNTER, tmp_path / "model.o", "--entry=step,read")
    assert {name for name in symbols(library) if "entry" in name} == {"exg_entry_step", "exg_entry_read"}
    assert "exg_entry_init" not in (tmp_path / "model.h").read_text()


@pytest.mark.parametrize("library", ["model.o", "model.so"])
def test_program_supplies_an_external_subgraph(tmp_path, library):
    model = """func.func private @host.scale(tensor<2xi32>, i32) -> tensor<2xi32>
    func.func @main(%x: tensor<2xi32>, %factor: i32) -> tensor<2xi32> {
      %y = call @host.scale(%x, %factor) : (tensor<2xi32>, i32) -> tensor<2xi32>
      %z = arith.addi %x, %y : tensor<2xi32>
      return %z : tensor<2xi32>
    }
    """
    source = r"""#include "model.h"
    #include <stdio.h>
    ExgStatus net_graph_host_scale(ExgContext *context, void *arena, void *variables, const void *constants,
                                   const int32_t *x, int32_t factor, int32_t *y) {
      (void)arena, (void)variables, (void)constants;
      y[0] = factor * x[0], y[1] = factor * x[1];
      if (factor >= 0)
        return ExgStatusValid;
      context->failure = "negative";
      return ExgStatusUnpredictable;
    }
    int main(void) {
      _Alignas(NET_ALIGNMENT) char arena[NET_ARENA_BYTES_MAIN + 1];
      ExgContext context = {0};
      int32_t x[] = {1, 2}, factors[] = {10, -1}, z[2];
      if (net_init(&context, NULL) || net_entry_main(&context, arena, NULL, net_constants, x, &factors[0], z))
        return 1;
      printf("%d %d\n", z[0], z[1]);
      int status = net_entry_main(&context, arena, NULL, net_constants, x, &factors[1], z);
      printf("%d %s\n", status, context.failure);
    }
    """
    assert run_c(tmp_path, source, compile_model(model, tmp_path / library, "--prefix=net")) == ["11 22", "2 negative"]


def test_an_external_subgraph_gets_narrow_scalars_extended(tmp_path):
    model = """func.func private @show(i1, i8, i16)
    func.func @main(%x: i32) {
      %flag = arith.trunci %x : i32 to i1
      %byte = arith.trunci %x : i32 to i8
      %half = arith.trunci %x : i32 to i16
      call @show(%flag, %byte, %half) : (i1, i8, i16) -> ()
      return
    }
    """
    source = r"""#include "model.h"
    #include <stdio.h>
    ExgStatus exg_graph_show(ExgContext *context, void *arena, void *variables, const void *constants,
                             uint8_t flag, int8_t byte, int16_t half) {
      (void)context, (void)arena, (void)variables, (void)constants;
      printf("%d %d %d\n", flag, byte, half);
      return ExgStatusValid;
    }
    int main(void) {
      ExgContext context = {0};
      int32_t x = 0x1234fffd;
      return exg_entry_main(&context, NULL, NULL, NULL, &x);
    }
    """
    assert run_c(tmp_path, source, compile_model(model, tmp_path / "model.o")) == ["1 -3 -3"]


# Threads


@pytest.mark.parametrize(("library", "pool"), [("model.o", [POOL]), ("model.so", [])], ids=["object", "shared"])
def test_parallel_for(tmp_path, library, pool):
    program = Program(workload("mlp"), tmp_path / library, "--threads=3", link=[INPUTS / "CountAllocations.c", *pool])
    assert program.check(parallel_for="loop")["tasks"] > 0
    assert program.check(callers=2, parallel_for="bundled")["allocations"] == 0
    assert "parallel" in program.run(parallel_for="none", status=ERROR).stderr


@pytest.mark.parametrize("name", SIZES)
def test_no_race_under_helgrind(tmp_path, name):
    need("valgrind")
    # Valgrind lacks AVX-512.
    program = Program(workload(name), tmp_path / "model.o", "--cpu=generic", "--threads=2")
    helgrind = ["valgrind", "--tool=helgrind", "--quiet", "--error-exitcode=99"]
    # Not two callers that both spawn: Helgrind takes glibc's reuse of a thread's stack for a race.
    if name == "mlp":
        assert program.check(1, "spawn", under=helgrind)["tasks"] > 0
    program.check(2, "loop", under=helgrind)


def test_no_race_in_the_pool_under_thread_sanitizer(tmp_path):
    empty = write(tmp_path / "empty.c", "int main(void) { return 0; }")
    if (
        run("cc", "-fsanitize=thread", empty, "-o", tmp_path / "empty", status=None).returncode
        or run(tmp_path / "empty", status=None).returncode
    ):
        pytest.skip("ThreadSanitizer does not work here")
    # The tasks are in C, since the sanitizer sees no access of compiled code.
    source = """#include "exg-c/ThreadPool.h"
    #include <unistd.h>
    static void add(void *counts, int64_t index) { ++((int *)counts)[index]; }
    int main(void) {
      ExgContext context = {0};
      exgThreadPoolStart(&context, 3);
      for (int job = 0; job < 3000; ++job) {
        int counts[8] = {0};
        context.parallelFor(context.pool, add, counts, job % 9);
        for (int i = 0; i < 8; ++i)
          if (counts[i] != (i < job % 9))
            return 1;
        if (job % 1000 == 999)
          usleep(100000); // The workers fall asleep.
      }
      exgThreadPoolStop(&context);
    }
    """
    run_c(
        tmp_path, source, POOL, f"-I{REPOSITORY}/include", "-D_DEFAULT_SOURCE", "-fsanitize=thread", "-O1", "-pthread"
    )


# Other machines


def for_aarch64(case, folder, *flags, link=()):
    need(CROSS_CC, "qemu-aarch64")
    return Program(case, folder / "model.o", "--triple=aarch64-linux-gnu", *flags, cc=CROSS_CC, link=["-static", *link])


@pytest.mark.parametrize("name", ["lstm", "decode"])
def test_generic_aarch64(tmp_path, name):
    for_aarch64(workload(name), tmp_path).check(under=["qemu-aarch64", "-cpu", "cortex-a53"])


def test_aarch64_with_the_pool(tmp_path):
    program = for_aarch64(workload("mlp"), tmp_path, "--threads=3", link=[POOL])
    program.check(2, "bundled", under=["qemu-aarch64"])


def test_init_refuses_an_older_aarch64(tmp_path):
    program = for_aarch64(element_types(), tmp_path, "--cpu=neoverse-v1")
    program.check(under=["qemu-aarch64", "-cpu", "max"])
    assert "this CPU lacks fullfp16" in program.run(under=["qemu-aarch64", "-cpu", "cortex-a53"], status=ERROR).stderr


@on_x86
@pytest.mark.parametrize(
    ("cpu", "machine", "lacks"),
    [
        ("generic", "Nehalem", None),
        ("x86-64-v2", "Nehalem", None),
        ("haswell", "Haswell", None),
        ("haswell", "Nehalem", "avx"),
        ("haswell", "Haswell,-avx2", "avx2"),
        ("haswell", "Haswell,-xsave", "avx"),
        ("x86-64-v4", "Haswell", "avx512f"),
    ],
)
def test_init_checks_the_x86(tmp_path, cpu, machine, lacks):
    need("qemu-x86_64")
    program, qemu = Program(workload("lstm"), tmp_path / "model.o", f"--cpu={cpu}"), ["qemu-x86_64", "-cpu", machine]
    if lacks:
        assert f"this CPU lacks {lacks};" in program.run(under=qemu, status=ERROR).stderr
    else:
        program.check(under=qemu)


def test_cross_built_shared_library_has_no_pool(tmp_path):
    need(CROSS_CC)
    if platform.machine() == "aarch64":
        pytest.skip("this is no cross build")
    flags = ["--triple=aarch64-linux-gnu", f"--cc={CROSS_CC}", "--threads=2"]
    names = symbols(compile_model(COUNTER, tmp_path / "model.so", *flags), "--dynamic")
    assert "exg_init" in names
    assert "exgThreadPoolStart" not in names


# Dependencies


def test_shared_library_needs_only_the_c_library(tmp_path):
    library = compile_model(workload("decode").model, tmp_path / "model.so", "--threads=2")
    needed = re.findall(r"NEEDED.*\[(\w+)", run("readelf", "--dynamic", library).stdout.decode())
    assert set(needed) <= {"libc", "libm", "libpthread"}


@pytest.mark.parametrize("name", ["lstm", "decode", "types"])
@pytest.mark.parametrize(
    ("triple", "cc"), [pytest.param("x86_64-none-elf", "cc", marks=on_x86), ("aarch64-none-elf", CROSS_CC)]
)
def test_links_without_an_operating_system(tmp_path, triple, cc, name):
    need(cc)
    case = element_types() if name == "types" else workload(name)
    library = compile_model(case.model, tmp_path / "model.o", f"--triple={triple}")
    allowed = {"memcpy", "memmove", "memset"}
    if triple.startswith("x86_64"):
        # The generic CPU has no instructions for these.
        allowed |= {"floorf", "fmaf", "__extendhfsf2", "__truncsfhf2"}
    assert symbols(library, "--undefined-only") <= allowed
    stubs = write(tmp_path / "stubs.c", "".join(f"void {function}(void) {{}}\n" for function in sorted(allowed)))
    start = write(tmp_path / "start.c", '#include "model.h"\nvoid _start(void) { exg_init(0, 0); }\n')
    run(cc, "-ffreestanding", "-nostdlib", "-static", start, stubs, library, "-o", tmp_path / "image")


# The header and its names


@pytest.mark.parametrize(("compiler", "language"), [("cc", "c99"), ("c++", "c++17")])
def test_headers_compile_strictly_twice_and_together(tmp_path, compiler, language):
    need(compiler)
    compile_model(element_types().model, tmp_path / "one.o", "--prefix=one")
    compile_model(COUNTER, tmp_path / "two.o", "--prefix=two", "--threads=2", f"--weights={tmp_path / 'two.bin'}")
    includes = "".join(f'#include "{name}.h"\n' for name in ("one", "two", "one", "two", "exg-c/ThreadPool"))
    main = "ExgContext c; char v[TWO_VARIABLES_BYTES]; int main(void) { return one_init(&c, 0) || two_init(&c, v); }\n"
    source = write(tmp_path / ("main.c" if compiler == "cc" else "main.cpp"), includes + main)
    objects = [tmp_path / "one.o", tmp_path / "two.o"]
    run(compiler, f"-std={language}", *STRICT, f"-I{REPOSITORY}/include", source, *objects, "-o", tmp_path / "main")
    run(tmp_path / "main")


@pytest.mark.parametrize("suffix", [".o", ".so"])
def test_prefixes_keep_models_apart(tmp_path, suffix):
    libraries = [
        compile_model(constant_function("main", k), tmp_path / f"m{k}{suffix}", f"--prefix=m{k}") for k in (1, 2)
    ]
    source = r"""#include "m1.h"
    #include "m2.h"
    #include <stdio.h>
    int main(void) {
      ExgContext context = {0};
      int32_t one = 0, two = 0;
      m1_entry_main(&context, NULL, NULL, m1_constants, &one);
      m2_entry_main(&context, NULL, NULL, m2_constants, &two);
      printf("%d %d\n", one, two);
    }
    """
    assert run_c(tmp_path, source, *libraries) == ["1 2"]
    assert all(name.startswith("m1_") for name in symbols(libraries[0], "-g", "--defined-only"))


def test_awkward_entry_names(tmp_path):
    names = ["a.b", "a_b", "a_b_", "A_B", "*/", "/*", "größe", "名", "1", "int", r"x\0Ay", r"\22", "??/", "a b"]
    model = "".join(constant_function(name, k) for k, name in enumerate(names))
    library = compile_model(model, tmp_path / "model.o")
    functions = re.findall(r"ExgStatus (exg_entry_\w+)\(", (tmp_path / "model.h").read_text(encoding="utf-8"), re.ASCII)
    calls = "".join(f'{function}(&c, 0, 0, exg_constants, &k); printf("%d\\n", k);\n' for function in functions)
    source = f'#include "model.h"\n#include <stdio.h>\nint main(void) {{ ExgContext c = {{0}}; int32_t k;\n{calls}}}\n'
    assert run_c(tmp_path, source, library) == [str(k) for k in range(len(names))]


# Files


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("flags", [["-o", "m.o"], ["-o", "m.so", "--threads=2", "--weights=m.bin"]], ids=["o", "so"])
def test_reproducible(tmp_path, flags):
    folders = [tmp_path / "one", tmp_path / "another"]
    for folder in folders:
        folder.mkdir()
        write(folder / "m.mlir", workload("decode").model)
        run(COMPILER, "m.mlir", *flags, cwd=folder)
    assert contents(folders[0]) == contents(folders[1])


def test_awkward_folder(tmp_path):
    folder = tmp_path / "a b%2Fé"
    folder.mkdir()
    compile_model(COUNTER, folder / "m.so")
    assert {path.name for path in folder.iterdir()} == {"m.so", "m.h"}


REFUSALS = {
    "m.mlir": "-o",
    "m.mlir -o m.o --frobnicate": "frobnicate",
    "m.mlir -o m.o --cpu=z80": "'z80' is no CPU",
    "m.mlir -o m.o --triple=aarch64-linux-gnu --cpu=haswell": "'haswell' is no CPU",
    "m.mlir -o m.o --triple=x86_64-none-elf --cpu=host": "name a CPU",
    "m.mlir -o m.o --triple=nonsense": "cannot compile for 'nonsense'",
    "m.mlir -o m.o --triple=mipsel-linux-gnu": "cannot compile for",
    "m.mlir -o m.o --triple=thumbv6m-none-eabi": "cannot compile for",
    "m.mlir -o m.o --triple=armebv7-none-eabi": "cannot compile for",
    "m.mlir -o m.o --optimize=both": "size",
    "m.mlir -o m.o --triple=x86_64-linux-gnux32": "cannot compile for",
    "m.mlir -o m.o --triple=x86_64-linux-wasm": "cannot compile for",
    "m.mlir -o m.o --target=tpu": "'tpu'",
    "m.mlir -o m.o --target=interp": "'interp'",
    "m.mlir -o m.o --prefix=1x": "C identifier",
    "m.mlir -o m.o --threads=0": "at least 1",
    "m.mlir -o m.o --threads=100000": "threads",
    "m.mlir -o m.o --entry=absent": "'absent'",
    "m.mlir -o m.a": ".o or .so",
    "m.mlir -o absent/m.o --header=m.h --weights=m.bin": "cannot write 'absent/m.o'",
    "m.mlir -o m.o --weights=m.bin --header=absent/m.h": "cannot write 'absent/m.h'",
    "m.mlir -o m.o --weights=new.bin --header=tmp": "cannot write 'tmp'",
    "m.mlir -o m.o --weights=absent/m.bin": "cannot write",
    "m.mlir -o m.o --report=absent/r.json": "cannot write",
    "m.mlir -o m.o --header=m.o": "two different files",
    "m.mlir -o m.o --header=./m.o": "two different files",
    "m.mlir -o m.o --weights=tmp/../m.mlir": "two different files",
    "m.mlir -o m.so --cc=absent-cc": "'absent-cc' was not found",
    "m.mlir -o m.so --cc=./absent-cc": "could not link",
    "m.mlir -o m.so --cc=false": "could not link",
    "m.mlir -o m.so --cc=./broken-cc --weights=m.bin": "could not link",
    "m.mlir -o m.so --triple=aarch64-none-elf": "--cc",
    "absent.mlir -o m.o": "cannot read",
    "broken.mlir -o m.o --weights=m.bin": "broken.mlir:1:",
    "dynamic.mlir -o m.o --bound=absent:4": "dynamic.mlir:1:",
}


@pytest.mark.parametrize("arguments", REFUSALS)
def test_refusal_changes_no_file(tmp_path, monkeypatch, arguments):
    shutil.copy(COUNTER, tmp_path / "m.mlir")
    write(tmp_path / "broken.mlir", "func.func @main(")
    write(tmp_path / "dynamic.mlir", "func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> { return %x: tensor<?xf32> }")
    script = '#!/bin/sh\nwhile [ "$1" != -o ]; do shift; done\necho half >"$2"\nexit 1\n'
    write(tmp_path / "broken-cc", script).chmod(0o755)
    for name in ("m.o", "m.so", "m.h", "m.bin"):
        write(tmp_path / name, "/* Generated by exg-compile. */ earlier")
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    before = contents(tmp_path)
    assert REFUSALS[arguments] in run(COMPILER, *arguments.split(), cwd=tmp_path, status=ERROR).stderr
    assert contents(tmp_path) == before
