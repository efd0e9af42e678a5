"""Traces Python functions into the graphs of a module."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .._module import Module
from .._types import Integers, TensorType, to_integers
from .calls import Callee
from .control import Nest
from .emitter import Emitter
from .extents import Extent, Symbol, bounds, identity
from .models import Models, Source
from .randomness import Generator
from .syntax import input_type
from .tracing import current, emit_many, to_value, tracing, type_of
from .trees import Structure, flatten
from .value import Value
from .variables import Variable

Function = TypeVar("Function", bound=Callable[..., Any])


class Builder:
    """Collects entry points, subgraphs and variables into a module."""

    def __init__(self) -> None:
        self._emitter = Emitter()
        self._models = Models()

    def graph(
        self, *inputs: TensorType, name: str | None = None, donate: Integers = ()
    ) -> Callable[[Function], Function]:
        """Returns a decorator that traces a function, at once, into an entry point, and leaves the function as it is.

        The function gets a `Value` for each of `inputs`, and returns the results. The entry point has its name, unless
        `name` gives another, and its parameters name the inputs. It may overwrite those whose positions are in `donate`.
        """
        if not all(isinstance(type, TensorType) for type in inputs):
            raise TypeError(
                "graph takes the type of each argument, as in @builder.graph(exg.tensor((2, 3), 'float32'))"
            )
        types = [input_type(type, position, f"input{position}") for position, type in enumerate(inputs)]
        donated = to_integers(donate)
        if not set(donated) <= set(range(len(inputs))):
            raise ValueError(f"donate must hold positions of the {len(inputs)} arguments, not {donate}")

        def decorate(function: Function) -> Function:
            with tracing(self._emitter), self._emitter.region(types, isolated=True) as body:
                results = _return(function(*map(Value, body.arguments)))
            symbol = function.__name__ if name is None else name
            self._emitter.graph(
                symbol, body, results.types, public=True, donated=donated, declared=[type.shape for type in inputs], labels=_name_inputs(function)[: len(inputs)],
            )
            return function

        return decorate

    def subgraph(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Decorates a function so that it becomes a private graph, and each use of it a call.

        Values, NumPy arrays and extents are passed at run time. Other arguments are fixed, and must be hashable. The
        function is traced once for each combination of the types of the former and the values of the latter.
        """
        subgraph = _Subgraph(self._emitter, function)

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            return subgraph.call(args, kwargs)

        return call

    def call(self, model: Source, /, *values: Any, **named: Any) -> list[Value]:
        """Calls a model as a subgraph, and returns its outputs. All calls of it share its weights.

        Args:
            model: The path of an ONNX file, an `onnx.ModelProto`, or a `Module`, whose default entry point is called.
            values: The first inputs. A value must have the input's dtype. Arrays, lists and numbers are converted.
            named: The other inputs, by their names.
        """
        current(self._emitter)
        return self._models.call(model, values, named)

    def variable(self, name: str, initial: ArrayLike) -> Variable:
        """Adds a tensor that persists from call to call. It has the shape and dtype of `initial`."""
        return Variable(self._emitter, name, initial)

    def random(self, seed: int, name: str = "random") -> Generator:
        """Adds a generator of random numbers, whose state is the variable `name`."""
        return Generator(self._emitter, seed, name)

    def module(self) -> Module:
        """Returns a new module of all that has been added so far."""
        return self._emitter.module()


class _Trace(NamedTuple):
    callee: Callee
    results: Nest


class _Subgraph:
    def __init__(self, emitter: Emitter, function: Callable[..., Any]) -> None:
        self._emitter = emitter
        self._function = function
        self._name = getattr(function, "__name__", "subgraph")
        # A signature that is still being traced has None.
        self._traces: dict[Hashable, _Trace | None] = {}

    def call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        current(self._emitter)
        leaves, structure = flatten((args, kwargs))
        leaves = [to_value(leaf) if isinstance(leaf, np.ndarray) else leaf for leaf in leaves]
        sizes = [size for leaf in leaves for size in (leaf.shape if isinstance(leaf, Value) else [leaf])]
        # What is known of an open size may not hold in another entry point.
        known = tuple(bounds(size) for size in sizes if isinstance(size, Extent))
        signature = (structure, tuple(map(_signature, leaves)), known)
        if signature not in self._traces:
            self._traces[signature] = None
            try:
                self._traces[signature] = self._trace(leaves, structure, sizes)
            except BaseException:
                del self._traces[signature]
                raise
        if (trace := self._traces[signature]) is None:
            raise ValueError(f"the subgraph {self._name!r} calls itself; use a loop")
        operands = [leaf for leaf in leaves if isinstance(leaf, Value)]
        return trace.results.structure.build(trace.callee.call(operands, trace.results.types))

    def _trace(self, leaves: Sequence[Any], structure: Structure, sizes: Sequence[object]) -> _Trace:
        callee = Callee([type_of(leaf) for leaf in leaves if isinstance(leaf, Value)], sizes)
        with callee.body() as values:
            arguments = iter(values)
            args, kwargs = structure.build(next(arguments) if isinstance(leaf, Value) else leaf for leaf in leaves)
            results = _return(self._function(*args, **kwargs))
        callee.define(self._name, results.types)
        return _Trace(callee, results)


def _name_inputs(function: Callable[..., Any]) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # as for many built-in functions
        return []
    return [parameter.name for parameter in parameters if parameter.kind < parameter.VAR_POSITIONAL]


def _signature(leaf: Any) -> Hashable:
    if isinstance(leaf, Value):
        return type_of(leaf)
    if isinstance(leaf, Symbol):
        return Symbol, identity(leaf)
    if not isinstance(leaf, Hashable):
        raise TypeError(f"an argument of a subgraph must be a value, an array or hashable, not {type(leaf).__name__}")
    # 1 equals 1.0 and True, and 0.0 equals -0.0, but they trace differently.
    return type(leaf), repr(leaf) if isinstance(leaf, float | np.floating) else leaf


def _return(tree: Any) -> Nest:
    results = Nest(tree)
    emit_many('"exg.return"($operands) : $signature', results.values, [])
    return results
