"""A small int8 keyword spotter in TOSA, which keeps the last rows of its input in a shift register."""

import numpy as np
from support.mlir import dense, shaped

# No size is a multiple of a vector, so loops have tails; and frames do not divide the history, so one wraps around.
FRAME, HISTORY = (1, 5, 7, 3), (1, 43, 7, 3)
FEATURES, CLASSES = (1, 22, 7, 27), 13


class Writer:
    """Each method adds ops to `lines`, and gives the name of their result."""

    def __init__(self):
        self.lines, self.types, self.rng = [], {}, np.random.default_rng(0)

    def define(self, text, spelled):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"  {name} = {text}")
        self.types[name] = spelled
        return name

    def constant(self, values, dtype=np.int8):
        text = dense(np.atleast_1d(values).astype(dtype))
        return self.define(f"arith.constant {text}", text.rpartition(" : ")[2])

    def shape(self, sizes):
        spelled = f"!tosa.shape<{len(sizes)}>"
        values = f"dense<{list(sizes)}> : tensor<{len(sizes)}xindex>"
        return self.define(f"tosa.const_shape {{values = {values}}} : () -> {spelled}", spelled)

    def op(self, name, operands, shape, element, attributes=""):
        types, result = ", ".join(self.types[x] for x in operands), shaped(shape, element)
        return self.define(f"tosa.{name} {', '.join(operands)} {{{attributes}}} : ({types}) -> {result}", result)

    def rescale(self, x, shape, element, scales, zero_points):
        fractions, exponents = np.frexp(np.atleast_1d(scales))
        zeros = map(self.constant, zero_points, (np.int32, np.int8) if element == "i8" else (np.int8, np.int32))
        operands = [x, self.constant(fractions * 2**31, np.int32), self.constant(31 - exponents), *zeros]
        attributes = f"per_channel = {str(len(fractions) > 1).lower()}, scale32 = true, rounding_mode = DOUBLE_ROUND"
        return self.op(
            "rescale", operands, shape, element, f"{attributes}, input_unsigned = false, output_unsigned = false"
        )

    def layer(self, name, x, filters, shape, *, gain, pad=0, stride=1):
        """A convolution with a bias. A `gain` of 1 keeps the spread of the values."""
        weights, channels = self.rng.integers(-127, 128, filters), shape[-1]
        bias = self.constant(self.rng.integers(-2000, 2000, channels), np.int32)
        operands = [x, self.constant(weights), bias, self.constant(-5), self.constant(0)]
        attributes = f"acc_type = i32, pad = array<i64: {pad}, {pad}, {pad}, {pad}>, stride = array<i64: {stride}, 1>"
        sums = self.op(name, operands, shape, "i32", f"{attributes}, dilation = array<i64: 1, 1>")
        scale = gain / (weights.std() * (weights.size / channels) ** 0.5)
        return self.rescale(sums, shape, "i8", scale * self.rng.uniform(0.7, 1.4, channels), (0, -5))

    def relu(self, x, shape):
        return self.op("clamp", [x], shape, "i8", "min_val = -5 : i8, max_val = 127 : i8")


def spotter():
    w, frame, history = Writer(), shaped(FRAME, "i8"), shaped(HISTORY, "i8")
    w.types["%frame"] = frame
    channels, kept = FEATURES[-1], (1, HISTORY[1] - FRAME[1], *HISTORY[2:])
    old = w.define(f"tosa.variable_read @history : {history}", history)
    rest = w.op("slice", [old, w.shape((0, FRAME[1], 0, 0)), w.shape(kept)], kept, "i8")
    new = w.op("concat", [rest, "%frame"], HISTORY, "i8", "axis = 1 : i32")
    w.lines.append(f"  tosa.variable_write @history, {new} : {history}")

    stem = w.relu(w.layer("conv2d", new, (channels, 3, 3, FRAME[-1]), FEATURES, gain=0.7, pad=1, stride=2), FEATURES)
    x = w.relu(w.layer("depthwise_conv2d", stem, (3, 3, channels, 1), FEATURES, gain=1.2, pad=1), FEATURES)
    x = w.layer("conv2d", x, (channels, 1, 1, channels), FEATURES, gain=1.2)
    terms = [w.rescale(term, FEATURES, "i32", scale, (-5, 0)) for term, scale in [(stem, 300.0), (x, 512.0)]]
    x = w.rescale(w.op("add", terms, FEATURES, "i32"), FEATURES, "i8", 1 / 600, (0, -5))

    window = f"kernel = array<i64: {FEATURES[1]}, {FEATURES[2]}>, stride = array<i64: 1, 1>"
    window += ", pad = array<i64: 0, 0, 0, 0>"
    x = w.op("avg_pool2d", [x, w.constant(-5), w.constant(-5)], (1, 1, 1, channels), "i8", f"acc_type = i32, {window}")
    scores = w.layer("conv2d", x, (CLASSES, 1, 1, channels), (1, 1, 1, CLASSES), gain=2)
    return "\n".join(
        [
            f"tosa.variable @history = {dense(w.rng.integers(-128, 128, HISTORY, np.int8))}",
            f"func.func @main(%frame: {frame}) -> {w.types[scores]} {{",
            *w.lines,
            f"  return {scores} : {w.types[scores]}",
            "}\n",
        ]
    )
