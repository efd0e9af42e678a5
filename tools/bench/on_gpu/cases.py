"""What gpu.py checks: the benchmark programs, and cases for what only a real GPU can prove."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from programs import specs
from programs.to_tosa import to_tosa

# NumPy lacks bf16, so uint16 holds its bits.
DTYPES = {"i8": "int8", "i32": "int32", "i64": "int64", "f16": "float16", "bf16": "uint16", "f32": "float32",
          "f64": "float64"}  # fmt: skip
ELEMENTS = {dtype: element for element, dtype in DTYPES.items()}


@dataclass(frozen=True)
class Call:
    inputs: Sequence[np.ndarray]
    outputs: Sequence[np.ndarray] = field(default_factory=list)
    failure: str = ""  # words in the message of the run-time check that must fail


@dataclass(frozen=True)
class Case:
    """Calls to make in order, from the initial variables. The first one is valid."""

    calls: Sequence[Call]
    tolerance: float = 0.0  # for each element, as a share of the largest expected one of its result

    def save(self, folder: Path) -> None:
        calls = []
        for n, call in enumerate(self.calls):
            entry: dict[str, Any] = {"failure": call.failure}
            for role, arrays in (("inputs", call.inputs), ("outputs", call.outputs)):
                entry[role] = [f"call{n}.{role}{k}.npy" for k in range(len(arrays))]
                for name, array in zip(entry[role], arrays, strict=True):
                    np.save(folder / name, array)
            calls.append(entry)
        (folder / "calls.json").write_text(json.dumps({"tolerance": self.tolerance, "calls": calls}, indent=2))

    @staticmethod
    def load(folder: Path) -> Case:
        def arrays(names: Sequence[str]) -> list[np.ndarray]:
            return [np.load(folder / name) for name in names]

        saved = json.loads((folder / "calls.json").read_text())
        calls = [Call(arrays(call["inputs"]), arrays(call["outputs"]), call["failure"]) for call in saved["calls"]]
        return Case(calls, saved["tolerance"])


Source = tuple[str, Case]  # with the text of its program


def benchmark(spec: str) -> Source:
    program = specs.load(spec)
    return to_tosa(program), Case([Call(program.inputs, specs.reference(spec))], specs.TOLERANCE)


def encode(values: np.ndarray, element: str) -> np.ndarray:
    """Rounds to the nearest, ties to even. For bf16, the values must be exact in f32."""
    if element != "bf16":
        return np.asarray(values, DTYPES[element])
    bits = values.astype(np.float32).view(np.uint32)
    return np.asarray((bits + 0x7FFF + (bits >> 16 & 1)) >> 16, np.uint16)


def sixteenths(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Exact in every float type. Sums of up to 4096 products are exact in f32, in any order, but not in f16."""
    return rng.integers(-64, 64, shape) / 16


class Ops:
    """Builds a program of independent ops, each with inputs and a result of its own."""

    def __init__(self) -> None:
        self.rng = np.random.default_rng(0)
        self.lines: list[str] = []
        self.inputs: list[np.ndarray] = []
        self.outputs: list[np.ndarray] = []

    @staticmethod
    def type_of(array: np.ndarray) -> str:
        return f"tensor<{''.join(f'{n}x' for n in array.shape)}{ELEMENTS[array.dtype.name]}>"

    def add(self, op: str, result: np.ndarray, **operands: np.ndarray) -> None:
        """In `op`, {x} is the operand x, {X} its type and {R} the type of the result."""
        fields = {"R": self.type_of(result)}
        for name, operand in operands.items():
            fields |= {name: f"%in{len(self.inputs)}", name.upper(): self.type_of(operand)}
            self.inputs.append(operand)
        self.lines.append(f"%out{len(self.outputs)} = {op.format(**fields)}")
        self.outputs.append(result)

    def finish(self, tolerance: float = 0.0) -> Source:
        arguments = ", ".join(f"%in{k}: {self.type_of(x)}" for k, x in enumerate(self.inputs))
        results = ", ".join(f"%out{k}" for k in range(len(self.outputs)))
        types = ", ".join(map(self.type_of, self.outputs))
        body = "\n  ".join([*self.lines, f"exg.return {results} : {types}"])
        text = f"exg.graph @main({arguments}) -> ({types}) {{\n  {body}\n}}\n"
        return text, Case([Call(self.inputs, self.outputs)], tolerance)


# Less than a tile, ragged and unaligned, ragged with aligned rows, whole tiles, one row, and a long sum.
MATMUL_SIZES = [(5, 3, 7), (67, 131, 45), (130, 72, 200), (128, 256, 128), (1, 300, 257), (17, 2051, 9)]
ACCUMULATE = "linalg.matmul ins({a}, {b} : {A}, {B}) outs({c} : {C}) -> {R}"


def matmul(element: str) -> Source:
    ops, typed = Ops(), partial(encode, element=element)
    for left, right in [*(((m, k), (k, n)) for m, k, n in MATMUL_SIZES), ((3, 33, 50), (3, 50, 41))]:
        a, b = sixteenths(ops.rng, *left), sixteenths(ops.rng, *right)
        ops.add("exg.matmul {a}, {b} : {A}, {B} -> {R}", typed(a @ b), a=typed(a), b=typed(b))
    a, b, c = (sixteenths(ops.rng, *shape) for shape in ((75, 99), (99, 83), (75, 83)))
    ops.add(ACCUMULATE, encode(a @ b + c, "f32"), a=typed(a), b=typed(b), c=encode(c, "f32"))
    return ops.finish()


def matmul_i8() -> Source:
    ops = Ops()
    for m, k, n in MATMUL_SIZES:
        a, b = (ops.rng.integers(-128, 128, shape, np.int8) for shape in ((m, k), (k, n)))
        c = ops.rng.integers(-1000, 1000, (m, n), np.int32)
        ops.add(ACCUMULATE, a.astype(np.int32) @ b + c, a=a, b=b, c=c)
    return ops.finish()


def conv(element: str) -> Source:
    ops, typed = Ops(), partial(encode, element=element)
    for shape, filters, size, stride in (
        ((1, 29, 23, 3), 19, 7, 2),
        ((2, 13, 11, 21), 37, 3, 1),
        ((1, 14, 14, 64), 64, 3, 1),
        ((3, 9, 10, 40), 72, 1, 2),
    ):
        x, w, pad = sixteenths(ops.rng, *shape), sixteenths(ops.rng, filters, size, size, shape[3]), size // 2
        padded = np.pad(x, [(0, 0), (pad, pad), (pad, pad), (0, 0)])
        windows = np.lib.stride_tricks.sliding_window_view(padded, (size, size), (1, 2))[:, ::stride, ::stride]
        y = np.einsum("nyxchw,fhwc->nyxf", windows, w, optimize=True)
        attributes = f"strides {[stride] * 2} low {[pad] * 2} high {[pad] * 2}"
        ops.add("exg.conv {x}, {w} " + attributes + " : ({X}, {W}) -> {R}", typed(y), x=typed(x), w=typed(w))
    return ops.finish()


# Rows shorter than a warp, shorter than a block, and longer than a block.
ROWS = [(301, 7), (37, 333), (3, 5003)]


def softmax() -> Source:
    ops = Ops()
    for shape, axis in [*((shape, 1) for shape in ROWS), ((333, 37), 0)]:
        # The offset overflows exp unless the maximum is subtracted.
        x = sixteenths(ops.rng, *shape) + 100
        y = np.exp(x) / np.exp(x).sum(axis, keepdims=True)
        ops.add(f"exg.softmax {{x}} axis {axis} : {{X}} -> {{R}}", encode(y, "f32"), x=encode(x, "f32"))
    return ops.finish(tolerance=1e-5)


def layer_norm() -> Source:
    ops, typed = Ops(), partial(encode, element="f32")
    for rows, width in ROWS:
        x, s, b = sixteenths(ops.rng, rows, width) + 3, sixteenths(ops.rng, width), sixteenths(ops.rng, width)
        y = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5) * s + b
        op = "exg.layer_norm {x} scale {s} bias {b} axis 1 : ({X}, {S}, {B}) -> {R}"
        ops.add(op, typed(y), x=typed(x), s=typed(s), b=typed(b))
    return ops.finish(tolerance=1e-5)


def reduce(element: str) -> Source:
    """Both halves of each value matter, since a shuffle moves only 32 bits. The sums are exact."""
    ops = Ops()
    for shape, axis in [*((shape, 1) for shape in ROWS), ((333, 37), 0), ((70_001,), 0)]:
        for kind in ("sum", "max"):
            x = encode(ops.rng.integers(-(2**35), 2**35, shape), element)
            y = encode(getattr(x, kind)(axis), element)
            ops.add(f"exg.reduce {kind} {{x}} axes [{axis}] : {{X}} -> {{R}}", y, x=x)
    return ops.finish()


def variable() -> Source:
    text = """\
!row = tensor<5003xi32>
exg.variable @total = dense<7> : !row
exg.graph @main(%x: !row) -> (!row, tensor<i32>) {
  %old = exg.read @total : !row
  %new = exg.elementwise add %old, %x : !row, !row -> !row
  exg.write @total, %new : !row
  %sum = exg.reduce sum %new axes [0] : !row -> tensor<i32>
  exg.return %old, %sum : !row, tensor<i32>
}
"""
    calls, total = [], np.full(5003, 7, np.int32)
    for x in np.random.default_rng(0).integers(-1000, 1000, (4, 5003), np.int32):
        calls.append(Call([x], [total, encode((total + x).sum(), "i32")]))
        total = total + x
    return text, Case(calls)


def trip_count() -> Source:
    """The trips differ from call to call, so a replay of the last call's launches is wrong."""
    text = """\
!grid = tensor<301x301xf32>
exg.graph @main(%start: !grid) -> !grid {
  %one = arith.constant dense<1.0> : tensor<f32>
  %half = arith.constant dense<0.5> : tensor<f32>
  %end = exg.while (%x = %start) : !grid {
    %top = exg.reduce max %x axes [0, 1] : !grid -> tensor<f32>
    %more = exg.elementwise gt %top, %one : tensor<f32>, tensor<f32> -> tensor<i1>
    exg.condition(%more : tensor<i1>) %x : !grid
  } do (%x) {
    %turned = exg.transpose %x [1, 0] : !grid -> !grid
    %next = exg.elementwise mul %turned, %half : !grid, tensor<f32> -> !grid
    exg.yield %next : !grid
  }
  exg.return %end : !grid
}
"""
    calls, rng = [], np.random.default_rng(0)
    for scale in (8, 1 / 8, 1, 64):
        x = start = encode(sixteenths(rng, 301, 301) * scale, "f32")
        while x.max() > 1:
            x = x.T / 2
        calls.append(Call([start], [x]))
    return text, Case(calls)


def failed_check() -> Source:
    """An index that only the device knows goes out of range in the third trip. The next call must be valid again."""
    text = """\
!row = tensor<5003xi32>
exg.graph @main(%next: !row, %start: !row) -> !row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %end = exg.for %i = %c0 to %c5 step %c1 carry (%at = %start) : !row {
    %moved = exg.gather %next[%at] axis 0 : !row, !row -> !row
    exg.yield %moved : !row
  }
  exg.return %end : !row
}
"""
    size = 5003
    chain, start = np.arange(1, size + 1, dtype=np.int32), np.arange(size, dtype=np.int32) % 4000
    near_the_end = start.copy()
    near_the_end[4321] = size - 2
    valid = Call([chain, start], [start + 5])
    return text, Case([valid, Call([chain, near_the_end], failure="index is outside"), valid])


CORRECTNESS: dict[str, Callable[[], Source]] = {
    **{f"{f.__name__}_{element}": partial(f, element) for f in (matmul, conv) for element in ("f16", "bf16", "f32")},
    **{f"reduce_{element}": partial(reduce, element) for element in ("i64", "f64")},
    **{f.__name__: f for f in (matmul_i8, softmax, layer_norm, variable, trip_count, failed_check)},
}
