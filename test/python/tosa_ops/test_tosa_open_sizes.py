"""TOSA and linalg with `?`: one compile gives what a compile for each size gives."""

import exg
import numpy as np
import pytest

PROGRAM = """func.func @main(%x: tensor<?x?x?x4xf32>) -> {result} {{
  %zero = "tosa.const"() <{{values = dense<0.0> : tensor<1xf32>}}> : () -> tensor<1xf32>
  %bias = "tosa.const"() <{{values = dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>}}> : () -> tensor<4xf32>
  {body}
  return %y : {result}
}}"""
X = "tensor<?x?x?x4xf32>"
ZEROS = "tensor<1xf32>, tensor<1xf32>"
WINDOW = "pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>"
CONVOLUTION = f"{{{WINDOW}, dilation = array<i64: 1, 1>, acc_type = f32}}"


def shape(name, *sizes):
    type = f"!tosa.shape<{len(sizes)}>"
    return f"%{name} = tosa.const_shape {{values = dense<{list(sizes)}> : tensor<{len(sizes)}xindex>}} : () -> {type}\n"


def weights(dims):
    return f'%w = "tosa.const"() <{{values = dense<0.5> : tensor<{dims}xf32>}}> : () -> tensor<{dims}xf32>\n'


CASES = {
    "unary": (f"%y = tosa.tanh %x : ({X}) -> {X}", X),
    "broadcast": (
        f"""%s = tosa.reduce_sum %x {{axis = 1 : i32}} : ({X}) -> tensor<?x1x?x4xf32>
        %y = tosa.sub %x, %s : ({X}, tensor<?x1x?x4xf32>) -> {X}""",
        X,
    ),
    "argmax": (f"%y = tosa.argmax %x {{axis = 2 : i32}} : ({X}) -> tensor<?x?x4xi32>", "tensor<?x?x4xi32>"),
    "concat": (f"%y = tosa.concat %x, %x {{axis = 1 : i32}} : ({X}, {X}) -> {X}", X),
    "reverse": (f"%y = tosa.reverse %x {{axis = 2 : i32}} : ({X}) -> {X}", X),
    "transpose": (f"%y = tosa.transpose %x {{perms = array<i32: 2, 0, 1, 3>}} : ({X}) -> {X}", X),
    "reshape": (
        shape("s", -1, 2) + f"%y = tosa.reshape %x, %s : ({X}, !tosa.shape<2>) -> tensor<?x2xf32>",
        "tensor<?x2xf32>",
    ),
    "pad": (
        shape("s", 0, 0, 1, 2, 3, 0, 0, 0)
        + f"%y = tosa.pad %x, %s, %zero : ({X}, !tosa.shape<8>, tensor<1xf32>) -> {X}",
        X,
    ),
    "tile": (shape("s", 1, 2, 3, 1) + f"%y = tosa.tile %x, %s : ({X}, !tosa.shape<4>) -> {X}", X),
    "slice": (
        shape("a", 0, 1, 0, 0)
        + shape("b", -1, -1, 1, 4)
        + f"%y = tosa.slice %x, %a, %b : ({X}, !tosa.shape<4>, !tosa.shape<4>) -> tensor<?x?x1x4xf32>",
        "tensor<?x?x1x4xf32>",
    ),
    "matmul": (
        f"""%t = tosa.reduce_max %x {{axis = 1 : i32}} : ({X}) -> tensor<?x1x?x4xf32>
        %a = tensor.collapse_shape %t [[0, 1], [2], [3]] : tensor<?x1x?x4xf32> into tensor<?x?x4xf32>
        %b = tosa.transpose %a {{perms = array<i32: 0, 2, 1>}} : (tensor<?x?x4xf32>) -> tensor<?x4x?xf32>
        %y = tosa.matmul %a, %b, %zero, %zero : (tensor<?x?x4xf32>, tensor<?x4x?xf32>, {ZEROS}) -> tensor<?x?x?xf32>""",
        "tensor<?x?x?xf32>",
    ),
    "conv2d": (
        weights("4x3x3x4")
        + f"%y = tosa.conv2d %x, %w, %bias, %zero, %zero {CONVOLUTION}"
        + f" : ({X}, tensor<4x3x3x4xf32>, tensor<4xf32>, {ZEROS}) -> {X}",
        X,
    ),
    "depthwise_conv2d": (
        weights("3x3x4x1")
        + f"%y = tosa.depthwise_conv2d %x, %w, %bias, %zero, %zero {CONVOLUTION}"
        + f" : ({X}, tensor<3x3x4x1xf32>, tensor<4xf32>, {ZEROS}) -> {X}",
        X,
    ),
    "max_pool2d": (f"%y = tosa.max_pool2d %x {{kernel = array<i64: 3, 3>, {WINDOW}}} : ({X}) -> {X}", X),
    "avg_pool2d": (
        f"%y = tosa.avg_pool2d %x, %zero, %zero {{kernel = array<i64: 3, 3>, {WINDOW}, acc_type = f32}}"
        f" : ({X}, {ZEROS}) -> {X}",
        X,
    ),
    "resize": (
        shape("s", 2, 1, 2, 1)
        + shape("o", 0, 0)
        + "%y = tosa.resize %x, %s, %o, %o {mode = BILINEAR}"
        + f" : ({X}, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> {X}",
        X,
    ),
    "resize to the nearest": (
        shape("s", 4, 2, 6, 2)
        + shape("o", -1, -2)
        + shape("b", 1, 2)
        + "%y = tosa.resize %x, %s, %o, %b {mode = NEAREST_NEIGHBOR}"
        + f" : ({X}, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> {X}",
        X,
    ),
    "linalg.softmax": (f"%y = linalg.softmax dimension(1) ins(%x : {X}) outs(%x : {X}) -> {X}", X),
}


@pytest.mark.parametrize("name", CASES)
def test_open_as_fixed(draw, name):
    body, result = CASES[name]
    text = PROGRAM.format(body=body, result=result)
    program = exg.compile(text, threads=2, poison=True)
    for sizes in [(1, 2, 1, 4), (3, 7, 19, 4)]:
        x = draw.whole(sizes)
        np.testing.assert_allclose(
            program(x)[0], exg.compile(text, "interp", shapes=[sizes])(x)[0], 1e-5, 1e-5, strict=True
        )


def test_what_cannot_stay_open_names_the_remedy():
    text = """func.func @main(%x: tensor<1x?x8xf32>) -> tensor<1x?x5xf32> {
      %re, %im = tosa.rfft2d %x : (tensor<1x?x8xf32>) -> (tensor<1x?x5xf32>, tensor<1x?x5xf32>)
      return %re : tensor<1x?x5xf32>
    }"""
    with pytest.raises(exg.CompileError, match=r"cannot have these dimensions open; fix them with .*shapes"):
        exg.compile(text)
