"""Writes a module as SSA text. It knows scopes, locations and constants, but not what any op means."""

from __future__ import annotations

import gc
import re
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from itertools import chain, count, repeat

import numpy as np

from .. import _native
from .._caller import find_caller
from .._module import Module
from .._types import UNNAMED, Array, to_dtype, to_mlir_element
from . import syntax
from .resources import Resources, is_uniform
from .syntax import Type, ValueType, type_text, types_text

_MAX_INLINE_BYTES = 256
_WORTH_COLLECTING = 1 << 24  # bytes
_PLACEHOLDER = re.compile(r"\$([a-z]*)(\d*)")
# Looks ahead, so that a match that starts within a string hides no symbol behind it.
_SYMBOL = re.compile(r'(?=(@"[^"]*"))')
_RESOURCE = re.compile(r"dense_resource<(\w+)>")


@dataclass(frozen=True, eq=False)
class Ssa:
    """A result of an op, or an argument of a region."""

    name: str
    type: Type
    region: Region = field(repr=False)


@dataclass(eq=False)
class Region:
    """A region of one block. It sees the values of `parent`."""

    parent: Region | None
    arguments: list[Ssa] = field(default_factory=list)
    ops: list[str] = field(default_factory=list)
    # The values that need not be emitted again.
    known: dict[Hashable, Ssa] = field(default_factory=dict)


@dataclass
class _Definition:
    """A graph or a variable. The module leaves out an optional one that nothing uses."""

    text: str
    is_optional: bool
    # Made by a trace that was given up, so that the next may define it again.
    is_abandoned: bool = False


class Emitter:
    def __init__(self) -> None:
        self._region = Region(None)
        self._numbers = count()
        self._definitions: dict[str, _Definition] = {}
        self._resources = Resources()
        # By the symbol that declares it: a module, and its entry point.
        self._links: dict[str, tuple[Module, str]] = {}
        self._given_location: str | None = None

    @property
    def current_region(self) -> Region:
        return self._region

    def op(
        self,
        template: str,
        operands: Sequence[Ssa] = (),
        results: Sequence[Type] = (),
        regions: Sequence[Region] = (),
    ) -> list[Ssa]:
        """Appends an op to the current region, and returns its results.

        The template is the op's custom or generic form, without the names of the results, and with placeholders:

            $0, $type0          an operand, and its type
            $operands, $types   all operands, and their types
            $results            the types of the results
            $signature          ($types) -> ($results)
            $region0            a region, with its braces and arguments
        """
        for operand in operands:
            self.check_visible(operand)
        names = [operand.name for operand in operands]
        types = [type_text(operand.type) for operand in operands]
        numbered = {"": names, "type": types, "region": [_region_text(region) for region in regions]}
        whole = {"operands": ", ".join(names), "types": ", ".join(types), "results": types_text(results)}
        whole["signature"] = f"({whole['types']}) -> ({whole['results']})"
        text = _PLACEHOLDER.sub(lambda key: numbered[key[1]][int(key[2])] if key[2] else whole[key[1]], template)
        values = [self._new_value(type) for type in results]
        prefix = f"{', '.join(value.name for value in values)} = " if values else ""
        self._region.ops.append(f"{prefix}{text} {self._location()}")
        return values

    def constant(self, array: Array) -> Ssa:
        """Appends a constant with the present contents of `array`."""
        return self.op(f"arith.constant {self._elements(array)}", results=[constant_type(array)])[0]

    def index(self, value: int) -> Ssa:
        """Appends a constant of type `index`."""
        return self.op(f"arith.constant {value} : index", results=["index"])[0]

    def scalar(self, value: Array) -> Ssa:
        """Appends a constant that is no tensor."""
        return self.op(f"arith.constant {syntax.scalar(value)}", results=[to_mlir_element(value.dtype)])[0]

    def remember(self, key: Hashable, value: Ssa) -> None:
        self._region.known[key] = value

    def recall(self, key: Hashable) -> Ssa | None:
        """Returns what was remembered in the current region, or in one around it."""
        return next((region.known[key] for region in self._visible_regions() if key in region.known), None)

    def add_argument(self, type: Type) -> Ssa:
        """Gives the current region a last argument."""
        self._region.arguments.append(self._new_value(type))
        return self._region.arguments[-1]

    def graph_arguments(self) -> list[Ssa]:
        *_, body = self._visible_regions()
        return body.arguments

    @contextmanager
    def region(self, arguments: Sequence[Type] = (), *, isolated: bool = False) -> Iterator[Region]:
        """Makes a new region the current one. End it with a terminator, and then give it to `op` or `graph`."""
        region = Region(None if isolated else self._region)
        with self.inside(region):
            region.arguments += [self._new_value(type) for type in arguments]
            yield region

    @contextmanager
    def inside(self, region: Region) -> Iterator[None]:
        """Goes on with a region that has no terminator yet."""
        outer, self._region = self._region, region
        try:
            yield
        finally:
            self._region = outer

    def checkpoint(self) -> Callable[[], None]:
        """Returns a function to call if the regions that are traced from now on are given up."""
        defined = len(self._definitions)
        revivable = [name for name, definition in self._definitions.items() if definition.is_abandoned]

        def abandon() -> None:
            for name in [*revivable, *list(self._definitions)[defined:]]:
                self._definitions[name].is_optional = self._definitions[name].is_abandoned = True

        return abandon

    def named(self, name: str) -> AbstractContextManager[None]:
        """Locates ops at a name, such as that of an imported node, in place of the caller's line."""
        return self.located(syntax.string(name))

    @contextmanager
    def located(self, location: str) -> Iterator[None]:
        """Locates ops at what MLIR writes within `loc(...)`."""
        outer, self._given_location = self._given_location, location
        try:
            yield
        finally:
            self._given_location = outer

    def graph(
        self,
        name: str,
        body: Region,
        results: Sequence[Type],
        *,
        public: bool,
        donated: Collection[int] = (),
        labels: Sequence[str] = (),
        declared: Sequence[Sequence[int | str]] = (),
        result_labels: Sequence[str] = (),
    ) -> None:
        """Adds a graph to the module. Its body is an isolated region that ends in `exg.return`.

        `labels` and `result_labels` are the names by which users know the arguments and the results. The `declared`
        shapes of the arguments name their dimensions.
        """

        def declare(type: Type, *marks: str) -> str:
            is_unsigned = public and isinstance(type, ValueType) and type.dtype.kind == "u"
            text = ", ".join(filter(None, [*marks, syntax.flag("exg.unsigned", is_unsigned)]))
            return type_text(type) + (f" {{{text}}}" if text else "")

        arguments = [
            f"{value.name}: {declare(value.type, _name_dimensions(shape), syntax.flag('exg.donated', i in donated))}"
            for i, (value, shape) in enumerate(zip(body.arguments, chain(declared, repeat(())), strict=False))
        ]
        for position, label in enumerate(labels):
            arguments[position] += f" loc({syntax.string(label)})"
        names = chain((f"exg.name = {syntax.string(label)}" for label in result_labels), repeat(""))
        head = f"{syntax.symbol(name)}({', '.join(arguments)}) -> ({', '.join(map(declare, results, names))})"
        text = "\n".join([f"exg.graph {syntax.flag('private', not public)} {head} {{", *body.ops, "}"])
        self._define(name, text, is_optional=not public)

    def variable(self, name: str, initial: Array) -> None:
        """Adds a variable to the module."""
        mark = " {exg.unsigned}" if initial.dtype.kind == "u" else ""
        self._define(name, f"exg.variable {syntax.symbol(name)} = {self._elements(initial)}{mark}")

    def link(self, name: str, module: Module, entry: str, arguments: Sequence[Type], results: Sequence[Type]) -> None:
        """Adds the entry point of another module as a private graph, together with all that it uses."""
        head = f"{syntax.symbol(name)}({types_text(arguments)}) -> ({types_text(results)})"
        self._define(name, f"exg.graph private {head}", is_optional=True)
        self._links[name] = module, entry

    def unused_symbol(self, stem: str) -> str:
        return next(name for number in count() if (name := f"{stem}.{number}") not in self._definitions)

    def unused_name(self) -> str:
        """Returns a name that no SSA value has or will have."""
        return f"%{next(self._numbers)}"

    def check_visible(self, value: Ssa) -> None:
        if value.region not in self._visible_regions():
            raise ValueError(
                f"this {value.type} is used outside the graph, loop body or branch that made it; "
                "return it from there, or pass it as an argument"
            )

    def text(self) -> str:
        """Returns the module, without the contents of its resources."""
        texts: list[str] = []
        used: set[str] = set()
        # What is optional comes before its users.
        for name, definition in reversed(self._definitions.items()):
            if not definition.is_optional or syntax.symbol(name) in used:
                texts.append(definition.text)
                used.update(_SYMBOL.findall(definition.text))
        return "\n".join(reversed(texts))

    def module(self, *, consume: bool = False) -> Module:
        """Parses and verifies what has been added so far. `consume` frees each constant once the module has it."""
        # What is left of tracing an imported model lies in cycles, and would keep its weights.
        if self._resources.nbytes > _WORTH_COLLECTING:
            gc.collect()
        text = self.text()
        native, used = _native.Module(text.encode(), "<builder>"), set(_RESOURCE.findall(text))
        for name, contents in self._resources.items(consume=consume):
            if name in used:
                native.set_resource(name, contents)
        for name, (other, entry) in self._links.items():
            if syntax.symbol(name) in text:
                native.link(other._native, entry, name)
        return Module(native)

    def _visible_regions(self) -> Iterator[Region]:
        region: Region | None = self._region
        while region is not None:
            yield region
            region = region.parent

    def _new_value(self, type: Type) -> Ssa:
        return Ssa(self.unused_name(), type, self._region)

    def _define(self, name: str, text: str, *, is_optional: bool = False) -> None:
        if not name:
            raise ValueError("the name of a graph or variable must not be empty")
        if name in self._definitions and not self._definitions[name].is_abandoned:
            raise ValueError(f"the module already has a graph or variable named {name!r}")
        self._definitions[name] = _Definition(f"{text} {self._location()}", is_optional)

    def _location(self) -> str:
        if self._given_location is not None:
            return f"loc({self._given_location})"
        frame, _ = find_caller()
        return f"loc({syntax.string(frame.f_code.co_filename)}:{frame.f_lineno}:1)"

    def _elements(self, array: Array) -> str:
        """Returns the attribute that holds an array. Equal large arrays share one resource."""
        type = constant_type(array)
        array = array.astype(type.dtype, copy=False)
        if array.dtype == np.bool_:
            # Any byte but 0 is true to NumPy, and only 1 is to MLIR.
            array = np.asarray(array.view(np.uint8) != 0)
        if is_uniform(array):
            elements = syntax.dense(np.asarray(array.flat[0]))
        elif array.nbytes <= _MAX_INLINE_BYTES:
            elements = syntax.dense(array)
        else:
            elements = f"dense_resource<{self._resources.add(array)}>"
        return f"{elements} : {type_text(type)}"


def constant_type(array: Array) -> ValueType:
    return ValueType(array.shape, to_dtype(array.dtype))


def _name_dimensions(shape: Sequence[int | str]) -> str:
    names = [size if isinstance(size, str) and size != UNNAMED else "" for size in shape]
    return f"exg.dims = [{', '.join(map(syntax.string, names))}]" if any(names) else ""


def _region_text(region: Region) -> str:
    arguments = ", ".join(f"{argument.name}: {type_text(argument.type)}" for argument in region.arguments)
    return "\n".join(["{", f"^entry({arguments}):", *region.ops, "}"])
