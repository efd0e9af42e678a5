#!/usr/bin/env python3
"""Writes the files of this folder with release 0.1. See README.md."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path
from unittest import mock

import exg
import ml_dtypes
import numpy as np
import onnx
from exg import ops

RELEASE = Path(exg.__file__).resolve().parents[2]
random = np.random.default_rng(1)

# The passes of the tutorial. Each phase starts from the file of the one before.
PHASES = {
    "expanded": "--exg-import --exg-expand-sequences --exg-set-target=cpu=generic --exg-guard-operands",
    "fused": "--exg-inline --exg-simplify --symbol-dce --exg-assign-layouts --exg-fuse --exg-schedule",
    "bufferized": "--exg-bufferize",
    "generated": "--exg-generate-cpu --exg-schedule --exg-plan-memory",
}

CLASSIFIER = """<ir_version: 10, opset_import: ["" : 20]>
classifier (float[batch, 2, 4, 4] image) => (float[batch, 5] logits) {
  features = Conv<pads = [1, 1, 1, 1]>(image, filter)
  active = Relu(features)
  pooled = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(active)
  flat = Flatten(pooled)
  logits = Gemm<transB = 1>(flat, weights)
}"""


def draw(shape, dtype=np.float32):
    if np.dtype(dtype).kind in "iu":
        return random.integers(1, 4, shape).astype(dtype)
    return random.uniform(-2, 2, shape).astype(dtype)


def optimize(source, target, flags=""):
    subprocess.run([RELEASE / "build/bin/exg-opt", source, *flags.split(), "-o", target], check=True)


def store(name, module):
    module.save(f"modules/{name}.mlir.txt")
    module.save(f"modules/{name}.mlirbc")


def store_from(name, source, flags=""):
    optimize(source, f"modules/{name}.mlir.txt", f"{flags} --mlir-print-debuginfo")
    optimize(source, f"modules/{name}.mlirbc", f"{flags} --emit-bytecode")


def record(name, program):
    """Calls each entry point twice, and keeps its inputs and the results of the second call."""
    arrays = {}
    for entry_name, entry in program.entries.items():
        inputs = [draw(type.shape, type.dtype) for type in entry.inputs]
        for _ in range(2):
            results = entry(*(array.copy() for array in inputs))
        for role, values in (("inputs", inputs), ("results", results)):
            arrays |= {f"{entry_name}/{role}/{position}": array for position, array in enumerate(values)}
    np.savez_compressed(f"results/{name}.npz", **arrays)


def build_network():
    """Has weights in resources, a variable, a check, a loop that trades buffers, and a call with a frame."""
    builder = exg.Builder()
    seen = builder.variable("seen", np.ones((2, 4), np.float32))
    table, weights = draw((20, 4)), draw((4, 4))

    @builder.subgraph
    def layer(x):
        return ops.softmax(x @ weights)

    @builder.graph(exg.tensor(2, np.int32))
    def main(ids):
        x = ops.for_loop(0, 3, lambda _, x: layer(x), ops.take(table, ids, axis=0) + seen.read())
        seen.write(seen.read() + x)
        return x, ops.pad(x, ((1, 0), (0, 0))), ids

    return builder.module()


def build_state():
    """Has a variable of each of the builder's element types, and returns their values ahead of each update."""
    builder = exg.Builder()
    initial = {"bool": np.array([True, False, False])}
    for dtype in (f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)):
        initial[dtype] = np.array([np.iinfo(dtype).min, 2, np.iinfo(dtype).max], dtype)
    for dtype in map(np.dtype, (np.float16, ml_dtypes.bfloat16, np.float32, np.float64)):
        initial[dtype.name] = np.array([-0.0, 0.1, -np.inf, np.nan], dtype)
    initial |= {'a "scalar"/é': np.float32(0.5), "empty": np.zeros((0, 2), np.int32)}
    variables = [builder.variable(name, value) for name, value in initial.items()]
    window = builder.variable("shift register", draw((16, 4)))

    @builder.graph(exg.tensor((1, 4), np.float32))
    def main(row):
        old = [variable.read() for variable in variables]
        for variable, value in zip(variables, old, strict=True):
            variable.write(~value if value.dtype == bool else value + value)
        rows = ops.concatenate([window.read()[1:], row])
        window.write(rows)
        return *old, rows * 2

    return builder.module()


def traced(function):
    """Runs `function` as if its file had no folder, since a location holds the name of the file."""
    namespace = {"__name__": "write"}
    exec(compile(Path("write.py").read_text(), "write.py", "exec"), namespace)
    return namespace[function.__name__]()


def write_modules():
    for name in ("ops", "declarations", "narrow"):
        store_from(name, f"sources/{name}.mlir.txt")
    store("network", traced(build_network))
    store("state", traced(build_state))

    # The builder has no way to ask for this.
    marked = Path("modules/network.mlir.txt").read_text()
    marked, count = re.subn(r"(exg.graph private @layer.*) \{$", r"\1 attributes {no_inline} {", marked, flags=re.M)
    assert count == 1
    store("network", exg.Module.parse(marked))
    source = "modules/network.mlirbc"
    store_from("network-planned", source, "--exg-to-plan=cpu=generic")
    for phase, flags in PHASES.items():
        store_from(f"network-{phase}", source, flags)
        source = f"modules/network-{phase}.mlirbc"

    model = onnx.parser.parse_model(CLASSIFIER)
    for name, shape in (("filter", (4, 2, 3, 3)), ("weights", (5, 16))):
        model.graph.initializer.append(onnx.numpy_helper.from_array(draw(shape), name))
    onnx.save(model, "sources/classifier.onnx")
    store("classifier", exg.onnx.import_model(model, shapes={"batch": 1}))

    for name in ("ops", "network", "classifier"):
        record(name, exg.compile(f"modules/{name}.mlirbc", threads=1))


def write_variables():
    for name in ("state", "narrow"):
        program = exg.compile(f"modules/{name}.mlirbc", threads=1)
        for _ in range(3):
            program(*(draw(type.shape, type.dtype) for type in program.inputs))
        program.save_variables(f"variables/{name}.npz")
        record(name, program)


def write_dialect():
    """Lists the attributes of each op, and the words of those that are enumerations, as the reference has them."""
    dialect = {}
    for section in re.split(r"^### ", (RELEASE / "docs/ops.md").read_text(), flags=re.M):
        if op := re.match(r"`(exg\.\w+)`", section):
            attributes = dict(re.findall(r"^\| `(\w+)` \| attribute \| (.*) \|$", section, re.M))
            dialect[op[1]] = {"attributes": list(attributes), "kinds": re.findall(r"\w+", attributes.get("kind", ""))}
    lines = ",\n".join(f"  {json.dumps(op)}: {json.dumps(parts)}" for op, parts in dialect.items())
    Path("dialect.json").write_text(f"{{\n{lines}\n}}\n")


def write_manual():
    """Keeps the examples, and of each page the blocks that hold commands, Python or C."""
    files = {path.relative_to(RELEASE / "docs"): path.read_text() for path in RELEASE.glob("docs/examples/**/*.*")}
    for page in [RELEASE / "README.md", *RELEASE.glob("docs/*.md")]:
        blocks = re.findall(r"^```(?:console|sh|python|pycon|c)\n.*?^```\n", page.read_text(), re.M | re.S)
        # These are about working on exg itself.
        if blocks and page.stem not in ("contributing", "performance"):
            files[page.name] = "\n".join(blocks)
    for name, text in files.items():
        path = Path("manual", f"{name}.txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def write_gpt2():
    """Runs the example's model at a small size, with random weights."""
    with mock.patch.dict(
        sys.modules, dict.fromkeys(["huggingface_hub", "safetensors.numpy", "tokenizers"], mock.Mock())
    ):
        build = runpy.run_path(RELEASE / "docs/examples/gpt2.py")["build"]
    build.__globals__.update(LAYERS=1, HEADS=2, HEAD_SIZE=4, CACHE_SHAPE=(2, 64, 4))
    layer = {"attn.c_attn": (8, 24), "attn.c_proj": (8, 8), "mlp.c_fc": (8, 16), "mlp.c_proj": (16, 8)}
    shapes = {f"h.0.{name}": shape for name, shape in layer.items()} | dict.fromkeys(
        ["h.0.ln_1", "h.0.ln_2", "ln_f"], (8,)
    )
    weights = {"wte.weight": draw((32, 8)), "wpe.weight": 4 * draw((64, 8))}
    for name, shape in shapes.items():
        weights |= {f"{name}.weight": draw(shape) / 2, f"{name}.bias": draw(shape[-1]) / 8}
    prompt = np.array([3, 1, 4, 1, 5])
    (tokens,) = exg.compile(build(weights), threads=1)(np.pad(prompt, (0, 27)), len(prompt))
    np.savez_compressed("results/gpt2.npz", prompt=prompt, tokens=tokens, **weights)


if __name__ == "__main__":
    if not (RELEASE / "docs/ops.md").exists():
        sys.exit(f"{RELEASE} is no checkout of release 0.1; set PYTHONPATH to the python folder of one")
    os.chdir(Path(__file__).parent)
    for folder in ("modules", "results", "variables"):
        Path(folder).mkdir(exist_ok=True)
    write_modules()
    write_variables()
    write_dialect()
    write_manual()
    write_gpt2()
