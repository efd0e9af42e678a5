"""Views, control flow, run-time checks and refusals on the GPU target."""

import numpy as np
import pytest
from support.gpu import count_launches, to_nvvm
from support.mlir import wrap_body
from support.runner import Runner

# Loops over the first size are merged into one kernel, and those over the second stay on the host.
SMALL, LARGE = 37, 70_000
CONSTANTS = """
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index"""


@pytest.mark.parametrize("element", ["i8", "f16", "f32", "f64"])
def test_unaligned_views(gpu, draw, element):
    """The slices are long enough for the widest vectors."""
    size = 1 << 18 if element == "f32" else 1 << 16
    x, part = draw.whole((size + 16,), element), f"tensor<{size}x{element}>"
    body = f"""
      %n = tensor.extract %at[] : !at
      %i = arith.index_cast %n : i32 to index
      %a = tensor.extract_slice %x[1] [{size}] [1] : !x to {part}
      %b = tensor.extract_slice %x[2] [{size}] [1] : !x to {part}
      %c = tensor.extract_slice %x[%i] [{size}] [1] : !x to {part}
      %ab = exg.elementwise add %a, %b : {part}, {part} -> {part}
      %abc = exg.elementwise mul %ab, %c : {part}, {part} -> {part}
      %r = tensor.insert_slice %abc into %x[%i] [{size}] [1] : {part} into !x"""
    r = x.copy()
    r[3 : size + 3] = (x[1 : size + 1] + x[2 : size + 2]) * x[3 : size + 3]
    gpu.check_body(body, {"x": x, "at": np.int32(3)}, {"r": r}, "--poison")


@pytest.mark.parametrize("width", [4096, 4097, 4098])
def test_rows_at_dynamic_offsets(gpu, draw, width):
    """A row is aligned only as far as its length is."""
    x, row = draw.whole((4, width), "i32"), "tensor<4096xi32>"
    body = f"""{CONSTANTS}
      %c4 = arith.constant 4 : index
      %r = scf.for %i = %c1 to %c4 step %c1 iter_args(%t = %x) -> !x {{
        %before = arith.subi %i, %c1 : index
        %a = tensor.extract_slice %t[%before, 0] [1, 4096] [1, 1] : !x to {row}
        %b = tensor.extract_slice %t[%i, 0] [1, 4096] [1, 1] : !x to {row}
        %sum = arith.addi %a, %b : {row}
        %next = tensor.insert_slice %sum into %t[%i, 0] [1, 4096] [1, 1] : {row} into !x
        scf.yield %next : !x
      }}"""
    r = x.copy()
    r[:, :4096] = x[:, :4096].cumsum(0)
    gpu.check_body(body, {"x": x}, {"r": r}, "--repeat=3")


def test_subgraph_called_with_an_aligned_and_an_unaligned_view(gpu, draw):
    program = """
      !Part = tensor<8192xi32>
      exg.graph private @square(%x: !Part) -> !Part attributes {no_inline} {
        %r = arith.muli %x, %x : !Part
        exg.return %r : !Part
      }
      exg.graph @main(%x: tensor<8200xi32>) -> (!Part, !Part) {
        %a = tensor.extract_slice %x[4] [8192] [1] : tensor<8200xi32> to !Part
        %b = tensor.extract_slice %x[5] [8192] [1] : tensor<8200xi32> to !Part
        %p = exg.call @square(%a) : (!Part) -> !Part
        %q = exg.call @square(%b) : (!Part) -> !Part
        exg.return %p, %q : !Part, !Part
      }"""
    x = draw.any((8200,), "i32")
    gpu.check(program, [x], [x[4:8196] ** 2, x[5:8197] ** 2])


# Each element needs a distant one, so no trip can work in place.
MIRROR = """
  exg.graph private @mirror(%a: !T, %b: !T) -> !T attributes {no_inline} {
    %reversed = tosa.reverse %b {axis = 0 : i32} : (!T) -> !T
    %sum = arith.addi %a, %b : !T
    %r = arith.subi %sum, %reversed : !T
    exg.return %r : !T
  }"""
ROTATION = f"""{MIRROR}
  exg.graph @main(%x: !T, %y: !T, %trips: index) -> (!T, !T) {{{CONSTANTS}
    %r:2 = exg.for %i = %c0 to %trips step %c1 carry (%a = %x, %b = %y) : !T, !T {{
      %c = exg.call @mirror(%a, %b) : (!T, !T) -> !T
      exg.yield %b, %c : !T, !T
    }}
    exg.return %r#0, %r#1 : !T, !T
  }}"""


def mirror(a, b):
    return a + b - b[::-1]


def sized(program, size):
    return f"!T = tensor<{size}xi32>{program}"


@pytest.mark.parametrize(("size", "trips"), [(SMALL, 0), (SMALL, 5), (SMALL, 301), (LARGE, 4), (LARGE, 5)])
def test_rotating_buffers(gpu, draw, size, trips):
    a, b = inputs = [draw.any((size,), "i32") for _ in range(2)]
    for _ in range(trips):
        a, b = b, mirror(a, b)
    gpu.check(sized(ROTATION, size), [*inputs, np.int64(trips)], [a, b], "--repeat=3", "--poison")


def test_a_small_loop_is_one_launch_with_its_calls():
    assert count_launches(sized(ROTATION, SMALL)) == 1
    assert count_launches(sized(ROTATION, SMALL), "separate-launches") > 1


def test_subgraph_called_from_the_host_and_from_a_kernel(gpu, draw):
    program = f"""
      !L = tensor<{LARGE}xi32>{MIRROR}
      exg.graph private @both(%x: !T, %big: !L) -> (!T, !L) attributes {{no_inline}} {{
        %square = arith.muli %big, %big : !L
        %part = tensor.extract_slice %square[3] [{SMALL}] [1] : !L to !T
        %r = exg.call @mirror(%x, %part) : (!T, !T) -> !T
        exg.return %r, %square : !T, !L
      }}
      exg.graph private @count(%n: index) -> index attributes {{no_inline}} {{
        %r = arith.addi %n, %n : index
        exg.return %r : index
      }}
      exg.graph @main(%x: !T, %big: !L) -> (!T, !L) {{{CONSTANTS}
        %two = exg.call @count(%c1) : (index) -> index
        %r:2 = exg.for %i = %c0 to %two step %c1 carry (%a = %x, %b = %big) : !T, !L {{
          %next:2 = exg.call @both(%a, %b) : (!T, !L) -> (!T, !L)
          exg.yield %next#0, %next#1 : !T, !L
        }}
        %s = exg.for %i = %c0 to %two step %c1 carry (%a = %r#0) : !T {{
          %trips = exg.call @count(%i) : (index) -> index
          %inner = exg.for %j = %c0 to %trips step %c1 carry (%b = %a) : !T {{
            %next = exg.call @mirror(%x, %b) : (!T, !T) -> !T
            exg.yield %next : !T
          }}
          exg.yield %inner : !T
        }}
        exg.return %s, %r#1 : !T, !L
      }}"""
    x, big = a, b = draw.any((SMALL,), "i32"), draw.any((LARGE,), "i32")
    for _ in range(2):
        b = b * b
        a = mirror(a, b[3 : 3 + SMALL])
    gpu.check(sized(program, SMALL), [x, big], [mirror(x, mirror(x, a)), b], "--repeat=3", "--poison")


@pytest.mark.parametrize("scalar", ["i8", "i48", "f16", "bf16", "f64"])
def test_scalars_pass_between_device_and_host(gpu, scalar):
    there, back, add = "arith.sitofp", "arith.fptosi", "arith.addf"
    if scalar.startswith("i"):
        there, back, add = "arith.trunci", "arith.extsi", "arith.addi"
    body = f"""{CONSTANTS}
      %c3 = arith.constant 3 : index
      %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %x) -> !x {{
        %element = tensor.extract %t[%i] : !x
        %narrow = {there} %element : i64 to {scalar}
        %twice = {add} %narrow, %narrow : {scalar}
        %splat = tensor.splat %twice : tensor<{LARGE}x{scalar}>
        %wide = {back} %splat : tensor<{LARGE}x{scalar}> to !x
        %next = arith.addi %t, %wide : !x
        scf.yield %next : !x
      }}"""
    x = r = np.arange(LARGE) - 2
    for i in range(3):
        r = r + 2 * r[i]
    gpu.check_body(body, {"x": x}, {"r": r})


# A merged loop checks the keys. Then a host loop counts up by their product, so after a key of 0 it would never end.
CHECKS = f"""
  exg.graph @main(%keys: tensor<3xi32>, %x: !T) -> !T {{{CONSTANTS}
    %c3 = arith.constant 3 : index
    %zero = arith.constant 0 : i32
    %end = arith.constant 20 : i32
    %unlucky = arith.constant 13 : i32
    %ones = arith.constant dense<1> : tensor<1xi32>
    %step = exg.for %i = %c0 to %c3 step %c1 carry (%t = %ones) : tensor<1xi32> {{
      %key = tensor.extract %keys[%i] : tensor<3xi32>
      %nonzero = arith.cmpi ne, %key, %zero : i32
      exg.require %nonzero, "a key is zero"
      %positive = arith.cmpi sgt, %key, %zero : i32
      exg.require %positive, "a key is negative"
      %factor = tensor.from_elements %key : tensor<1xi32>
      %next = arith.muli %t, %factor : tensor<1xi32>
      exg.yield %next : tensor<1xi32>
    }}
    %r = exg.while (%t = %x) : !T {{
      %first = tensor.extract %t[%c0] : !T
      %lucky = arith.cmpi ne, %first, %unlucky : i32
      exg.require %lucky, "the count is unlucky"
      %more = arith.cmpi slt, %first, %end : i32
      exg.condition(%more) %t : !T
    }} do (%t) {{
      %next = exg.elementwise add %t, %step : !T, tensor<1xi32> -> !T
      exg.yield %next : !T
    }}
    exg.return %r : !T
  }}"""


def test_checks_that_hold(gpu):
    x = np.arange(2 * LARGE, dtype=np.int32)
    gpu.check(sized(CHECKS, x.size), [np.int32([1, 2, 3]), x], [x + 24], "--repeat=3")
    assert "@exgDeviceRead" in to_nvvm(sized(CHECKS, x.size))


@pytest.mark.parametrize(
    ("keys", "start", "message"),
    [([1, 0, -1], 13, "is zero"), ([1, -1, 0], 0, "is negative"), ([1, 2, 3], 1, "is unlucky")],
    ids=["zero", "negative", "unlucky"],
)
def test_the_first_failure_wins(gpu, keys, start, message):
    x = np.full(2 * LARGE, start, np.int32)
    outcome = gpu.run(sized(CHECKS, x.size), [np.int32(keys), x])
    outcome.expect_unpredictable(message, "model.mlir:")
    assert sum(outcome.stderr.count(other) for other in ("is zero", "is negative", "is unlucky")) == 1


def test_a_failure_on_the_device_precedes_a_later_one_on_the_host(gpu):
    """The host reaches its own check before it has heard from the device."""
    program = f"""
      exg.graph @main(%ok: tensor<i1>, %x: !T) -> !T {{{CONSTANTS}
        %c3 = arith.constant 3 : index
        %flag = tensor.extract %ok[] : tensor<i1>
        exg.require %flag, "on the device"
        %r = exg.for %i = %c0 to %c3 step %c1 carry (%t = %x) : !T {{
          %next = arith.muli %t, %t : !T
          %early = arith.cmpi ult, %i, %c1 : index
          exg.require %early, "on the host"
          exg.yield %next : !T
        }}
        exg.return %r : !T
      }}"""
    x = np.zeros(LARGE, np.int32)
    gpu.run(sized(program, LARGE), [np.False_, x]).expect_unpredictable("on the device")
    gpu.run(sized(program, LARGE), [np.True_, x]).expect_unpredictable("on the host")


def test_index_out_of_range_among_many_blocks(gpu, draw):
    x, keys = draw.any((100,)), draw.between(0, 99, (LARGE,), "i32")
    program, _ = wrap_body("%r = exg.gather %x[%k] axis 0 : !x, !k -> !r", {"x": x, "k": keys}, {"r": x[keys]})
    gpu.check(program, [x, keys], [x[keys]])
    keys[-300] = 2**30
    gpu.run(program, [x, keys]).expect_unpredictable("model.mlir:")


@pytest.mark.parametrize("size", [SMALL, LARGE])
def test_variables_last_over_calls(gpu, draw, size):
    program = f"""{MIRROR}
      exg.variable @state = dense<5> : !T
      exg.graph @main(%x: !T) -> !T {{
        %old = exg.read @state : !T
        %new = exg.call @mirror(%x, %old) : (!T, !T) -> !T
        exg.write @state, %new : !T
        exg.return %old : !T
      }}"""
    x, state = draw.any((size,), "i32"), np.full(size, 5, np.int32)
    for _ in range(3):
        state = mirror(x, state)
    gpu.check(sized(program, size), [x], [state], "--repeat=4", "--poison")


def test_math_that_libdevice_lacks(gpu):
    n, x = np.int8([-128, -3, 0, 12]), np.float32([-1.5, -0.5, 0.75, 2.5])
    body = """
      %ones = math.ctpop %n : !n
      %leading = math.ctlz %n : !n
      %size = math.absi %n : !n
      %whole = math.trunc %x : !x"""
    results = {"ones": np.int8([1, 7, 0, 2]), "leading": np.int8([0, 0, 8, 4]), "size": abs(n), "whole": np.trunc(x)}
    gpu.check_body(body, {"n": n, "x": x}, results)


def test_empty_tensors(gpu):
    a, b = np.zeros((40, 0), np.float32), np.zeros((0, 40), np.float32)
    body = """
      %none = arith.addf %a, %a : !a
      %zeros = exg.matmul %a, %b : !a, !b -> !zeros
      %nothing = exg.matmul %b, %zeros : !b, !zeros -> !b
      %ones = exg.reduce product %a axes [1] : !a -> !ones
      %no_sums = exg.reduce sum %a axes [0] : !a -> !no_sums"""
    results = {"none": a, "zeros": a @ b, "nothing": b, "ones": a.prod(1), "no_sums": a.sum(0)}
    gpu.check_body(body, {"a": a, "b": b}, results, "--repeat=3", "--poison")


def test_no_kernel(gpu):
    gpu.check("exg.graph @main() {\n  exg.return\n}", [], [], "--repeat=3")


MANY = 600  # More buffers than the parameters of a kernel can hold.


def many_inputs():
    return {f"x{k}": np.full(3, k, np.int32) for k in range(MANY)}


def test_long_sum_is_split_to_fit_the_parameters(tmp_path):
    gpu = Runner(tmp_path, "gpu-sim")
    lines = [f"%s{k} = arith.addi %{'s' if k > 1 else 'x'}{k - 1}, %x{k} : !x0" for k in range(1, MANY)]
    gpu.check_body("\n".join(lines), many_inputs(), {f"s{MANY - 1}": np.full(3, sum(range(MANY)), np.int32)})


def test_one_op_with_too_many_operands(tmp_path):
    gpu, operands = Runner(tmp_path, "gpu-sim"), many_inputs()
    lines = [f"%s{k} = arith.addi %{'s' if k > 1 else 'a'}{k - 1}, %a{k} : i32" for k in range(1, MANY)]
    body = f"""
      %r = linalg.map ins({", ".join(f"%{name}" for name in operands)} : {", ".join(["!r"] * MANY)}) outs(%x0 : !r)
          ({", ".join(f"%a{k}: i32" for k in range(MANY + 1))}) {{
        {" ".join(lines)}
        linalg.yield %s{MANY - 1} : i32
      }}"""
    gpu.run(*wrap_body(body, operands, {"r": operands["x0"]})).expect_error("model.mlir:", "takes at most", "operands")


def test_external_subgraph(gpu):
    program = """
      exg.graph private @elsewhere(tensor<4xf32>) -> tensor<4xf32>
      exg.graph @main(%x: tensor<4xf32>) -> tensor<4xf32> {
        %r = exg.call @elsewhere(%x) : (tensor<4xf32>) -> tensor<4xf32>
        exg.return %r : tensor<4xf32>
      }"""
    gpu.run(program, [np.zeros(4, np.float32)]).expect_error("elsewhere", "no body")


X = np.float32([1, 2, 3])
DOUBLE, _ = wrap_body("%r = arith.addf %x, %x : !x", {"x": X}, {"r": X})
EXP, _ = wrap_body("%r = math.exp %x : !x", {"x": X}, {"r": X})


def test_no_driver(tmp_path):
    outcome = Runner(tmp_path, "cuda").run(DOUBLE, [X], env={"EXG_CUDA_DRIVER": str(tmp_path / "missing.so")})
    outcome.expect_error("cannot load the CUDA driver", "missing.so", "install the NVIDIA driver")


def test_only_math_functions_need_a_toolkit(tmp_path):
    runner, env = Runner(tmp_path, "gpu-sim"), {"CUDA_ROOT": str(tmp_path / "missing")}
    runner.run(EXP, [X], env=env).expect_error("needs libdevice", "exp", "CUDA_ROOT")
    runner.run(DOUBLE, [X], env=env).expect_values([2 * X])


def test_check_on_the_device_ends_an_endless_loop_of_the_host(tmp_path):
    program = """
    exg.graph @main(%x: tensor<4xi32>) -> tensor<4xi32> {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %never = arith.constant 0x7000000000000000 : index
      %limit = arith.constant 100 : i32
      %r = exg.for %i = %c0 to %never step %c1 carry (%a = %x) : tensor<4xi32> {
        %twice = arith.addi %a, %a : tensor<4xi32>
        %second = tensor.extract %twice[%c1] : tensor<4xi32>
        %small = arith.cmpi slt, %second, %limit : i32
        exg.require %small, "too large"
        exg.yield %twice : tensor<4xi32>
      }
      exg.return %r : tensor<4xi32>
    }"""
    outcome = Runner(tmp_path, "gpu-sim").run(program, [np.arange(4, dtype=np.int32)], "--separate-launches")
    outcome.expect_unpredictable("too large")


@pytest.mark.parametrize("failing", [0, 1])
def test_equal_checks_report_their_own_places(tmp_path, failing):
    checks = "".join(
        f"""
      %flag{k} = tensor.extract %flags{k}[] : tensor<i1>
      exg.require %flag{k}, "unset" loc("check {k}")
      %x{k + 1} = arith.addi %x{k}, %x{k} : !T
      %y{k + 1} = exg.after %x{k + 1}, [%flag{k} : i1] : !T
      exg.write @v, %y{k + 1} : !T"""
        for k in range(2)
    )
    program = f"""!T = tensor<{LARGE}xi32>
    exg.variable @v = dense<0> : !T
    exg.graph @main(%x0: !T, %flags0: tensor<i1>, %flags1: tensor<i1>) {{ {checks}
      exg.return
    }}"""
    inputs = [np.ones(LARGE, np.int32), np.array(failing != 0), np.array(failing != 1)]
    Runner(tmp_path, "gpu-sim").run(program, inputs).expect_unpredictable(f"check {failing}: unset")


def test_doubling_calls_are_not_inlined_into_a_kernel():
    graphs = [
        f"""exg.graph private @g{k}(%x: i32) -> i32 attributes {{no_inline}} {{
          %y = exg.call @g{k + 1}(%x) : (i32) -> i32
          %z = exg.call @g{k + 1}(%y) : (i32) -> i32
          exg.return %z : i32
        }}"""
        for k in range(40)
    ]
    program = f"""{"".join(graphs)}
    exg.graph private @g40(%x: i32) -> i32 attributes {{no_inline}} {{
      %y = arith.muli %x, %x : i32
      exg.return %y : i32
    }}
    exg.graph @main(%x: i32) -> i32 {{
      %y = exg.call @g0(%x) : (i32) -> i32
      exg.return %y : i32
    }}"""
    assert "@exg_graph_g0" in to_nvvm(program)


def test_unrolling_gives_no_thread_a_barrier_of_its_own(gpu, draw):
    x = draw.any((4, 4), "i32")
    body = f"""{CONSTANTS}
      %c3 = arith.constant 3 : index
      %r = exg.for %i = %c0 to %c3 step %c1 carry (%outer = %x) : !x {{
        %trips, %last = exg.while (%j = %c0, %inner = %x) : index, !x {{
          %more = arith.cmpi slt, %j, %i : index
          exg.condition(%more) %j, %outer : index, !x
        }} do (%k, %unused) {{
          %next = arith.addi %k, %c1 : index
          exg.yield %next, %outer : index, !x
        }}
        exg.yield %last : !x
      }}"""
    gpu.check_body(body, {"x": x}, {"r": x}, "--poison")
