"""A caller for a bufferized @main, in upstream's dialects, that prints the results and then the arguments."""

import math

import numpy as np

from fuzzer.evaluator import inputs_of
from fuzzer.ir import Program, Tensor, Value
from fuzzer.printer import braces, commas, dense

# A buffer is overwritten once printed, which shows if two results, or a result and an argument, share it.
PRINT = """\
func.func private @printI64(i64)
func.func private @printNewline()
func.func private @print_and_overwrite(%x: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %junk = arith.constant 12345 : i32
  %size = memref.dim %x, %c0 : memref<?xi32>
  scf.for %i = %c0 to %size step %c1 {
    %element = memref.load %x[%i] : memref<?xi32>
    %wide = arith.extsi %element : i32 to i64
    func.call @printI64(%wide) : (i64) -> ()
    func.call @printNewline() : () -> ()
    memref.store %junk, %x[%i] : memref<?xi32>
  }
  return
}"""


def buffer_type(value: Value) -> str:
    return str(value.type).replace("tensor", "memref")


def kept_arguments(program: Program) -> list[int]:
    """The positions of the tensors that the call must leave as they are."""
    arguments = enumerate(program.main.arguments)
    return [k for k, value in arguments if isinstance(value.type, Tensor) and value not in program.donated]


def print_value(name: str, value: Value) -> list[str]:
    if not isinstance(value.type, Tensor):
        cast = "arith.extsi" if str(value.type) == "i32" else "arith.index_cast"
        return [
            f"{name}.wide = {cast} {name} : {value.type} to i64",
            f"func.call @printI64({name}.wide) : (i64) -> ()",
            "func.call @printNewline() : () -> ()",
        ]
    view = f"offset: [0], sizes: [{name}.size], strides: [1] : {buffer_type(value)} to memref<?xi32>"
    return [
        f"{name}.size = arith.constant {value.type.size} : index",
        f"{name}.flat = memref.reinterpret_cast {name} to {view}",
        f"func.call @print_and_overwrite({name}.flat) : (memref<?xi32>) -> ()",
    ]


def text(program: Program) -> str:
    main, globals_, lines = program.main, [], []
    for k, (argument, x) in enumerate(zip(main.arguments, inputs_of(program), strict=True)):
        if not isinstance(argument.type, Tensor):
            lines.append(f"%in{k} = arith.constant {x} : {argument.type}")
            continue
        static = buffer_type(Value(Tensor(argument.shape)))
        globals_.append(f'memref.global "private" @input{k} : {static} = {dense(x).split(" : ")[0]}')
        lines.append(f"%global{k} = memref.get_global @input{k} : {static}")
        lines.append(f"%in{k} = memref.cast %global{k} : {static} to {buffer_type(argument)}")
    ins, outs = [f"%in{k}" for k in range(len(main.arguments))], [f"%out{k}" for k in range(len(main.yields))]
    signature = f"({commas(map(buffer_type, main.arguments))}) -> ({commas(map(buffer_type, main.yields))})"
    lines.append(f"{commas(outs)} = func.call @main({commas(ins)}) : {signature}")
    for name, value in zip(outs, main.yields, strict=True):
        lines += print_value(name, value)
    for k in kept_arguments(program):
        lines += print_value(ins[k], main.arguments[k])
    return "\n".join([PRINT, *globals_, f"func.func @harness() {braces([*lines, 'return'])}", ""])


def parse(printed: str, like: list[np.ndarray]) -> list[np.ndarray]:
    """Cuts what the harness printed into arrays like the given ones."""
    numbers = map(int, printed.split())
    return [np.fromiter(numbers, x.dtype, math.prod(x.shape)).reshape(x.shape) for x in like]
