"""Programs at and past the limits of docs/reference/limits.md, and a machine that runs out of memory or disk."""

import resource
import subprocess

import numpy as np
import pytest
from support.runner import ERROR, SANITIZED, TIMEOUT_SECONDS, TOOLS, transform

T = "tensor<4xf32>"
X = np.arange(4, dtype=np.float32)


def nested(depth, kind):
    """Doubles its input inside `depth` regions."""
    opening = {
        "if": f"%r{{k}} = scf.if %flag -> {T} {{{{",
        "for": f"%r{{k}} = scf.for %i{{k}} = %zero to %trips step %one iter_args(%x{{k}} = %x{{outer}}) -> {T} {{{{",
    }[kind]
    closing = f"scf.yield %r{{inner}} : {T} }}}}" + (f" else {{{{ scf.yield %x0 : {T} }}}}" if kind == "if" else "")
    x = "%x0" if kind == "if" else f"%x{depth}"
    lines = [
        f"func.func @main(%x0: {T}, %flag: i1) -> {T} {{",
        "%zero = arith.constant 0 : index\n%one = arith.constant 1 : index",
        "%trips = arith.index_castui %flag : i1 to index",
        *(opening.format(k=k, outer=k - 1) for k in range(1, depth + 1)),
        f"%r{depth + 1} = arith.addf {x}, {x} : {T}",
        *(closing.format(inner=k + 1) for k in range(depth, 0, -1)),
        f"return %r1 : {T}\n}}",
    ]
    return "\n".join(lines)


def calls(depth, body, leaf=f"%r = arith.negf %x : {T}", t=T, attributes=""):
    """Each function has the `body`, in which NEXT calls the one below it."""
    functions = []
    for k in range(depth + 1):
        head = f"exg.graph {'private' if k else ''} @{f'f{k}' if k else 'main'}(%x: {t}) -> {t} {attributes}"
        functions.append(
            f"{head} {{\n{leaf if k == depth else body}\nexg.return %r : {t}\n}}".replace("NEXT", f"@f{k + 1}")
        )
    return "\n".join(functions)


ONCE = f"%y = exg.call NEXT(%x) : ({T}) -> {T}\n%r = arith.negf %y : {T}"
TWICE = f"%y = exg.call NEXT(%x) : ({T}) -> {T}\n%r = exg.call NEXT(%y) : ({T}) -> {T}"


def run_tool(name, *arguments, limits=None, **options):
    def apply_limits():
        for kind, most in (limits or {}).items():
            resource.setrlimit(kind, (most, most))

    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    command = [TOOLS / name, *arguments]
    return subprocess.run(command, preexec_fn=apply_limits, timeout=TIMEOUT_SECONDS, check=False, **options)


@pytest.mark.parametrize("kind", ["if", "for"])
def test_deepest_regions(backend, kind):
    backend.check(nested(256, kind), [X, True], [2 * X])


@pytest.mark.parametrize("kind", ["if", "for"])
@pytest.mark.parametrize(("depth", "message"), [(257, "regions nest more than 256"), (10_000, "brackets nest more")])
def test_regions_too_deep(exg, kind, depth, message):
    exg.run(nested(depth, kind), [X, True]).expect_error("model.mlir:", message)
    done = run_tool("exg-opt", "--exg-to-plan", input=nested(depth, kind))
    assert (done.returncode, message in done.stderr) == (ERROR, True)


def switch(cases):
    arms = "".join(f"case {k} {{ %c = arith.constant {2 * k} : i32\nscf.yield %c : i32 }}\n" for k in range(cases))
    return f"""func.func @main(%k: index, %other: i32) -> i32 {{
        %r = scf.index_switch %k -> i32 {arms} default {{ scf.yield %other : i32 }}
        return %r : i32 }}"""


def test_cases_of_a_switch(backend):
    backend.check(switch(256), [np.int64(255), np.int32(-1)], [np.int32(510)])
    backend.run(switch(50_000)).expect_error("model.mlir:2", "one for each case")


def rotated(depth):
    """Each loop lies in the condition of the one before, and adds one to what that gets."""
    opening = "%r{k}:2 = scf.while (%a{k} = %x) : (i32) -> (i32, i32) {{\n"
    closing = """%s{k} = arith.addi {inner}, %one : i32
        scf.condition(%false) %s{k}, %s{k} : i32, i32
      }} do {{ ^bb0(%b: i32, %c: i32): scf.yield %b : i32 }}\n"""
    return "".join(
        [
            "func.func @main(%x: i32, %false: i1) -> i32 {\n%one = arith.constant 1 : i32\n",
            *(opening.format(k=k) for k in range(depth)),
            *(closing.format(k=k, inner=f"%r{k + 1}#0" if k + 1 < depth else "%x") for k in reversed(range(depth))),
            "return %r0#0 : i32 }",
        ]
    )


def test_loops_whose_conditions_are_cloned(backend):
    backend.check(rotated(8), [np.int32(1), False], [np.int32(9)])
    backend.run(rotated(60)).expect_error("model.mlir:", "more than 8 loops")


@pytest.mark.parametrize("brackets", ["[]", ("tuple<", ">"), ("{a = ", "}")], ids=["array", "type", "dictionary"])
def test_attribute_too_deep(exg, brackets):
    value = brackets[0] * 50_000 + "i1" + brackets[1] * 50_000
    exg.run(f"module attributes {{a.b = {value}}} {{}}").expect_error("model.mlir:1:", "brackets nest more than 1024")


def test_brackets_in_comments_and_strings_do_not_count(exg):
    noise = "([{<" * 1000
    program = f'// {noise}\nfunc.func @main(%x: {T}) -> {T} attributes {{a.b = "\\\\", a.c = "\\"{noise}"}} {{'
    exg.check(f"{program} return %x : {T} }}", [X], [X])


def test_inlining_nests_no_deeper_than_the_limit(exg):
    body = f"""%c = arith.constant 1 : index
        %v = tensor.extract %x[%c] : {T}
        %flag = arith.cmpf oeq, %v, %v : f32
        %r = scf.if %flag -> {T} {{
          %y = exg.call NEXT(%x) : ({T}) -> {T}
          scf.yield %y : {T}
        }} else {{ scf.yield %x : {T} }}"""
    inlined = transform(calls(300, body), "--exg-import", "--exg-inline")
    assert inlined.count("exg.call") == 1
    exg.check(inlined, [X], [-X])


def test_deepest_calls(backend):
    backend.check(calls(10_000, f"%r = exg.call NEXT(%x) : ({T}) -> {T}"), [X], [-X])


def test_a_long_chain_of_calls_keeps_short_locations(exg):
    text = transform(calls(500, ONCE), "--exg-inline", "--mlir-print-debuginfo", "--mlir-print-local-scope")
    assert 1 <= max(line.count("callsite") for line in text.splitlines()) <= 16
    exg.check(text, [X], [-X])


def test_calls_too_deep(exg):
    exg.run(calls(10_001, ONCE), [X]).expect_error("model.mlir:", "calls and regions nest more than 10000")


@pytest.mark.parametrize(
    "flags", [[], ["--target=gpu-sim"], ["--memory-limit=4096"], ["--report=report.html"]], ids=str
)
@pytest.mark.parametrize("leaf", [f"%r = arith.negf %x : {T}", f"%r = tensor.cast %x : {T} to {T}"], ids=["op", "none"])
def test_call_tree_that_doubles_60_times(tmp_path, leaf, flags):
    done = run_tool("exg-compile", "-", "-o", "model.o", *flags, input=calls(60, TWICE, leaf), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "model.o").stat().st_size < 2**20


def test_shapes_follow_the_deepest_calls(exg):
    t = "tensor<?xf32>"
    body = f"%y = tensor.concat dim(0) %x : ({t}) -> {t}\n%r = exg.call NEXT(%y) : ({t}) -> {t}"
    leaf = f"%r = tensor.concat dim(0) %x, %x : ({t}, {t}) -> {t}"
    exg.check(calls(10_000, body, leaf, t), [X], [np.tile(X, 2)], "--shape=0:4")


def test_call_tree_whose_shapes_double(exg):
    t = "tensor<?xf32>"
    body = f"""%one = arith.constant dense<1.0> : tensor<1xf32>
        %even = tensor.concat dim(0) %x, %x : ({t}, {t}) -> {t}
        %odd = tensor.concat dim(0) %even, %one : ({t}, tensor<1xf32>) -> {t}
        %a = exg.call NEXT(%even) : ({t}) -> {t}
        %b = exg.call NEXT(%odd) : ({t}) -> {t}
        %r = tensor.concat dim(0) %a, %b : ({t}, {t}) -> {t}"""
    exg.run(calls(60, body, f"%r = arith.negf %x : {t}", t), [X], "--shape=0:4").expect_error("more than 100000 ops")


HUGE = {
    "argument": "func.func @main(%x: !t) -> !t { return %x : !t }",
    "empty": "func.func @main() -> !t { %x = tensor.empty() : !t return %x : !t }",
    "constant": "func.func @main() -> !t { %x = arith.constant dense<1> : !t "
    "%y = arith.addi %x, %x : !t return %y : !t }",
    "variable": "ml_program.global private mutable @v : !t\n"
    "func.func @main() -> !t { %x = ml_program.global_load @v : !t return %x : !t }",
    "tosa": 'func.func @main() -> !t { %x = "tosa.const"() {values = dense<1> : !t} : () -> !t '
    "%y = tosa.add %x, %x : (!t, !t) -> !t return %y : !t }",
}


@pytest.mark.parametrize("shape", [f"{2**62}", f"{2**31}x{2**31}", f"{2**62}x{2**62}", f"0x{2**62}x{2**62}"])
@pytest.mark.parametrize("place", HUGE)
def test_tensor_too_large(backend, place, shape):
    backend.run(f"!t = tensor<{shape}xi32>\n{HUGE[place]}".replace("<0x", "<1x0x")).expect_error("model.mlir:")


def test_arena_too_large(exg):
    t = f"tensor<{2**19}x{2**19}xf32>"
    body = f"%a = exg.matmul %x, %x : {t}, {t} -> {t}\n%b = exg.matmul %a, %a : {t}, {t} -> {t}"
    program = f"func.func @main(%x: {t}) -> {t} {{ {body}\n%c = exg.matmul %a, %b : {t}, {t} -> {t} return %c : {t} }}"
    exg.run(program).expect_error("the arena needs", f"at most {2**40}")


@pytest.mark.parametrize("rank", [64, 65])
def test_rank(backend, rank):
    shape = (2, *[1] * (rank - 2), 3)
    t, u = (f"tensor<{'x'.join(map(str, extents))}xi32>" for extents in (shape, shape[::-1]))
    program = f"""func.func @main(%x: {t}) -> {u} {{
        %y = exg.transpose %x {list(range(rank))[::-1]} : {t} -> {u}
        return %y : {u} }}"""
    if rank > 64:
        backend.run(program).expect_error("model.mlir:1:", "the limit of 64 dimensions")
    else:
        x = np.arange(6, dtype=np.int32).reshape(shape)
        backend.check(program, [x], [x.T])


LARGE = f"!t = tensor<{2**34}xi32>\n"


@pytest.mark.skipif(SANITIZED, reason="AddressSanitizer needs its whole address space")
@pytest.mark.parametrize("place", ["empty", "constant", "variable"])
def test_out_of_memory(tmp_path, place):
    (tmp_path / "0.npy").write_text("earlier")
    limits = {resource.RLIMIT_AS: 4 * 10**9}
    done = run_tool("exg-run", "-", f"--output-dir={tmp_path}", input=LARGE + HUGE[place], limits=limits)
    assert (done.returncode, "error: out of memory" in done.stderr) == (ERROR, True), done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"0.npy": "earlier"}


SMALL = "!t = tensor<100xi32>\n" + HUGE["constant"]
WRITERS = {
    "results": ("exg-run", ["-", "--output-dir=."], "0.npy"),
    "report": ("exg-run", ["-", "--report=report.html"], "report.html"),
    "object": ("exg-compile", ["-", "-o", "model.o"], "model.o"),
    "module": ("exg-opt", ["-o", "model.mlir"], "model.mlir"),
    "plan": ("exg-opt", ["--exg-to-plan=report=report.html"], "report.html"),
    "packing": ("exg-pack", ["--input=-", "--output=packing.csv"], "packing.csv"),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_disk_full(tmp_path, writer):
    tool, arguments, name = WRITERS[writer]
    (tmp_path / name).write_text("earlier")
    text = "id,lower,upper,size\n" + "buffer,0,1,1\n" * 20 if tool == "exg-pack" else SMALL
    done = run_tool(tool, *arguments, input=text, cwd=tmp_path, limits={resource.RLIMIT_FSIZE: 64})
    assert (done.returncode, "cannot write" in done.stderr) == (ERROR, True), done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "earlier"}


@pytest.mark.parametrize("tool", ["exg-run", "exg-opt"])
def test_standard_output_full(tool):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = run_tool(tool, "-", input=SMALL, stdout=full)
    assert (done.returncode, "No space left" in done.stderr) == (ERROR, True), done.stderr


def test_a_failed_pass_keeps_the_earlier_output(tmp_path):
    (tmp_path / "out.mlir").write_text("earlier")
    done = run_tool("exg-opt", "--exg-to-plan", "-o", tmp_path / "out.mlir", input=nested(257, "if"))
    assert (done.returncode, (tmp_path / "out.mlir").read_text()) == (ERROR, "earlier")
