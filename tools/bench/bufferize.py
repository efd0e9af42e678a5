#!/usr/bin/env python3
"""Times exg-bufferize beside stock One-Shot Bufferize on four families of programs, at growing sizes.

Both tools get the same file and one thread. The size of a program counts every op but the module and those in the
scalar bodies of linalg ops. No program writes to an input or needs a copy.

Pass is the time of the passes and of the verifier after them; Process adds starting, parsing and printing. Growth is
from the size before, in pass time and in peak memory beyond what the tool needs for an empty module. Stock's copies and
allocations are counted after an untimed CSE and canonicalization, which it relies on to drop copies onto themselves.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TextIO

TARGET_OPS = 100_000
TARGET_SECONDS = 10.0
TARGET_GROWTH = 15.0  # for ten times the ops

EXG_PASSES = ["--exg-bufferize"]
STOCK_PASSES = [
    "--eliminate-empty-tensors",
    "--one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map",
]
STOCK_CLEANUP = ["--cse", "--canonicalize"]
TIMERS_OUTSIDE_PASSES = {"Parser", "Output", "Rest", "Total"}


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


FAMILIES: dict[str, Callable[[Writer, int], None]] = {
    "transformer": transformer,
    "chain": slice_chain,
    "concat": wide_concat,
    "calls": call_tree,
}


def generate(family: str, size: int, model: Path) -> int:
    """Writes a program of about `size` ops, and returns how many it has."""
    with model.open("w") as file:
        writer = Writer(file)
        FAMILIES[family](writer, size)
    return writer.ops


class Unfinished(Exception):
    pass


@dataclass(frozen=True, order=True)
class Cost:
    pass_seconds: float
    process_seconds: float
    peak_mib: float


@dataclass(frozen=True)
class Tool:
    name: str
    program: str
    passes: Sequence[str]
    cleanup: Sequence[str]
    timeout: int

    def run(self, passes: Sequence[str], model: Path, output: Path) -> Cost:
        flags = ["--mlir-disable-threading", "--mlir-timing", "--mlir-output-format=json", "-o", str(output)]
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            start = time.perf_counter()
            # Only wait4 tells one child's peak memory. It has no timeout, but an alarm survives exec.
            process = subprocess.Popen(
                [self.program, str(model), *passes, *flags], stderr=log, preexec_fn=lambda: signal.alarm(self.timeout)
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            log.seek(0)
            if process.returncode == -signal.SIGALRM:
                raise Unfinished(f"over {self.timeout} s")
            if process.returncode:
                print(log.read(1000), file=sys.stderr)
                raise Unfinished(f"failed with status {process.returncode}")
            timers = [timer for timer in json.load(log) if timer["name"] not in TIMERS_OUTSIDE_PASSES]
        return Cost(sum(float(timer["wall"]["duration"]) for timer in timers), seconds, usage.ru_maxrss / 1024)

    def measure(self, model: Path, output: Path, repeat: int) -> Cost:
        costs: list[Cost] = []
        while len(costs) < repeat and sum(cost.process_seconds for cost in costs) < self.timeout / 2:
            costs.append(self.run(self.passes, model, output))
        return min(costs)

    def count_copies_and_allocations(self, output: Path) -> tuple[int, int]:
        if self.cleanup:
            cleaned = output.with_name("cleaned.mlir")
            self.run(self.cleanup, output, cleaned)
            output = cleaned
        copies = allocations = 0
        with output.open() as lines:
            for line in lines:
                if "tensor<" in line:
                    raise Unfinished("left tensors")
                copies += "exg.copy " in line or "memref.copy " in line
                allocations += "memref.alloc(" in line
        return copies, allocations


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


COLUMNS = ["Pass (s)", "Process (s)", "Peak (MiB)", "Time growth", "Memory growth", "Copies", "Allocations"]


def run_family(tool: Tool, family: str, sizes: Sequence[int], repeat: int, scratch: Path) -> list[str]:
    """Prints a row for each size, and returns the ways in which the tool misses the target."""
    model, output = scratch / "model.mlir", scratch / "output.mlir"
    model.write_text("module {}\n")
    idle_mib = tool.run(tool.passes, model, output).peak_mib
    misses: list[str] = []
    previous: tuple[int, Sequence[float]] | None = None
    given_up = False
    for size in sizes:
        ops = generate(family, size, model)
        label, where = (family, f"{ops:,}", tool.name), f"{family} at {ops:,} ops"
        try:
            if given_up:
                raise Unfinished("skipped")
            cost = tool.measure(model, output, repeat)
            counts = tool.count_copies_and_allocations(output)
        except Unfinished as reason:
            print_row(*label, str(reason), *[""] * (len(COLUMNS) - 1))
            misses.append(f"{where}: {reason}")
            given_up = True
            continue

        if size <= TARGET_OPS and cost.pass_seconds >= TARGET_SECONDS:
            misses.append(f"{where}: takes {TARGET_SECONDS:g} s or more")
        # The floors are the resolution of the measurements.
        used = (max(cost.pass_seconds, 1e-4), max(cost.peak_mib - idle_mib, 0.1))
        growth = ["", ""]
        if previous:
            ratios = [now / before for now, before in zip(used, previous[1], strict=True)]
            growth = [f"{ratio:.1f}x" for ratio in ratios]
            if max(ratios) > TARGET_GROWTH / 10 * size / previous[0]:
                misses.append(f"{where}: time grows {growth[0]} and memory {growth[1]}")
        previous = size, used
        figures = f"{cost.pass_seconds:.3f}", f"{cost.process_seconds:.2f}", f"{cost.peak_mib:.0f}"
        print_row(*label, *figures, *growth, *(f"{count:,}" for count in counts))
    return misses


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--exg-opt", type=Path, default=Path(__file__).resolve().parents[2] / "build/bin/exg-opt")
    parser.add_argument("--mlir-opt", default="mlir-opt-22", help="the stock tool (%(default)s)")
    parser.add_argument("--no-stock", action="store_true", help="run only exg-opt")
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument("--sizes", nargs="+", type=positive, default=[1000, 10_000, TARGET_OPS], metavar="OPS")
    parser.add_argument(
        "--timeout", type=positive, default=60, help="the seconds for one run; larger sizes are then skipped (60)"
    )
    parser.add_argument(
        "--repeat", type=positive, default=3, help="report the fastest of so many runs, or of fewer if slow (3)"
    )
    arguments = parser.parse_args()

    exg = Tool("exg", str(arguments.exg_opt), EXG_PASSES, [], arguments.timeout)
    stock = Tool("stock", arguments.mlir_opt, STOCK_PASSES, STOCK_CLEANUP, arguments.timeout)
    sizes, misses = sorted(set(arguments.sizes)), []
    print_row("Family", "Ops", "Tool", *COLUMNS)
    print("|---" * (3 + len(COLUMNS)) + "|")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            for family in arguments.families:
                misses += run_family(exg, family, sizes, arguments.repeat, Path(scratch))
                if not arguments.no_stock:
                    run_family(stock, family, sizes, arguments.repeat, Path(scratch))
        except (OSError, Unfinished) as problem:
            sys.exit(f"cannot run the tools: {problem}")
    if misses:
        sys.exit("\n  ".join(["exg misses its target:", *misses]))
    return 0


if __name__ == "__main__":
    sys.exit(main())
