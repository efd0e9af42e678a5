"""From the bytes of a module to a `Program`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from jaxlib.mlir import ir

from .._native import CompileError
from .._types import from_mlir
from ._attributes import read_attributes, read_constant
from ._parsing import choose_passes, legalize, parse
from ._places import find_place
from ._program import Block, Function, Op, Port, Program, Type, Var

_ELEMENT = re.compile(r"i1|[su]?i(?:8|16|32|64)|bf16|f16|f32|f64|complex<f(?:32|64)>|index")
# Stands for a type that exg lacks, in a program that is then refused.
_FOREIGN = Type((), from_mlir("i1", ()).dtype)
# These give their operands back, once tuples and tokens are gone.
_FORWARDING = {"after_all", "create_token", "optimization_barrier", "tuple"}
_SUBSCRIPT = re.compile(r"""\[(['"]?)([^\]]*)\1\]""")
_RESULT_PREFIX = re.compile(r"^(result)?\.(?=\D)")
_CALLEES = ("callee", "decomposition")


def read_program(source: str | bytes, name: str) -> Program:
    """`name` is that of the file, for messages and locations."""
    parsed = parse(source, name)
    module = parsed.operation
    program = _Reader(name).read(module)
    ops = [op for function in program.functions.values() for op in function.body.walk()]
    if passes := choose_passes({op.name for op in ops}, {type for op in ops for type in op.foreign_types}):
        legalize(module, passes)
        return _Reader(name).read(module)
    return program


class _Reader:
    def __init__(self, name: str) -> None:
        self._name = name
        self._vars: dict[ir.Value[Any], list[Var]] = {}
        self._types: dict[ir.Type, list[Type | str]] = {}
        self._foreign: dict[Var, str] = {}

    def read(self, module: ir.Operation) -> Program:
        ops = [op.operation for op in module.regions[0].blocks[0]]
        if [op.name for op in ops] == ["builtin.module"]:
            return self.read(ops[0])
        functions = [self._read_function(op) for op in ops if op.name == "func.func" and len(op.regions[0].blocks)]
        is_for_xla = "mhlo.num_partitions" in module.attributes
        return Program(self._name, {function.name: function for function in functions}, is_for_xla)

    def _read_function(self, op: ir.Operation) -> Function:
        attributes, block = read_attributes(op), op.regions[0].blocks[0]
        body = self._read_block(op.regions[0])
        inputs = self._read_ports(block.arguments, attributes.get("arg_attrs"), are_arguments=True)
        returned = block.operations[len(block.operations) - 1].operands
        outputs = self._read_ports(returned, attributes.get("res_attrs"), are_arguments=False)
        is_public = attributes.get("sym_visibility", "public") == "public"
        place, foreign = find_place(op.location, self._name), self._list_foreign(body.arguments)
        return Function(attributes["sym_name"], body, inputs, outputs, is_public, place, foreign)

    def _read_ports(
        self, values: Iterable[ir.Value[Any]], marks: list[dict[str, Any]] | None, *, are_arguments: bool
    ) -> list[Port]:
        ports = []
        for position, value in enumerate(values):
            mark = marks[position] if marks else {}
            location = value.location if are_arguments else None
            name = location.name_str if isinstance(location, ir.NameLoc) else mark.get("jax.result_info")
            is_donated = bool(mark.get("jax.buffer_donor")) or "tf.aliasing_output" in mark
            count = len(self._vars[value])
            ports += [
                Port(_spell_path(name) if name and count == 1 else None, is_donated, mark.get("jax.global_constant"))
            ] * count
        return ports

    def _read_block(self, region: ir.Region) -> Block:
        block = region.blocks[0]
        arguments = self._define(block.arguments, None)
        *body, terminator = (op.operation for op in block)
        if not terminator.name.endswith(".return"):
            body.append(terminator)
        ops = [op for each in body if (op := self._read_op(each))]
        return Block(arguments, ops, self._use(terminator.operands))

    def _read_op(self, source: ir.Operation) -> Op | None:
        name = source.name.removeprefix("stablehlo.").removeprefix("func.")
        operands = self._use(source.operands)
        if name in _FORWARDING or name == "get_tuple_element":
            self._forward(source, operands)
            return None
        op = Op(name, operands, {}, find_place(source.location, self._name))
        op.blocks = [self._read_block(region) for region in source.regions if len(region.blocks)]
        op.results = self._define(source.results, op)
        if self._foreign:
            op.foreign_types = self._list_foreign([*operands, *op.results])
        if name in ("constant", "arith.constant"):
            op.name = "constant"
            self._read_value(source, op)
        elif len(source.attributes):
            op.attributes = read_attributes(source)
            op.callee = next((op.attributes[key] for key in _CALLEES if key in op.attributes), None)
        if name == "custom_call":
            op.name = f"@{op.attributes['call_target_name']}"
            op.callee = next(iter(op.attributes.get("called_computations", ())), None)
        return op

    def _read_value(self, source: ir.Operation, op: Op) -> None:
        if not op.foreign_types:
            shape, dtype = op.results[0].type
            try:
                op.attributes["value"] = read_constant(source, tuple(size or 0 for size in shape), dtype)
            except CompileError as error:
                raise CompileError(f"{op.place or self._name}: error: {error}") from None

    def _forward(self, source: ir.Operation, operands: list[Var]) -> None:
        start = 0
        if "index" in source.attributes:
            whole, index = ir.TupleType(source.operands[0].type), ir.IntegerAttr(source.attributes["index"]).value
            start = sum(len(self._flatten(whole.get_type(position))) for position in range(index))
        for result in source.results:
            self._vars[result] = operands[start : start + len(self._flatten(result.type))]
            start += len(self._vars[result])

    def _define(self, values: Iterable[ir.Value[Any]], producer: Op | None) -> list[Var]:
        defined = []
        for value in values:
            self._vars[value] = [self._make_var(type, producer) for type in self._flatten(value.type)]
            defined += self._vars[value]
        return defined

    def _make_var(self, type: Type | str, producer: Op | None) -> Var:
        if isinstance(type, Type):
            return Var(type, producer)
        var = Var(_FOREIGN, producer)
        self._foreign[var] = type
        return var

    def _use(self, values: Iterable[ir.Value[Any]]) -> list[Var]:
        used = [var for value in values for var in self._vars[value]]
        for var in used:
            var.is_used = True
        return used

    def _list_foreign(self, variables: Iterable[Var]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._foreign[var] for var in variables if var in self._foreign))

    def _flatten(self, type: ir.Type) -> list[Type | str]:
        if (leaves := self._types.get(type)) is None:
            leaves = self._types[type] = list(_list_leaves(type))
        return leaves


def _spell_path(name: str) -> str:
    """JAX names a leaf as Python would reach it. `x['a'][0]` becomes `x.a.0`, and `result['a']` just `a`."""
    return _RESULT_PREFIX.sub("", _SUBSCRIPT.sub(r".\2", name))


def _list_leaves(type: ir.Type) -> Iterator[Type | str]:
    """Yields the tensors of a type. One that exg lacks is given by its name."""
    if isinstance(type, ir.TupleType):
        for position in range(type.num_types):
            yield from _list_leaves(type.get_type(position))
    elif isinstance(type, ir.RankedTensorType):
        shape = tuple(None if type.is_dynamic_dim(axis) else size for axis, size in enumerate(type.shape))
        element = str(type.element_type)
        yield Type(shape, from_mlir(element, ()).dtype) if _ELEMENT.fullmatch(element) else element
    elif str(type) != "!stablehlo.token":
        yield str(type)
