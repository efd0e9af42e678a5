"""Makes the random graphs that Arm's generator does not: nested loops and branches, with and without variables.

All values are whole numbers of at most 1,000, so results are exact in each type and no sum overflows.
"""

import itertools
import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from suite.arm import ArmTools
from suite.cases import Case

ELEMENTS = {"i32": (np.int32, "INT32"), "f32": (np.float32, "FP32"), "f16": (np.float16, "FP16")}
SHAPES = [(1,), (19,), (3, 5), (2, 3, 4)]
LIMIT = 1000
DEPTH = 3
CASES_OF_EACH_KIND = 36
VALUES = 3


@dataclass(frozen=True)
class Value:
    name: str
    shape: tuple[int, ...]
    element: str

    @property
    def type(self) -> str:
        return f"tensor<{''.join(f'{n}x' for n in self.shape)}{self.element}>"


Body = Callable[[list[Value]], Sequence[Value]]


def signature(values: Sequence[Value]) -> str:
    return f"({', '.join(value.type for value in values)})"


class Graph:
    """Writes in MLIR's generic syntax. Regions capture nothing, as a flatbuffer requires."""

    def __init__(self, rng: random.Random, like: Value, variables: Sequence[str]) -> None:
        self.rng, self.like, self.variables = rng, like, variables
        # The reference model takes only one op that writes a variable.
        self.unwritten = list(variables)
        self.lines: list[str] = []
        self.numbers = itertools.count()

    def fresh(self, like: Value) -> Value:
        return Value(f"%v{next(self.numbers)}", like.shape, like.element)

    def emit(self, op: str, operands: Sequence[Value], likes: Sequence[Value], details: str = "") -> list[Value]:
        results = [self.fresh(like) for like in likes]
        defined = f"{', '.join(result.name for result in results)} = " if results else ""
        used = ", ".join(operand.name for operand in operands)
        self.lines.append(f'{defined}"{op}"({used}) {details} : {signature(operands)} -> {signature(results)}')
        return results

    def apply(self, op: str, *operands: Value, like: Value | None = None, attributes: str = "") -> Value:
        return self.emit(f"tosa.{op}", operands, [like or operands[0]], attributes and f"<{{{attributes}}}>")[0]

    def constant(self, number: int, like: Value) -> Value:
        return self.apply("const", like=like, attributes=f"values = {splat(number, like)}")

    def region(self, likes: Sequence[Value], body: Body, terminator: str = "tosa.yield") -> str:
        arguments = [self.fresh(like) for like in likes]
        outer, self.lines = self.lines, [f"^bb0({', '.join(f'{a.name}: {a.type}' for a in arguments)}):"]
        self.emit(terminator, body(arguments), [])
        inner, self.lines = self.lines, outer
        return "{\n" + "\n".join(inner) + "\n}"

    def greater(self, a: Value, b: Value) -> Value:
        return self.apply("greater", a, b, like=Value("", a.shape, "i1"))

    def largest(self, value: Value) -> Value:
        for axis in range(len(value.shape)):
            like = Value("", (1,) * (axis + 1) + value.shape[axis + 1 :], value.element)
            value = self.apply("reduce_max", value, like=like, attributes=f"axis = {axis} : i32")
        return value

    def compute(self, values: list[Value]) -> Value:
        a, b = self.rng.sample(values, 2)
        if self.rng.random() < 0.5:
            a = self.apply("reverse", a, attributes=f"axis = {self.rng.randrange(len(a.shape))} : i32")
        result = self.apply(self.rng.choice(["add", "sub"]), a, b)
        result = self.apply("minimum", result, self.constant(LIMIT, result))
        return self.apply("maximum", result, self.constant(-LIMIT, result))

    def exchange(self, values: list[Value]) -> Value:
        """Reads a variable and then overwrites it, which must not change what was read."""
        name = f'name = "{self.unwritten.pop()}"'
        old = self.apply("variable_read", like=self.like, attributes=name)
        self.emit("tosa.variable_write", [self.compute([old, *values])], [], f"<{{{name}}}>")
        return old

    def branch(self, values: list[Value], depth: int) -> list[Value]:
        condition = self.greater(*map(self.largest, self.rng.sample(values, 2)))
        regions = [self.region(values, lambda inner: self.block(inner, depth)) for _ in range(2)]
        return self.emit("tosa.cond_if", [condition, *values], values, f"({', '.join(regions)})")

    def loop(self, values: list[Value], depth: int) -> list[Value]:
        def test(inner: list[Value]) -> list[Value]:
            return [self.greater(inner[0], self.constant(0, inner[0]))]

        def trip(inner: list[Value]) -> list[Value]:
            return [self.apply("sub", inner[0], self.constant(1, inner[0])), *self.block(inner[1:], depth)]

        carried = [self.constant(self.rng.choice([0, 1, 2, 3, 3]), Value("", (), "i32")), *values]
        regions = f"({self.region(carried, test)}, {self.region(carried, trip)})"
        return self.emit("tosa.while_loop", carried, carried, regions)[1:]

    def block(self, values: list[Value], depth: int) -> list[Value]:
        """Returns the values in a new order, some of them replaced."""
        values = self.change(values)
        if depth:
            values = self.change(self.rng.choice([self.branch, self.loop])(values, depth - 1))
        return values

    def change(self, values: list[Value]) -> list[Value]:
        new = self.exchange(values) if self.unwritten and self.rng.random() < 0.5 else self.compute(values)
        return self.rng.sample([new, *self.rng.sample(values, VALUES - 1)], VALUES)

    def main(self, arguments: list[Value]) -> list[Value]:
        values = self.block(arguments, DEPTH)
        state = [self.apply("variable_read", like=self.like, attributes=f'name = "{v}"') for v in self.variables]
        return [self.apply("identity", value) for value in values + state]

    def module(self) -> str:
        inputs, outputs = [self.like] * VALUES, [self.like] * (VALUES + len(self.variables))
        for name in self.variables:
            shape = f"dense<{list(self.like.shape)}> : tensor<{len(self.like.shape)}xindex>"
            start = f"initial_value = {splat(self.rng.randrange(9), self.like)}"
            details = f'<{{{start}, sym_name = "{name}", type = {self.like.element}, var_shape = {shape}}}>'
            self.emit("tosa.variable", [], [], details)
        details = f'<{{function_type = {signature(inputs)} -> {signature(outputs)}, sym_name = "main"}}>'
        self.emit("func.func", [], [], f"{details} ({self.region(inputs, self.main, 'func.return')})")
        return '"builtin.module"() ({\n' + "\n".join(self.lines) + "\n}) : () -> ()\n"


def splat(number: int, like: Value) -> str:
    return f"dense<{number if like.element == 'i32' else float(number)}> : {like.type}"


def describe(kind: str, like: Value, outputs: int) -> dict[str, object]:
    # These are the names that the translator gives.
    ifm, ofm = [f"TosaInput_{k}" for k in range(VALUES)], [f"TosaOutput_{k}" for k in range(outputs)]
    exact = {"mode": "EXACT", "data_type": ELEMENTS[like.element][1], "shape": like.shape}
    return {
        "tosa_file": "test.tosa",
        "ifm_name": ifm,
        "ifm_file": [f"{name}.npy" for name in ifm],
        "ofm_name": ofm,
        "ofm_file": [f"{name}.npy" for name in ofm],
        "expected_failure": False,
        "version": "1.2",
        "meta": {"compliance": {"tensors": dict.fromkeys(ofm, exact), "version": "1.2"}},
        "test_requirements": {
            "profiles_supported": ["tosa-pro-int" if like.element == "i32" else "tosa-pro-fp"],
            "extensions_required": ["tosa-ext-controlflow", *(["tosa-ext-variable"] if outputs > VALUES else [])],
        },
        "test_details": {"operator": kind},
    }


def generate(tools: ArmTools, folder: Path, seed: int) -> None:
    for kind, number in itertools.product(["nested", "variable"], range(CASES_OF_EACH_KIND)):
        rng = random.Random(f"{kind} {seed} {number}")
        like = Value("", SHAPES[number % len(SHAPES)], list(ELEMENTS)[number % len(ELEMENTS)])
        # The names differ between cases, since a batch puts them in one module.
        variables = [f"state{number}"] if kind == "variable" else []
        case = Case(folder / kind / f"{kind}_{number}")
        case.folder.mkdir(parents=True)
        (case.folder / "desc.json").write_text(json.dumps(describe(kind, like, VALUES + len(variables))))
        case.model.write_text(Graph(rng, like, variables).module())
        for path in case.inputs:
            data = np.random.default_rng(rng.getrandbits(32)).integers(-20, 20, like.shape)
            np.save(path, data.astype(ELEMENTS[like.element][0]))
        tools.write_flatbuffer(case)
