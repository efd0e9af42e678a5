#!/usr/bin/env python3
"""Exports a pretrained ResNet-18 from PyTorch, runs it with exg-run and compares the two.

    pip install torch-mlir torch torchvision timm pillow
    docs/examples/resnet18.py [--dialect=tosa] [--image=PHOTO.jpg]

The weights (45 MB) come from huggingface.co.
"""

from __future__ import annotations

import argparse
import shlex
import subprocess
from pathlib import Path

import numpy as np
import timm
import torch
from PIL import Image
from torch_mlir import fx

MODEL = "resnet18.a1_in1k"
TOLERANCE = 1e-3  # relative norm of the error
OUTPUT_TYPES = {"linalg": "linalg-on-tensors", "tosa": "tosa"}
BUILD = Path(__file__).resolve().parents[2] / "build"


def make_input(model: torch.nn.Module, image: Path | None) -> torch.Tensor:
    config = timm.data.resolve_model_data_config(model)
    if image is None:
        return torch.randn(1, *config["input_size"], generator=torch.Generator().manual_seed(0))
    return timm.data.create_transform(**config)(Image.open(image).convert("RGB"))[None]


def export(model: torch.nn.Module, example: torch.Tensor, dialect: str, path: Path) -> None:
    module = fx.export_and_import(model, example, output_type=OUTPUT_TYPES[dialect], func_name="main")
    # Text, since bytecode is not portable between torch-mlir's MLIR version and ours.
    path.write_text(str(module))


def run_exg(tool: list[str], model: Path, folder: Path) -> np.ndarray:
    result = folder / "0.npy"
    result.unlink(missing_ok=True)
    command = [*tool, str(model), f"--input={folder / 'input.npy'}", f"--output-dir={folder}"]
    print(shlex.join(command), flush=True)
    try:
        status = subprocess.run(command, check=False).returncode
    except FileNotFoundError:
        raise SystemExit(f"{tool[0]} not found: build it with tools/quickstart.sh, or pass --exg") from None
    if status:
        raise SystemExit(f"exg-run exited with status {status}")
    logits: np.ndarray = np.load(result)
    return logits


def top_five(logits: np.ndarray) -> list[int]:
    return [int(index) for index in np.argsort(-logits[0])[:5]]


def compare(got: np.ndarray, want: np.ndarray) -> None:
    if got.shape != want.shape:
        raise SystemExit(f"exg's result has shape {got.shape}, PyTorch's {want.shape}")
    labels = timm.data.ImageNetInfo()
    for engine, logits in (("PyTorch", want), ("exg", got)):
        names = (labels.index_to_description(index).partition(",")[0] for index in top_five(logits))
        print(f"{engine:8}", ", ".join(names))
    error = np.linalg.norm(got - want) / np.linalg.norm(want)
    print(f"relative error {error:.1e}")
    if top_five(got) != top_five(want):
        raise SystemExit("the top five differ")
    if not error < TOLERANCE:
        raise SystemExit(f"the relative error is not under {TOLERANCE}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--dialect", choices=OUTPUT_TYPES, default="linalg")
    parser.add_argument("--image", type=Path, help="the photograph to classify (default: seeded noise)")
    parser.add_argument("--dir", type=Path, default=BUILD / "resnet18", help="where the model and arrays go")
    parser.add_argument(
        "--exg", type=shlex.split, default=[str(BUILD / "bin/exg-run")], help="exg-run, with any flags, as one string"
    )
    parser.add_argument("--export-only", action="store_true", help="write the files and stop")
    args = parser.parse_args()
    if args.image and not args.image.is_file():
        parser.error(f"no such image: {args.image}")

    model = timm.create_model(MODEL, pretrained=True).eval()
    example = make_input(model, args.image)
    with torch.no_grad():
        expected = model(example).numpy()

    args.dir.mkdir(parents=True, exist_ok=True)
    path = args.dir / f"{args.dialect}.mlir"
    export(model, example, args.dialect, path)
    np.save(args.dir / "input.npy", example.numpy())
    np.save(args.dir / "expected.npy", expected)
    print(f"wrote {path}, input.npy and expected.npy")
    if not args.export_only:
        compare(run_exg(args.exg, path, args.dir), expected)


if __name__ == "__main__":
    main()
