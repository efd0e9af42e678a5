"""The simulator's counts, and what they show of the kernels and of the host's part."""

import numpy as np
import pytest
from support.cases import Cases
from support.elements import encode
from support.gpu import to_ptx
from support.mlir import wrap_body, wrap_tosa
from support.runner import Runner


@pytest.fixture
def counted(tmp_path):
    return Runner(tmp_path, "gpu-sim", "--profile", "--poison")


def worst_waste(outcome):
    return max(kernel["sectors"] / kernel["needed_sectors"] for kernel in outcome.report["kernels"])


class TestCounts:
    LENGTH = 1 << 16

    def negate(self, counted, draw, offset, stride, *flags):
        x = draw.whole((offset + stride * self.LENGTH,))
        body = f"""%part = tensor.extract_slice %x[{offset}] [{self.LENGTH}] [{stride}] : !x to !y
          %y = arith.negf %part : !y"""
        return counted.check_body(body, {"x": x}, {"y": -x[offset::stride]}, *flags)

    @pytest.mark.parametrize(("offset", "stride", "loaded"), [(0, 1, 4), (1, 1, 5), (0, 2, 8), (0, 9, 32)])
    def test_sectors(self, counted, draw, offset, stride, loaded):
        """32 neighbours need four sectors, and their store takes no more."""
        (kernel,) = self.negate(counted, draw, offset, stride, "--repeat=2").report["kernels"]
        warps = self.LENGTH // 32
        assert (kernel["sectors"], kernel["needed_sectors"]) == (warps * (loaded + 4), warps * 8)
        assert (kernel["runs"], kernel["bytes"], kernel["active_threads"]) == (1, 8 * self.LENGTH, 1)

    def test_idle_threads(self, counted, draw):
        x = draw.whole((8,))
        (kernel,) = counted.check_body("%y = arith.negf %x : !x", {"x": x}, {"y": -x}).report["kernels"]
        assert (kernel["blocks"], kernel["requests"], kernel["active_threads"]) == (1, 2, 0.25)

    def test_bank_conflicts(self, counted, draw):
        """A tile is stored by rows without any, and a sort's closest partners have some."""
        x = draw.whole((256, 256))
        turned = counted.check_body("%y = exg.transpose %x [1, 0] : !x -> !y", {"x": x}, {"y": x.T})
        (kernel,) = turned.report["kernels"]
        assert (kernel["shared_requests"], kernel["bank_conflicts"]) == (2 * x.size / 32, 0)
        body = "%y, %i = exg.sort %x axis 1 : !x -> !y, tensor<8x256xi64>"
        (kernel,) = counted.check_body(body, {"x": x[:8]}, {"y": np.sort(x[:8])}).report["kernels"]
        assert kernel["bank_conflicts"] > 0

    def test_the_table_says_that_it_has_no_times(self, counted, draw):
        title, header, row = self.negate(counted, draw, 0, 2).stdout.splitlines()[-3:]
        assert title.startswith("Counts for one call, not times. Kernels run: 1. The host's launches: 1,")
        assert dict(zip(header.split(), row.split(), strict=False))["/needed"] == "1.50"
        assert "model.mlir:" in row


@pytest.mark.parametrize("is_open", [False, True])
@pytest.mark.parametrize(
    ("shape", "order", "element"),
    [
        ((200, 328), (1, 0), "f32"),
        ((2, 3, 96, 96), (0, 2, 3, 1), "f32"),
        ((2, 96, 96, 3), (0, 3, 1, 2), "f64"),
        ((160, 128, 2), (1, 0, 2), "f16"),
        ((32, 40, 64), (2, 1, 0), "i32"),
    ],
)
def test_transposes_are_coalesced(counted, draw, shape, order, element, is_open):
    cases, x = Cases(is_open), draw.whole(shape, element, limit=100)
    cases.add(f"%y = exg.transpose %x {list(order)} : !x -> !y", {"x": x}, {"y": x.transpose(order)})
    outcome = cases.check(counted)
    # Open extents may be short, which only a call knows.
    assert worst_waste(outcome) <= 1.25 or (is_open and min(shape) < 16)


def test_a_ragged_transpose_with_other_inputs(counted, draw):
    x, y, flags = draw.whole((301, 211)), draw.whole((211, 301)), draw.rng.random((301, 211)) < 0.5
    body = """%t = exg.transpose %x [1, 0] : !x -> !y
      %f = exg.transpose %flags [1, 0] : !flags -> tensor<211x301xi1>
      %r = arith.select %f, %t, %y : tensor<211x301xi1>, !y"""
    counted.check_body(body, {"x": x, "y": y, "flags": flags}, {"r": np.where(flags.T, x.T, y)})


@pytest.mark.parametrize(
    ("shape", "axis", "is_open"),
    [((300_001,), 0, False), ((300_001,), 0, True), ((3, 65_536), 1, False), ((40_000, 12), 0, False)],
)
def test_blocks_share_a_long_reduction(counted, draw, shape, axis, is_open):
    cases, x = Cases(is_open), draw.whole(shape)
    text = f"%s = exg.reduce sum %x axes [{axis}] : !x -> !y\n%y = arith.negf %s : !y"
    cases.add(text, {"x": x}, {"y": -x.sum(axis)})
    assert cases.check(counted).report["kernels"][0]["blocks"] >= 12


def test_blocks_share_the_long_rows_of_an_open_batch(counted, draw):
    program = """exg.graph @main(%x: tensor<?x100000xi32>) -> tensor<?xi32> {
      %y = exg.reduce max %x axes [1] : tensor<?x100000xi32> -> tensor<?xi32>
      exg.return %y : tensor<?xi32>
    }"""
    x = draw.any((2, 100_000), "i32")
    assert len(counted.check(program, [x], [x.max(1)]).report["kernels"]) == 2


@pytest.mark.parametrize("element", ["f32", "f16", "i32"])
def test_blocks_share_a_long_depth(counted, draw, element):
    a, b, bias = (draw.whole(shape, element, limit=1) for shape in [(8, 16_392), (16_392, 24), (24,)])
    body = "%p = exg.matmul %a, %b : !a, !b -> !y\n%y = exg.elementwise add %p, %bias : !y, !bias -> !y"
    expected = encode(np.float64(a) @ b + bias, element)
    assert counted.check_body(body, {"a": a, "b": b, "bias": bias}, {"y": expected}).report["kernels"][0]["blocks"] > 16


@pytest.mark.parametrize("nan_mode", ["PROPAGATE", "IGNORE"])
def test_blocks_share_an_argmax(counted, draw, nan_mode):
    x = draw.whole((3, 50_000), limit=9)
    x[1, [777, 40_000]], x[2] = np.nan, np.nan
    expected = np.argmax(x if nan_mode == "PROPAGATE" else np.nan_to_num(x, nan=-np.inf), 1)
    program, inputs = wrap_tosa("argmax", [x], [np.int32(expected)], axis=1, nan_mode=f"#tosa.nan_mode<{nan_mode}>")
    assert counted.check(program, inputs, [np.int32(expected)]).report["kernels"][0]["blocks"] > 8


def test_an_open_grid_has_only_the_blocks_that_a_call_needs(counted, draw):
    for length, blocks in [(0, 1), (700, 3), (100_000, 391)]:
        cases, x = Cases(is_open=True), draw.whole((length,))
        cases.add("%y = arith.negf %x : !x", {"x": x}, {"y": -x})
        assert [kernel["blocks"] for kernel in cases.check(counted).report["kernels"]] == [blocks]


@pytest.mark.parametrize("element", ["f32", "f16"])
@pytest.mark.parametrize("sizes", [(2, 70, 45, 130), (1, 1, 45, 130), (1, 40, 0, 40), (0, 40, 9, 40)], ids=str)
def test_open_products_take_tiles_unless_they_are_thin(counted, draw, element, sizes):
    batch, rows, depth, columns = sizes
    a, b = draw.whole((batch, rows, depth), element), draw.whole((batch, depth, columns), element)
    cases = Cases(is_open=True)
    cases.add("%y = exg.matmul %a, %b : !a, !b -> !y", {"a": a, "b": b}, {"y": a @ b})
    kernels = cases.check(counted).report["kernels"]
    assert any(kernel["shared_requests"] for kernel in kernels) == (batch > 0 and rows > 1)


@pytest.mark.parametrize("element", ["f16", "bf16"])
@pytest.mark.parametrize("length", ["512", "?"])
def test_both_products_of_a_half_precision_attention_use_tensor_cores(element, length):
    program = f"""!T = tensor<4x{length}x64x{element}>
    exg.graph @main(%q: !T, %k: !T, %v: !T) -> !T {{
      %y = exg.attention %q, %k, %v causal : (!T, !T, !T) -> !T
      exg.return %y : !T
    }}"""
    assert sum("mma.sync" in kernel for kernel in to_ptx(program).split(".entry")) >= 2


def test_half_precision_attention(counted, draw):
    """Each weight is rounded to f16, so a result is off by that share of the largest value at most."""
    q, k, v = (encode(draw.rng.standard_normal((2, 70, 32)), "f16") for _ in range(3))
    weights = np.exp(np.float64(q) @ k.swapaxes(1, 2) / np.sqrt(32))
    expected = np.float16(weights / weights.sum(2, keepdims=True) @ v)
    body = "%y = exg.attention %q, %k, %v : (!q, !k, !v) -> !y"
    counted.check_body(body, {"q": q, "k": k, "v": v}, {"y": expected}, atol=2**-10 * float(abs(v).max()))


def test_large_products_have_large_tiles_and_asynchronous_copies():
    x = np.broadcast_to(np.float16(0), (4096, 4096))
    ptx = to_ptx(wrap_body("%y = exg.matmul %a, %b : !a, !b -> !y", {"a": x, "b": x}, {"y": x})[0])
    assert "cp.async.cg.shared.global" in ptx
    assert ".minnctapersm 2" in ptx


# The data decides the number of trips, and in each whether the state is turned. The two buffers trade places.
STEERED = """!T = tensor<300x300xi32>
exg.graph @main(%start: !T) -> (!T, tensor<i32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %ones = arith.constant dense<1> : !T
  %end, %turns = exg.while (%x = %start, %count = %zero) : !T, i32 {
    %left = tensor.extract %x[%c0, %c0] : !T
    %more = arith.cmpi ne, %left, %zero : i32
    exg.condition(%more) %x, %count : !T, i32
  } do (%x, %count) {
    %next, %counted = exg.for %i = %c0 to %c3 step %c1 carry (%y = %x, %n = %count) : !T, i32 {
      %element = tensor.extract %y[%i, %c1] : !T
      %is_odd = arith.trunci %element : i32 to i1
      %z, %m = exg.if %is_odd -> !T, i32 {
        %turned = exg.transpose %y [1, 0] : !T -> !T
        %higher = arith.addi %n, %one : i32
        exg.yield %turned, %higher : !T, i32
      } else {
        exg.yield %y, %n : !T, i32
      }
      %lower = arith.subi %z, %ones : !T
      %now = tensor.extract %lower[%c0, %c0] : !T
      %goes_on = arith.cmpi ne, %now, %zero : i32
      %is_possible = arith.cmpi sge, %now, %zero : i32
      exg.require %is_possible, "below zero"
      exg.condition(%goes_on) %lower, %m : !T, i32
    }
    exg.yield %next, %counted : !T, i32
  }
  %total = tensor.from_elements %turns : tensor<i32>
  exg.return %end, %total : !T, tensor<i32>
}"""


def steer(x):
    turns = 0
    while x[0, 0]:
        for i in range(3):
            if x[i, 1] % 2:
                x, turns = x.T, turns + 1
            x = x - 1
            if not x[0, 0]:
                break
    return [x, np.int32(turns)]


def test_the_host_waits_for_no_trip(counted, draw):
    waits = set()
    for trips in (0, 1, 8):
        x = draw.whole((300, 300), "i32", limit=100)
        x[0, 0] = trips
        counts = counted.check(STEERED, [x], steer(x), "--repeat=2").report["counts"]
        waits.add(counts["waits"])
    assert len(waits) == 1


def test_a_failed_check_ends_a_loop_on_the_device(counted):
    counted.run(STEERED, [np.full((300, 300), -5, np.int32)]).expect_unpredictable("below zero")
