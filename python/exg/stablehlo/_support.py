"""Finds all that keeps a program from being translated."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from .._importing.problems import Problem
from ._program import Block, Function, Op, Place, Program
from ._scope import TRANSLATIONS

_ONE_DEVICE = "it involves several devices, and exg runs a program on one"
_HOST = "it talks to the host, which compiled code cannot do; return the data, or pass it as an argument"
_RANDOM = "its numbers are left to each compiler; use JAX's default generator, threefry2x32"
_CALLBACK = "it calls back into Python, which compiled code cannot do; remove the callback or the debug print"
_LIBRARY = 'it calls a library of another platform; export with platforms=["exg"]'
_TYPE = "exg has no such type; use ranked tensors of i1, i8 to i64, their unsigned kin, bf16, f16 to f64, or complex"
# The first pattern that the name of an op matches gives the cause.
_CAUSES = {
    r"all_(gather|reduce|to_all)|async_.*|collective_.*|reduce_scatter|(partition|replica)_id|sdy\..*": _ONE_DEVICE,
    r"infeed|outfeed|recv|send": _HOST,
    r"rng|.*rng_bit_generator": _RANDOM,
    r"@.*callback.*": _CALLBACK,
    r"@(lapack_|blas_|ducc_|cusolver|cublas|cudnn|hipsolver).*": _LIBRARY,
    r"@.*": "exg does not know this target",
    r".*": "exg has no translation for this op",
}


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
        yield Problem(f"the type {kind} at", _name_place(place), _TYPE)


def _name_place(place: Place | None) -> str:
    return str(place or "an unknown place")


def _find_cause(op: Op) -> str:
    return next(cause for pattern, cause in _CAUSES.items() if re.fullmatch(pattern, op.name, re.DOTALL))
