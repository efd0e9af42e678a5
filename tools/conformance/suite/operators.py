"""Has Arm's generator make the cases of single operators.

For each combination of the `varied` parameters it draws `draws` cases. To these it adds its own cases of special
values: NaN, infinities, zeros, subnormals, extreme integers, and every value of a 16-bit float.
"""

import json
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path

from suite.arm import ArmTools

EXTENSIONS = ["bf16", "controlflow", "doubleround", "dynamic", "fft", "inexactround", "int16", "int4", "variable"]
INTEGERS = "bool int4 int8 int16 int32 int48"
FLOATS = "fp16 bf16 fp32"


@dataclass(frozen=True)
class Recipe:
    operators: str
    flags: str = "--tensor-dim-range 1,20 --target-rank 0 1 3"
    varied: str = "rank type"
    types: str = f"{INTEGERS} {FLOATS}"
    draws: int = 1
    values: str = "-max,max"


HIGH_RANK = "--no-special-tests --tensor-dim-range 1,5 --target-rank 6"
ELEMENTWISE = """abs add bitwise_and bitwise_not bitwise_or bitwise_xor ceil clz const cos equal exp floor greater
    greater_equal identity intdiv log logical_and logical_left_shift logical_not logical_or logical_right_shift
    logical_xor negate pow reciprocal rsqrt select sin sub table"""
LAYOUT = "concat pad reshape reverse slice tile transpose"
REDUCTIONS = "argmax reduce_all reduce_any reduce_max reduce_min reduce_product"
AXES = "--tensor-dim-range 1,20 --target-rank 1 3"
# The rule for a sum is statistical, so the generator makes no floating-point case with under 1,000 results.
IMAGE = "--target-shape 2,14,15,6 --tensor-dim-range 3,9 --allow-pooling-and-conv-oversizes"
VOLUME = "--target-shape 2,6,7,8,3 --tensor-dim-range 3,6 --allow-pooling-and-conv-oversizes --conv-kernel 2,1,3"
KERNELS = f"{IMAGE} --conv-kernel 1,1 3,2"
ODD_IMAGES = "--no-special-tests --target-shape 1,1,5,1 1,5,3,33 --tensor-dim-range 1,19"
DEEP_IMAGE = "--no-special-tests --target-shape 1,17,13,19 --tensor-dim-range 5,20"
CONVOLUTIONS = "conv2d depthwise_conv2d transpose_conv2d"

RECIPES = [
    Recipe(ELEMENTWISE),
    Recipe(f"{ELEMENTWISE} arithmetic_right_shift clamp maximum minimum mul {REDUCTIONS}", HIGH_RANK),
    Recipe("cos exp log sin", "--no-special-tests --target-shape 5000", types=FLOATS, values="-10,10"),
    Recipe("erf sigmoid tanh", values="-16,16"),
    Recipe("erf sigmoid tanh", "--no-special-tests --target-shape 5000", values="-4,4"),
    Recipe("arithmetic_right_shift", varied="rank type round"),
    Recipe("mul", varied="rank type shift"),
    Recipe("clamp maximum minimum", types=INTEGERS),
    Recipe("clamp maximum minimum", varied="rank type nan_mode", types=FLOATS),
    Recipe("cast", "--tensor-dim-range 8,40 --target-rank 0 2", "rank type out_type"),
    Recipe(
        "rescale",
        "--tensor-dim-range 2,20 --target-rank 0 3",
        "type output_dtype rounding_mode scale per_channel input_unsigned output_unsigned",
    ),
    Recipe(LAYOUT, "--tensor-dim-range 1,9 --target-rank 1 2 4"),
    Recipe(LAYOUT.replace("pad ", ""), HIGH_RANK),
    Recipe("gather scatter", "--tensor-dim-range 2,20", draws=3),
    Recipe("gather scatter", "--no-special-tests --tensor-dim-range 1,6", draws=3),
    Recipe(REDUCTIONS, AXES, "rank type axis", INTEGERS),
    Recipe("argmax reduce_max reduce_min", AXES, "rank type nan_mode", FLOATS),
    Recipe("reduce_product", AXES, "rank type axis", FLOATS),
    Recipe("reduce_sum", AXES, "rank type axis", INTEGERS),
    Recipe("reduce_sum", "--target-shape 35,33,37", "type axis", FLOATS),
    Recipe("matmul", "--tensor-dim-range 1,9", "type acc_type", INTEGERS, 3),
    Recipe("matmul", "--tensor-dim-range 23,50", "type acc_type", draws=2),
    Recipe(CONVOLUTIONS, KERNELS, "type acc_type", INTEGERS, 6),
    Recipe(CONVOLUTIONS, KERNELS, "type acc_type", FLOATS),
    Recipe(CONVOLUTIONS, f"{ODD_IMAGES} --conv-kernel 1,2 3,3", "shape type", "int8 int16", 2),
    Recipe(CONVOLUTIONS, f"{DEEP_IMAGE} --conv-kernel 3,3", "type", "fp32", 3),
    Recipe("conv3d", VOLUME, "type acc_type", INTEGERS, 6),
    Recipe("conv3d", VOLUME, "type acc_type", FLOATS),
    Recipe("avg_pool2d max_pool2d", IMAGE, "type kernel", INTEGERS, 2),
    Recipe("avg_pool2d max_pool2d", ODD_IMAGES, "shape type", INTEGERS, 3),
    Recipe("avg_pool2d", "--target-shape 2,21,19,9 --allow-pooling-and-conv-oversizes", "type acc_type", FLOATS, 2),
    Recipe("max_pool2d", IMAGE, "type nan_mode", FLOATS, 4),
    Recipe("resize", "--tensor-dim-range 1,12 --max-resize-output-dim 64", "type mode", draws=8),
    Recipe("resize", "--target-shape 2,1,1,3 1,1,7,2 1,6,1,2 --max-resize-output-dim 64", "shape type mode", draws=2),
    Recipe("resize", "--target-shape 1,3,4,2 1,9,5,1 --max-resize-output-dim 200", "shape type mode", draws=4),
    Recipe("fft2d rfft2d", "--target-shape 8,16,16 70,1,32", "shape type", "fp32", 2),
    Recipe("cond_if while_loop", "--tensor-dim-range 1,9 --target-rank 0 2", draws=2),
]


def generate(tools: ArmTools, folder: Path, seed: int, pool: Executor) -> None:
    def follow(number: int, recipe: Recipe) -> None:
        names = recipe.operators.split()
        selection = {"selection": {"default": {"permutes": recipe.varied.split(), "maximum": recipe.draws}}}
        configuration = folder / f"selection{number}.json"
        configuration.write_text(json.dumps(dict.fromkeys(names, selection)))
        tools.generate(
            folder / f"recipe{number}",
            *["--tosa-version", "1.0.2", "--seed", str(seed * len(RECIPES) + number)],
            # The generator cannot give a loop constant inputs.
            *([] if "while_loop" in names else ["--random-const-inputs"]),
            *["--filter", f"({'|'.join(names)})$"],
            *["--extension", *(f"tosa-ext-{name}" for name in EXTENSIONS)],
            *["--target-dtype", *recipe.types.split(), f"--fp-values-range={recipe.values}"],
            *["--test-selection-config", str(configuration), *recipe.flags.split()],
        )

    # Reading the results raises any error.
    list(pool.map(follow, range(len(RECIPES)), RECIPES))
