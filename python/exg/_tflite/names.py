"""Puts the names of inputs, dimensions and outputs into the converter's text, in the form that exg reads."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from .._builder.syntax import string
from .._importing.signature import Input
from .._types import UNNAMED
from .model import Graph

# They come in the order of their subgraphs. The other functions are private.
_ENTRY_POINT = re.compile(r'^  func\.func (@(?:"[^"]*"|[^(]*))(\(.*) attributes \{tf\.entry_function.*', re.MULTILINE)
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_TYPE = re.compile(r"tensor<(?:[^<>]|<[^<>]*>)*>")


def add_names(text: str, graphs: Iterable[Graph]) -> str:
    remaining = iter(graphs)

    def rewrite(header: re.Match[str]) -> str:
        graph, types = next(remaining, None), _TYPE.findall(_STRING.sub("", header[2]))
        if graph is None or len(types) != len(graph.inputs) + len(graph.output_names):
            return header[0]
        return f"  func.func {header[1]}{_format_signature(graph, types)} {{"

    return _ENTRY_POINT.sub(rewrite, text)


def _format_signature(graph: Graph, types: Sequence[str]) -> str:
    inputs = [f"%arg{k}: {types[k]}{_describe(input)}" for k, input in enumerate(graph.inputs)]
    outputs = [
        f"{type} {{exg.name = {string(name)}}}" if name else type
        for type, name in zip(types[len(inputs) :], graph.output_names, strict=True)
    ]
    return f"({', '.join(inputs)}) -> ({', '.join(outputs)})"


def _describe(input: Input) -> str:
    # A dimension that has been fixed keeps its name, by which a bound may refer to it.
    names = [size if isinstance(size, str) and size != UNNAMED else "" for size in input.declared or ()]
    dims = f" {{exg.dims = [{', '.join(map(string, names))}]}}" if any(names) else ""
    return f"{dims} loc({string(input.name) if input.name else 'unknown'})"
