"""linalg.generic ops that a vectorizer, a fuser or a thread pool could mistake for something simpler."""

import numpy as np
import pytest
from support.mlir import Constant, affine_maps, wrap_body
from support.reference import widen

ITERATORS = {"p": '"parallel"', "r": '"reduction"'}


def generic(maps, iterators):
    """`iterators` has a letter for each loop: p for parallel, r for reduction."""
    return f"linalg.generic {{{affine_maps(maps)}, iterator_types = [{', '.join(map(ITERATORS.get, iterators))}]}}"


def test_results_of_different_types_and_layouts(exg, draw):
    a, b = draw.any((7, 17)), draw.any((17,))
    body = f"""
      %e0 = tensor.empty() : !sum
      %e1 = tensor.empty() : !less
      %sum, %less = {generic("i, j: i, j | j | i, j | j, i", "pp")} ins(%a, %b : !a, !b) outs(%e0, %e1 : !sum, !less) {{
      ^bb0(%u: f32, %v: f32, %o0: f32, %o1: i1):
        %s = arith.addf %u, %v : f32
        %l = arith.cmpf olt, %u, %v : f32
        linalg.yield %s, %l : f32, i1
      }} -> (!sum, !less)"""
    exg.check_body(body, {"a": a, "b": b}, {"sum": a + b, "less": (a < b).T})


def test_results_that_share_one_destination(exg, draw):
    x, y = draw.whole((333,), "i32"), draw.whole((333,), "i32")
    body = f"""
      %t = arith.muli %x, %x : !x
      %p, %q = {generic("i: i | i | i", "p")} ins(%y : !y) outs(%t, %t : !x, !x) {{
      ^bb0(%u: i32, %v: i32, %w: i32):
        %s = arith.addi %u, %w : i32
        %d = arith.subi %u, %v : i32
        linalg.yield %s, %d : i32, i32
      }} -> (!x, !x)"""
    exg.check_body(body, {"x": x, "y": y}, {"p": y + x * x, "q": y - x * x})


def test_a_reduction_and_an_elementwise_result(exg, draw):
    x, start = draw.whole((17, 100)), draw.whole((17,))
    body = f"""
      %squares, %sums = {generic("i, j: i, j | i, j | i", "pr")} ins(%x : !x) outs(%x, %start : !x, !start) {{
      ^bb0(%u: f32, %unused: f32, %total: f32):
        %square = arith.mulf %u, %u : f32
        %sum = arith.addf %total, %square : f32
        linalg.yield %square, %sum : f32, f32
      }} -> (!x, !start)"""
    exg.check_body(body, {"x": x, "start": start}, {"squares": x * x, "sums": start + (x * x).sum(1)})


@pytest.mark.parametrize(("shape", "threads"), [((1, 1), 1), ((7, 17), 1), ((333, 1), 2), ((1001, 333), 3)])
def test_index(exg, shape, threads):
    body = f"""
      %empty = tensor.empty() : !r
      %r = {generic("i, j: i, j", "pp")} outs(%empty : !r) {{
      ^bb0(%unused: i64):
        %i = linalg.index 0 : index
        %j = linalg.index 1 : index
        %both = affine.apply affine_map<(i, j) -> (i * 1000 + j floordiv 3)>(%i, %j)
        %value = arith.index_cast %both : index to i64
        linalg.yield %value : i64
      }} -> !r"""
    i, j = np.indices(shape)
    exg.check_body(body, {}, {"r": i * 1000 + j // 3}, f"--threads={threads}")


def test_extract_from_a_table(exg, draw):
    table, rows = draw.any((100, 17)), draw.between(0, 99, (33,), "i64")
    body = f"""
      %negated = arith.negf %table : !table
      %empty = tensor.empty() : !r
      %r = {generic("i, j: i | i, j", "pp")} ins(%rows : !rows) outs(%empty : !r) {{
      ^bb0(%row: i64, %unused: f32):
        %i = arith.index_cast %row : i64 to index
        %j = linalg.index 1 : index
        %value = tensor.extract %negated[%i, %j] : !table
        linalg.yield %value : f32
      }} -> !r"""
    exg.check_body(body, {"table": table, "rows": rows}, {"r": -table[rows]})


def test_extract_from_the_destination_sees_old_values(exg, draw):
    x, order = draw.any((333,)), draw.rng.permutation(333)
    body = f"""
      %t = arith.negf %x : !x
      %r = {generic("i: i | i", "p")} ins(%order : !order) outs(%t : !x) {{
      ^bb0(%position: i64, %old: f32):
        %i = arith.index_cast %position : i64 to index
        %other = tensor.extract %t[%i] : !x
        %difference = arith.subf %old, %other : f32
        linalg.yield %difference : f32
      }} -> !x"""
    exg.check_body(body, {"x": x, "order": order}, {"r": x[order] - x})


def test_branch_guards_a_load_and_a_division(exg, draw):
    table, x = draw.whole((7,), "i32", 1000), draw.between(0, 6, (333,), "i32")
    x[::5] = 2**30
    body = f"""
      %zero = arith.constant 0 : i32
      %seven = arith.constant 7 : i32
      %r = {generic("i: i | i", "p")} ins(%x : !x) outs(%x : !x) {{
      ^bb0(%u: i32, %unused: i32):
        %positive = arith.cmpi sgt, %u, %zero : i32
        %small = arith.cmpi slt, %u, %seven : i32
        %safe = arith.andi %positive, %small : i1
        %value = scf.if %safe -> i32 {{
          %i = arith.index_cast %u : i32 to index
          %entry = tensor.extract %table[%i] : !table
          %quotient = arith.divsi %entry, %u : i32
          scf.yield %quotient : i32
        }} else {{
          scf.yield %u : i32
        }}
        linalg.yield %value : i32
      }} -> !x"""
    expected = np.array([int(table[u] / u) if 0 < u < 7 else u for u in x], np.int32)
    exg.check_body(body, {"table": table, "x": x}, {"r": expected})


def test_loop_in_the_body(exg, draw):
    x = draw.between(0, 9, (7, 17), "i32")
    body = f"""
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %r = {generic("i, j: i, j | i, j", "pp")} ins(%x : !x) outs(%x : !x) {{
      ^bb0(%u: i32, %unused: i32):
        %total = scf.for %k = %zero to %u step %one iter_args(%sum = %zero) -> i32 : i32 {{
          %next = arith.addi %sum, %k : i32
          scf.yield %next : i32
        }}
        linalg.yield %total : i32
      }} -> !x"""
    exg.check_body(body, {"x": x}, {"r": x * (x - 1) // 2})


def test_scalar_operand_and_captured_scalar(exg, draw):
    x, s = draw.whole((7, 17)), np.float32([3, -2])
    body = f"""
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %scale = tensor.extract %s[%c0] : !s
      %shift = tensor.extract %s[%c1] : !s
      %r = {generic("i, j: i, j | | i, j", "pp")} ins(%x, %scale : !x, f32) outs(%x : !x) {{
      ^bb0(%u: f32, %v: f32, %unused: f32):
        %value = math.fma %u, %v, %shift : f32
        linalg.yield %value : f32
      }} -> !x"""
    exg.check_body(body, {"x": x, "s": s}, {"r": x * 3 - 2})


# The body that makes %next of %total and %u, and the same in NumPy.
FOLDS = {
    "horner": ("%t = arith.muli %total, %three : i32\n%next = arith.addi %t, %u : i32", lambda t, u: t * 3 + u),
    "alternating": ("%next = arith.subi %u, %total : i32", lambda t, u: u - t),
    "subtracting": ("%next = arith.subi %total, %u : i32", lambda t, u: t - u),
    "feedback": ("%t = arith.xori %total, %u : i32\n%next = arith.addi %total, %t : i32", lambda t, u: t + (t ^ u)),
    "last": ("%next = arith.addi %u, %three : i32", lambda t, u: u + 3),
}


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("fold", FOLDS)
def test_reduction_that_is_not_associative(exg, draw, fold, axis):
    text, step = FOLDS[fold]
    x = draw.any((17, 333), "i32")
    start = expected = draw.any(x.shape[1 - axis], "i32")
    for part in np.moveaxis(x, axis, 0):
        expected = step(expected, part)
    body = f"""
      %three = arith.constant 3 : i32
      %r = {generic(f"i, j: i, j | {'ji'[axis]}", ["rp", "pr"][axis])} ins(%x : !x) outs(%start : !r) {{
      ^bb0(%u: i32, %total: i32):
        {text}
        linalg.yield %next : i32
      }} -> !r"""
    exg.check_body(body, {"x": x, "start": start}, {"r": expected}, "--threads=2")


def test_coupled_reductions(exg, draw):
    x = draw.whole((7, 333), limit=50)
    body = f"""
      %lowest = arith.constant dense<-99.0> : !best
      %none = arith.constant dense<-1> : !last
      %best, %last = {generic("i, j: i, j | i | i", "pr")} ins(%x : !x) outs(%lowest, %none : !best, !last) {{
      ^bb0(%u: f32, %top: f32, %at: i64):
        %j = linalg.index 1 : index
        %here = arith.index_cast %j : index to i64
        %wins = arith.cmpf oge, %u, %top : f32
        %value = arith.select %wins, %u, %top : f32
        %position = arith.select %wins, %here, %at : i64
        linalg.yield %value, %position : f32, i64
      }} -> (!best, !last)"""
    exg.check_body(body, {"x": x}, {"best": x.max(1), "last": 332 - x[:, ::-1].argmax(1)})


@pytest.mark.parametrize(
    ("inner", "outer", "reference"),
    [
        ("mulf", "addf", lambda a, b, c: c + (a * b).sum(1)),
        ("addf", "minimumf", lambda a, b, c: np.minimum(c, (a + b).min(1))),
        ("subf", "addf", lambda a, b, c: c + (a - b).sum(1)),
        ("mulf", "subf", lambda a, b, c: c - (a * b).sum(1)),
    ],
    ids=["product", "shortest_paths", "differences", "negated_product"],
)
def test_shaped_like_a_matmul(exg, draw, inner, outer, reference):
    a, b, c = draw.whole((17, 33), limit=50), draw.whole((33, 19), limit=50), draw.whole((17, 19))
    body = f"""
      %r = {generic("k, i, j: i, k | k, j | i, j", "rpp")} ins(%a, %b : !a, !b) outs(%c : !c) {{
      ^bb0(%u: f32, %v: f32, %total: f32):
        %term = arith.{inner} %u, %v : f32
        %next = arith.{outer} %total, %term : f32
        linalg.yield %next : f32
      }} -> !r"""
    exg.check_body(body, {"a": a, "b": b, "c": c}, {"r": reference(a[..., None], b, c)})


@pytest.mark.parametrize(
    ("shape", "indices"),
    [
        ((17, 17), "j, j"),
        ((7, 17), "6 - i, 16 - j"),
        ((14, 50), "2 * i + 1, 3 * j"),
        ((23,), "i + j"),
        ((119,), "i * 17 + j"),
        ((4, 5), "i floordiv 2, j mod 5"),
        ((1, 17), "0, j"),
        ((7, 3, 17), "i, 2, j"),
    ],
)
def test_input_map(exg, draw, shape, indices):
    x, y = draw.whole(shape, "i32", 1000), draw.whole((7, 17), "i32")
    body = f"""
      %t = arith.muli %x, %x : !x
      %r = {generic(f"i, j: {indices} | i, j", "pp")} ins(%t : !x) outs(%y : !y) {{
      ^bb0(%u: i32, %v: i32):
        %sum = arith.addi %u, %v : i32
        linalg.yield %sum : i32
      }} -> !r"""
    exg.check_body(body, {"x": x, "y": y}, {"r": (x * x)[positions(indices, y.shape)] + y})


def positions(indices, shape):
    """Evaluates the results of an affine map of i and j at every point of `shape`."""
    i, j = np.indices(shape)
    expression = indices.replace("floordiv", "//").replace("mod", "%")
    return tuple(np.broadcast_to(p, shape) for p in eval(f"[{expression}]", {"i": i, "j": j}))


@pytest.mark.parametrize(
    ("loops", "shape", "indices", "iterators"),
    [
        ((7, 17), (17, 7), "j, i", "pp"),
        ((7, 17), (7, 7, 17), "i, i, j", "pp"),
        ((7, 17), (7, 34), "i, 2 * j + 1", "pp"),
        ((7, 17), (7, 17), "6 - i, 16 - j", "pp"),
        ((7, 17), (119,), "i * 17 + j", "pp"),
        ((7, 17), (7, 1), "i, 0", "pr"),
        ((7, 17), (7, 3, 17), "i, 2, j", "pp"),
        ((1001, 333), (1333,), "i + j", "rr"),
        ((7, 17), (7, 5), "i, j floordiv 4", "pr"),
    ],
)
def test_output_map(exg, draw, loops, shape, indices, iterators):
    """Elements that the map misses keep their values; those that it hits repeatedly accumulate."""
    x, y = draw.whole(loops, "i32", 1000), draw.whole(shape, "i32", 1000)
    body = f"""
      %sums = {generic(f"i, j: i, j | {indices}", iterators)} ins(%x : !x) outs(%y : !y) {{
      ^bb0(%u: i32, %v: i32):
        %sum = arith.addi %u, %v : i32
        linalg.yield %sum : i32
      }} -> !y
      %r = arith.extsi %sums : !y to !r"""
    expected = widen(y)
    np.add.at(expected, positions(indices, loops), x)
    exg.check_body(body, {"x": x, "y": y}, {"r": expected}, "--threads=2")


def test_overwriting_a_diagonal_keeps_the_rest(exg, draw):
    """The body ignores the old value, yet the destination is not dead."""
    x, y = draw.any((17,)), draw.any((17, 17))
    body = f"""
      %t = arith.negf %y : !y
      %r = {generic("i: i | i, i", "p")} ins(%x : !x) outs(%t : !y) {{
      ^bb0(%u: f32, %unused: f32):
        linalg.yield %u : f32
      }} -> !r"""
    exg.check_body(body, {"x": x, "y": y}, {"r": np.where(np.eye(17), x, -y)})


def copy(maps):
    return f"""{generic(maps, "p")} ins(%x : !x) outs(%y : !r) {{
      ^bb0(%u: i32, %unused: i32):
        linalg.yield %u : i32
      }} -> !r"""


@pytest.mark.parametrize(("indices", "expected"), [("i, i", [[1, 20], [30, 4]]), ("i, 0", [[1, 20], [3, 40]])])
def test_copy_through_equal_maps_that_cover_a_part(backend, indices, expected):
    operands = {"x": np.int32([[1, 2], [3, 4]]), "y": np.int32([[10, 20], [30, 40]])}
    backend.check_body(f"%r = {copy(f'i: {indices} | {indices}')}", operands, {"r": np.int32(expected)})


@pytest.mark.parametrize(("indices", "trips"), [("(i mod 2) * 100000000", 3), ("i floordiv -2 + 2", 4)])
def test_bad_map_that_upstream_verifies(backend, indices, trips):
    y = np.zeros(trips, np.int32)
    program = wrap_body(f"%r = {copy(f'i: {indices} | i')}", {"x": np.int32([1, 2, 3]), "y": y}, {"r": y})
    backend.run(*program).expect_error("model.mlir:", "error")


def test_long_chain_of_shuffles(backend):
    """Composed into one map, the shuffles have coefficients that overflow 64 bits."""
    body = "%empty = tensor.empty() : !v0  %hundred = arith.constant 100 : i32"
    x = expected = np.arange(64, dtype=np.int32)
    for k in range(13):
        body += f"""
          %v{k + 1} = {generic("i: i floordiv 2 + (i mod 2) * 32 | i", "p")} ins(%v{k} : !v0) outs(%empty : !v0) {{
          ^bb0(%u: i32, %unused: i32):
            %sum = arith.addi %u, %hundred : i32
            linalg.yield %sum : i32
          }} -> !v0"""
        expected = expected[x // 2 + x % 2 * 32] + 100
    backend.check_body(body, {"v0": Constant(x)}, {"v13": expected})
