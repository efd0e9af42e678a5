"""`exg.jax.jit`: a program for each signature with which a function is called."""

from __future__ import annotations

import functools
import sys
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import compress
from types import MethodType
from typing import Any, overload

import jax

from .. import _types
from .._caller import warn
from .._lowering import compile_module
from .._module import Module
from .._options import Options
from .._program import Program
from .._progress import show_progress
from ._exporting import Export, Exporter, is_exporting
from ._internals import disable_jit, is_outside_transformations, trace_context
from ._leaves import Array, choose_wrapper, read_leaves

_flatten = jax.tree_util.default_registry.flatten


class _Compiled:
    """A program that takes leaves, and gives a pytree."""

    def __init__(self, export: Export, options: Options) -> None:
        self.program = compile_module(export.module, options, consume=True)
        self._call = self.program._get_default()._call
        self._positions = export.positions
        self._donated = list(compress(export.positions, export.donated))
        self._wrappers = [choose_wrapper(dtype) for dtype in export.result_dtypes]
        self._unflatten = export.result_tree.unflatten

    def run(self, leaves: Sequence[object], arrays: list[_types.Array]) -> Any:
        for position in self._donated:
            # Under `jax.jit`, a NumPy array outlives its donation.
            if type(leaves[position]) is not Array:
                arrays[position] = arrays[position].copy()
        if len(self._positions) < len(arrays):
            arrays = [arrays[position] for position in self._positions]
        outputs = self._call(*arrays)
        return self._unflatten([wrap(output) for wrap, output in zip(self._wrappers, outputs)])  # noqa: B905 (for speed)


class _Slot:
    """A place in the cache, which is empty until a compile has succeeded."""

    compiled: _Compiled | None = None


class Function:
    """What `exg.jax.jit` returns."""

    def __init__(
        self, function: Callable[..., Any], keywords: Mapping[str, Any], options: Options, cache_size: int
    ) -> None:
        # The attributes of a function that is already jitted must not replace these.
        functools.update_wrapper(self, function, updated=())
        self._recipe = (function, keywords, options, cache_size)
        self._exporter = Exporter(function, **keywords)
        self._options = options
        self._static_positions = self._exporter.static["static_argnums"]
        self._static_names = self._exporter.static["static_argnames"]
        self._find_slot = functools.lru_cache(cache_size)(lambda *signature: _Slot())
        self._compiling = threading.RLock()

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if disable_jit.value or not is_outside_transformations():
            return self._leave_to_jax(args, kwargs)
        compiled, leaves, arrays = self._look_up(args, kwargs)
        return compiled.run(leaves, arrays)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __repr__(self) -> str:
        return f"<exg.jax.Function of {self._recipe[0]!r}>"

    def __reduce__(self) -> str | tuple[Any, ...]:
        """A pickle has no programs. If this has replaced the function in its module, it has only the name."""
        name = getattr(self, "__name__", "")
        return name if getattr(sys.modules.get(self.__module__), name, None) is self else (Function, self._recipe)

    def program(self, /, *args: Any, **kwargs: Any) -> Program:
        """Returns the program that a call with these arguments runs. It takes the leaves that are used, flat."""
        return self._look_up(args, kwargs)[0].program

    def module(self, /, *args: Any, **kwargs: Any) -> Module:
        """Returns a module for `exg.compile` or `exg-compile`. A `jax.ShapeDtypeStruct` may stand for an array."""
        return self._exporter.export(args, kwargs).module

    def clear_cache(self) -> None:
        """Forgets the programs and the traces, so that the next call runs the Python function again."""
        self._find_slot.cache_clear()
        self._exporter.jitted.clear_cache()

    def _leave_to_jax(self, args: Sequence[object], kwargs: Mapping[str, object]) -> Any:
        if not disable_jit.value and not is_exporting.get():
            warn("XLA runs a function that JAX transforms; put exg.jax.jit outermost, as in exg.jax.jit(jax.grad(f))")
        return self._exporter.jitted(*args, **kwargs)

    def _look_up(
        self, args: tuple[object, ...], kwargs: dict[str, object]
    ) -> tuple[_Compiled, list[object], list[_types.Array]]:
        has_static = self._static_positions or self._static_names
        static, dynamic = self._split_static(args, kwargs) if has_static else ((), (args, kwargs))
        leaves, tree = _flatten(dynamic)
        try:
            arrays, types = read_leaves(leaves)
            signature = (static, tree, types, trace_context())
            compiled = self._find_slot(*signature).compiled
        except (TypeError, OverflowError) as error:
            raise self._exporter.find_complaint(args, kwargs) or error from None
        return compiled or self._compile(signature, args, kwargs), leaves, arrays

    def _split_static(self, args: Sequence[object], kwargs: Mapping[str, object]) -> tuple[Hashable, object]:
        """Returns a key for the static arguments, and the others. Types are in the key, since 1 == 1.0 == True."""
        key: list[object] = []
        positional, named = list(args), dict(kwargs)
        for position in self._static_positions:
            if -len(args) <= position < len(args):
                key.append((position, type(args[position]), args[position]))
                positional[position] = None
        for name in self._static_names:
            if name in named:
                key.append((name, type(named[name]), named.pop(name)))
        return tuple(key), (positional, named)

    def _compile(
        self, signature: Iterable[Hashable], args: Sequence[object], kwargs: Mapping[str, object]
    ) -> _Compiled:
        with self._compiling, show_progress():
            slot = self._find_slot(*signature)
            if slot.compiled is None:
                slot.compiled = _Compiled(self._exporter.export(args, kwargs), self._options)
            return slot.compiled


@overload
def jit(function: Callable[..., Any], /, **keywords: Any) -> Function: ...
@overload
def jit(**keywords: Any) -> Callable[[Callable[..., Any]], Function]: ...
def jit(
    function: Callable[..., Any] | None = None,
    /,
    *,
    static_argnums: int | Sequence[int] | None = None,
    static_argnames: str | Iterable[str] | None = None,
    donate_argnums: int | Sequence[int] | None = None,
    donate_argnames: str | Iterable[str] | None = None,
    cache_size: int = 64,
    **options: Any,
) -> Function | Callable[[Callable[..., Any]], Function]:
    """Returns `function` compiled by exg, as `jax.jit` does. Without a function, returns a decorator.

    Args:
        function: Takes and gives pytrees. It is traced and compiled on the first call with each signature.
        static_argnums, static_argnames: Arguments that are constants of the program. They must be hashable.
        donate_argnums, donate_argnames: Arguments that a call may overwrite, if they are results of an earlier one.
        cache_size: The most programs that are kept. The one that has been unused for longest goes first.
        options: `target`, `threads` and the settings of `exg.compile`.
    """
    if unfit := sorted(options.keys() & {"shapes", "bounds", "state", "entry"}):
        raise TypeError(f"{unfit[0]} is no option of exg.jax.jit; pass it to exg.compile, with the function's module()")
    if not isinstance(cache_size, int) or cache_size < 1:
        raise ValueError(f"cache_size must be a positive integer, not {cache_size!r}")
    keywords = {
        "static_argnums": static_argnums,
        "static_argnames": static_argnames,
        "donate_argnums": donate_argnums,
        "donate_argnames": donate_argnames,
    }
    decorate = functools.partial(Function, keywords=keywords, options=Options(**options), cache_size=cache_size)
    return decorate if function is None else decorate(function)
