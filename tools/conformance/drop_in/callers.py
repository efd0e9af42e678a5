"""A caller, on tensors, that feeds one function and prints all that it gives.

Open sizes and scalar arguments come from the command line, so one build serves many trials.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import count

import numpy as np

CALLER = "drop_in_caller"
RUNTIME = f"""\
#include <stdio.h>
#include <stdlib.h>
static char **words;
long drop_in_number(long position) {{ return atol(words[position + 1]); }}
void drop_in_print(double value) {{ printf("\\nvalue %.17g\\n", value); }}
void {CALLER}(void);
int main(int count, char **arguments) {{ words = arguments; {CALLER}(); return 0; }}
"""
DECLARATIONS = "func.func private @drop_in_number(index) -> index\nfunc.func private @drop_in_print(f64)"
DTYPES = {"f16": "float16", "f32": "float32", "f64": "float64", "i1": "bool", "index": "int64"} | {
    f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)
}
TYPE = re.compile(r"(?:(tensor|memref|vector)<((?:[\d?]+x)*))?(\w+)(?:, .*)?>?")
FUNCTION = re.compile(
    r'^  "func.func".*function_type = \((.*?)\) -> (.*?), (?:\w+ = .*)?sym_name = "([\w.]+)".*\n   ?[ ^]', re.M
)
EXPANSION = re.compile(r"^.*tensor\.expand_shape (%\S+) .* output_shape \[(.+)\] : (.*) into .*$", re.M)
# Elements are small and whole, so that most arithmetic on them is exact.
NUM_VALUES = 5


@dataclass(frozen=True)
class Type:
    text: str
    kind: str | None  # None for a scalar.
    shape: tuple[int | None, ...]
    element: str

    @staticmethod
    def parse(text: str) -> "Type | None":
        found = TYPE.fullmatch(text)
        if not found or found[3] not in DTYPES:
            return None
        sizes = (found[2] or "").split("x")[:-1]
        return Type(text, found[1], tuple(None if size == "?" else int(size) for size in sizes), found[3])

    def spell(self, kind: str) -> str:
        return f"{kind}<{''.join('?x' if size is None else f'{size}x' for size in self.shape)}{self.element}>"


@dataclass(frozen=True)
class Function:
    name: str
    arguments: list[Type]
    results: list[Type]

    def inputs(self, numbers: Sequence[int]) -> list[np.ndarray]:
        """What the caller passes when it is given `numbers`."""
        given, arrays = iter(numbers), []
        for position, argument in enumerate(self.arguments):
            if argument.kind in (None, "vector"):
                values = np.full([size or 0 for size in argument.shape], next(given))
            else:
                shape = [next(given) if size is None else size for size in argument.shape]
                weighted = (index * (dim + 1) for dim, index in enumerate(np.indices(shape)))
                values = np.asarray(sum(weighted, position) % NUM_VALUES)
            arrays.append((values % 2 if argument.element == "i1" else values).astype(DTYPES[argument.element]))
        return arrays

    def wanted_numbers(self) -> list[bool]:
        """For each number that the caller reads, whether it is a size."""
        wanted: list[bool] = []
        for argument in self.arguments:
            wanted += [False] if argument.kind in (None, "vector") else [True] * argument.shape.count(None)
        return wanted


def parse_types(text: str) -> list[Type | None]:
    depth, parts = 0, [""]
    for character in text.replace("->", "→"):
        depth += (character in "<([") - (character in ">)]")
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [Type.parse(part.strip().replace("→", "->")) for part in parts if part]


def find_functions(generic: str) -> Iterator[Function]:
    """Yields those with a body whose types a caller can make and print, from a module in the generic form."""
    for arguments, results, name in FUNCTION.findall(generic):
        taken, given = parse_types(arguments), parse_types(results.removeprefix("(").removesuffix(")"))
        if all(taken + given):
            yield Function(name, [type for type in taken if type], [type for type in given if type])


class Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.names, self.numbers = count(), count()

    def op(self, text: str) -> str:
        name = f"%v{next(self.names)}"
        self.lines.append(f"{name} = {text}")
        return name

    def index(self, value: int) -> str:
        return self.op(f"arith.constant {value} : index")

    def number(self) -> str:
        return self.op(f"func.call @drop_in_number({self.index(next(self.numbers))}) : (index) -> index")

    def convert(self, index: str, element: str) -> str:
        if element == "index":
            return index
        integer = self.op(f"arith.index_cast {index} : index to {'i64' if element[0] == 'f' else element}")
        return self.op(f"arith.sitofp {integer} : i64 to {element}") if element[0] == "f" else integer

    def sizes(self, value: str, type: Type) -> list[str]:
        return [self.op(f"{type.kind}.dim {value}, {self.index(dim)} : {type.text}") for dim in range(len(type.shape))]

    def open_loops(self, sizes: Sequence[str]) -> list[str]:
        indices = [f"%v{next(self.names)}" for _ in sizes]
        for index, size in zip(indices, sizes, strict=True):
            self.lines.append(f"scf.for {index} = {self.index(0)} to {size} step {self.index(1)} {{")
        return indices

    def make(self, type: Type, position: int) -> str:
        if type.kind in (None, "vector"):
            scalar = self.convert(self.number(), type.element)
            return self.op(f"vector.broadcast {scalar} : {type.element} to {type.text}") if type.kind else scalar
        sizes = [self.number() for size in type.shape if size is None]
        indices = [f"%v{next(self.names)}" for _ in type.shape]
        tensor = self.op(f"tensor.generate {', '.join(sizes)} {{")
        self.lines.append(f"^bb0({', '.join(f'{index}: index' for index in indices)}):")
        total = self.index(position)
        for dim, index in enumerate(indices):
            term = self.op(f"arith.muli {index}, {self.index(dim + 1)} : index")
            total = self.op(f"arith.addi {total}, {term} : index")
        value = self.convert(self.op(f"arith.remui {total}, {self.index(NUM_VALUES)} : index"), type.element)
        made = type.text if type.kind == "tensor" else type.spell("tensor")
        self.lines += [f"tensor.yield {value} : {type.element}", f"}} : {made}"]
        if type.kind == "tensor":
            return tensor
        return self.op(f"bufferization.to_buffer {tensor} : {made} to {type.text}")

    def print_scalar(self, value: str, element: str) -> None:
        if element == "index":
            value, element = self.op(f"arith.index_cast {value} : index to i64"), "i64"
        if element != "f64":
            cast = "extf" if element[0] == "f" else "uitofp" if element == "i1" else "sitofp"
            value = self.op(f"arith.{cast} {value} : {element} to f64")
        self.lines.append(f"func.call @drop_in_print({value}) : (f64) -> ()")

    def print(self, value: str, type: Type) -> None:
        if not type.kind:
            self.print_scalar(value, type.element)
            return
        if type.kind == "vector":
            length = math.prod(size or 0 for size in type.shape)
            flat = self.op(f"vector.shape_cast {value} : {type.text} to vector<{length}x{type.element}>")
            indices = self.open_loops([self.index(length)])
            load = f"vector.extract {flat}[{indices[0]}] : {type.element} from vector<{length}x{type.element}>"
        else:
            indices = self.open_loops(self.sizes(value, type))
            name = "tensor.extract" if type.kind == "tensor" else "memref.load"
            load = f"{name} {value}[{', '.join(indices)}] : {type.text}"
        self.print_scalar(self.op(load), type.element)
        self.lines += ["}"] * len(indices)


def with_checked_expansions(module: str) -> str:
    """Upstream's run-time checks let `output_shape` disagree with the source, which leaves the result undefined."""
    writer = Writer()

    def multiply(sizes: Iterable[str]) -> str:
        return reduce(lambda a, b: writer.op(f"arith.muli {a}, {b} : index"), sizes, writer.index(1))

    def check(found: re.Match[str]) -> str:
        source, sizes, type = found[1], found[2].split(", "), Type.parse(found[3])
        if not type:
            return found[0]
        writer.lines = []
        given = multiply(size if size[0] == "%" else writer.index(int(size)) for size in sizes)
        own = multiply(writer.sizes(source, type))
        agree = writer.op(f"arith.cmpi eq, {given}, {own} : index")
        return "\n".join([*writer.lines, f'cf.assert {agree}, "sizes differ"', found[0]])

    return EXPANSION.sub(check, module)


def with_caller(module: str, function: Function) -> str:
    """Adds the caller to a printed module. It prints the results, and then the arguments that are buffers."""
    writer = Writer()
    operands = [writer.make(type, position) for position, type in enumerate(function.arguments)]
    results = [f"%result{position}" for position in range(len(function.results))]
    taken, given = (", ".join(type.text for type in types) for types in (function.arguments, function.results))
    call = f"func.call @{function.name}({', '.join(operands)}) : ({taken}) -> ({given})"
    writer.lines.append(f"{', '.join(results)} = {call}" if results else call)
    for value, type in zip(results + operands, function.results + function.arguments, strict=True):
        if value in results or type.kind == "memref":
            writer.print(value, type)
    head, _, tail = module.rpartition("\n}\n")
    return "\n".join([head, DECLARATIONS, f"func.func @{CALLER}() {{", *writer.lines, "return", "}", "}", tail])
