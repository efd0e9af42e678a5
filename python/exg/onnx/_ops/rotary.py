"""ONNX Runtime's rotary embedding, which turns pairs of a head's elements by angles that follow from its position."""

from ... import ops
from ..._builder.extents import fixed
from ..._builder.gathers import gather
from ..._builder.sizes import admit_equal
from ..._builder.value import Value
from ._operands import widen


class Rotation:
    """The rotation of each token. All layers of a model compute the same one, so the compiler keeps only one."""

    def __init__(self, cosines: Value, sines: Value, positions: Value, *, is_interleaved: bool) -> None:
        """The tables are [position, pair], and `positions` is [batch, length]."""
        if cosines.ndim != 2 or not admit_equal(cosines.shape, sines.shape, "cos_cache and sin_cache"):
            raise ValueError(f"cos_cache and sin_cache must be matrices of one shape: {cosines.shape}, {sines.shape}")
        is_listed = (positions >= 0) & (positions < cosines.shape[0])
        ops.require(is_listed, "a position lies outside cos_cache and sin_cache")
        cos, sin = (widen(gather(table, positions, 0))[:, :, None] for table in (cosines, sines))
        (self._pairs,) = fixed(cosines.shape[1:])
        self._axis = 4 if is_interleaved else 3
        # What each element of a pair contributes to the two of the result. A layer then needs no concatenation.
        self._columns = ops.stack([cos, sin], self._axis), ops.stack([-sin, cos], self._axis)

    def apply(self, x: Value) -> Value:
        """Turns the leading elements of the heads of [batch, length, heads, size]."""
        (size,), width = fixed(x.shape[3:]), 2 * self._pairs
        if width > size:
            raise ValueError(f"cannot rotate {width} elements of a head of {size}")
        pairs = x[..., :width].reshape(*x.shape[:3], *self._columns[0].shape[3:])
        first, second = ops.split(pairs, 2, self._axis)
        turned = (first * self._columns[0] + second * self._columns[1]).astype(x.dtype).reshape(*x.shape[:3], width)
        return turned if width == size else ops.concatenate([turned, x[..., width:]], 3)
