"""Run-time checks end a call from any depth, and loops have no limit but the one asked for."""

import numpy as np
import pytest
from support.mlir import DTYPES
from support.runner import transform

# A trip of the loop runs a statement that makes %next of %t, with the trip's own %k, also as %i and %ks.
NESTED = """
  !T = tensor<5xi32>
  !One = tensor<1xi32>
  exg.graph private @inner(%x: !T, %keys: tensor<3xi32>, %flag: i1) -> !T attributes {no_inline} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %zero = arith.constant 0 : i32
    %seven = arith.constant 7 : i32
    %nine = arith.constant dense<9> : !One
    %r = exg.if %flag -> !T {
      %looped = exg.for %trip = %c0 to %c3 step %c1 carry (%t = %x) : !T {
        %k = tensor.extract %keys[%trip] : tensor<3xi32>
        %i = arith.index_cast %k : i32 to index
        %ks = tensor.from_elements %k : !One
        %positive = arith.cmpi sgt, %k, %zero : i32
        STATEMENT
        exg.yield %next : !T
      }
      exg.yield %looped : !T
    } else {
      exg.yield %x : !T
    }
    exg.return %r : !T
  }
  exg.graph @main(%x: !T, %keys: tensor<3xi32>, %flag: i1) -> !T {
    %r = exg.call @inner(%x, %keys, %flag) : (!T, tensor<3xi32>, i1) -> !T
    exg.return %r : !T
  }"""
ADD_PART = "\n%next = exg.elementwise add %t, %part : !T, !One -> !T"
ADD_ELEMENT = f"\n%part = tensor.from_elements %element : !One{ADD_PART}"
OUTSIDE = [-1, 5, 2**31 - 1]
X = np.int32([50, -(2**31), 70, -80, 90])


def replace(t, k, value):
    return np.where(np.arange(5) == k, value, t)


# name: the statement, whose first line is the one that fails; its reference; the keys that make it fail
CHECKED = {
    "gather": (f"%part = exg.gather %t[%ks] axis 0 : !T, !One -> !One{ADD_PART}", lambda t, k: t + t[k], OUTSIDE),
    "scatter": (
        "%next = exg.scatter %nine into %t[%ks] axis 0 : !One into !T, !One",
        lambda t, k: replace(t, k, 9),
        OUTSIDE,
    ),
    "extract_slice": (
        "%two = tensor.extract_slice %t[%i] [2] [1] : !T to tensor<2xi32>\n"
        f"%part = exg.reduce max %two axes [0] keep_dims : tensor<2xi32> -> !One{ADD_PART}",
        lambda t, k: t + t[k : k + 2].max(),
        [-1, 4, 2**31 - 1],
    ),
    "insert_slice": (
        "%next = tensor.insert_slice %nine into %t[%i] [1] [1] : !One into !T",
        lambda t, k: replace(t, k, 9),
        OUTSIDE,
    ),
    "extract": (f"%element = tensor.extract %t[%i] : !T{ADD_ELEMENT}", lambda t, k: t + t[k], OUTSIDE),
    "insert": ("%next = tensor.insert %k into %t[%i] : !T", lambda t, k: replace(t, k, k), OUTSIDE),
    "div": ("%next = exg.elementwise div %x, %ks : !T, !One -> !T", lambda _, k: np.trunc(X / k), [0, -1]),
    "rem": ("%next = exg.elementwise rem %t, %ks : !T, !One -> !T", np.fmod, [0]),
    "scalar_div": (f"%element = arith.divui %seven, %k : i32{ADD_ELEMENT}", lambda t, k: t + 7 // k, [0]),
    "require": (
        'exg.require %positive, "a key must be positive"\n%next = arith.addi %t, %x : !T',
        lambda t, _: t + X,
        [0],
    ),
}


@pytest.mark.parametrize("name", CHECKED)
def test_check_in_a_loop_in_a_branch_in_a_call(backend, name):
    statement, reference, bad_keys = CHECKED[name]
    program = NESTED.replace("STATEMENT", statement)
    line = NESTED[: NESTED.index("STATEMENT")].count("\n") + 1
    words = [f"model.mlir:{line}:", *(["a key must be positive"] if name == "require" else [])]
    for key in bad_keys:
        backend.run(program, [X, np.int32([1, key, 3]), np.True_]).expect_unpredictable(*words)

    expected = X
    for key in (3, 1, 2):
        expected = np.int32(reference(expected, key))
    backend.check(program, [X, np.int32([3, 1, 2]), np.True_], [expected])
    backend.check(program, [X, np.full(3, bad_keys[0], np.int32), np.False_], [X])


@pytest.mark.parametrize(("index", "element"), [(2**32, "i64"), (-(2**63), "i64"), (-1, "i8")])
def test_index_that_a_conversion_would_bring_in_range(backend, index, element):
    program = f"""
      exg.graph @main(%x: tensor<300xf32>, %i: tensor<{element}>) -> tensor<f32> {{
        %r = exg.gather %x[%i] axis 0 : tensor<300xf32>, tensor<{element}> -> tensor<f32>
        exg.return %r : tensor<f32>
      }}"""
    inputs = [np.zeros(300, np.float32), np.array(index, DTYPES[element])]
    backend.run(program, inputs).expect_unpredictable("model.mlir:3:")


def test_failure_of_an_earlier_entry_point(backend):
    program = """
      exg.graph @check(%ok: i1) {
        exg.require %ok, "not in order"
        exg.return
      }
      exg.graph @same(%x: f32) -> f32 {
        exg.return %x : f32
      }"""
    backend.run(program, [np.False_, np.float32(1)], "--entry=check,same").expect_unpredictable("not in order")


# With a step of 0 the loop never ends.
COUNTING = """
  !T = tensor<2xi32>
  exg.graph private @inner(%x: !T, %end: i32, %step: i32, %flag: i1) -> !T attributes {no_inline} {
    %zero = arith.constant 0 : i32
    %r = exg.if %flag -> !T {
      %count, %looped = exg.while (%i = %zero, %t = %x) : i32, !T {
        %more = arith.cmpi ne, %i, %end : i32
        exg.condition(%more) %i, %t : i32, !T
      } do (%i, %t) {
        %term = tensor.splat %i : !T
        %sum = arith.addi %t, %term : !T
        %next = arith.addi %i, %step : i32
        exg.yield %next, %sum : i32, !T
      }
      exg.yield %looped : !T
    } else {
      exg.yield %x : !T
    }
    exg.return %r : !T
  }
  exg.graph @main(%x: !T, %end: i32, %step: i32, %flag: i1) -> !T {
    %r = exg.call @inner(%x, %end, %step, %flag) : (!T, i32, i32, i1) -> !T
    exg.return %r : !T
  }"""
START = np.int32([1, -7])


@pytest.mark.parametrize(("trips", "flags"), [(50000, []), (1000, ["--max-iterations=1000", "--repeat=2"])])
def test_long_loop(backend, trips, flags):
    backend.check(COUNTING, [START, np.int32(trips), np.int32(1), np.True_], [START + sum(range(trips))], *flags)


@pytest.mark.parametrize(("end", "step"), [(1, 0), (1001, 1)], ids=["endless", "one_too_many"])
def test_loop_over_the_limit(backend, end, step):
    outcome = backend.run(COUNTING, [START, np.int32(end), np.int32(step), np.True_], "--max-iterations=1000")
    outcome.expect_unpredictable("model.mlir:6:", "1000")


@pytest.mark.parametrize("step", [0, -1])
def test_step_that_is_not_positive(backend, step):
    program = """
      exg.graph @main(%step: index) -> index {
        %c0 = arith.constant 0 : index
        %c9 = arith.constant 9 : index
        %last = exg.for %i = %c0 to %c9 step %step carry (%seen = %c0) : index {
          exg.yield %i : index
        }
        exg.return %last : index
      }"""
    backend.check(program, [np.int64(4)], [np.int64(8)])
    backend.run(program, [np.int64(step)]).expect_unpredictable("must be positive")


def test_division_in_a_branch_in_a_loop_in_a_linalg_body(backend):
    program = """
      func.func @main(%x: tensor<3xi32>) -> tensor<3xi32> {
        %zero = arith.constant 0 : i32
        %one = arith.constant 1 : i32
        %three = arith.constant 3 : i32
        %sixty = arith.constant 60 : i32
        %r = linalg.map ins(%x : tensor<3xi32>) outs(%x : tensor<3xi32>) (%a: i32, %unused: i32) {
          %total = scf.for %i = %zero to %three step %one iter_args(%sum = %zero) -> i32 : i32 {
            %divisor = arith.subi %a, %i : i32
            %later = arith.cmpi ne, %i, %zero : i32
            %term = scf.if %later -> i32 {
              %quotient = arith.divsi %sixty, %divisor : i32
              scf.yield %quotient : i32
            } else {
              scf.yield %zero : i32
            }
            %next = arith.addi %sum, %term : i32
            scf.yield %next : i32
          }
          linalg.yield %total : i32
        }
        return %r : tensor<3xi32>
      }"""
    backend.check(program, [np.int32([0, 3, 4])], [np.int32([-90, 90, 50])])
    backend.run(program, [np.int32([0, 2, 4])]).expect_unpredictable("division")


FOLLOW_LINKS = """
#each = affine_map<(i) -> (i)>
func.func @main(%links: tensor<4xindex>, %starts: tensor<2xindex>) -> tensor<2xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : index
  %r = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%starts : tensor<2xindex>) {
  ^bb0(%start: index):
    %end:2 = scf.while (%at = %start, %sum = %c0) : (index, index) -> (index, index) {
      %next = tensor.extract %links[%at] : tensor<4xindex>
      %more = arith.cmpi ne, %next, %c0 : index
      scf.condition(%more) %next, %sum : index, index
    } do {
    ^bb0(%at: index, %sum: index):
      %below = arith.subi %at, %c1 : index
      %share = arith.divui %c12, %below : index
      %more = arith.addi %sum, %share : index
      scf.yield %at, %more : index, index
    }
    linalg.yield %end#1 : index
  } -> tensor<2xindex>
  return %r : tensor<2xindex>
}"""


def test_checks_in_a_while_in_a_linalg_body(backend):
    """On clamped values, the two that fail would never end."""
    backend.check(FOLLOW_LINKS, [np.int64([2, 0, 3, 0]), np.int64([0, 2])], [np.int64([18, 6])])
    backend.run(FOLLOW_LINKS, [np.int64([0, 0, 0, 9]), np.int64([0, 3])]).expect_unpredictable("an index is outside")
    backend.run(FOLLOW_LINKS, [np.int64([0, 1, 0, 0]), np.int64([0, 1])]).expect_unpredictable("division")


@pytest.mark.parametrize(
    ("index", "first", "stride", "fits"),
    [
        (4, 0, 2, True),
        (0, 4, -2, True),
        (0, 3, 0, True),
        (5, 0, 1, False),
        (0, 1, 2, False),
        (0, 3, -2, False),
        (0, 0, 2**63 - 1, False),
    ],
)
def test_checks_added_while_the_shape_was_dynamic(interp, index, first, stride, fits):
    """The messages show that it is these checks that fail."""
    model = """func.func @main(%x: tensor<?xi32>, %i: index, %first: index, %stride: index) -> (i32, tensor<3xi32>) {
      %one = tensor.extract %x[%i] : tensor<?xi32>
      %some = tensor.extract_slice %x[%first] [3] [%stride] : tensor<?xi32> to tensor<3xi32>
      return %one, %some : i32, tensor<3xi32>
    }"""
    x = np.int32([10, 20, 30, 40, 50])
    outcome = interp.run(
        transform(model, "--exg-guard-operands"), [x, *np.int64([index, first, stride])], "--shape=0:5"
    )
    if fits:
        outcome.expect_values([x[index], x[first + stride * np.arange(3)]])
    else:
        outcome.expect_unpredictable("is outside dimension 0")
