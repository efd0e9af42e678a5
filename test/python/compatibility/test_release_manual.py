"""The examples in the manual of release 0.1 still run, at most with an upgrade step that the changelog gives."""

import doctest
import os
import re
import runpy
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import exg
import numpy as np
import pytest
from check_listings import Example, find_mismatch, read_examples
from release import LOWER, RELEASE, Lowered, assert_all_close, lower, need_from_llvm, read_calls
from support.deploy import compile_model, run, run_c
from support.needs import need
from support.runner import REPOSITORY, TOOLS

MANUAL = RELEASE / "manual"
LIBRARIES = TOOLS.resolve().parent / "lib"

# For a command that needs an upgrade step: what it then is, and the changelog's words for that.
UPGRADES = {
    "od -An -td4 total.bin": ("od -An -j64 -td4 total.bin", "A `--weights` file starts with 64 bytes of seal"),
    **{
        command: (f"{command} --unroll-limit=0", "Pass `--unroll-limit=0` to see them as before")
        for command in (
            "build/bin/exg-run docs/examples/collatz.mlir --profile",
            "build/bin/exg-run docs/examples/stencil.mlir --explain-copies --max-loop-copy-bytes=0 --poison",
        )
    },
}
# The figures in a listing that are the compiler's to choose.
FIGURES = re.compile(r"(?<=copies: )\d+|(?<=_BYTES )\d+|^(arena|constants): .*")
# So is the IR that these leave. It must be valid, and the tutorial's must give the tutorial's result.
CHOOSES_IR = re.compile(
    r"--exg-(guard-operands|simplify|assign-layouts|fuse|bufferize|generate-cpu|to-\w+)\b|plan-memory$"
)

# The commands of `sh` blocks that build or test exg, or need packages from the network.
NOT_RUN = ("tools/", "python", "build/venv/", "pip ", "cmake ", "docs/examples/resnet18.py", "tosa-", "sed ")
# Stands for the reader's own model.
MODEL = """
func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %empty = tensor.empty() : tensor<2x3xf32>
  %y = linalg.square ins(%x : tensor<2x3xf32>) outs(%empty : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
"""
X = np.float32([[1, 2, 3], [4, 5, 6]])
PRINTED = "result 0: 2x3xf32 = [[1, 4, 9], [16, 25, 36]]"


def read_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (MANUAL / f"{page}.md.txt").read_text(), re.M | re.S)


def pages_with(language):
    pages = (path.name.removesuffix(".md.txt") for path in MANUAL.glob("*.md.txt"))
    return sorted(page for page in pages if read_blocks(page, language))


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    """Enters a folder with the examples of 0.1 and the tools of today."""
    monkeypatch.chdir(tmp_path)
    for source in (MANUAL / "examples").rglob("*.txt"):
        target = Path("docs", source.relative_to(MANUAL)).with_suffix("")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    Path("build").mkdir()
    Path("build/bin").symlink_to(TOOLS.resolve())
    Path("build/lib").symlink_to(LIBRARIES)
    Path("model.mlir").write_text(MODEL)
    np.save("x.npy", X)


def run_command(command, **options):
    return run("bash", "-o", "pipefail", "-c", command, input=b"", **options).stdout.decode()


def assert_valid(text):
    assert re.search(r"\b(exg\.graph|func\.func|llvm\.func) ", str(exg.Module.parse(text)))


def test_each_kind_of_block_has_its_tests():
    assert pages_with("console") == [
        "README",
        "bufferization",
        "deploying",
        "extending",
        "planning",
        "running",
        "tutorial",
    ]
    assert pages_with("pycon") == ["python"]
    # That of PyTorch calls nothing of exg.
    assert pages_with("python") == ["README", "onnx", "pytorch"]
    assert pages_with("c") == ["abi", "deploying", "gpu", "integrating"]


@pytest.mark.parametrize("command", UPGRADES)
def test_the_changelog_gives_the_upgrade_step(command):
    assert any(f"$ {command}\n" in block for page in pages_with("console") for block in read_blocks(page, "console"))
    assert UPGRADES[command][1] in (REPOSITORY / "docs/reference/changelog.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", pages_with("console"))
def test_console_blocks(page):
    need("cc", "readelf")
    examples = read_examples(MANUAL / f"{page}.md.txt")
    assert examples
    for example in examples:
        command, listing = UPGRADES.get(example.command, [example.command])[0], example.listing
        if command == "tools/quickstart.sh":
            # It builds, and then names the command that it runs.
            command, listing = listing[1][1].removeprefix("==> "), listing[2:]
        output = run_command(f"exec 2>&1\n{command}")
        if listing and CHOOSES_IR.search(command):
            assert_valid(output)
            continue
        listing = [(number, FIGURES.sub(lambda found: f"{found[1] or ''}...", line)) for number, line in listing]
        lines = [line.strip() for line in output.splitlines() if line.strip()]
        assert find_mismatch(Example(example.line, command, listing), lines) is None, f"$ {command}\n{output}"


def test_the_phases_of_the_tutorial_give_its_result(tmp_path):
    for example in read_examples(MANUAL / "tutorial.md.txt"):
        if re.search(r"(tee|-o) build/", example.command):
            run_command(example.command)
    expected = [np.float32([12.5, 16.125])]
    library = lower("build/generated.mlir", ["--exg-plan-memory", *LOWER], tmp_path)
    assert_all_close(Lowered(library, expected)(), expected)


def read_commands(page):
    """Gives the commands of the `sh` blocks that can run here."""
    lines = "".join(read_blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line for line in lines if not line.startswith(NOT_RUN)]


def test_readme_runs_a_model():
    (command,) = read_commands("README")
    run_command(command)
    assert_all_close([np.load("out/0.npy")], [X * X])
    assert "<html" in Path("report.html").read_text(encoding="utf-8")


def test_pipelines():
    plan, llvm = read_commands("running")
    assert_valid(run_command(plan))
    assert '"heap_allocations": 0' in Path("report.json").read_text()
    assert_valid(run_command(f"{llvm} 2>dump"))
    assert "exg.kernel" in Path("dump").read_text()


def test_one_shot_bufferize():
    (command,) = read_commands("bufferization")
    assert "func.func @main(%arg0: memref<2x3xf32" in run_command(command)


def test_graphviz():
    (command,) = read_commands("planning")
    run_command(f"dot() {{ cat; }}; {command}")
    assert Path("model.svg").read_text().startswith("digraph")


def test_converted_models():
    """The converters leave MLIR text, for which the model stands."""
    Path("build/resnet18").mkdir()
    shutil.copyfile("model.mlir", "build/resnet18/linalg.mlir")
    shutil.copyfile("x.npy", "build/resnet18/input.npy")
    (command,) = read_commands("pytorch")
    run_command(command)
    assert_all_close([np.load("build/resnet18/0.npy")], [X * X])
    (command,) = set(read_commands("tosa"))
    assert run_command(command).startswith(PRINTED)


def test_plugin():
    (command,) = read_commands("integrating")
    # Under the sanitizers, the plugin needs their runtime.
    output = run_command(command.replace("mlir-opt-22", need_from_llvm("mlir-opt")), env=os.environ)
    assert_valid(output)
    assert "arith.mulf" in output
    assert "tensor<" not in output


def test_through_llvm_ir(tmp_path):
    for command in read_commands("abi"):
        run_command(re.sub(r"^(\S+)-22", lambda found: need_from_llvm(found[1]), command))
    run("cc", "-shared", "total.o", "-o", "total.so")
    total = Lowered(tmp_path / "total.so", [np.zeros(4, np.int32)])
    assert total(np.int32([1, 2, 3, 4]))[0].tolist() == [60, 60, 60, 60]
    assert total(np.int32([6, 6, 6, 6]))[0].tolist() == [70, 80, 90, 100]


def test_gpu_commands():
    call, deploy, optimize = read_commands("gpu")
    assert run_command(call.replace("=cuda", "=gpu-sim")).startswith(PRINTED)
    run_command(deploy)
    assert "exg_device_code" in Path("model.h").read_text()
    assert ".target sm_80" in run_command(optimize)


def test_python_page():
    text = "\n".join(read_blocks("python", "pycon"))
    examples = doctest.DocTestParser().get_doctest(text, {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(examples)
    assert attempted == text.count(">>> ")
    assert not failed


def test_python_in_the_readme(capsys):
    (block,) = read_blocks("README", "python")
    exec(block, {})
    assert re.fullmatch(r"\[array\(\[0\.61803\d*, 1\. *\], dtype=float32\)\] \d+\n", capsys.readouterr().out)


def test_onnx_page():
    shutil.copyfile(RELEASE / "sources" / "classifier.onnx", "model.onnx")
    call, (block,) = read_calls("classifier")["main"], read_blocks("onnx", "python")
    names = {"exg": exg, "image": call.inputs[0]}
    exec(block, names)
    assert_all_close([names["logits"]], call.results)


def load_example(name, packages):
    """Gives the globals of a script, for which `packages` stand in for those that fetch and export models."""
    with mock.patch.dict(sys.modules, dict.fromkeys(packages, mock.MagicMock())):
        return runpy.run_path(f"docs/examples/{name}.py")["main"].__globals__


def test_gpt2(monkeypatch, capsys):
    """At a small size, with random weights."""
    with np.load(RELEASE / "results" / "gpt2.npz") as archive:
        weights = dict(archive)
    prompt, tokens = weights.pop("prompt").tolist(), weights.pop("tokens").tolist()
    tokenizer = SimpleNamespace(encode=lambda text: SimpleNamespace(ids=prompt), decode=list)
    script = load_example("gpt2", ["huggingface_hub", "safetensors.numpy", "tokenizers"])
    script.update(LAYERS=1, HEADS=2, HEAD_SIZE=4, CACHE_SHAPE=(2, 64, 4), load_file=lambda path: weights)
    script["Tokenizer"].from_file.return_value = tokenizer
    monkeypatch.setattr(sys, "argv", ["gpt2.py", "a prompt"])
    script["main"]()
    assert capsys.readouterr().out.endswith(f" s: {prompt + tokens}\n")


def test_resnet18(tmp_path):
    """The part that follows the export, on a small classifier."""
    call = read_calls("classifier")["main"]
    np.save("input.npy", call.inputs[0])
    script = load_example("resnet18", ["timm", "torch", "PIL", "torch_mlir"])
    logits = script["run_exg"](["build/bin/exg-run"], RELEASE / "modules" / "classifier.mlir.txt", tmp_path)
    assert_all_close([logits], call.results)


def test_the_downstream_project_is_the_one_that_lit_builds():
    """test/Tools/downstream.mlir builds today's. Once the two differ, it must build that of 0.1 too."""
    old, new = (
        {path.name: path.read_bytes() for path in (root / "docs/examples/downstream").iterdir()}
        for root in (Path(), REPOSITORY)
    )
    assert old == new


# A program for total.mlir around a block of C, which must set `status` and `total`.
TOTAL = """
#include "total.h"
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

static _Alignas(EXG_ALIGNMENT) char arena[EXG_ARENA_BYTES_MAIN + 1], variables[EXG_VARIABLES_BYTES + 1];

int main(void) {
  ExgContext context = {0};
  ExgStatus status = exg_init(&context, variables);
  int32_t x[] = {1, 2, 4, 8}, total[4] = {0};
  BLOCK
  printf("%d: %d %d %d %d\\n", status, total[0], total[1], total[2], total[3]);
}
"""


def test_c_maps_weights(tmp_path):
    block = (
        read_blocks("deploying", "c")[0] + "status = exg_entry_main(&context, arena, variables, constants, x, total);"
    )
    library = compile_model(Path("docs/examples/total.mlir"), tmp_path / "total.so", "--weights=total.bin")
    assert run_c(tmp_path, TOTAL.replace("BLOCK", block), library) == ["0: 60 60 45 30"]


def test_c_starts_threads(tmp_path):
    library = compile_model(Path("docs/examples/total.mlir"), tmp_path / "total.o", "--threads=2")
    source = TOTAL.replace("BLOCK", read_blocks("deploying", "c")[1])
    assert run_c(tmp_path, source, library, "build/lib/libExgThreadPool.a", "-pthread") == ["0: 60 60 45 30"]


def test_c_defines_an_external_subgraph(tmp_path):
    """With the two signatures of the page about the ABI."""
    entry, graph = (block.replace("_NAME", "_{}") for block in read_blocks("abi", "c"))
    entry = entry.format("main").replace("const void *input0, ..., void *output0, ...", "float *x, float *y")
    graph = graph.format("patch").replace("inputs..., outputs...);", "float *x)")
    source = f"""
    #include "external.h"
    #include <stdio.h>
    {entry}
    {graph} {{
      (void)context, (void)arena, (void)variables, (void)constants;
      x[0] = x[1] = 100;
      return ExgStatusValid;
    }}
    static _Alignas(EXG_ALIGNMENT) char arena[EXG_ARENA_BYTES_MAIN + 1];
    int main(void) {{
      ExgContext context = {{0}};
      float x[] = {{1, 2, 3, 4, 5, 6, 7, 8}}, y = 0;
      ExgStatus status = exg_entry_main(&context, arena, NULL, exg_constants, x, &y);
      printf("%d: %g\\n", status, y);
    }}"""
    library = compile_model(Path("docs/examples/external.mlir"), tmp_path / "external.o")
    assert run_c(tmp_path, source, library) == ["0: 233"]


def test_c_opens_a_device(tmp_path):
    (block,) = read_blocks("gpu", "c")
    Path("main.c").write_text(f"""
    #include "total.h"
    #include <stdio.h>
    int main(void) {{
      {block}
      int32_t host[] = {{1, 2, 4, 8}};
      void *x, *total;
      if (exgDeviceAllocate(&context, &x, sizeof host) || exgDeviceAllocate(&context, &total, sizeof host) ||
          exgDeviceUpload(&context, x, host, sizeof host) ||
          exg_entry_main(&context, arena, variables, constants, x, total) ||
          exgDeviceDownload(&context, host, total, sizeof host))
        return puts(context.failure), 1;
      printf("%d %d %d %d\\n", host[0], host[1], host[2], host[3]);
      exgDeviceClose(&context);
    }}""")
    library = compile_model(Path("docs/examples/total.mlir"), tmp_path / "total.so", "--target=gpu-sim")
    run("cc", "main.c", library, f"-Wl,-rpath,{tmp_path}", "-o", "main")
    done = run("./main", env=os.environ | {"EXG_CUDA_DRIVER": "build/lib/libExgSimulatedCuda.so"})
    assert (done.stdout, done.stderr) == (b"60 60 45 30\n", "")


def test_c_api():
    (block,) = read_blocks("integrating", "c")
    Path("main.c").write_text(f"""
    #include "exg-c/Dialect.h"
    #include "exg-c/Program.h"
    #include <stdio.h>
    int main(int argc, char **argv) {{
      MlirDialectRegistry registry = mlirDialectRegistryCreate();
      exgRegisterAllDialects(registry);
      MlirContext context = mlirContextCreateWithRegistry(registry, false);
      MlirModule module = mlirModuleCreateParse(context, mlirStringRefCreateFromCString(argv[1]));
      float x[] = {{1, 2, 3, 4, 5, 6}}, y[6] = {{0}};
      {block}
      printf("%d: %g %g\\n", status, y[1], y[5]);
      exgProgramDestroy(program);
    }}""")
    llvm = Path(shutil.which(need_from_llvm("mlir-opt"))).resolve().parents[1]
    link = [f"-L{LIBRARIES}", "-lExgCAPI", f"-Wl,-rpath,{LIBRARIES}", f"-Wl,-rpath-link,{llvm}/lib"]
    run(
        "cc",
        f"-I{REPOSITORY}/include",
        f"-I{llvm}/include",
        "main.c",
        *link,
        "-Wl,--allow-shlib-undefined",
        "-o",
        "main",
    )
    assert run("./main", MODEL, env=os.environ).stdout == b"0: 4 36\n"
