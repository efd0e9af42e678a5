"""The ops of exg that work along one whole axis, from sort to resize: their text and their meaning."""

from dataclasses import dataclass

import numpy as np

from fuzzer.combiners import comparison, region
from fuzzer.elements import FLOATS, Array, hold
from fuzzer.evaluator import Evaluator, certain, exact_numbers, operand_numbers, operand_reals
from fuzzer.ir import InvalidProgram, Kind, Op
from fuzzer.printer import Printer, arrow, commas, functional
from fuzzer.reals import EXACT_SUMS, Real, contract, wide

MAX_FFT_TERMS = 256  # A longer transform is made of short ones, so its roundings grow no further.


@dataclass(frozen=True)
class Order(Kind):
    """exg.sort or exg.top_k. The type of the results tells k."""

    name: str
    axis: int
    descending: bool

    def text(self, p: Printer, op: Op) -> str:
        operand = f"{p.names(op.operands)} axis {self.axis}"
        if self.name == "sort":
            return f"exg.sort {operand}{' descending' * self.descending} : {arrow(op)}"
        k = op.results[0].shape[self.axis]
        return f"exg.top_k {k} of {operand}{' smallest' * (not self.descending)} : {arrow(op)}"

    def admits(self, op: Op) -> bool:
        return op.results[0].shape[self.axis] <= op.operands[0].shape[self.axis]

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        (x,) = operand_numbers(op, operands)
        # Unlike the elements, their ranks can be negated. All NaNs share the last.
        ranks = np.searchsorted(np.unique(x), x).reshape(x.shape)
        order = np.argsort(-ranks if self.descending else ranks, self.axis, kind="stable")
        first = order.take(np.arange(op.results[0].shape[self.axis]), self.axis)
        return [np.take_along_axis(operands[0], first, self.axis), first]


@dataclass(frozen=True)
class SortBy(Kind):
    """The first `keys` operands decide, each where those before it are equal."""

    axis: int
    keys: int
    descending: bool
    unsigned: bool

    def text(self, p: Printer, op: Op) -> str:
        firsts, seconds = ([p.fresh() for _ in op.operands] for _ in range(2))
        lines, before = [], ""

        def emit(text: str) -> str:
            lines.append(f"{(name := p.fresh())} = {text}")
            return name

        for a, b, x in list(zip(firsts, seconds, op.operands, strict=True))[: self.keys][::-1]:
            own = emit(comparison("gt" if self.descending else "lt", a, b, x.element, self.unsigned))
            before = before and emit(f"arith.select {emit(comparison('eq', a, b, x.element))}, {before}, {own} : i1")
            before = before or own
        body = region(firsts + seconds, [x.element for x in op.operands] * 2, [*lines, f"exg.yield {before} : i1"])
        return f"exg.sort_by ({p.names(op.operands)}) axis {self.axis} : {functional(op)} {body}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        keys = [exact_numbers(x, y.element) for x, y in zip(operands[: self.keys], op.operands, strict=False)]
        if any(np.isnan(key).any() for key in keys):
            raise InvalidProgram("a comparator is no strict weak order")
        keys = [key.astype(f"u{key.itemsize}") if self.unsigned and key.dtype.kind == "i" else key for key in keys]
        ranks = [np.searchsorted(np.unique(key), key).reshape(key.shape) for key in keys[::-1]]
        order = np.lexsort([-rank if self.descending else rank for rank in ranks], self.axis)
        return [np.take_along_axis(x, order, self.axis) for x in operands]


@dataclass(frozen=True)
class Cumulative(Kind):
    kind: str
    axis: int
    exclusive: bool
    reverse: bool

    def text(self, p: Printer, op: Op) -> str:
        flags = " exclusive" * self.exclusive + " reverse" * self.reverse
        return f"exg.cumulative {self.kind} {p.names(op.operands)} axis {self.axis}{flags} : {arrow(op)}"

    def running(self, combine: np.ufunc, x: Array, neutral: float) -> Array:
        step = -1 if self.reverse else 1
        rows = np.moveaxis(x, self.axis, 0)[::step]
        results = combine.accumulate(np.concatenate([np.full((1, *rows.shape[1:]), neutral, x.dtype), rows]))
        return np.moveaxis((results[:-1] if self.exclusive else results[1:])[::step], 0, self.axis)

    def of_numbers(self, x: Array) -> Array:
        lowest, highest = (-np.inf, np.inf) if x.dtype.kind == "f" else (np.iinfo(x.dtype).min, np.iinfo(x.dtype).max)
        combiners: dict[str, np.ufunc] = {"sum": np.add, "product": np.multiply, "min": np.minimum, "max": np.maximum}
        neutrals = {"sum": 0, "product": 1, "min": highest, "max": lowest}
        return self.running(combiners[self.kind], x, neutrals[self.kind])

    def of_reals(self, x: Real) -> Real:
        if self.kind == "sum":
            return contract(lambda y, one: self.of_numbers(y * one), x, x.lift(1), x.value.shape[self.axis])
        value = self.of_numbers(x.value)
        if self.kind != "product":
            return Real(value, self.running(np.maximum, x.error, 0), x.element)
        # Only a product that never rounds is checked.
        is_whole = (x.error == 0) & (x.value == np.rint(x.value))
        exact = self.running(np.logical_and, is_whole, True) & (self.of_numbers(abs(x.value).clip(1)) <= EXACT_SUMS)
        return Real.rounded(value, np.where(exact, 0, np.inf), x.element)

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        element = op.results[0].element
        if element in FLOATS:
            return [self.of_reals(Real.of(operands[0], element).widened()).to(element).held()]
        return [hold(self.of_numbers(*operand_numbers(op, operands)), element)]


@dataclass(frozen=True)
class Fourier(Kind):
    axis: int
    inverse: bool

    def text(self, p: Printer, op: Op) -> str:
        return f"exg.fft {p.names(op.operands)} axis {self.axis}{' inverse' * self.inverse} : {arrow(op)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        (real, imaginary), element = operand_reals(op, operands), op.results[0].element
        if not real.value.size:
            return operands
        signal, n = real.value + 1j * imaginary.value, real.value.shape[self.axis]
        y = np.fft.ifft(signal, axis=self.axis) * n if self.inverse else np.fft.fft(signal, axis=self.axis)
        relative = (min(n, MAX_FFT_TERMS) + 2) * FLOATS[wide(element)].roundoff
        errors = sum(part.error + relative * (abs(part.value) + part.error) for part in (real, imaginary))
        error = np.sum(errors, self.axis, keepdims=True)
        return [Real.rounded(part, error, wide(element)).to(element).held() for part in (y.real, y.imag)]


@dataclass(frozen=True)
class Resample(Kind):
    """exg.resize. Without `positions`, a second operand gives them."""

    kind: str
    axis: int
    positions: tuple[float, ...] | None
    stretch: float = 1
    slope: float = -0.75
    exclude_outside: bool = False

    def text(self, p: Printer, op: Op) -> str:
        x, *computed = op.operands
        at = f"({p.typed(computed)})" if self.positions is None else f" [{commas(f'{t:.17e}' for t in self.positions)}]"
        given = f"stretch = {self.stretch:e}, slope = {self.slope:e}{', exclude_outside' * self.exclude_outside}"
        signature = f"{x.type} -> {op.results[0].type}"
        return f"exg.resize {self.kind} {p.name(x)} axis {self.axis} at{at} {{{given}}} : {signature}"

    def admits(self, op: Op) -> bool:
        size, count = op.operands[0].shape[self.axis], op.results[0].shape[self.axis]
        return (size > 0 or count == 0) and self.stretch <= 2 * max(size, 1)

    def kernel(self, d: Array) -> Array:
        if self.kind == "linear":
            return np.asarray(np.maximum(1 - d, 0))
        a = self.slope
        near, far = np.polyval([a + 2, -a - 3, 0, 1], d), a * np.polyval([1, -5, 8, -4], d)
        return np.select([d < 1, d < 2], [near, far])

    def interpolate(self, x: Real, positions: Array) -> Real:
        """A product with a matrix that has a row for each place within reach, also beyond the ends."""
        size = x.value.shape[self.axis]
        margin = 0 if self.exclude_outside else int(2 * self.stretch + abs(positions - positions.clip(0, size)).max())
        places = np.arange(size) if self.exclude_outside else np.arange(-margin - 1, size + margin + 2)
        weights = self.kernel(abs(places[:, None] - positions) / self.stretch)
        weights /= weights.sum(0)
        # The polynomial cancels near its roots, so the error of a weight is not relative to it.
        matrix = Real.rounded(weights, 32 * FLOATS["f64"].roundoff * (weights != 0), x.element)
        rows = x.moved(lambda y: np.moveaxis(y.take(places, self.axis, mode="clip"), self.axis, -1))
        sums = contract(np.matmul, rows, matrix, int(4 * self.stretch) + 4)
        return sums.moved(lambda y: np.moveaxis(y, -1, self.axis))

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        x, element = operands[0], op.results[0].element
        positions = certain(Real.of(operands[1], "f64")) if self.positions is None else np.array(self.positions)
        if self.kind == "nearest" or not positions.size:
            return [x.take(np.floor(positions + 0.5).astype(int), self.axis, mode="clip")]
        return [self.interpolate(Real.of(x, element).widened(), positions).to(element).held()]
