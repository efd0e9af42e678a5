"""Makes a program of a test: its constants become inputs, so that nothing is folded, and what it checks, results."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from exg._types import from_mlir
from exg.stablehlo._attributes import read_constant
from exg.stablehlo._parsing import make_context
from jaxlib import _jax  # type: ignore[attr-defined]
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import func, stablehlo

from .checks import CUSTOM_CALLS, Array, Check

# jaxlib's annotations lack most of what these have.
Function: TypeAlias = Any
Value: TypeAlias = Any

# What each `?` is in the tests that have no inputs of their own.
_OPEN_SIZE = 5
_AGAINST_INTERPRETER = Check(tolerance=1e-4, ulps=3)


class NoTest(Exception):
    """There is nothing to compare."""


@dataclass
class Program:
    text: str = ""
    inputs: list[Array] = field(default_factory=list)
    # One for each result.
    checks: list[tuple[Check, Array]] = field(default_factory=list)


def prepare(text: str, *, keeps_constants: bool) -> Program:
    if "interpreter.probe" in text or "interpreter.print" in text:
        raise NoTest("it tests a tool of the reference interpreter")
    context = make_context()
    context.allow_unregistered_dialects = True
    with context, ir.Location.unknown():
        try:
            module = ir.Module.parse(text)
        except ir.MLIRError as error:
            if "interpreter.run_parallel" not in text:
                raise
            raise NoTest(f"jaxlib does not know this form of a collective: {error}") from None
        while isinstance(inner := module.body.operations[0], ir.OpView) and inner.operation.name == "builtin.module":
            module = ir.Module.parse(str(inner))
        functions: dict[str, Function] = {
            op.sym_name.value: op for op in module.body.operations if isinstance(op, func.FuncOp)
        }
        main = functions["main"] if "main" in functions else list(functions.values())[-1]
        if "interpreter.run_parallel" in text:
            # What is left is the program of each device.
            main.erase()
            return Program(str(module))
        main.sym_name = ir.StringAttr.get("main")
        program = _expose_checks(main, functions, keeps_constants) if "check" in text else _draw_inputs(module, main)
        main.function_type = ir.TypeAttr.get(_infer_type(main))
        for name in ("arg_attrs", "res_attrs"):
            if name in main.attributes:
                del main.attributes[name]
        program.text = str(module)
        return program


def _infer_type(main: Function) -> ir.FunctionType:
    block = main.entry_block
    return ir.FunctionType.get([x.type for x in block.arguments], [x.type for x in _terminator(main).operands])


def _terminator(function: Function) -> Any:
    return list(function.entry_block.operations)[-1]


def _expose_checks(main: Function, functions: dict[str, Function], keeps_constants: bool) -> Program:
    program, results, block = Program(), [], main.entry_block
    _terminator(main).erase()
    for op in list(block.operations):
        if isinstance(op, stablehlo.CustomCallOp) and op.call_target_name.value.startswith("check"):
            # `check.eq` takes the expected value first.
            actual, expected = list(op.operands)[:: -1 if op.call_target_name.value == "check.eq" else 1]
            results.append(actual)
            if (array := _evaluate(expected, functions)) is not None:
                program.checks.append((_read_check(op), array))
            op.erase()
    with ir.InsertionPoint(block):
        func.ReturnOp(results)
    has_inputs = "inputs" in functions
    for op in [] if keeps_constants else list(block.operations):
        for value in op.results if not has_inputs or isinstance(op, func.CallOp) else ():
            if _is_data(value) and (array := _evaluate(value, functions)) is not None:
                value.replace_all_uses_with(block.add_argument(value.type, ir.Location.unknown()))
                program.inputs.append(array)
    return program


def _read_check(op: stablehlo.CustomCallOp) -> Check:
    if op.call_target_name.value in CUSTOM_CALLS:
        return CUSTOM_CALLS[op.call_target_name.value]
    limits = {name: ir.StringAttr(op.attributes[name]).value for name in Check._fields if name in op.attributes}
    return Check(ulps=int(limits["ulps"])) if "ulps" in limits else Check(float(limits.get("tolerance", 0)))


def _is_data(value: Value) -> bool:
    """Whether something reads it, and not as a list of sizes."""
    takes_sizes = (stablehlo.DynamicConvOp, stablehlo.DynamicGatherOp, stablehlo.DynamicPadOp)
    uses = list(value.uses)
    return bool(uses) and not any(isinstance(use.owner.opview, takes_sizes) and use.operand_number for use in uses)


def _evaluate(value: Value, functions: dict[str, Function]) -> Array | None:
    """Returns a constant that has one of exg's types, also if a function returns it."""
    op = value.owner.opview
    if isinstance(op, func.CallOp) and not len(op.operands):
        return _evaluate(_terminator(functions[op.callee.value]).operands[value.result_number], functions)
    if not isinstance(op, stablehlo.ConstantOp) or (dtype := _to_dtype(value.type)) is None:
        return None
    shape = tuple(value.type.shape)
    return np.broadcast_to(read_constant(op.operation, shape, dtype), shape).copy()


def _to_dtype(type: ir.RankedTensorType) -> np.dtype | None:
    element = str(type.element_type)
    try:
        return None if element.lstrip("su") in ("i2", "i4") else from_mlir(element, ()).dtype
    except KeyError:
        return None


def _draw_inputs(module: ir.Module, main: Function) -> Program:
    """For a test of open sizes, which has no expected values, the reference interpreter gives them.

    Its first arguments are the sizes, which JAX nowadays reads from the shapes of the others.
    """
    block = main.entry_block
    shaped = next((x for x in block.arguments if not x.type.has_static_shape), None)
    if shaped is None:
        raise NoTest("it has no checks")
    with ir.InsertionPoint.at_block_begin(block):
        size = stablehlo.get_dimension_size(shaped, shaped.type.shape.index(ir.ShapedType.get_dynamic_size()))
        while str(block.arguments[0].type) == "tensor<i64>":
            block.arguments[0].replace_all_uses_with(stablehlo.convert(block.arguments[0].type, size))
            block.erase_argument(0)
    if "arg_attrs" in main.attributes:
        del main.attributes["arg_attrs"]
    main.function_type = ir.TypeAttr.get(_infer_type(main))
    random = np.random.default_rng(0)
    inputs = [_draw(random, x.type) for x in block.arguments]
    return Program(inputs=inputs, checks=[(_AGAINST_INTERPRETER, array) for array in _interpret(module, inputs)])


def _draw(random: np.random.Generator, type: ir.RankedTensorType) -> Array:
    shape = [_OPEN_SIZE if type.is_dynamic_dim(axis) else size for axis, size in enumerate(type.shape)]
    # Quarters, whose sums are exact in any order.
    dtype = from_mlir(str(type.element_type), ()).dtype
    return np.asarray(
        random.integers(0, 3, shape) if dtype.kind in "biu" else random.integers(-8, 9, shape) / 4
    ).astype(dtype)


def _interpret(module: ir.Module, inputs: list[Array]) -> list[Array]:
    """The bindings have no attribute for complex elements, so those go in as text and come out in two parts."""
    closed = ir.Module.parse(str(module))
    main: Function = ir.SymbolTable(closed.operation)["main"]
    block, terminator = main.entry_block, _terminator(main)
    with ir.InsertionPoint.at_block_begin(block) as start:
        for array in inputs:
            type = ir.RankedTensorType.get(array.shape, block.arguments[0].type.element_type)
            elements = str(array.tolist()).lower() if array.dtype == bool else f'"0x{array.tobytes().hex()}"'
            start.insert(constant := ir.Operation.parse(f"stablehlo.constant dense<{elements}> : {type}").operation)
            block.arguments[0].replace_all_uses_with(stablehlo.convert(block.arguments[0].type, constant.result))
            block.erase_argument(0)
    with ir.InsertionPoint(terminator):
        groups = [_split_complex(x) for x in terminator.operands]
        func.ReturnOp([part for group in groups for part in group])
    terminator.erase()
    main.function_type = ir.TypeAttr.get(_infer_type(main))
    if "res_attrs" in main.attributes:
        del main.attributes["res_attrs"]
    try:
        refined = _jax.mlir.refine_polymorphic_shapes(str(closed).encode(), True, True, False)
        results = stablehlo.eval_module(ir.Module.parse(refined), [])
    except (ValueError, _jax.JaxRuntimeError) as error:
        raise NoTest(f"the reference interpreter cannot run it with sizes of {_OPEN_SIZE}: {error}") from None
    with ir.InsertionPoint(closed.body):
        parts = iter([np.asarray(_evaluate(stablehlo.constant(result), {})) for result in results])
    return [next(parts) if len(group) == 1 else _join_complex(next(parts), next(parts)) for group in groups]


def _split_complex(x: Value) -> list[Value]:
    return [stablehlo.real(x), stablehlo.imag(x)] if isinstance(x.type.element_type, ir.ComplexType) else [x]


def _join_complex(real: Array, imaginary: Array) -> Array:
    return np.stack([real, imaginary], -1).view(f"c{2 * real.itemsize}")[..., 0]
