"""Checks many ops that have regions or complex elements with one run, at fixed or at open sizes."""

import re

import numpy as np

from support.elements import encode
from support.mlir import ELEMENTS, Constant, shaped
from support.runner import assert_same

COMPLEX = {"complex<f32>": np.dtype(np.complex64), "complex<f64>": np.dtype(np.complex128)}


def element_of(array):
    return (ELEMENTS | {dtype: element for element, dtype in COMPLEX.items()})[array.dtype]


def as_element(x, element):
    return np.asarray(x, COMPLEX[element]) if element in COMPLEX else encode(x, element)


def whole(draw, shape, element, limit=4):
    """Numbers whose parts are small and whole."""
    real, imaginary = (draw.whole(shape, "f64", limit) for _ in range(2))
    return as_element(real + 1j * imaginary if element in COMPLEX else real, element)


def region(arguments, *lines):
    """`arguments` maps names to element types."""
    return "\n".join([f"{{\n^bb0({', '.join(f'%{k}: {t}' for k, t in arguments.items())}):", *lines, "}"])


def binary_region(op, element):
    """It applies `op` to its two arguments. A comparison is written with its predicate and a comma."""
    result = "i1" if op.endswith(",") else element
    return region({"p": element, "q": element}, f"%r = {op} %p, %q : {element}", f"exg.yield %r : {result}")


class Cases:
    """With `is_open`, the types hide every extent but the last one of an operand named `starts`."""

    def __init__(self, is_open=False):
        self.is_open = is_open
        self.arguments, self.inputs, self.lines, self.results, self.checks = [], [], [], {}, []

    def type_of(self, name, array, is_open):
        shape = ["?"] * array.ndim if is_open else list(array.shape)
        return shaped([*shape[:-1], array.shape[-1]] if name == "starts" else shape, element_of(array))

    def add(self, text, operands, results, rtol=0.0, atol=0.0):
        """For a key x of `operands` or `results`, `text` calls the value %x and its type !x."""
        suffix, types = f"_{len(self.lines)}", {}
        for name, operand in operands.items():
            if isinstance(operand, Constant):
                types[name] = self.type_of(name, operand.array, False)
                text = f'%{name} = arith.constant dense<"0x{operand.array.tobytes().hex()}"> : !{name}\n{text}'
            else:
                types[name] = self.type_of(name, operand, self.is_open)
                self.arguments.append(f"%{name}{suffix}: {types[name]}")
                self.inputs.append(operand)
        types |= {name: self.type_of(name, x, self.is_open) for name, x in results.items()}
        text = re.sub(r"!(\w+)", lambda match: types[match[1]], re.sub(r"%\w+", rf"\g<0>{suffix}", text))
        self.lines.append(text)
        self.results |= {f"%{name}{suffix}": types[name] for name in results}
        self.checks += [(x, rtol, atol, text) for x in results.values()]

    def program(self):
        types = ", ".join(self.results.values())
        header = f"exg.graph @main({', '.join(self.arguments)}) -> ({types}) {{"
        return "\n".join([header, *self.lines, f"exg.return {', '.join(self.results)} : {types}", "}\n"])

    def run(self, runner, *flags):
        return runner.run(self.program(), self.inputs, *flags)

    def check(self, runner, *flags):
        outcome = self.run(runner, *flags).expect_valid()
        for got, (want, rtol, atol, text) in zip(outcome.results, self.checks, strict=True):
            if want.dtype.kind == "c":
                np.testing.assert_allclose(got, want, rtol, atol, err_msg=f"{text}{outcome}", strict=True)
            else:
                assert_same(got, want, rtol, atol, f"{text}{outcome}")
        return outcome
