"""A caller for a bufferized @main, in upstream's dialects, that prints the results and then the arguments.

It frees the results, and last prints how many allocations are left.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fuzzer.evaluator import inputs_of
from fuzzer.ir import Program, Tensor, Value
from fuzzer.printer import braces, commas, dense
from fuzzer.settings import OUT_PARAMS, STRIDED, TO_MEMREF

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


# Upstream's lowering calls these in the place of malloc and free.
COUNTED_HEAP = """\
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.mlir.global internal @allocations(0 : i64) : i64
llvm.func @count_allocations(%change: i64) -> i64 {
  %place = llvm.mlir.addressof @allocations : !llvm.ptr
  %old = llvm.load %place : !llvm.ptr -> i64
  %new = llvm.add %old, %change : i64
  llvm.store %new, %place : i64, !llvm.ptr
  llvm.return %new : i64
}
llvm.func @_mlir_memref_to_llvm_alloc(%bytes: i64) -> !llvm.ptr {
  %one = llvm.mlir.constant(1) : i64
  %count = llvm.call @count_allocations(%one) : (i64) -> i64
  %memory = llvm.call @malloc(%bytes) : (i64) -> !llvm.ptr
  llvm.return %memory : !llvm.ptr
}
llvm.func @_mlir_memref_to_llvm_free(%memory: !llvm.ptr) {
  %minus_one = llvm.mlir.constant(-1) : i64
  %count = llvm.call @count_allocations(%minus_one) : (i64) -> i64
  llvm.call @free(%memory) : (!llvm.ptr) -> ()
  llvm.return
}"""


@dataclass(frozen=True)
class Convention:
    is_strided: bool
    has_outputs: bool
    frees: bool

    @staticmethod
    def of(program: Program) -> "Convention":
        flags = " ".join(program.settings.flags)
        return Convention(STRIDED in flags, OUT_PARAMS in flags, TO_MEMREF in flags or "--exg-deallocate" in flags)

    def spell(self, value: Value) -> str:
        if not isinstance(value.type, Tensor):
            return str(value.type)
        layout = f", strided<[{commas('?' for _ in value.shape)}], offset: ?>" * self.is_strided
        return f"{str(value.type).replace('tensor', 'memref')[:-1]}{layout}>"

    def whole_shape(self, value: Value) -> list[int]:
        return [2 * size + 1 if self.is_strided else size for size in value.shape]

    def allocate(self, name: str, value: Value) -> list[str]:
        """With strides, the buffer is every other element of `name`.whole, in each dimension."""
        step, shape = 1 + self.is_strided, list(value.shape)
        whole = self.whole_shape(value)
        lines = [f"{name}.whole = memref.alloc() : {static_type(whole)}"]
        if not self.is_strided:
            return [*lines, f"{name} = memref.cast {name}.whole : {static_type(whole)} to {self.spell(value)}"]
        strides = [math.prod(whole[dim + 1 :]) for dim in range(len(whole))]
        steps = [step * stride for stride in strides]
        view = f"{static_type(shape)[:-1]}, strided<{steps}, offset: {sum(strides)}>>"
        layout = f"offset: [{sum(strides)}], sizes: {shape}, strides: {steps}"
        return [
            *lines,
            f"{name}.view = memref.reinterpret_cast {name}.whole to {layout} : {static_type(whole)} to {view}",
            f"{name} = memref.cast {name}.view : {view} to {self.spell(value)}",
        ]

    def free(self, name: str, value: Value) -> str:
        return f"memref.dealloc {name}.whole : {static_type(self.whole_shape(value))}"


def static_type(shape: Sequence[int]) -> str:
    return f"memref<{''.join(f'{size}x' for size in shape)}i32>"


def kept_arguments(program: Program) -> list[int]:
    """The positions of the tensors that the call must leave as they are."""
    arguments = enumerate(program.main.arguments)
    return [k for k, value in arguments if isinstance(value.type, Tensor) and value not in program.donated]


def print_value(name: str, value: Value, convention: Convention) -> list[str]:
    if not isinstance(value.type, Tensor):
        cast = "arith.extsi" if str(value.type) == "i32" else "arith.index_cast"
        return [
            f"{name}.wide = {cast} {name} : {value.type} to i64",
            f"func.call @printI64({name}.wide) : (i64) -> ()",
            "func.call @printNewline() : () -> ()",
        ]
    static, given = static_type(value.shape), convention.spell(value)
    view = f"offset: [0], sizes: [{name}.size], strides: [1] : {static} to memref<?xi32>"
    return [
        f"{name}.dense = memref.alloc() : {static}",
        f"memref.copy {name}, {name}.dense : {given} to {static}",
        f"{name}.size = arith.constant {value.type.size} : index",
        f"{name}.flat = memref.reinterpret_cast {name}.dense to {view}",
        f"func.call @print_and_overwrite({name}.flat) : (memref<?xi32>) -> ()",
        f"memref.copy {name}.dense, {name} : {static} to {given}",
        f"memref.dealloc {name}.dense : {static}",
    ]


def text(program: Program, buffers: str) -> str:
    """`buffers` is the bufferized module, which tells the results that lie in arguments."""
    main, convention = program.main, Convention.of(program)
    globals_, lines = [], []
    operands = {f"%in{k}": argument for k, argument in enumerate(main.arguments)}
    outs = {f"%out{k}": value for k, value in enumerate(main.yields)}
    for k, ((name, argument), x) in enumerate(zip(operands.items(), inputs_of(program), strict=True)):
        if not isinstance(argument.type, Tensor):
            lines.append(f"{name} = arith.constant {x} : {argument.type}")
            continue
        static = static_type(argument.shape)
        globals_.append(f'memref.global "private" @input{k} : {static} = {dense(x).split(" : ")[0]}')
        lines += [f"%global{k} = memref.get_global @input{k} : {static}", *convention.allocate(name, argument)]
        lines.append(f"memref.copy %global{k}, {name} : {static} to {convention.spell(argument)}")
    results = dict(outs)
    for name, value in outs.items():
        if convention.has_outputs and isinstance(value.type, Tensor):
            lines += convention.allocate(name, value)
            operands[name] = results.pop(name)

    taken, given = (commas(map(convention.spell, values.values())) for values in (operands, results))
    call = f"func.call @main({commas(operands)}) : ({taken}) -> ({given})"
    lines.append(f"{commas(results)} = {call}" if results else call)
    for name, value in [*outs.items(), *((f"%in{k}", main.arguments[k]) for k in kept_arguments(program))]:
        lines += print_value(name, value, convention)

    lines += [convention.free(name, value) for name, value in operands.items() if isinstance(value.type, Tensor)]
    header = next(line for line in buffers.splitlines() if "func.func @main(" in line)
    declared = re.findall(r"memref<(?:[^<>]|<[^>]*>)*>( \{bufferize.aliases)?", header.partition(") -> ")[2])
    buffer_results = [(name, value) for name, value in results.items() if isinstance(value.type, Tensor)]
    for (name, value), is_in_place in zip(buffer_results, declared, strict=True):
        lines += [f"memref.dealloc {name} : {convention.spell(value)}"] * (not is_in_place)
    lines += [
        "%none = arith.constant 0 : i64",
        "%left = llvm.call @count_allocations(%none) : (i64) -> i64",
        "func.call @printI64(%left) : (i64) -> ()",
    ]
    return "\n".join([PRINT, COUNTED_HEAP, *globals_, f"func.func @harness() {braces([*lines, 'return'])}", ""])


def parse(printed: str, like: list[np.ndarray]) -> list[np.ndarray]:
    """Cuts what the harness printed into arrays like the given ones."""
    numbers = map(int, printed.split())
    return [np.fromiter(numbers, x.dtype, math.prod(x.shape)).reshape(x.shape) for x in like]
