#!/usr/bin/env python3
"""Shows the traffic that a scratchpad takes from main memory on MobileNetV2, beside first-come placement.

The network runs as fused kernels in f32, untiled. Traffic is the planner's estimate for the buffers of the arena;
inputs, weights and outputs are left out.
"""

from __future__ import annotations

import argparse
import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from compile_time.growth import print_row
from harness.arguments import add_tool, positive

TO_BUFFERS = ["import", "expand-sequences", "simplify", "fuse", "schedule", "bufferize", "schedule"]
# The expansion, channels, repeats and first stride of each stage.
STAGES = [(1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1), (6, 160, 3, 2), (6, 320, 1, 1)]


def tensor(*shape: int) -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}f32>"


class MobileNet:
    """Its features, with the weights as arguments."""

    def __init__(self, side: int) -> None:
        self.side, self.channels, self.value = side, 3, "%image"
        self.arguments, self.lines = [f"%image: {self.type()}"], list[str]()
        self.conv(32, window=3, stride=2)
        for expansion, channels, repeats, stride in STAGES:
            for repeat in range(repeats):
                self.block(expansion, channels, 1 if repeat else stride)
        self.conv(1280)

    def type(self) -> str:
        return tensor(1, self.side, self.side, self.channels)

    def op(self, text: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def conv(self, channels: int, window: int = 1, stride: int = 1, groups: int = 1, clips: bool = True) -> None:
        types = [self.type(), tensor(channels, window, window, self.channels // groups), tensor(channels)]
        weights, bias, pad = f"%w{len(self.lines)}", f"%b{len(self.lines)}", [window // 2] * 2
        self.arguments += [f"{weights}: {types[1]}", f"{bias}: {types[2]}"]
        self.side, self.channels = math.ceil(self.side / stride), channels
        self.value = self.op(
            f"exg.conv {self.value}, {weights} bias {bias} strides {[stride] * 2} low {pad} high {pad} groups {groups}"
            f" : ({', '.join(types)}) -> {self.type()}"
        )
        for name, limit in [("maximumf", 0.0), ("minimumf", 6.0)] * clips:
            bound = self.op(f"arith.constant dense<{limit}> : {self.type()}")
            self.value = self.op(f"arith.{name} {self.value}, {bound} : {self.type()}")

    def block(self, expansion: int, channels: int, stride: int) -> None:
        shortcut = self.value if (channels, stride) == (self.channels, 1) else None
        if expansion > 1:
            self.conv(expansion * self.channels)
        self.conv(self.channels, window=3, stride=stride, groups=self.channels)
        self.conv(channels, clips=False)
        if shortcut:
            self.value = self.op(f"arith.addf {self.value}, {shortcut} : {self.type()}")

    def text(self) -> str:
        header = f"func.func @main({', '.join(self.arguments)}) -> {self.type()} {{"
        return "\n".join([header, *self.lines, f"return {self.value} : {self.type()}", "}"])


def plan(exg_opt: Path, program: str, options: str = "") -> Any:
    with tempfile.TemporaryDirectory() as folder:
        passes = [*(f"--exg-{name}" for name in TO_BUFFERS), f"--exg-plan-memory=report={folder}/report.json {options}"]
        subprocess.run([exg_opt, *passes, "-o", f"{folder}/planned.mlir"], input=program, text=True, check=True)
        return json.loads(Path(folder, "report.json").read_text())


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_tool(parser, "exg-opt")
    parser.add_argument("--side", type=positive, default=224, help="the side of the image (default: 224)")
    options = parser.parse_args(arguments)
    program = MobileNet(options.side).text()
    arena = plan(options.exg_opt, program)["arena_bytes"]
    print(f"The arena has {arena:,} bytes.\n")
    print_row("Scratchpad", "Bytes", "All traffic", "Saved by exg", "Saved by first come")
    print("|---|--:|--:|--:|--:|")
    for share in (2, 4, 8, 16, 32):
        near, far = plan(options.exg_opt, program, f"tiers=1:{arena // share}:1")["tiers"]
        total = near["traffic"] + far["traffic"]
        saved = [f"{near[key]:,} ({near[key] / total:.1%})" for key in ("traffic", "first_come_traffic")]
        print_row(f"1/{share} of the arena", f"{arena // share:,}", f"{total:,}", *saved)
    return 0


if __name__ == "__main__":
    sys.exit(main())
