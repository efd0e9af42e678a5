"""The valid files from which the fuzzer of each parser starts."""

import io
import itertools
import json
import re
import runpy
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

REPOSITORY = Path(__file__).resolve().parents[3]
MEMBERS = ["exg_format.npy", "manifest.npy", "0.npy", "1.npy"]
MEMBER_SEPARATOR = b"<next>"


def _npy(array: Any, version: int = 1) -> bytes:
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), (version, 0))
    return file.getvalue()


def ops(tools: Path) -> Iterator[bytes]:
    """Yields the tests of the dialect in pieces, also in the generic syntax, which reaches more of each verifier."""
    for path in sorted((REPOSITORY / "test" / "IR").glob("*.mlir")):
        text = re.sub(rb"(?m)^ *//(?! -----).*\n", b"", path.read_bytes())
        command: list[str | Path] = [tools / "exg-opt", "--split-input-file", "--mlir-print-op-generic"]
        generic = subprocess.run(command, input=text, capture_output=True, check=False).stdout
        yield from re.split(rb"// -----\n|(?<=\n}\n)\n", text + b"// -----\n" + generic)


def npy(tools: Path) -> Iterator[bytes]:
    dtypes, shapes = ["?", "u1", "<f2", ">i4", "<f8", "V2"], [(), (0, 2), (2, 3)]
    for dtype, shape, version in itertools.product(dtypes, shapes, [1, 2, 3]):
        yield _npy(np.zeros(shape, dtype, "F" if version == 2 else "C"), version)


def npz(tools: Path) -> Iterator[bytes]:
    for save in (np.savez, np.savez_compressed):
        save(file := io.BytesIO(), np.arange(9), named=np.ones(2))
        yield file.getvalue()


def csv(tools: Path) -> Iterator[bytes]:
    full = 'id,begin,end,size,alignment,gaps,hint,offset\n"a, ""b""",0,9,8,4,2-4 5-6@0:4,0,\nc,1,3,4.0,1,,8,16\n'
    for text in ((REPOSITORY / "docs" / "examples" / "buffers.csv").read_text(), full):
        yield text.encode()
        yield ("Title\r\n" + text.replace(",", ";")).encode("utf-16")


def variables(tools: Path) -> Iterator[bytes]:
    manifest = [{"name": "weights", "dtype": "float32"}, {"name": "step", "dtype": "int64"}]
    arrays = [1, json.dumps(manifest), np.ones((2, 3), np.float32), np.int64(7)]
    yield MEMBER_SEPARATOR.join(map(_npy, arrays))
    for save in (np.savez, np.savez_compressed):
        file = io.BytesIO()
        members: dict[str, Any] = {name.removesuffix(".npy"): a for name, a in zip(MEMBERS, arrays, strict=True)}
        save(file, **members)
        yield file.getvalue()


def onnx(tools: Path) -> Iterator[bytes]:
    from onnx import TensorProto, helper, numpy_helper

    weights = [
        numpy_helper.from_array(np.arange(6), "raw"),
        helper.make_tensor("floats", TensorProto.FLOAT, [6], range(6)),
        helper.make_tensor("doubles", TensorProto.DOUBLE, [6], range(6)),
    ]
    arm = helper.make_graph([helper.make_node("Constant", [], ["y"], value=weights[0])], "arm", [], [], weights[1:])
    for nodes in ([], [helper.make_node("If", ["x"], ["y"], then_branch=arm, else_branch=arm)]):
        yield helper.make_model(helper.make_graph(nodes, "main", [], [], weights)).SerializeToString()


def tflite(tools: Path) -> Iterator[bytes]:
    files = runpy.run_path(str(REPOSITORY / "test" / "python" / "support" / "tflite_files.py"))
    x, y = (files["Tensor"](name, (1, 4), open=(0,)) for name in "xy")
    plain: list[Any] = [([x], [], [y])]
    signed: list[Any] = [({"a": x, "b": y}, [], {"c": y}, key) for key in ("first", "second")]
    with tempfile.TemporaryDirectory() as folder:
        for graphs in (plain, signed):
            yield files["write_tflite"](Path(folder, "model.tflite"), *graphs).read_bytes()
