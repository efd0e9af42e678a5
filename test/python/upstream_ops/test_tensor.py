"""The tensor dialect, and tensors without elements."""

import numpy as np
import pytest
from support.mlir import constant_if

INDICES = """
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %at0 = tensor.extract %at[%c0] : !at
  %at1 = tensor.extract %at[%c1] : !at
  %i = arith.index_cast %at0 : i64 to index
  %j = arith.index_cast %at1 : i64 to index"""


@pytest.mark.parametrize(("low", "high"), [((1, 2), (3, 0)), ((0, 0), (0, 100)), ((0, 0), (0, 0))])
@pytest.mark.parametrize("element", ["f32", "f64", "i8"])
def test_pad_with_a_run_time_value(exg, draw, low, high, element):
    x, value = draw.any((7, 17), element), draw.any((), element)
    body = f"""
      %fill = tensor.extract %value[] : !value
      %r = tensor.pad %x low{list(low)} high{list(high)} {{
      ^bb0(%i: index, %j: index):
        tensor.yield %fill : {element}
      }} : !x to !r"""
    exg.check_body(body, {"x": x, "value": value}, {"r": np.pad(x, np.transpose([low, high]), constant_values=value)})


@pytest.mark.parametrize("before", [0, 3, 13, 29])
def test_pad_that_fills_whole_vectors(exg, draw, before):
    x = draw.any((4, 4), "i32")
    body = f"""
      %zero = arith.constant 0 : i32
      %r = tensor.pad %x low[3, {before}] high[10, {29 - before}] {{
      ^bb0(%i: index, %j: index):
        tensor.yield %zero : i32
      }} : !x to !r"""
    exg.check_body(body, {"x": x}, {"r": np.pad(x, [(3, 10), (before, 29 - before)])})


def test_pad_with_values_that_depend_on_the_position(exg, draw):
    x = draw.any((7, 17), "i32")
    body = """
      %r = tensor.pad %x low[2, 1] high[1, 3] {
      ^bb0(%i: index, %j: index):
        %difference = arith.subi %i, %j : index
        %value = arith.index_cast %difference : index to i32
        tensor.yield %value : i32
      } : !x to !r"""
    expected = np.subtract(*np.indices((10, 21), np.int32))
    expected[2:9, 1:18] = x
    exg.check_body(body, {"x": x}, {"r": expected})


@pytest.mark.parametrize("before", [0, 2, 5])
def test_pad_by_run_time_amounts_to_a_static_size(exg, draw, before):
    x = draw.any((7, 17))
    body = f"""{INDICES}
      %fill = arith.constant 9.0 : f32
      %r = tensor.pad %x low[0, %i] high[0, %j] {{
      ^bb0(%row: index, %column: index):
        tensor.yield %fill : f32
      }} : !x to !r"""
    at = np.array([before, 5 - before])
    exg.check_body(body, {"x": x, "at": at}, {"r": np.pad(x, [(0, 0), at], constant_values=9)})


@pytest.mark.parametrize("axis", [0, 1])
def test_concat_of_inputs_results_and_repeats(exg, draw, axis):
    x = draw.any((7, 17))
    body = f"""
      %t = arith.negf %x : !x
      %ones = arith.constant dense<1.0> : !x
      %inner = tensor.concat dim({axis}) %t, %ones : (!x, !x) -> !inner
      %r = tensor.concat dim({axis}) %t, %x, %inner, %t : (!x, !x, !inner, !x) -> !r"""
    inner = np.concatenate([-x, np.ones_like(x)], axis)
    exg.check_body(body, {"x": x}, {"r": np.concatenate([-x, x, inner, -x], axis), "inner": inner, "t": -x})


def test_generate(exg, draw):
    x = draw.any((23,))
    body = """
      %r = tensor.generate {
      ^bb0(%i: index, %j: index):
        %k = arith.addi %i, %j : index
        %value = tensor.extract %x[%k] : !x
        tensor.yield %value : f32
      } : !r"""
    exg.check_body(body, {"x": x}, {"r": x[np.add(*np.indices((7, 17)))]})


@pytest.mark.parametrize("element", ["f32", "f16", "i64", "i1"])
def test_extract_splat_and_from_elements(exg, draw, element):
    x = draw.any((7, 17), element)
    body = f"""{INDICES}
      %u = tensor.extract %x[%i, %j] : !x
      %v = tensor.extract %x[%j, %i] : !x
      %splat = tensor.splat %u : !splat
      %one = tensor.from_elements %v : !one
      %six = tensor.from_elements %u, %v, %v, %v, %u, %u : !six"""
    u, v = x[6, 2], x[2, 6]
    results = {"splat": np.full((3, 33), u), "one": np.array(v), "six": np.array([[u, v, v], [v, u, u]])}
    exg.check_body(body, {"x": x, "at": np.array([6, 2])}, results)


@pytest.mark.parametrize("constant", [False, True], ids=["input", "constant"])
def test_inserts_that_swap_two_elements(exg, draw, constant):
    x = draw.any((7, 17))
    body = f"""{INDICES}
      %u = tensor.extract %x[%i, %j] : !x
      %first = tensor.insert %u into %x[%j, %i] : !x
      %v = tensor.extract %x[%j, %i] : !x
      %r = tensor.insert %v into %first[%i, %j] : !x"""
    expected = x.copy()
    expected[[6, 2], [2, 6]] = x[[2, 6], [6, 2]]
    exg.check_body(body, {"x": constant_if(constant, x), "at": np.array([6, 2])}, {"r": expected}, "--repeat=2")


# Slices of a 7x17x33 tensor. %i is 2 and %j is 5, known only at run time.
SLICES = {
    "inner": ("[1, 2, 3] [5, 7, 17] [1, 1, 1]", np.s_[1:6, 2:9, 3:20]),
    "strided": ("[0, 1, 2] [4, 4, 11] [2, 5, 3]", np.s_[::2, 1::5, 2::3]),
    "plane": ("[%j, 0, 0] [1, 17, 33] [1, 1, 1]", np.s_[5]),
    "column": ("[%i, 0, %j] [1, 17, 1] [1, 1, 1]", np.s_[2, :, 5]),
    "partly_reduced": ("[0, %i, 3] [7, 1, 1] [1, 1, 1]", np.s_[:, 2, 3:4]),
    "element": ("[%i, %j, 32] [1, 1, 1] [1, 1, 1]", np.s_[2, 5, 32, ...]),
    "run_time_stride": ("[0, %j, 1] [7, 3, 7] [1, %i, %j]", np.s_[:, 5:10:2, 1::5]),
}


@pytest.mark.parametrize("name", SLICES)
def test_extract_slice(exg, draw, name):
    text, index = SLICES[name]
    x = draw.any((7, 17, 33))
    body = f"""{INDICES}
      %plain = tensor.extract_slice %x{text} : !x to !plain
      %t = arith.negf %x : !x
      %part = tensor.extract_slice %t{text} : !x to !plain
      %computed = math.absf %part : !plain"""
    exg.check_body(body, {"x": x, "at": np.array([2, 5])}, {"plain": x[index], "computed": np.abs(x[index])})


@pytest.mark.parametrize("name", SLICES)
def test_insert_slice(exg, draw, name):
    text, index = SLICES[name]
    x = draw.any((7, 17, 33))
    y = draw.any(x[index].shape)
    body = f"""{INDICES}
      %plain = tensor.insert_slice %y into %x{text} : !y into !x
      %t = arith.negf %x : !x
      %part = tensor.extract_slice %t{text} : !x to !y
      %sum = linalg.add ins(%part, %y : !y, !y) outs(%part : !y) -> !y
      %updated = tensor.insert_slice %sum into %t{text} : !y into !x"""
    plain, updated = x.copy(), -x
    plain[index] = y
    updated[index] += y
    exg.check_body(body, {"x": x, "y": y, "at": np.array([2, 5])}, {"plain": plain, "updated": updated})


@pytest.mark.parametrize("at", [(0, 1), (1, 0), (3, 3), (0, 100), (33, 7)])
def test_moving_a_slice_within_its_tensor(exg, draw, at):
    x = draw.any((333,))
    body = f"""{INDICES}
      %t = arith.negf %x : !x
      %part = tensor.extract_slice %t[%i] [200] [1] : !x to tensor<200xf32>
      %r = tensor.insert_slice %part into %t[%j] [200] [1] : tensor<200xf32> into !x"""
    expected = -x
    expected[at[1] : at[1] + 200] = -x[at[0] : at[0] + 200]
    exg.check_body(body, {"x": x, "at": np.array(at)}, {"r": expected})


@pytest.mark.parametrize(
    ("text", "index"),
    [
        ("[%i, 0] [6, 14] [1, 1]", np.s_[2:8]),
        ("[%i, %j] [6, 7] [1, 1]", np.s_[2:8, 5:12]),
        ("[1, 0] [6, 7] [2, 2]", np.s_[1:13:2, ::2]),
    ],
    ids=["contiguous", "window", "strided"],
)
def test_reshapes_of_a_slice(exg, draw, text, index):
    x = draw.any((17, 14))
    part = x[index]
    width = part.shape[1]
    body = f"""{INDICES}
      %part = tensor.extract_slice %x{text} : !x to !part
      %flat = tensor.collapse_shape %part [[0, 1]] : !part into !flat
      %split = tensor.expand_shape %part [[0, 1], [2]] output_shape [2, 3, {width}] : !part into !split
      %turned = tensor.expand_shape %flat [[0, 1]] output_shape [{width}, 6] : !flat into !negated
      %negated = arith.negf %turned : !negated"""
    results = {"part": part, "flat": part.ravel(), "split": part.reshape(2, 3, -1), "negated": -part.reshape(-1, 6)}
    exg.check_body(body, {"x": x, "at": np.array([2, 5])}, results)


def test_reshapes_to_and_from_rank_0(exg, draw):
    x = draw.any((1, 1))
    body = """
      %scalar = tensor.collapse_shape %x [] : !x into !scalar
      %cube = tensor.expand_shape %scalar [] output_shape [1, 1, 1] : !scalar into !cube"""
    exg.check_body(body, {"x": x}, {"scalar": x.reshape(()), "cube": x.reshape(1, 1, 1)})


def test_reshape(exg, draw):
    x = draw.any((7, 9))
    body = """
      %part = tensor.extract_slice %x[0, 1] [7, 6] [1, 1] : !x to tensor<7x6xf32>
      %shape = arith.constant dense<[3, 2, 7]> : tensor<3xi64>
      %r = tensor.reshape %part(%shape) : (tensor<7x6xf32>, tensor<3xi64>) -> !r"""
    exg.check_body(body, {"x": x}, {"r": x[:, 1:7].reshape(3, 2, 7)})


@pytest.mark.parametrize(("source", "target"), [("f32", np.int32), ("f16", np.int16), ("f64", np.int64)])
def test_bitcast(exg, draw, source, target):
    x = draw.any((7, 17), source)
    exg.check_body("%r = tensor.bitcast %x : !x to !r", {"x": x}, {"r": x.view(target)})


def test_dynamic_types_whose_sizes_are_known(exg, draw):
    x = draw.any((7, 17))
    body = """
      %c0 = arith.constant 0 : index
      %loose = tensor.cast %x : !x to tensor<?x17xf32>
      %rows = tensor.dim %loose, %c0 : tensor<?x17xf32>
      %empty = tensor.empty(%rows) : tensor<?x17xf32>
      %negated = linalg.negf ins(%loose : tensor<?x17xf32>) outs(%empty : tensor<?x17xf32>) -> tensor<?x17xf32>
      %r = tensor.cast %negated : tensor<?x17xf32> to !r"""
    exg.check_body(body, {"x": x}, {"r": -x})


def test_uninitialized_tensor_filled_in_parts(exg, draw):
    x = draw.any((7, 17))
    body = """
      %empty = tensor.empty() : !r
      %negated = arith.negf %x : !x
      %half = tensor.insert_slice %negated into %empty[0, 0] [7, 17] [1, 2] : !x into !r
      %r = tensor.insert_slice %x into %half[0, 1] [7, 17] [1, 2] : !x into !r"""
    exg.check_body(body, {"x": x}, {"r": np.stack([-x, x], -1).reshape(7, 34)})


NO_ELEMENTS = {
    "elementwise": ("%r = math.exp %none : !none", lambda none, x: none),
    "concat": ("%r = tensor.concat dim(1) %none, %none : (!none, !none) -> !r", lambda none, x: none),
    "reduce": ("%r = linalg.reduce { arith.addf } ins(%none : !none) outs(%x : !x) dimensions = [1]", lambda _, x: x),
    "broadcast": ("%r = linalg.broadcast ins(%x : !x) outs(%none : !none) dimensions = [1]", lambda none, x: none),
    "collapse": ("%r = tensor.collapse_shape %none [[0, 1]] : !none into !r", lambda none, x: none.ravel()),
    "pad": (
        """
        %one = arith.constant 1.0 : f32
        %r = tensor.pad %none low[0, 1] high[0, 2] {
        ^bb0(%i: index, %j: index):
          tensor.yield %one : f32
        } : !none to !r""",
        lambda none, x: np.ones((7, 3), np.float32),
    ),
}


@pytest.mark.parametrize("name", NO_ELEMENTS)
def test_no_elements(exg, draw, name):
    body, reference = NO_ELEMENTS[name]
    none, x = draw.any((7, 0)), draw.any((7,))
    exg.check_body(body, {"none": none, "x": x}, {"r": reference(none, x)})


def pad(source, low, high, size, fill="%zero"):
    """Pads a vector of `size` i32."""
    types = f"tensor<{size}xi32> to tensor<{size + low + high}xi32>"
    return f"tensor.pad {source} low[{low}] high[{high}] {{ ^bb0(%i: index): tensor.yield {fill} : i32 }} : {types}"


# What becomes of [1, 2, 3, 4]. A negative amount crops.
PADDINGS = {
    "shift": (f"%r = {pad('%x', 1, -1, 4)}", [0, 1, 2, 3]),
    "crop_then_pad": (f"%p = {pad('%x', -1, 0, 4)}  %r = {pad('%p', 1, 0, 3)}", [0, 2, 3, 4]),
    "read_and_padded_again": (
        f"""
        %p = {pad("%x", 0, 1, 4, "%nine")}
        %q = {pad("%p", 1, 0, 5)}
        %s = tensor.extract_slice %q[0] [5] [1] : tensor<6xi32> to !r
        %r = arith.addi %s, %p : !r""",
        [1, 3, 5, 7, 13],
    ),
    "read_and_indexed": (
        f"""
        %p = {pad("%x", 0, 1, 4)}
        %empty = tensor.empty() : !r
        %r = linalg.map ins(%p : !r) outs(%empty : !r) (%u: i32, %unused: i32) {{
          %at = arith.index_cast %u : i32 to index
          %v = tensor.extract %p[%at] : !r
          linalg.yield %v : i32
        }}""",
        [2, 3, 4, 0, 1],
    ),
}


@pytest.mark.parametrize("constant", [False, True])
@pytest.mark.parametrize("name", PADDINGS)
def test_pads_that_fold_or_fuse_badly(backend, name, constant):
    body, expected = PADDINGS[name]
    body = f"%zero = arith.constant 0 : i32  %nine = arith.constant 9 : i32  {body}"
    backend.check_body(body, {"x": constant_if(constant, np.int32([1, 2, 3, 4]))}, {"r": np.int32(expected)})


@pytest.mark.parametrize(("element", "stored"), [("i4", np.int8), ("i24", np.int32), ("i48", np.int64)])
def test_single_elements_of_an_odd_width_keep_their_sign(backend, element, stored):
    program = f"""
      !T = tensor<2x{element}>
      func.func @main() -> (!T, !T) {{
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %a = arith.constant dense<[1, -2]> : !T
        %b = arith.addi %a, %a : !T
        %first = tensor.extract %b[%c0] : !T
        %second = tensor.extract %b[%c1] : !T
        %r = tensor.insert %second into %b[%c0] : !T
        %s = tensor.from_elements %second, %first : !T
        return %r, %s : !T, !T
      }}"""
    backend.check(program, [], [stored([-4, -4]), stored([-4, 2])])


@pytest.mark.parametrize("shape", [(2, 1), (1, 2)])
@pytest.mark.parametrize("steps", [(1, 2, 1), (2, 2, 1), (1, 2, 3), (1, 1, 1)])
@pytest.mark.parametrize("start", ["1", "%i"])
def test_slice_with_steps_that_drops_one_of_two_unit_dimensions(exg, draw, shape, steps, start):
    x, part = draw.whole((1, 4, 1), "i32"), f"tensor<{shape[0]}x{shape[1]}xi32>"
    body = f"""{INDICES}
      %part = tensor.extract_slice %x[0, {start}, 0] [1, 2, 1] {list(steps)} : !x to {part}
      %r = exg.cast %part : {part} -> !r"""
    r = x[0, 1 :: steps[1], 0][:2].reshape(shape).astype(np.float32)
    exg.check_body(body, {"x": x, "at": np.int64([1, 0])}, {"r": r})
