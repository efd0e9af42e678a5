"""Matrix products and convolutions as linalg ops. The destination always holds values that must be added to."""

import itertools

import numpy as np
import pytest
from support.mlir import Constant, affine_maps, constant_if
from support.reference import conv, depthwise_conv, widen

FLAGS = ["--threads=1", "--threads=2", "--threads=3", "--scratch-budget=0"]


def check_product(exg, draw, op, a, b, product, *flags, result="f32", constant=False):
    c = draw.whole(product.shape, result)
    body = f"%r = linalg.{op} ins(%a, %b : !a, !b) outs(%c : !c) -> !r"
    exg.check_body(body, {"a": a, "b": constant_if(constant, b), "c": c}, {"r": (product + c).astype(c.dtype)}, *flags)


@pytest.mark.parametrize(("m", "k", "n"), list(itertools.product([1, 7, 100], [1, 17, 333], [1, 17, 100])))
@pytest.mark.parametrize("constant", [False, True], ids=["input", "constant"])
def test_matmul(exg, draw, m, k, n, constant):
    a, b = draw.whole((m, k)), draw.whole((k, n))
    check_product(exg, draw, "matmul", a, b, a @ b, f"--threads={1 + (m + k + n) // 2 % 3}", constant=constant)


@pytest.mark.parametrize("flag", FLAGS)
@pytest.mark.parametrize(
    ("m", "k", "n", "constant"),
    [
        (333, 100, 333, False),
        (96, 256, 128, True),
        (1, 1001, 1003, True),
        (1, 1001, 1003, False),
        (1003, 1001, 1, False),
        (17, 5001, 17, False),
        (5, 700, 333, True),
        (2001, 7, 100, True),
    ],
)
def test_matmul_large_enough_for_threads(exg, draw, m, k, n, constant, flag):
    a, b = draw.whole((m, k)), draw.whole((k, n))
    check_product(exg, draw, "matmul", a, b, a @ b, flag, constant=constant)


def test_matmul_keeps_full_precision(exg, draw):
    a, b = draw.any((17, 333)), draw.any((333, 100))
    body = """
      %zero = arith.constant dense<0.0> : !r
      %r = linalg.matmul ins(%a, %b : !a, !b) outs(%zero : !r) -> !r"""
    exg.check_body(body, {"a": a, "b": Constant(b)}, {"r": (widen(a) @ b).astype(np.float32)}, atol=2e-4)


@pytest.mark.parametrize("constant", [False, True], ids=["input", "constant"])
@pytest.mark.parametrize(
    ("element", "result"),
    [("f64", "f64"), ("f16", "f32"), ("f32", "f64"), ("i8", "i32"), ("i16", "i64"), ("i32", "i32"), ("i64", "i64")],
)
def test_matmul_types(exg, draw, element, result, constant):
    a, b = (draw.whole(s, element, 100) if element[0] == "f" else draw.any(s, element) for s in [(7, 33), (33, 17)])
    check_product(exg, draw, "matmul", a, b, widen(a) @ widen(b), result=result, constant=constant)


def test_matmul_with_unsigned_casts(exg, draw):
    a, b = draw.any((7, 33), "i8"), draw.any((33, 17), "i8")
    product = widen(a.view(np.uint8)) @ b.view(np.uint8)
    check_product(exg, draw, "matmul {cast = #linalg.type_fn<cast_unsigned>}", a, b, product, result="i32")


EXTENTS = {"b": 3, "m": 7, "n": 33, "k": 17, "l": 5, "p": 4, "q": 8, "r": 2}


@pytest.mark.parametrize("constant", [False, True], ids=["input", "constant"])
@pytest.mark.parametrize(
    ("op", "loops", "equation"),
    [
        ("matmul", "mnk", "km,kn->mn"),
        ("matmul", "mnk", "mk,nk->mn"),
        ("matmul", "mnk", "km,nk->mn"),
        ("batch_matmul", None, "bmk,bkn->bmn"),
        ("batch_matmul", "bmnk", "bkm,bnk->bmn"),
        ("batch_matmul", "bmnk", "bmk,kn->bmn"),
        ("batch_matmul", "bmnk", "mk,bkn->bmn"),
        ("batch_reduce_matmul", None, "bmk,bkn->mn"),
        ("matvec", None, "mk,k->m"),
        ("vecmat", None, "k,kn->n"),
        ("batch_matvec", None, "bmk,bk->bm"),
        ("batch_vecmat", None, "bk,bkn->bn"),
        ("dot", None, "k,k->"),
        ("mmt4d", None, "mkpr,lkqr->mlpq"),
        ("contract", "mnk", "mk,kn->nm"),
        ("contract", "bmnkl", "mbkl,lnbk->mnb"),
        ("contract", "mlnpk", "mlk,knp->mnlp"),
    ],
)
def test_contraction(exg, draw, op, loops, equation, constant):
    left, right, result = equation.replace("->", ",").split(",")
    a, b = (draw.whole([EXTENTS[letter] for letter in operand]) for operand in (left, right))
    if loops:
        op += " " + affine_maps(f"{', '.join(loops)}: {' | '.join(map(', '.join, (left, right, result)))}")
    check_product(exg, draw, op, a, b, np.einsum(equation, a, b), constant=constant)


@pytest.mark.parametrize("flag", FLAGS)
def test_batch_matmul_large_enough_for_threads(exg, draw, flag):
    a, b = draw.whole((7, 50, 65)), draw.whole((7, 65, 47))
    check_product(exg, draw, "batch_matmul", a, b, a @ b, flag)


def test_matmul_whose_operands_are_all_one_value(exg, draw):
    x = draw.whole((100, 100))
    body = """
      %t = arith.negf %x : !x
      %r = linalg.matmul ins(%t, %t : !x, !x) outs(%t : !x) -> !x"""
    exg.check_body(body, {"x": x}, {"r": x @ x - x})


@pytest.mark.parametrize("flag", FLAGS)
def test_matmuls_between_producers_and_consumers(exg, draw, flag):
    x, w1, bias, w2 = draw.whole((101, 131)), draw.whole((100, 260)), draw.whole((130,)), draw.whole((130, 7))
    body = """
      %window = tensor.extract_slice %x[1, 17] [100, 100] [1, 1] : !x to tensor<100x100xf32>
      %negated = arith.negf %window : tensor<100x100xf32>
      %odd = tensor.extract_slice %w1[0, 1] [100, 130] [1, 2] : !w1 to !product
      %empty = tensor.empty() : !product
      %start = linalg.broadcast ins(%bias : !bias) outs(%empty : !product) dimensions = [0]
      %product = linalg.matmul ins(%negated, %odd : tensor<100x100xf32>, !product) outs(%start : !product) -> !product
      %relu = arith.maximumf %product, %start : !product
      %ones = arith.constant dense<1.0> : !r
      %r = linalg.matmul ins(%relu, %w2 : !product, !w2) outs(%ones : !r) -> !r"""
    product = bias - x[1:, 17:117] @ w1[:, 1::2]
    results = {"product": product, "r": np.maximum(product, bias) @ w2 + 1}
    exg.check_body(body, {"x": x, "w1": w1, "bias": bias, "w2": Constant(w2)}, results, flag)


def window(stride, dilation):
    kind = f"tensor<{len(stride)}xi64>"
    return f"{{strides = dense<{list(stride)}> : {kind}, dilations = dense<{list(dilation)}> : {kind}}}"


def relayout(array, source, target):
    return np.einsum(f"{source}->{target}", array)


# op: layouts of the input, the weight and the result
CONVOLUTIONS = {
    "conv_1d_nwc_wcf": ("nwc", "wcf", "nwf"),
    "conv_1d_ncw_fcw": ("ncw", "fcw", "nfw"),
    "conv_2d_nhwc_hwcf": ("nhwc", "hwcf", "nhwf"),
    "conv_2d_nhwc_fhwc": ("nhwc", "fhwc", "nhwf"),
    "conv_2d_nchw_fchw": ("nchw", "fchw", "nfhw"),
    "conv_3d_ndhwc_dhwcf": ("ndhwc", "dhwcf", "ndhwf"),
    "conv_3d_ncdhw_fcdhw": ("ncdhw", "fcdhw", "nfdhw"),
}


def check_convolution(exg, draw, op, shapes, stride, dilation, *flags, constant):
    """The shapes are channels last, whatever the op's layout."""
    x, weight = map(draw.whole, shapes)
    spatial = "dhw"[-len(stride) :]
    plain = f"n{spatial}c", f"f{spatial}c", f"n{spatial}f"
    arrays = map(relayout, (x, weight, conv(x, weight, stride, dilation)), plain, CONVOLUTIONS[op])
    check_product(exg, draw, f"{op} {window(stride, dilation)}", *arrays, *flags, constant=constant)


@pytest.mark.parametrize("constant", [False, True], ids=["input", "constant"])
@pytest.mark.parametrize(("stride", "dilation"), [((1, 1, 1), (1, 1, 1)), ((2, 3, 2), (1, 1, 3))])
@pytest.mark.parametrize("op", CONVOLUTIONS)
def test_convolution(exg, draw, op, stride, dilation, constant):
    """The strided windows leave the input's last elements unread."""
    rank = len(CONVOLUTIONS[op][0]) - 2
    shapes = (2, *(5, 7, 18)[-rank:], 3), (17, *(2, 2, 3)[-rank:], 3)
    check_convolution(exg, draw, op, shapes, stride[-rank:], dilation[-rank:], constant=constant)


@pytest.mark.parametrize("flag", FLAGS)
@pytest.mark.parametrize("op", ["conv_2d_nchw_fchw", "conv_2d_nhwc_hwcf"])
@pytest.mark.parametrize(
    ("x", "weight", "stride", "constant"),
    [
        ((1, 30, 19, 17), (33, 3, 3, 17), 1, False),
        ((1, 62, 62, 3), (64, 7, 7, 3), 2, True),
        ((2, 14, 14, 100), (130, 1, 1, 100), 2, True),
    ],
)
def test_convolution_large_enough_for_threads(exg, draw, x, weight, stride, constant, op, flag):
    check_convolution(exg, draw, op, (x, weight), (stride, stride), (1, 1), flag, constant=constant)


def test_plain_conv_2d(exg, draw):
    x, weight = draw.whole((17, 33)), draw.whole((3, 5))
    product = conv(x[None, ..., None], weight[None, ..., None], (1, 1))[0, ..., 0]
    check_product(exg, draw, "conv_2d", x, weight, product)


@pytest.mark.parametrize(("stride", "dilation"), [((1, 1), (1, 1)), ((2, 1), (1, 2))])
@pytest.mark.parametrize(
    ("op", "layouts", "multiplier"),
    [
        ("depthwise_conv_2d_nhwc_hwc", ("nhwc", "hwc", "nhwc"), 1),
        ("depthwise_conv_2d_nchw_chw", ("nchw", "chw", "nchw"), 1),
        ("depthwise_conv_2d_nhwc_hwcm", ("nhwc", "hwcm", "nhwcm"), 3),
    ],
)
def test_depthwise_convolution(exg, draw, op, layouts, multiplier, stride, dilation):
    x, weight = draw.whole((2, 7, 19, 17)), draw.whole((3, 3, 17, multiplier))
    arrays = map(relayout, (x, weight, depthwise_conv(x, weight, stride, dilation)), ("nhwc", "hwcm", "nhwcm"), layouts)
    check_product(exg, draw, f"{op} {window(stride, dilation)}", *arrays)


@pytest.mark.parametrize("constant", [False, True], ids=["input", "constant"])
@pytest.mark.parametrize(
    ("op", "layouts"),
    [
        ("conv_2d_ngchw_fgchw", ("ngchw", "fgchw", "ngfhw")),
        ("conv_2d_ngchw_gfchw", ("ngchw", "gfchw", "ngfhw")),
        ("conv_2d_nhwgc_gfhwc", ("nhwgc", "gfhwc", "nhwgf")),
    ],
)
def test_grouped_convolution(exg, draw, op, layouts, constant):
    x, weight = draw.whole((3, 2, 9, 17, 5)), draw.whole((3, 7, 3, 3, 5))
    product = np.stack([conv(*group, (2, 1)) for group in zip(x, weight, strict=True)])
    arrays = map(relayout, (x, weight, product), ("gnhwc", "gfhwc", "gnhwf"), layouts)
    check_product(exg, draw, f"{op} {window((2, 1), (1, 1))}", *arrays, constant=constant)


@pytest.mark.parametrize("fill", [0.0, 2.0])
def test_residual_block_in_nchw(exg, draw, fill):
    """Pads, convolutions and a skip connection, as exporters from PyTorch write them."""
    x, w1, w2 = draw.whole((1, 9, 11, 17)), draw.whole((17, 3, 3, 17)), draw.whole((17, 3, 3, 17))
    layer = """
      %padded{n} = tensor.pad {x} low[0, 0, 1, 1] high[0, 0, 1, 1] {{
      ^bb0(%i: index, %j: index, %k: index, %l: index):
        tensor.yield %fill : f32
      }} : !x to tensor<1x17x11x13xf32>
      %conv{n} = linalg.conv_2d_nchw_fchw ins(%padded{n}, %w{n} : tensor<1x17x11x13xf32>, !w{n}) outs(%zero : !x) -> !x
      %relu{n} = arith.maximumf %conv{n}, %zero : !x"""
    body = f"""
      %fill = arith.constant {fill} : f32
      %zero = arith.constant dense<0.0> : !x
      {layer.format(n=1, x="%x")}
      {layer.format(n=2, x="%relu1")}
      %r = arith.addf %relu2, %x : !x"""
    y = x
    for weight in (w1, w2):
        y = np.maximum(conv(np.pad(y, [(0, 0), (1, 1), (1, 1), (0, 0)], constant_values=fill), weight, (1, 1)), 0)
    x, w1, w2, r = (relayout(array, "nhwc", "nchw").astype(np.float32) for array in (x, w1, w2, x + y))
    exg.check_body(body, {"x": x, "w1": Constant(w1), "w2": Constant(w2)}, {"r": r})
