"""Families of programs of any length. None writes to an input or needs a copy.

The size of a program counts every op but the module and those in the scalar bodies of linalg ops.
"""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO


class Value(NamedTuple):
    name: str
    shape: tuple[int, ...]

    @property
    def type(self) -> str:
        return tensor_type(self.shape)


def tensor_type(shape: Sequence[int]) -> str:
    return f"tensor<{''.join(f'{n}x' for n in shape)}f32>"


def typed(*values: Value) -> str:
    return f"{', '.join(v.name for v in values)} : {', '.join(v.type for v in values)}"


def window(offsets: Sequence[int | str], sizes: Sequence[int]) -> str:
    return f"[{', '.join(map(str, offsets))}] {list(sizes)} {[1] * len(sizes)}"


class Writer:
    """Counts ops and streams them to a file: a child's peak memory starts at this process's, which must stay small."""

    def __init__(self, file: TextIO) -> None:
        self.file, self.ops = file, 0

    def line(self, text: str) -> None:
        self.ops += 1
        print(text, file=self.file)

    def op(self, text: str, shape: Sequence[int] = ()) -> Value:
        result = Value(f"%{self.ops}", tuple(shape))
        self.line(f"  {result.name} = {text}")
        return result

    @contextmanager
    def function(self, name: str, arguments: Sequence[Value], result: Sequence[int]) -> Iterator[None]:
        signature = f"({', '.join(f'{v.name}: {v.type}' for v in arguments)}) -> {tensor_type(result)}"
        self.line(f"func.func {'' if name == 'main' else 'private '}@{name}{signature} {{")
        yield
        print("}", file=self.file)

    def give(self, result: Value) -> None:
        self.line(f"  return {typed(result)}")

    def call(self, name: str, first: Value, second: Value) -> Value:
        signature = f"({first.type}, {second.type}) -> {first.type}"
        return self.op(f"call @{name}({first.name}, {second.name}) : {signature}", first.shape)

    def empty(self, shape: Sequence[int]) -> Value:
        return self.op(f"tensor.empty() : {tensor_type(shape)}", shape)

    def filled(self, shape: Sequence[int], scalar: Value) -> Value:
        out = self.empty(shape)
        return self.op(f"linalg.fill ins({scalar.name} : f32) outs({typed(out)}) -> {out.type}", shape)

    def linalg(self, name: str, *inputs: Value, out: Value | None = None) -> Value:
        out = out or self.empty(inputs[0].shape)
        return self.op(f"linalg.{name} ins({typed(*inputs)}) outs({typed(out)}) -> {out.type}", out.shape)

    def transpose(self, x: Value, order: list[int]) -> Value:
        out = self.empty([x.shape[k] for k in order])
        return self.op(f"linalg.transpose ins({typed(x)}) outs({typed(out)}) permutation = {order}", out.shape)

    def reduce_rows(self, combiner: str, x: Value, start: Value) -> Value:
        """Reduces the last axis, and broadcasts the result back along it."""
        axis, out = f"dimensions = [{len(x.shape) - 1}]", self.filled(x.shape[:-1], start)
        reduced = self.op(f"linalg.reduce {{ {combiner} }} ins({typed(x)}) outs({typed(out)}) {axis}", out.shape)
        return self.op(f"linalg.broadcast ins({typed(reduced)}) outs({typed(self.empty(x.shape))}) {axis}", x.shape)

    def extract(self, whole: Value, offsets: Sequence[int | str], sizes: Sequence[int]) -> Value:
        types = f"{whole.type} to {tensor_type(sizes)}"
        return self.op(f"tensor.extract_slice {whole.name}{window(offsets, sizes)} : {types}", sizes)

    def insert(self, part: Value, whole: Value, offsets: Sequence[int | str]) -> Value:
        place = f"{whole.name}{window(offsets, part.shape)}"
        return self.op(f"tensor.insert_slice {part.name} into {place} : {part.type} into {whole.type}", whole.shape)


def transformer(w: Writer, ops: int) -> None:
    """Encoder layers in one function, each with its own slices of one tensor of weights."""
    tokens, heads, depth, ops_per_layer, weights_per_layer = 8, 2, 8, 85, 6
    width, layers = heads * depth, max(1, round(ops / ops_per_layer))
    x, weights = Value("%x", (tokens, width)), Value("%weights", (layers * weights_per_layer * width, width))
    offsets = itertools.count(0, width)

    def product(a: Value, b: Value) -> Value:
        name = "matmul" if len(a.shape) == 2 else "batch_matmul"
        return w.linalg(name, a, b, out=w.filled((*a.shape[:-1], b.shape[-1]), zero))

    def dense(a: Value) -> Value:
        return product(a, w.extract(weights, [next(offsets), 0], [width, width]))

    def normalize(a: Value) -> Value:
        return w.linalg("mul", a, w.linalg("rsqrt", w.reduce_rows("arith.addf", w.linalg("square", a), zero)))

    def split_heads(a: Value, order: list[int]) -> Value:
        shape = [tokens, heads, depth]
        text = f"tensor.expand_shape {a.name} [[0], [1, 2]] output_shape {shape} : {a.type} into {tensor_type(shape)}"
        return w.transpose(w.op(text, shape), order)

    def join_heads(a: Value) -> Value:
        a = w.transpose(a, [1, 0, 2])
        return w.op(f"tensor.collapse_shape {a.name} [[0], [1, 2]] : {a.type} into {x.type}", x.shape)

    def softmax(a: Value) -> Value:
        powers = w.linalg("exp", w.linalg("sub", a, w.reduce_rows("arith.maximumf", a, lowest)))
        return w.linalg("div", powers, w.reduce_rows("arith.addf", powers, zero))

    with w.function("main", [x, weights], x.shape):
        zero, lowest = w.op("arith.constant 0.0 : f32"), w.op("arith.constant 0xFF800000 : f32")
        for _ in range(layers):
            normal = normalize(x)
            q, k, v = (split_heads(dense(normal), order) for order in ([1, 0, 2], [1, 2, 0], [1, 0, 2]))
            x = w.linalg("add", x, dense(join_heads(product(softmax(product(q, k)), v))))
            x = w.linalg("add", x, dense(w.linalg("tanh", dense(normalize(x)))), out=x)
        w.give(x)


def slice_chain(w: Writer, ops: int) -> None:
    """Alternates an insert_slice with an add in place. A new row is fresh or an update of the old one."""
    rows, width = 64, 16
    x, row, start = Value("%x", (rows, width)), Value("%row", (1, width)), Value("%start", ())
    with w.function("main", [x, row, start], x.shape):
        number = w.op(f"tensor.extract %start[] : {start.type}")
        position = w.op(f"arith.index_cast {w.op(f'arith.fptoui {number.name} : f32 to i32').name} : i32 to index")
        stride, limit = w.op("arith.constant 7 : index"), w.op(f"arith.constant {rows} : index")
        t, step = w.linalg("add", x, x), 0
        while w.ops < ops:
            offsets: list[int | str] = [5 * step % rows, 0]
            if step % 2:
                moved = w.op(f"arith.addi {position.name}, {stride.name} : index")
                position = w.op(f"arith.remui {moved.name}, {limit.name} : index")
                offsets[0] = position.name
            if step % 4 < 2:
                old = w.extract(t, offsets, row.shape)
                new = w.linalg("add", old, row, out=old)
            else:
                new = w.linalg("mul", row, row)
            t = w.insert(new, t, offsets)
            t, step = w.linalg("add", t, x, out=t), step + 1
        w.give(t)


def wide_concat(w: Writer, ops: int) -> None:
    """Joins columns of varying width. They are computed in one random order, and then inserted in another."""
    rows, ops_per_part, rng = 4, 3, random.Random(0)
    inputs = [Value(f"%x{width}", (rows, width)) for width in range(1, 9)]
    sources = rng.choices(inputs, k=max(1, ops // ops_per_part))
    *offsets, total = itertools.accumulate((x.shape[1] for x in sources), initial=0)
    order = range(len(sources))
    with w.function("main", inputs, (rows, total)):
        parts = {k: w.linalg("add", sources[k], sources[k]) for k in rng.sample(order, len(order))}
        whole = w.empty((rows, total))
        for k in rng.sample(order, len(order)):
            whole = w.insert(parts[k], whole, [0, offsets[k]])
        w.give(whole)


def call_tree(w: Writer, ops: int) -> None:
    """Half the functions form a chain, which ends in a binary tree of the rest. Each updates its argument."""
    ops_per_function = 6
    count = max(1, ops // ops_per_function)
    root = count // 2
    t, y = Value("%t", (16, 16)), Value("%y", (16, 16))
    with w.function("main", [t, y], t.shape):
        w.give(w.call("f0", w.linalg("add", t, y), y))
    for k in range(count):
        callees = [k + 1] if k < root else [2 * k - root + 1, 2 * k - root + 2]
        with w.function(f"f{k}", [t, y], t.shape):
            result = w.linalg("sub", w.linalg("mul", y, y), t, out=t)
            for callee in callees:
                if callee < count:
                    result = w.call(f"f{callee}", result, y)
            w.give(result)


def control_flow(w: Writer, ops: int) -> None:
    """Loops one after another, each around a branch that updates the carry in one of two ways."""
    x, flag = Value("%x", (16, 16)), Value("%flag", ())
    with w.function("main", [x, flag], x.shape):
        zero, one, trips = (w.op(f"arith.constant {n} : index") for n in (0, 1, 5))
        number = w.op(f"tensor.extract %flag[] : {flag.type}")
        turn = w.op(f"arith.index_cast {w.op(f'arith.fptoui {number.name} : f32 to i32').name} : i32 to index")
        t, carry = w.linalg("add", x, x), Value("%carry", x.shape)
        while w.ops < ops:
            bounds = f"%i = {zero.name} to {trips.name} step {one.name}"
            t = w.op(f"scf.for {bounds} iter_args(%carry = {t.name}) -> {t.type} {{", t.shape)
            chosen = w.op(f"scf.if {w.op(f'arith.cmpi ult, %i, {turn.name} : index').name} -> {t.type} {{", t.shape)
            w.line(f"  scf.yield {typed(w.linalg('add', carry, x, out=carry))} }} else {{")
            w.line(f"  scf.yield {typed(w.linalg('mul', carry, x, out=carry))} }}")
            w.line(f"  scf.yield {typed(chosen)} }}")
        w.give(t)


FAMILIES: dict[str, Callable[[Writer, int], None]] = {
    "transformer": transformer,
    "chain": slice_chain,
    "concat": wide_concat,
    "calls": call_tree,
    "loops": control_flow,
}


def generate(family: str, size: int, model: Path) -> int:
    """Writes a program of about `size` ops, and returns how many it has."""
    with model.open("w") as file:
        writer = Writer(file)
        FAMILIES[family](writer, size)
    return writer.ops
