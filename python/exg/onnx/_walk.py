"""The walk over the nodes of a graph or function."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import onnx

from .._builder.extents import OpenSizeError
from .._builder.shapes import zeros
from .._builder.tracing import current
from .._builder.value import Value
from .._importing.problems import Problem
from .._types import Array
from . import _functions, _precision, _schemas, _support
from ._folding import Folder
from ._node import Node
from ._problems import Blocked, Invalid, NeedsInputs, NeedsSizes, Unsupported
from ._registry import OPERATORS, Output, Outputs
from ._scope import Scope
from ._steps import Step, find_last_reads, initializers, node_name, schedule
from ._tensors import Item, Origin, Recipe, Tensor, static_type

# The builder and NumPy raise these for shapes that do not fit.
_SHAPE_ERRORS = (ArithmeticError, IndexError, ValueError)
_NODE_ERRORS = (Unsupported, *_SHAPE_ERRORS, LookupError, MemoryError, RuntimeError, TypeError)


@dataclass(frozen=True)
class Walk(Scope):
    """A scope that imports graphs, and collects what stands in the way."""

    # All scopes of an import share these.
    problems: list[Problem] = field(default_factory=list)
    needs: list[NeedsInputs] = field(default_factory=list)
    # The problems that come from a size that was left to the call, and that specializing may solve.
    open_problems: list[Problem] = field(default_factory=list)
    folder: Folder = field(default_factory=Folder)

    def run_graph(
        self,
        graph: onnx.GraphProto,
        arguments: Mapping[str, Item],
        outputs: Sequence[str | None],
        state: Collection[str | None] = (),
    ) -> list[Item | None]:
        stored = initializers(graph)
        steps = schedule(graph.node, outputs, {*stored, *arguments})
        inner = replace(self, values=self.values.new_child(dict(arguments)), state=frozenset(state))
        unread = {name: tensor for name, tensor in stored.items() if name not in arguments}
        types = {value.name: value.type for value in [*graph.value_info, *graph.output]}

        def read_weights(names: Iterable[str | None]) -> None:
            for name in sorted(unread.keys() & names):
                inner.values[name] = Tensor(self.model.read(unread.pop(name)))

        # A weight is held only from its first use to its last, since the module may get a rearranged copy of it.
        for step, finished in zip(steps, find_last_reads(steps, outputs), strict=True):
            read_weights(step.operands)
            inner._run_step(step, types)
            for name in finished:
                inner.values.pop(name, None)
        read_weights(outputs)
        return [None if name is None else inner._find(name) for name in outputs]

    def _run_step(self, step: Step, declared: Mapping[str, onnx.TypeProto]) -> None:
        """A node that is refused raises nothing, so that one error can list all problems."""
        proto = step.proto
        name = self.owner or self.prefix + node_name(proto)
        results: list[Item | None] | None = None
        with self._recording(proto, name), current().named(name):
            results = self._run_node(step, name)
        if results is None:
            if self.is_trial:
                raise Blocked
            self.problems.extend(_support.find_problems(self.model, self.opsets, [step], self.prefix, self.owner))
            results = [_stand_in(declared.get(output)) for output in proto.output]
        self.values.update({proto.output[position]: results[position] for position in step.read})

    def _find(self, name: str) -> Item:
        if name not in self.values:
            raise Unsupported(f"no input, initializer or node gives the value {name!r}")
        if (item := self.values[name]) is None:
            raise Blocked
        return item

    @contextmanager
    def _recording(self, proto: onnx.NodeProto, name: str) -> Iterator[None]:
        needs, problems = ([], []) if self.is_trial else (self.needs, self.problems)
        try:
            yield
        except Blocked:
            pass
        except NeedsInputs as need:
            needs.append(need)
        except Invalid as invalid:
            if self.is_in_branch:
                raise
            problems.append(invalid.problem)
        except OpenSizeError as error:
            if not error.depends_on_data:
                needs.append(NeedsSizes(f"{proto.op_type}{' within' * bool(self.owner)} {name!r}", error))
                return
            problems.append(problem := _support.describe(proto, name, self.owner, _support.explain_data_size(proto)))
            self.open_problems.append(problem)
        except _NODE_ERRORS as error:
            problem = _support.describe(proto, name, self.owner, str(error))
            if isinstance(error, _SHAPE_ERRORS) and self.is_in_branch:
                raise Invalid(problem) from None
            problems.append(problem)

    def _run_node(self, step: Step, name: str) -> list[Item | None]:
        proto = step.proto
        if cause := _support.find_cause(self.model, self.opsets, step):
            raise Unsupported(cause)
        items = [self._find(input) if input else None for input in proto.input]
        if function := self.model.function(proto):
            return _functions.call(Node(proto, items, step.read, None, self, name), function)
        schema = _schemas.find_schema(proto.domain, proto.op_type, self.opset(proto.domain))
        assert schema is not None
        _schemas.check_node(schema, proto, items)
        node = Node(proto, items, step.read, schema, self, name)
        return self.folder.run(node, partial(_precision.run, translate=_translate))


def _translate(node: Node) -> list[Item | None]:
    """Returns an item for each output that is read, and None for the others."""
    operator = OPERATORS.get(_schemas.qualified_name(node.proto.domain, node.op_type))
    outputs: Outputs = operator.translate(node) if operator else _functions.expand(node)
    listed: list[Output | None] = outputs if isinstance(outputs, list) else [outputs]  # type: ignore[list-item]
    items: list[Item | None] = [None] * node.output_count
    for position in sorted(node.read):
        if position >= len(listed) or (output := listed[position]) is None:
            node.refuse(f"output {position} is not supported")
        items[position] = Tensor(output) if isinstance(output, Value | np.ndarray) else output
    return items


def _stand_in(declared: onnx.TypeProto | None) -> Tensor | None:
    """Returns a value for the output of a refused node, if its type is declared, so that its users are checked too."""
    try:
        type = None if declared is None else static_type(declared)
        return None if type is None else Tensor(zeros(type.shape, type.dtype), Recipe(_block, Origin.INPUTS))
    except _NODE_ERRORS:
        return None


def _block() -> Array:
    raise Blocked
