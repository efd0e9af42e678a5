"""Writes small MLIR programs whose types come from NumPy arrays."""

import re
from dataclasses import dataclass

import numpy as np

DTYPES = {
    "i1": np.bool_,
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "ui8": np.uint8,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
}
BF16 = np.dtype("V2")  # NumPy has no such type, so its elements are two raw bytes.
ELEMENTS = {np.dtype(dtype): element for element, dtype in DTYPES.items()} | {BF16: "bf16"}


@dataclass(frozen=True)
class Constant:
    """An operand written into the program rather than passed to it."""

    array: np.ndarray


def single(value, element):
    """A constant of one element, as TOSA takes zero points, shifts and padding values."""
    return Constant(np.array([value], DTYPES[element]))


def constant_if(condition, array):
    return Constant(array) if condition else array


def shaped(shape, element):
    return f"tensor<{''.join(f'{n}x' for n in shape)}{element}>"


def type_of(array):
    return shaped(array.shape, ELEMENTS[array.dtype])


def dense(array):
    literal = str(array.tolist()).lower() if array.dtype == bool else f'"0x{array.tobytes().hex()}"'
    return f"dense<{literal if array.size else ''}> : {type_of(array)}"


def without_inlining(program):
    """Marks each private function, whose header must be one line, as `no_inline`."""
    return re.sub(r"(func\.func private .*) \{$", r"\1 attributes {no_inline} {", program, flags=re.MULTILINE)


def affine_maps(spec):
    """Turns "i, k: i, k | i" (the loops, then each operand's indices) into an indexing_maps attribute."""
    loops, operands = spec.split(":")
    maps = ", ".join(f"affine_map<({loops}) -> ({indices.strip()})>" for indices in operands.split("|"))
    return f"indexing_maps = [{maps}]"


def wrap_body(body, operands, results, constant="arith.constant {}"):
    """Makes @main of `body`, and returns it with its inputs.

    `operands` and `results` map names to arrays. For the name x, the body calls the value %x and its type !x.
    """
    inputs = {name: value for name, value in operands.items() if not isinstance(value, Constant)}
    constants = {name: value.array for name, value in operands.items() if isinstance(value, Constant)}
    arguments = ", ".join(f"%{name}: !{name}" for name in inputs)
    result_types = ", ".join(f"!{name}" for name in results)
    lines = [
        *(f"!{name} = {type_of(value)}" for name, value in (inputs | constants | results).items()),
        f"func.func @main({arguments}) -> ({result_types}) {{",
        *(f"  %{name} = {constant.format(dense(value), name)}" for name, value in constants.items()),
        body,
        f"  return {', '.join(f'%{name}' for name in results)} : {result_types}",
        "}\n",
    ]
    return "\n".join(lines), list(inputs.values())


def attribute(value):
    match value:
        case bool():
            return str(value).lower()
        case int():
            return f"{value} : i32"
        case tuple():
            return f"array<i64: {', '.join(map(str, value))}>"
    return value


def wrap_tosa(op, operands, results, **attributes):
    """Makes @main of one TOSA operator, and returns it with its inputs. A tuple among the operands is a !tosa.shape."""
    lines, tensors, types = [], {}, {}
    for k, operand in enumerate(operands):
        name = f"in{k}"
        if isinstance(operand, tuple):
            types[name] = f"!tosa.shape<{len(operand)}>"
            values = f"dense<{list(operand) or ''}> : tensor<{len(operand)}xindex>"
            lines.append(f"  %{name} = tosa.const_shape {{values = {values}}} : () -> {types[name]}")
        else:
            tensors[name], types[name] = operand, f"!{name}"
    outputs = {f"out{k}": result for k, result in enumerate(results)}
    fields = ", ".join(f"{name} = {attribute(value)}" for name, value in attributes.items())
    lines.append(
        f'  {", ".join(f"%{name}" for name in outputs)} = "tosa.{op}"({", ".join(f"%{name}" for name in types)})'
        f" {{{fields}}} : ({', '.join(types.values())}) -> ({', '.join(f'!{name}' for name in outputs)})"
    )
    return wrap_body("\n".join(lines), tensors, outputs, '"tosa.const"() <{{values = {}}}> : () -> !{}')
