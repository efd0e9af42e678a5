"""Writes the programs of cases as MLIR, beside the values that NumPy expects of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from programs import specs
from programs.to_tosa import to_tosa

from ..calls import Call, Case

# NumPy lacks bf16, so uint16 holds its bits.
DTYPES = {"i1": "bool", "i8": "int8", "i32": "int32", "i64": "int64", "f16": "float16", "bf16": "uint16",
          "f32": "float32", "f64": "float64"}  # fmt: skip
ELEMENTS = {dtype: element for element, dtype in DTYPES.items()}

Shape = tuple[int, ...]


class Source(NamedTuple):
    text: str
    case: Case
    flags: Sequence[str] = ()  # of exg-compile


def benchmark(spec: str) -> Source:
    program = specs.load(spec)
    return Source(to_tosa(program), Case([Call(program.inputs, specs.reference(spec))], specs.TOLERANCE))


def encode(values: np.ndarray, element: str) -> np.ndarray:
    """Rounds to the nearest, ties to even. For bf16, the values must be exact in f32."""
    if element != "bf16":
        return np.asarray(values, DTYPES[element])
    bits = values.astype(np.float32).view(np.uint32)
    return np.asarray((bits + 0x7FFF + (bits >> 16 & 1)) >> 16, np.uint16)


def sixteenths(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Exact in every float type. Sums of up to 4096 products are exact in f32, in any order, but not in f16.

    So are sums of a million, in any order that ignores the values, as their signs cancel.
    """
    return rng.integers(-64, 64, shape) / 16


def type_of(array: np.ndarray, rows_are_open: bool = False) -> str:
    sizes = ["?", *array.shape[1:]] if rows_are_open else array.shape
    return f"tensor<{''.join(f'{n}x' for n in sizes)}{ELEMENTS[array.dtype.name]}>"


class Value(NamedTuple):
    name: str
    type: str


class Ops:
    """Builds a program of independent ops, each with inputs and results of its own.

    In the text of an op, {x} is the operand x, {X} its type and {R} the types of the results. An operand that is an
    array becomes an input.
    """

    def __init__(self) -> None:
        self.rng = np.random.default_rng(0)
        self._lines: list[str] = []
        self._inputs: list[np.ndarray] = []
        self._outputs: list[np.ndarray] = []
        self._rooms: list[int | None] = []
        self._results: list[Value] = []

    def floats(self, *shape: int) -> np.ndarray:
        return encode(sixteenths(self.rng, *shape), "f32")

    def constant(self, array: np.ndarray) -> Value:
        return self.step(f'arith.constant dense<"0x{array.tobytes().hex()}"> : {{R}}', array)

    def step(self, op: str, like: np.ndarray, **operands: np.ndarray | Value) -> Value:
        """Adds an op whose result only further ops read."""
        return self._emit(op, [type_of(like)], operands)[0]

    def add(self, op: str, *results: np.ndarray, most_rows: int | None = None, **operands: np.ndarray | Value) -> None:
        """Adds an op whose results the program gives. With `most_rows`, the number of their rows depends on data."""
        self._results += self._emit(op, [type_of(x, most_rows is not None) for x in results], operands)
        self._outputs += results
        self._rooms += [most_rows and most_rows * int(np.prod(x.shape[1:])) for x in results]

    def finish(self, tolerance: float = 0.0, flags: Sequence[str] = ()) -> Source:
        arguments = ", ".join(f"%in{k}: {type_of(x)}" for k, x in enumerate(self._inputs))
        results, types = map(", ".join, zip(*self._results, strict=True))
        body = "\n  ".join([*self._lines, f"exg.return {results} : {types}"])
        text = f"exg.graph @main({arguments}) -> ({types}) {{\n  {body}\n}}\n"
        return Source(text, Case([Call(self._inputs, self._outputs, rooms=self._rooms)], tolerance), flags)

    def _emit(self, op: str, types: Sequence[str], operands: dict[str, np.ndarray | Value]) -> list[Value]:
        fields = {"R": ", ".join(types)}
        for name, operand in operands.items():
            fields[name], fields[name.upper()] = operand if isinstance(operand, Value) else self._input(operand)
        results = [Value(f"%v{len(self._lines)}_{k}", type) for k, type in enumerate(types)]
        self._lines.append(f"{', '.join(result.name for result in results)} = {op.format(**fields)}")
        return results

    def _input(self, array: np.ndarray) -> Value:
        self._inputs.append(array)
        return Value(f"%in{len(self._inputs) - 1}", type_of(array))
