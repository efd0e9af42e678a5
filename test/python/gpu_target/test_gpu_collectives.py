"""Running sums, sorts, scatters and selections that span many blocks of the simulated GPU."""

from functools import partial

import numpy as np
import pytest
from support.batch import Batch
from support.cases import Cases, binary_region, region
from support.elements import encode
from support.runner import Runner

SIZES = pytest.mark.parametrize("is_open", [False, True], ids=["fixed", "open"])


@pytest.fixture
def sim(tmp_path):
    return Runner(tmp_path, "gpu-sim", "--poison")


# Part of a warp, several runs, two levels above the runs, narrow and wide columns, and many short rows.
SCANS = [((5,), 0), ((1031,), 0), ((3, 9001), 1), ((700, 3), 0), ((2, 300, 37), 1), ((301, 6), 1)]


@SIZES
def test_running_sums(sim, draw, is_open):
    cases = Cases(is_open)
    for shape, axis in SCANS:
        x = draw.whole(shape, "i32")
        cases.add(f"%y = exg.cumulative sum %x axis {axis} : !x -> !y", {"x": x}, {"y": x.cumsum(axis, np.int32)})
    cases.check(sim)


@pytest.mark.parametrize("element", ["i8", "i64", "f16", "f64"])
def test_kinds_and_directions(gpu, draw, element):
    def shifted_sums(x):
        return np.flip(np.flip(x, 1).cumsum(1), 1) - x

    batch, x = Batch(), draw.whole((2, 777), element, limit=1)
    batch.add(
        "cumulative max {} axis 1", [draw.whole((2, 777), element, limit=100)], partial(np.maximum.accumulate, axis=1)
    )
    batch.add("cumulative sum {} axis 1 exclusive reverse", [x], shifted_sums)
    batch.add("cumulative sum {} axis 1 exclusive", [x], lambda x: x.cumsum(1) - x)
    batch.check(gpu, "--poison")


@pytest.mark.parametrize(("length", "dtype"), [(4096, np.float32), (70_001, np.float64)])
def test_sums_of_terms_that_are_not_negative_never_fall(sim, draw, length, dtype):
    """Most terms are far below the last digit of the sum, so any other order of additions shows."""
    x = (draw.rng.random(length) ** 200).astype(dtype)
    cases = Cases()
    cases.add("%y = exg.cumulative sum %x axis 0 : !x -> !y", {"x": x}, {"y": x.cumsum()}, rtol=1e-4)
    (sums,) = cases.check(sim).results
    assert (np.diff(sums) >= 0).all()


def add_sort(cases, x, k=None):
    order = np.argsort(x if k is None else -x, 1, kind="stable")[:, :k]
    op = "sort %x" if k is None else f"top_k {k} of %x"
    results = {"v": np.take_along_axis(x, order, 1), "i": order}
    cases.add(f"%v, %i = exg.{op} axis 1 : !x -> !v, !i", {"x": x}, results)


@SIZES
@pytest.mark.parametrize("element", ["i8", "f32", "f64"])
def test_sorts_are_stable(sim, draw, element, is_open):
    """Rows share a tile, fill one, and need two passes of which the last has an odd run out."""
    cases = Cases(is_open)
    for shape in [(37, 5), (1, 2048), (2, 4500)]:
        add_sort(cases, draw.whole(shape, element, limit=100))
    cases.check(sim)


@pytest.mark.parametrize(("length", "k"), [(2049, 7), (9000, 500), (5000, 513), (4100, 1)])
def test_top_k(sim, draw, length, k):
    cases = Cases()
    add_sort(cases, draw.whole((2, length), limit=1000), k)
    cases.check(sim)


def test_sorting_keeps_the_bits_of_nans_and_zeros(sim, draw):
    x = draw.rng.choice(np.array([0, 1 << 31, 0x7FC00001, 0xFFC00002, 0x3F800000], np.uint32), 5000).view(np.float32)
    cases = Cases()
    cases.add("%v, %i = exg.sort %x axis 0 : !x -> !v, tensor<5000xi64>", {"x": x}, {"v": x})
    (values,) = cases.run(sim).expect_valid().results
    np.testing.assert_array_equal(values.view(np.uint32), x[np.argsort(x, kind="stable")].view(np.uint32))


@SIZES
def test_the_last_update_stays(sim, draw, is_open):
    cases = Cases(is_open)
    for shape, axis, count in [((900,), 0, 5000), ((40, 9), 0, 300), ((3, 50, 2), 1, 70)]:
        x, at = draw.whole(shape), draw.rng.integers(0, shape[axis], count, np.int32)
        updates, y = draw.whole((*shape[:axis], count, *shape[axis + 1 :]), limit=1000), x.copy()
        for number, place in enumerate(at):
            np.moveaxis(y, axis, 0)[place] = np.take(updates, number, axis)
        text = f"%y = exg.scatter %u into %x[%at] axis {axis} : !u into !x, !at"
        cases.add(text, {"u": updates, "x": x, "at": at}, {"y": y})
    cases.check(sim)


COMBINERS = {
    "sum": (binary_region("arith.addi", "i32"), np.add),
    "max": (binary_region("arith.maxsi", "i32"), np.maximum),
    "in-turn": (
        region({"p": "i32", "q": "i32"}, "%r = arith.subi %q, %p : i32", "exg.yield %r : i32"),
        lambda old, new: new - old,
    ),
}


@SIZES
@pytest.mark.parametrize("name", COMBINERS)
def test_updates_are_combined(sim, draw, name, is_open):
    """Places have one update, dozens, or more than a group of runs holds. Some updates lie outside."""
    cases, (body, combine) = Cases(is_open), COMBINERS[name]
    for places, width, count in [(3000, 1, 2500), (1, 1, 17_000 if name == "sum" else 300), (9, 35, 400)]:
        x, updates = draw.whole((places, width), "i32"), draw.whole((count, 1, width), "i32", limit=100)
        starts, y = draw.rng.integers(-1, places + 1, (count, 1), np.int32), x.copy()
        for (place,), (row,) in zip(starts, updates, strict=True):
            if 0 <= place < places:
                y[place] = combine(y[place], row)
        text = f"%y = exg.scatter_slices (%u) into (%x)[%starts] axes [0] : (!u) into (!x), !starts -> !y {body}"
        cases.add(text, {"u": updates, "x": x, "starts": starts}, {"y": y})
    cases.check(sim)


def test_a_scatter_into_a_variable_costs_only_what_it_changes(sim, draw):
    program = """!T = tensor<100000x8xf32>
    exg.variable @table = dense<1.0> : !T
    exg.graph @main(%rows: tensor<40x8xf32>, %at: tensor<40xi32>) -> tensor<40x8xf32> {
      %old = exg.read @table : !T
      %new = exg.scatter %rows into %old[%at] axis 0 : tensor<40x8xf32> into !T, tensor<40xi32>
      exg.write @table, %new : !T
      %back = exg.gather %new[%at] axis 0 : !T, tensor<40xi32> -> tensor<40x8xf32>
      exg.return %back : tensor<40x8xf32>
    }"""
    rows, at = draw.whole((40, 8)), np.int32(draw.rng.permutation(100_000)[:40])
    report = sim.check(program, [rows, at], [rows], "--profile").report
    assert sum(kernel["bytes"] for kernel in report["kernels"]) < 100_000


def test_a_destination_that_lives_on_is_copied_for_a_reason(sim, draw):
    x, updates, at = draw.whole((50,)), draw.whole((20,)), np.arange(20, dtype=np.int32)
    cases = Cases()
    text = "%y = exg.scatter %u into %x[%at] axis 0 : !u into !x, !at"
    cases.add(text, {"u": updates, "x": x, "at": at}, {"y": np.concatenate([updates, x[20:]])})
    (copy,) = cases.check(sim).report["copies"]
    assert "input" in copy["reason"] or "argument" in copy["reason"]


@pytest.mark.parametrize("stride", [-2, 0, 3])
def test_an_insertion_with_a_stride_from_data(sim, draw, stride):
    x, part = draw.whole((500,)), draw.whole((70,), limit=100)
    y = x.copy()
    y[200 + stride * np.arange(70)] = part
    body = """%n = tensor.extract %s[] : !s
      %stride = arith.index_cast %n : i32 to index
      %y = tensor.insert_slice %part into %x[200] [70] [%stride] : !part into !x"""
    sim.check_body(body, {"x": x, "part": part, "s": np.int32(stride)}, {"y": y})


@pytest.mark.parametrize("share", [0, 0.4, 1])
@pytest.mark.parametrize(("shape", "axis"), [((9001,), 0), ((3, 700, 5), 1)])
def test_selection(sim, draw, shape, axis, share):
    x, mask = encode(draw.whole(shape, limit=100), "f16"), draw.rng.random(shape[axis]) < share
    sizes = "x".join("?" if dim == axis else str(size) for dim, size in enumerate(shape))
    types = f"tensor<{'x'.join(map(str, shape))}xf16>", f"tensor<{len(mask)}xi1>"
    results = f"tensor<{sizes}xf16>, tensor<?xi64>"
    program = f"""exg.graph @main(%x: {types[0]}, %mask: {types[1]}) -> ({results}) {{
      %kept, %at = exg.compress %x by %mask axis {axis} : {", ".join(types)} -> {results}
      exg.return %kept, %at : {results}
    }}"""
    sim.check(program, [x, mask], [np.compress(mask, x, axis), np.flatnonzero(mask)])
