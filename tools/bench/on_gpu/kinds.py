"""What gpu_counts.py measures. At the scale 1, each kind of op has about a million elements."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from functools import partial
from typing import Any

from programs.definitions import PROGRAMS

from .cases.attention import ATTENTION_TOLERANCES, add_attention
from .cases.control import branching_for, branching_while
from .cases.movement import add_scatter, add_scatter_add, add_transpose
from .cases.ordering import add_selection, add_sort, add_top_k
from .cases.products import add_product
from .cases.reductions import add_argmax, add_running_sum, add_sum
from .cases.signals import FFT_TOLERANCE, add_fft
from .cases.sources import Ops, Source, benchmark

ELEMENTS = 1 << 20
ROW = 64  # the width of an embedding or a head
PRODUCT_SIDES = {"f16": 1024, "f32": 2048}  # limited by the simulator's time, most of all for tensor cores
# The size of each benchmark program that a scale applies to.
SCALED_SIZES = {"mlp": "batch", "resnet": "base", "encoder": "tokens", "lstm": "steps", "decode": "steps",
                "experts": "tokens", "solver": "size", "wave": "steps", "oscillator": "steps"}  # fmt: skip


def square_product(element: str, side: int) -> str:
    return f"""!T = tensor<{side}x{side}x{element}>
exg.graph @main(%a: !T, %b: !T) -> !T {{
  %c = exg.matmul %a, %b : !T, !T -> !T
  exg.return %c : !T
}}"""


# Too large to simulate, so only ptxas sees them.
ASSEMBLED_ONLY = {f"matmul_{element}_4096": square_product(element, 4096) for element in PRODUCT_SIDES}


def alone(add: Callable[..., None], *arguments: Any, tolerance: float = 0.0) -> Callable[[], Source]:
    def build() -> Source:
        ops = Ops()
        add(ops, *arguments)
        return ops.finish(tolerance)

    return build


def scaled_programs(scale: float) -> dict[str, Callable[[], Source]]:
    def spec(name: str) -> str:
        size = inspect.signature(PROGRAMS[name]).parameters[SCALED_SIZES[name]]
        return f"{name}:{size.name}={max(round(size.default * scale), 2)}"

    return {name: partial(benchmark, spec(name)) for name in PROGRAMS}


def scaled_kinds(scale: float) -> dict[str, Callable[[], Source]]:
    def side_for(full: int) -> int:
        return max(round(full * math.sqrt(scale)), 2)

    def power_of_two(size: int) -> int:
        return 1 << round(math.log2(size))

    side = side_for(math.isqrt(ELEMENTS))
    n = side * side
    rows, half = math.ceil(n / ROW), side // 2
    products = {element: (side_for(full),) * 2 for element, full in PRODUCT_SIDES.items()}
    return {
        "scatter": alone(add_scatter, (n,), n),
        "scatter_rows": alone(add_scatter, (rows, ROW), rows),
        "scatter_add": alone(add_scatter_add, (n // 4,), n),
        "scatter_add_few": alone(add_scatter_add, (16,), n),
        "scatter_add_rows": alone(add_scatter_add, (math.ceil(rows / 4), ROW), rows),
        "running_sum": alone(add_running_sum, (n,), 0),
        "running_sum_rows": alone(add_running_sum, (side, side), 1),
        "running_sum_columns": alone(add_running_sum, (side, side), 0),
        "sort": alone(add_sort, (n,)),
        "top_k": alone(add_top_k, (n,), min(50, n)),
        "top_k_batch": alone(add_top_k, (32, math.ceil(n / 32)), min(50, math.ceil(n / 32))),
        "selection": alone(add_selection, n, 0.5),
        "fft": alone(add_fft, (power_of_two(n),), tolerance=FFT_TOLERANCE),
        "fft_batch": alone(add_fft, (side, power_of_two(side)), tolerance=FFT_TOLERANCE),
        "long_sum": alone(add_sum, (n,), 0),
        "long_dot": alone(add_product, (n,), (n,)),
        "deep_matmul": alone(add_product, (8, math.ceil(n / 8)), (math.ceil(n / 8), 8)),
        "argmax": alone(add_argmax, (n,), 0),
        "transpose": alone(add_transpose, (side, side), (1, 0)),
        "to_nhwc": alone(add_transpose, (7, 3, side_for(224), side_for(224)), (0, 2, 3, 1)),
        "attention_f16": alone(add_attention, (4, half, ROW), "f16", tolerance=ATTENTION_TOLERANCES["f16"]),
        **{f"matmul_{element}": alone(add_product, shape, shape, element) for element, shape in products.items()},
        "branching_for": partial(branching_for, side, calls=1),
        "branching_while": partial(branching_while, side, scales=[512]),
    }
