"""Models for the tests of compiled libraries, with their inputs and results."""

import numpy as np
from programs.definitions import PROGRAMS
from programs.to_tosa import to_tosa
from support.deploy import Case
from support.elements import decode, encode
from support.mlir import wrap_body
from support.numpy_graph import evaluate

SIZES = {
    "lstm": {"steps": 33, "width": 40},
    "decode": {"steps": 17, "width": 36, "heads": 3, "layers": 2},
    # Large enough to be split into tasks.
    "mlp": {"batch": 17, "width": 100},
}


def workload(name):
    program = PROGRAMS[name](**SIZES[name])
    expected = list(map(np.asarray, evaluate(program)))
    return Case(to_tosa(program), program.inputs, expected, 1e-4 * max(np.abs(result).max() for result in expected))


def case_of(body, operands, results):
    return Case(*wrap_body(body, operands, results), list(results.values()))


def element_types():
    """Computes on each type that C spells differently, and on an empty array."""
    x, y = np.arange(-9.0, 10.0), np.arange(19.0) / 4
    operands, results, body = {}, {}, []
    for element in ("f16", "bf16", "f64", "i8", "i64"):
        a, b = encode(x, element), encode(y, element)
        operands |= {f"a{element}": a, f"b{element}": b}
        results[f"sum{element}"] = encode(decode(a) + decode(b), element)
        body.append(f"%sum{element} = arith.add{'f' if 'f' in element else 'i'} %a{element}, %b{element} : !a{element}")
    operands["bytes"] = np.arange(237, 256, dtype=np.uint8)
    operands["empty"] = results["none"] = np.zeros((0, 3), np.float32)
    results["reversed"] = operands["bytes"][::-1]
    body.append("%reversed = tosa.reverse %bytes {axis = 0 : i32} : (!bytes) -> !bytes")
    body.append("%none = arith.negf %empty : !empty")
    operands["mask"], results["chosen"] = x % 3 == 0, np.where(x % 3 == 0, x, y)
    body.append("%chosen = arith.select %mask, %af64, %bf64 : !mask, !chosen")
    return case_of("\n".join(body), operands, results)
