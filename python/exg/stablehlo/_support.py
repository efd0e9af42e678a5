"""Finds all that keeps a program from being translated."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .._importing.problems import Problem
from ._program import Block, Function, Op, Place, Program
from ._scope import TRANSLATIONS

_ONE_DEVICE = "it involves several devices, and exg runs a program on one"
_HOST = "it talks to the host, which compiled code cannot do; return the data, or pass it as an argument"
_RANDOM = "its numbers are left to each compiler; use JAX's default generator, threefry2x32"
_CAUSES = {
    **dict.fromkeys(
        "all_gather all_reduce all_to_all async_done async_start collective_broadcast collective_permute "
        "collective_reduce partition_id reduce_scatter replica_id sdy.manual_computation".split(),
        _ONE_DEVICE,
    ),
    **dict.fromkeys(["infeed", "outfeed", "recv", "send"], _HOST),
    **dict.fromkeys(["rng", "rng_bit_generator", "@stablehlo.dynamic_rng_bit_generator"], _RANDOM),
}
_LIBRARY_PREFIXES = ("@lapack_", "@blas_", "@cu", "@hip", "@ducc_")


def find_problems(program: Program, entries: Sequence[Function]) -> Iterator[Problem]:
    """Looks at the entry points and at all that they call."""
    finished: set[str] = set()

    def visit(block: Block, place: Place | None, callers: tuple[str, ...]) -> Iterator[Problem]:
        for op in block.ops:
            here = op.place or place
            if op.name not in TRANSLATIONS:
                yield describe(op, here, _find_cause(op))
                continue
            yield from _list_types(op.foreign_types, here)
            for inner in op.blocks:
                yield from visit(inner, here, callers)
            if op.callee in callers:
                yield describe(op, here, f"@{op.callee} calls itself; write the recursion as a loop")
            elif op.callee is not None and op.callee not in program.functions:
                yield describe(op, here, f"@{op.callee} has no body")
            elif op.callee is not None and op.callee not in finished:
                yield from visit(program.functions[op.callee].body, here, (*callers, op.callee))
                finished.add(op.callee)

    for entry in entries:
        yield from _list_types(entry.foreign_types, entry.place)
        yield from visit(entry.body, entry.place, (entry.name,))


def describe(op: Op, place: Place | None, cause: str) -> Problem:
    if op.name.startswith("@"):
        title = f"stablehlo.custom_call {op.name}"
    else:
        title = op.name if "." in op.name else f"{'func' if op.name == 'call' else 'stablehlo'}.{op.name}"
    return Problem(f"{title} at", _name_place(place), cause)


def _list_types(types: Sequence[str], place: Place | None) -> Iterator[Problem]:
    for type in types:
        kind = "!quant.uniform" if type.startswith("!quant.uniform") else type
        yield Problem(f"the type {kind} at", _name_place(place), "exg has no such type; convert to a wider one")


def _name_place(place: Place | None) -> str:
    return str(place or "an unknown place")


def _find_cause(op: Op) -> str:
    if op.name in _CAUSES:
        return _CAUSES[op.name]
    if not op.name.startswith("@"):
        return "exg has no translation for this op"
    if "callback" in op.name:
        return "it calls back into Python, which compiled code cannot do; remove the callback or the debug print"
    if op.name.startswith(_LIBRARY_PREFIXES):
        return 'it calls a library of another platform; export with platforms=["exg"]'
    return "exg does not know this target"
