"""Gives the static program that an open one stands for at some sizes."""

from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from fuzzer.control_ops import Call
from fuzzer.extents import Extent, Sizes, substitute
from fuzzer.ir import Block, Function, Op, Program, Value, Variable

T = TypeVar("T")


class Specializer:
    def __init__(self, sizes: Sizes, estimates: bool = False) -> None:
        self.sizes, self.estimates = sizes, estimates
        self.copies: dict[Value | Function, Any] = {}
        self.extents: dict[Extent, int] = {}

    def data(self, item: T) -> T:
        """Copies a type, a kind or one of their fields. Variables are shared, since they outlast a call."""
        copy: Any = item
        if isinstance(item, Extent):
            if item not in self.extents:
                self.extents[item] = substitute(item, self.sizes, self.estimates)
            copy = self.extents[item]
        elif isinstance(item, tuple):
            copy = tuple(map(self.data, item))
        elif isinstance(item, Function):
            copy = self.function(item)
        elif is_dataclass(item) and not isinstance(item, Variable):
            copy = replace(copy, **{field.name: self.data(getattr(item, field.name)) for field in fields(item)})
        return cast(T, copy)

    def values(self, values: list[Value]) -> list[Value]:
        for value in values:
            if value not in self.copies:
                self.copies[value] = Value(self.data(value.type))
        return [self.copies[value] for value in values]

    def op(self, op: Op) -> Op:
        regions = list(map(self.block, op.regions))
        return Op(self.data(op.kind), self.values(op.operands), self.values(op.results), regions)

    def head(self, op: Op) -> Op:
        """Leaves the op's regions and its callee as they are."""
        kind = op.kind if isinstance(op.kind, Call) else self.data(op.kind)
        return Op(kind, self.values(op.operands), self.values(op.results), op.regions)

    def block(self, block: Block) -> Block:
        return Block(self.values(block.arguments), list(map(self.op, block.ops)), self.values(block.yields))

    def function(self, function: Function) -> Function:
        if function not in self.copies:
            self.copies[function] = Function(self.block(function.body), function.no_inline)
        return cast(Function, self.copies[function])


def specialize(program: Program, sizes: Sizes, estimates: bool = False) -> Program:
    """Puts in sizes as `substitute` does. The data of the inputs is left as it is."""
    s = Specializer(sizes, estimates)
    main = s.block(program.main)
    pairs = list(zip(program.main.arguments, main.arguments, strict=True))
    return replace(
        program,
        main=main,
        functions=list(map(s.function, program.functions)),
        inputs={new: program.inputs[old] for old, new in pairs if old not in program.states},
        states=s.values(program.states),
        donated={new for old, new in pairs if old in program.donated},
        labels={s.data(n): label for n, label in program.labels.items() if isinstance(s.data(n), Extent)},
    )
