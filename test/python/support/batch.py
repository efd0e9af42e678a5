"""Checks many independent compute ops with one run."""

import numpy as np

from support.elements import FLOATS, decode, encode
from support.mlir import ELEMENTS, Constant, type_of, wrap_body
from support.runner import assert_same

# For results that are not exact. The 16-bit types are computed in f32, so they are off by one last place at most.
RTOL = {"f16": 2**-10, "bf16": 2**-7, "f32": 1e-5, "f64": 1e-12}
UNDERFLOW = {"f16": 2**-24, "bf16": 1e-37, "f32": 1e-37, "f64": 1e-307}

FUNCTIONAL = ["conv", "layer_norm", "rms_norm", "attention", "lstm", "gru"]
SIGNATURES = {"gelu": "{0}", "scatter": "{0} into {1}, {2}"} | dict.fromkeys(FUNCTIONAL, "({ins}) -> ({outs})")


def cases_for(table, element, common):
    """All cases in f32, and the first few in the other types."""
    return table if element == "f32" else table[:common]


def array_of(operand):
    return operand.array if isinstance(operand, Constant) else operand


class Batch:
    def __init__(self):
        self.lines, self.operands, self.results, self.checks = [], {}, {}, []

    def name(self, operand):
        for name, known in self.operands.items():
            if known is operand:
                return f"%{name}"
        self.operands[f"in{len(self.operands)}"] = operand
        return self.name(operand)

    def add(self, op, operands, reference, *, element=None, exact=True, atol=0.0):
        """Adds `op`, written without "exg." and types, and with {} for each operand.

        `reference` takes the operands, with floats as float64, and returns an array or a list of them. These are
        rounded to `element`, by default the first operand's. Results of different types take a list of elements.
        """
        arrays = list(map(array_of, operands))
        element = element or ELEMENTS[arrays[0].dtype]
        with np.errstate(all="ignore"):
            wanted = reference(*map(decode, arrays))
        wanted = wanted if isinstance(wanted, list) else [wanted]
        wanted = list(map(encode, wanted, element if isinstance(element, list) else [element] * len(wanted)))
        results = {f"out{len(self.results) + k}": x for k, x in enumerate(wanted)}
        ins, outs = list(map(type_of, arrays)), list(map(type_of, wanted))
        signature = SIGNATURES.get(op.split()[0], "{ins} -> {outs}")
        text = f"exg.{op.format(*map(self.name, operands))} : "
        text += signature.format(*ins, ins=", ".join(ins), outs=", ".join(outs))
        self.lines.append(f"  {', '.join(f'%{name}' for name in results)} = {text}")
        self.results |= results
        tolerance = (0.0, 0.0) if exact or element not in FLOATS else (RTOL[element], atol + UNDERFLOW[element])
        self.checks += [(self.lines[-1], x, tolerance) for x in wanted]

    def check(self, runner, *flags):
        """Reports every op that is wrong, not just the first."""
        outcome = runner.run(*wrap_body("\n".join(self.lines), self.operands, self.results), *flags).expect_valid()
        failures = []
        for got, (line, want, tolerance) in zip(outcome.results, self.checks, strict=True):
            try:
                assert_same(got, np.asarray(want), *tolerance, line)
            except AssertionError as failure:
                failures.append(str(failure))
        assert not failures, "\n".join([*failures, str(outcome)])
