"""Cases for what only a real GPU can prove. Their sizes are ragged, and span several blocks."""

from collections.abc import Callable
from functools import partial

from .attention import tiled_attention
from .control import branching_for, branching_while, failed_check, trip_count
from .movement import scatter, scatter_add, transpose
from .narrow import weights_i4, weights_i8
from .ordering import selection, sort, top_k
from .products import conv, large_matmul, matmul, matmul_i8
from .reductions import layer_norm, long_reduction, reduce, running_sum, softmax
from .signals import fft
from .sizes import growing_result, open_sizes
from .sources import Source
from .state import growing_cache, variable


def for_each(build: Callable[[str], Source], *elements: str) -> dict[str, Callable[[], Source]]:
    return {f"{build.__name__}_{element}": partial(build, element) for element in elements}


def by_name(*builds: Callable[[], Source]) -> dict[str, Callable[[], Source]]:
    return {build.__name__: build for build in builds}


CORRECTNESS = {
    **for_each(matmul, "f16", "bf16", "f32"),
    **for_each(conv, "f16", "bf16", "f32"),
    **for_each(reduce, "i64", "f64"),
    **by_name(matmul_i8, softmax, layer_norm, variable, trip_count, failed_check),
    **for_each(large_matmul, "f16", "f32"),
    **for_each(tiled_attention, "f16", "f32"),
    **by_name(scatter, scatter_add, transpose, running_sum, long_reduction, sort, top_k, selection, fft),
    **by_name(branching_for, branching_while, open_sizes, growing_result, growing_cache, weights_i8, weights_i4),
}
