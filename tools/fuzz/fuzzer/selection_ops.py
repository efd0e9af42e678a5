"""The ops whose results have sizes that depend on data, and random bits: their text and their meaning."""

from dataclasses import dataclass

import numpy as np

from fuzzer.elements import Array
from fuzzer.evaluator import Evaluator, operand_numbers
from fuzzer.ir import Kind, Op, Refusal
from fuzzer.printer import Printer, arrow, braces, types

THREEFRY_ROTATIONS = (13, 15, 26, 6, 17, 29, 16, 24)
THREEFRY_PARITY = 0x1BD11BDA


@dataclass(frozen=True)
class Compress(Kind):
    axis: int

    def text(self, p: Printer, op: Op) -> str:
        x, mask = op.operands
        return f"exg.compress {p.name(x)} by {p.name(mask)} axis {self.axis} : {arrow(op)}"

    def admits(self, op: Op) -> bool:
        x, mask = op.operands
        return mask.shape == (x.shape[self.axis],)

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        x, mask = operands
        return [x.compress(mask, self.axis), np.flatnonzero(mask)]


@dataclass(frozen=True)
class Unique(Kind):
    axis: int

    def text(self, p: Printer, op: Op) -> str:
        return f"exg.unique {p.names(op.operands)} axis {self.axis} : {arrow(op)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        (x,) = operand_numbers(op, operands)
        # Along an axis, NumPy would tell NaNs apart. They share a rank.
        ranks = np.moveaxis(np.searchsorted(np.unique(x), x).reshape(x.shape), self.axis, 0)
        slices = [tuple(part.flat) for part in ranks[..., None]]
        distinct = sorted(set(slices))
        first = np.array([slices.index(part) for part in distinct], np.int64)
        inverse = np.array([distinct.index(part) for part in slices], np.int64)
        return [operands[0].take(first, self.axis), first, inverse, np.bincount(inverse)]


def overlap_of(a: Array, b: Array) -> float:
    """The intersection of two boxes over their union."""
    lows, highs = np.sort(np.stack([a, b]).astype(float).reshape(2, 2, 2), 1).swapaxes(0, 1)
    common = np.prod(np.maximum(highs.min(0) - lows.max(0), 0))
    return float(common and common / (np.prod(highs - lows, 1).sum() - common))


class SuppressBoxes(Kind):
    def text(self, p: Printer, op: Op) -> str:
        boxes, scores, overlap, limit = map(p.name, op.operands)
        signature = f"{types(op.operands[:3])} -> {types(op.results)}"
        return f"exg.suppress_boxes {boxes}, {scores} overlap {overlap} limit {limit} : {signature}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        boxes, scores, overlap, limit = operand_numbers(op, operands)
        kept: list[int] = []
        for i in np.argsort(-np.searchsorted(np.unique(scores), scores), kind="stable"):
            if len(kept) < limit and all(overlap_of(boxes[i], boxes[j]) <= overlap for j in kept):
                kept.append(i)
        return [np.array(kept, np.int64)]


@dataclass(frozen=True)
class CountUp(Kind):
    """The numbers below that of an i64 tensor, which becomes a size. Its bound is a capacity unless it is `at_most`."""

    at_most: int | None = None
    capacity: str | None = None

    def text(self, p: Printer, op: Op) -> str:
        count = p.helper(
            f"arith.index_cast {p.helper(f'tensor.extract {p.names(op.operands)}[] : tensor<i64>')} : i64 to index"
        )
        bound = None if self.at_most is None else p.index(self.at_most)
        bound = p.helper(f'exg.capacity "{self.capacity}"') if self.capacity else bound
        size, position, number = (
            p.helper(f"exg.extent {count}{f' at_most {bound}' * bool(bound)}"),
            p.fresh(),
            p.fresh(),
        )
        lines = [f"{number} = arith.index_cast {position} : index to i64", f"tensor.yield {number} : i64"]
        label = f"\n^bb0({position}: index):"
        return f"tensor.generate {size} {braces(lines, label)} : {types(op.results)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        count = int(operands[0])
        if count < 0 or (self.at_most is not None and count > self.at_most):
            raise Refusal(op)
        return [np.arange(count)]


class Loosen(Kind):
    """A cast that gives some axes new sizes, as a carry or the result of an arm needs."""

    def text(self, p: Printer, op: Op) -> str:
        (x,), (result,) = op.operands, op.results
        if str(x.type) != str(result.type):
            return f"tensor.cast {p.typed([x])} to {result.type}"
        p.named[result] = p.name(x)
        return ""

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return operands


def threefry(key: np.uint64, counters: Array) -> Array:
    """Threefry-2x32 with 20 rounds, on uint64s whose low half is word 0."""
    words = [int(key) & 0xFFFFFFFF, int(key) >> 32]
    words.append(THREEFRY_PARITY ^ words[0] ^ words[1])
    a: Array = counters.ravel().astype(np.uint32) + words[0]
    b: Array = (counters.ravel() >> 32).astype(np.uint32) + words[1]
    for number in range(1, 21):
        rotation = THREEFRY_ROTATIONS[(number - 1) % 8]
        a = a + b
        b = (b << rotation | b >> (32 - rotation)) ^ a
        if number % 4 == 0:
            injection = number // 4
            a, b = a + words[injection % 3], b + words[(injection + 1) % 3] + injection
    return np.asarray(b.astype(np.uint64) << 32 | a).reshape(counters.shape)


class RandomBits(Kind):
    def text(self, p: Printer, op: Op) -> str:
        return f"exg.random_bits {p.names(op.operands)} : {arrow(op)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        key, counters = (x.astype(np.uint64) for x in operands)
        return [threefry(np.uint64(key.item()), counters).astype(np.int64)]
