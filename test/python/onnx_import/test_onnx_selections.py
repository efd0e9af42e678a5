"""Operators whose results are as long as their data makes them."""

import exg
import numpy as np
import pytest
from onnx_text import TARGETS, agrees, compiled_once, imported, normal, run


@pytest.mark.parametrize("target", TARGETS)
def test_filter_rows(target):
    program = compiled_once(
        """g (float[N, 4] x) => (y) <float zero = {0}, int64[1] axis = {1}> {
          sums = ReduceSum<keepdims = 0>(x, axis)  keep = Greater(sums, zero)  found = NonZero(keep)
          rows = Transpose(found)  kept = GatherND(x, rows)  y = Tanh(kept) }""",
        target,
    )
    for x in (normal(5, 4), normal(3, 4) - 9, normal(0, 4), normal(200, 4)):
        agrees(program(x), [np.tanh(x[x.sum(1) > 0])])


def test_update_by_a_mask_has_the_shape_of_its_input():
    text = """g (float[4, 5] x) => (y) <float zero = {0}> {
      mask = Greater(x, zero)  found = NonZero(mask)  places = Transpose(found)  chosen = GatherND(x, places)
      doubled = Add(chosen, chosen)  again = NonZero(mask)  same = Transpose(again)
      y = ScatterND(x, same, doubled) }"""
    program, x = compiled_once(text), normal(4, 5)
    assert program.outputs[0].shape == (4, 5)
    agrees(program(x), [np.where(x > 0, 2 * x, x)])
    assert imported(text).count("exg.compress") == 1


def test_the_shape_of_a_selection_needs_no_capacity():
    text = """g (float[N] x) => (y) <float zero = {0}, int64[1] three = {3}> {
      mask = Greater(x, zero)  kept = Compress(x, mask)  n = Shape(kept)  both = Concat<axis = 0>(three, n)
      k = ReduceMin(both)  best, places = TopK(kept, k)  s = Shape(best)  zeros = ConstantOfShape(s)
      y = Sub(zeros, best) }"""
    program = compiled_once(text)
    for x in map(normal, (20, 2, 0)):
        agrees(program(x), [np.sort(-x[x > 0])[:3]])
    assert "exg.extent" not in imported(text)


def test_many_selections_are_joined():
    count = 90
    nodes = " ".join(
        f"""t{i} = Constant<value_float = {i / 30}>()  m{i} = Greater(x, t{i})  k{i} = Compress(x, m{i})
        p{i} = Slice(k{i}, start, end)"""
        for i in range(count)
    )
    text = f"""g (float[9] x) => (y, empty) <int64 zero = {{0}}, int64[1] start = {{0}}, int64[1] end = {{2}}> {{
      {nodes}  y = Concat<axis = 0>({", ".join(f"p{i}" for i in range(count))})
      n = Size(y)  empty = Equal(n, zero) }}"""
    x = normal(9)
    expected = np.concatenate([x[x > np.float32(i / 30)][:2] for i in range(count)])
    agrees(compiled_once(text, "interp")(x), [expected, np.array(not expected.size)])


@pytest.mark.parametrize("value", [0, 3])
def test_non_zero_of_a_scalar(value):
    assert compiled_once("g (float x) => (y) { y = NonZero(x) }")(value)[0].shape == (0, int(value != 0))


def test_unique_in_the_order_of_first_occurrence():
    text = "g (int64[N, 2] x) => (a, b, c, d) { a, b, c, d = Unique<sorted = 0, axis = 0>(x) }"
    rows = [[3, 1], [0, 9], [3, 1], [0, 2], [0, 9], [3, 1]]
    assert run(text, rows) == [[[3, 1], [0, 9], [0, 2]], [0, 1, 3], [0, 1, 0, 2, 1, 0], [3, 2, 1]]


def test_unique_of_constants_is_a_constant():
    text = "g () => (y) <int64[4] c = {3, 2, 3, 2}> { s = Unique(c)  y = ConstantOfShape(s) }"
    assert compiled_once(text).outputs[0].shape == (2, 3)


def suppress(boxes, scores, most, overlap, least):
    def iou(a, b):
        shared = np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0).prod()
        return shared / ((a[2:] - a[:2]).prod() + (b[2:] - b[:2]).prod() - shared)

    rows = []
    for image, kind in np.ndindex(scores.shape[:2]):
        kept = []
        for i in np.argsort(-scores[image, kind]):
            is_alone = all(iou(boxes[image, i], boxes[image, j]) <= overlap for j in kept)
            if len(kept) < most and scores[image, kind, i] > least and is_alone:
                kept.append(i)
        rows += [(image, kind, i) for i in kept]
    return np.array(rows, np.int64).reshape(-1, 3)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("batch", "classes"), [(1, 1), (1, 2), ("B", "C")])
def test_suppress_boxes(batch, classes, target):
    text = f"""g (float[{batch}, N, 4] boxes, float[{batch}, {classes}, N] scores, int64[1] most) => (y)
      <float[1] overlap = {{0.4}}, float[1] least = {{0.2}}> {{
      y = NonMaxSuppression(boxes, scores, most, overlap, least) }}"""
    program, random = compiled_once(text, target), np.random.default_rng(0)
    batch, classes = (3 if isinstance(size, str) else size for size in (batch, classes))
    for count, most in [(5, 2), (0, 3), (40, 2**63 - 1), (9, -1), (30, 4)]:
        corners = random.random((batch, count, 2), np.float32)
        boxes, scores = np.concatenate([corners, corners + 0.4], 2), random.random((batch, classes, count), np.float32)
        agrees(program(boxes, scores, [most]), [suppress(boxes, scores, most, 0.4, 0.2)])
    assert "exg.extent" not in imported(text)


def test_suppression_drops_the_weaker_of_two_boxes():
    text = """g (float[1, 3, 4] boxes, float[1, 1, 3] scores) => (y) <int64[1] most = {2}, float[1] overlap = {0.5}> {
      y = NonMaxSuppression(boxes, scores, most, overlap) }"""
    boxes = [[[0, 0, 4, 4], [0, 1, 4, 5], [9, 9, 12, 12]]]
    assert run(text, boxes, [[[0.6, 0.9, 0.7]]]) == [[[0, 0, 1], [0, 0, 2]]]


def test_regions_that_a_mask_selects_are_aligned():
    text = """g (float[1, 2, 8, 8] x, float[N, 4] all, bool[N] keep) => (y) {
      boxes = Compress<axis = 0>(all, keep)  n = Shape<end = 1>(boxes)
      images = ConstantOfShape<value = int64[1] {0}>(n)  y = RoiAlign(x, boxes, images) }"""
    # The mean of a plane over a box is its value at the center.
    x = np.stack(np.mgrid[:8, :8])[None]
    program, boxes = compiled_once(text), np.float32([[1, 1, 4, 6], [2, 3, 7, 4], [3, 1, 4, 2]])
    for keep in ([True, False, True], [False] * 3):
        centers = (boxes[keep, 1::-1] + boxes[keep, :1:-1]) / 2 - 0.5
        agrees(program(x, boxes, keep), [centers[..., None, None]])


def test_a_region_must_name_an_image():
    program = compiled_once("g (float[2, 1, 4, 4] x, float[1, 4] box, int64[1] i) => (y) { y = RoiAlign(x, box, i) }")
    x, box = np.arange(2).repeat(16).reshape(2, 1, 4, 4), [[1, 1, 3, 3]]
    assert [program(x, box, [image])[0].item() for image in (0, 1)] == [0, 1]
    with pytest.raises(exg.UnpredictableError, match="batch index"):
        program(x, box, [2])
