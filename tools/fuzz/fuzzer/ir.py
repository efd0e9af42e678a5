"""A random program as data: types, values, ops, blocks and functions."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from fuzzer.elements import Array, Shape
from fuzzer.extents import Sizes, is_open

if TYPE_CHECKING:
    from fuzzer.evaluator import Evaluator
    from fuzzer.printer import Printer


class InvalidProgram(Exception):
    """The program has no one right result."""


class Refusal(Exception):
    """A call fails at an op whose sizes do not suit it."""

    def __init__(self, op: Op) -> None:
        super().__init__(op)
        self.op = op


@dataclass(frozen=True)
class Tensor:
    """With `dynamic`, the text hides its first extent behind a `?`."""

    shape: Shape
    dynamic: bool = False
    element: str = "i32"

    def __str__(self) -> str:
        extents = ["?" if is_open(n) or (self.dynamic and k == 0) else n for k, n in enumerate(self.shape)]
        return f"tensor<{''.join(f'{n}x' for n in extents)}{self.element}>"

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True)
class Rows:
    """A tensor whose first extent depends on data. It is at least 1, and at most that of `shape`."""

    shape: Shape

    def __str__(self) -> str:
        return str(Tensor(self.shape, dynamic=True))


@dataclass(frozen=True)
class Index:
    """An index in [0, bound). Knowing the range keeps accesses in bounds, even in code that does not run."""

    bound: int

    def __str__(self) -> str:
        return "index"


@dataclass(frozen=True)
class Plain:
    text: str

    def __str__(self) -> str:
        return self.text


Type = Tensor | Rows | Index | Plain
SCALAR, TOKEN = Plain("i32"), Plain("!exg.token")


@dataclass(eq=False)
class Value:
    type: Type

    @property
    def shape(self) -> Shape:
        return self.type.shape if isinstance(self.type, Tensor | Rows) else ()

    @property
    def element(self) -> str:
        """As the caller of a program sees it."""
        return self.type.element if isinstance(self.type, Tensor) else "i64" if isinstance(self.type, Index) else "i32"

    @property
    def bound(self) -> int:
        assert isinstance(self.type, Index)
        return self.type.bound

    @property
    def dynamic(self) -> bool:
        return isinstance(self.type, Rows) or (isinstance(self.type, Tensor) and self.type.dynamic)

    def fits(self, wanted: Type) -> bool:
        if isinstance(self.type, Index) and isinstance(wanted, Index) and not is_open(self.type.bound, wanted.bound):
            return self.type.bound <= wanted.bound
        return self.type == wanted


@dataclass(frozen=True)
class Bundle:
    """Lists whose last `count` entries correspond, like the inits, arguments, yields and results of a loop."""

    count: int
    lists: Sequence[list[Value]]


class Kind:
    """What an op does, with its attributes."""

    def text(self, p: Printer, op: Op) -> str:
        """The MLIR that follows the results. It may first print ops that prepare operands."""
        raise NotImplementedError

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> Sequence[Array]:
        raise NotImplementedError

    def admits(self, op: Op) -> bool:
        """Whether the op verifies. It is asked once the sizes are fixed, and only about what a size can break."""
        return True

    def bundles(self, op: Op) -> list[Bundle]:
        """Where the op has any number of values, so that the shrinker may delete some."""
        return []


@dataclass(eq=False)
class Op:
    kind: Kind
    operands: list[Value]
    results: list[Value]
    regions: list[Block] = field(default_factory=list)


@dataclass(eq=False)
class Block:
    arguments: list[Value]
    ops: list[Op] = field(default_factory=list)
    yields: list[Value] = field(default_factory=list)

    def blocks(self) -> Iterator[Block]:
        """This block and all within it, outer ones first."""
        yield self
        for op in self.ops:
            for region in op.regions:
                yield from region.blocks()

    def walk(self) -> Iterator[Op]:
        return (op for block in self.blocks() for op in block.ops)


@dataclass(eq=False)
class Function:
    body: Block
    no_inline: bool


@dataclass(eq=False)
class Variable:
    start: Array
    element: str = "i32"

    @property
    def type(self) -> Tensor:
        return Tensor(self.start.shape, element=self.element)


@dataclass(frozen=True)
class Settings:
    """How a program is spelled and run. Programs with equal settings can share a run."""

    route: str = "cpu"  # a target, or "func" for exg-opt and upstream's lowering
    native: bool = False  # exg.graph and its kin, in place of func, scf and ml_program
    dynamic: bool = False  # `?` in types, for extents that may depend on data
    opens: bool = False  # sizes that each call chooses
    data_sizes: bool = False  # with `opens`: also sizes that depend on data, or only those
    state: bool = False  # with `data_sizes`: some inputs and outputs become variables
    computes: bool = False  # exg's compute ops, on all element types
    narrow: bool = False  # with `computes`: quantizing, and products of operands that have few bits
    loops: bool = False  # with `computes`: nothing but loops on small states, or on batches of them
    large: bool = False
    cpu: str = ""  # for exg-compile, whose object is then called in place of exg-run
    calls: int = 1
    passes: tuple[str, ...] = ()  # of exg-opt, ahead of exg-run
    flags: tuple[str, ...] = ()  # of exg-run, or the passes after exg-bufferize
    limits_memory: bool = False

    @property
    def has_small_tiles(self) -> bool:
        return any(flag.startswith("--tile-bytes=") for flag in self.flags)


@dataclass(frozen=True)
class Invocation:
    """A call of a program with open sizes."""

    sizes: Sizes
    salt: int  # It varies the data.
    misfits: bool = False  # One extent differs from the others of its name.
    truncates: int | None = None  # The length to which the states that grow are first cut back.


@dataclass(eq=False)
class Program:
    settings: Settings
    main: Block
    functions: list[Function] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)
    inputs: dict[Value, Array] = field(default_factory=dict)
    donated: set[Value] = field(default_factory=set)
    # With open sizes: the names of the inputs' extents, the bounds by name, and the calls.
    labels: dict[int, str] = field(default_factory=dict)
    bounds: dict[str, int] = field(default_factory=dict)
    invocations: list[Invocation] = field(default_factory=list)
    # The arguments that become variables. Their next values are the first results. One with a data size grows.
    states: list[Value] = field(default_factory=list)

    @property
    def given(self) -> list[Value]:
        """The arguments that a caller passes."""
        return [argument for argument in self.main.arguments if argument not in self.states]

    @property
    def bodies(self) -> list[Block]:
        return [self.main, *(function.body for function in self.functions)]

    def blocks(self) -> Iterator[Block]:
        return (block for body in self.bodies for block in body.blocks())

    def walk(self) -> Iterator[Op]:
        return (op for body in self.bodies for op in body.walk())


def merge(programs: Sequence[Program]) -> Program:
    """One program that does the work of all, side by side. Starting a process costs as much as compiling one."""
    merged = Program(programs[0].settings, Block([]))
    for program in programs:
        merged.main.arguments += program.main.arguments
        merged.main.ops += program.main.ops
        merged.main.yields += program.main.yields
        merged.functions += program.functions
        merged.variables += program.variables
        merged.inputs |= program.inputs
        merged.donated |= program.donated
    return merged
