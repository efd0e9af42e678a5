"""A test case as Arm's tools keep it: a folder with a flatbuffer, its inputs and a description."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Case:
    folder: Path

    @cached_property
    def description(self) -> Any:
        return json.loads((self.folder / "desc.json").read_text())

    @property
    def operator(self) -> str:
        return str(self.description["test_details"]["operator"]).lower()

    @property
    def extensions(self) -> list[str]:
        names = self.description["test_requirements"].get("extensions_required", [])
        return [name.removeprefix("tosa-ext-") for name in names]

    @property
    def profile(self) -> str:
        """A case that is in both profiles counts as an integer one."""
        profiles = self.description["test_requirements"]["profiles_supported"]
        return "PRO-INT" if "tosa-pro-int" in profiles else "PRO-FP"

    @property
    def model(self) -> Path:
        return self.folder / "model.mlir"

    @property
    def inputs(self) -> list[Path]:
        return [self.folder / name for name in self.description["ifm_file"]]

    @property
    def references(self) -> list[Path]:
        return [self.folder / name for name in self.description["ofm_file"]]

    @property
    def results(self) -> list[Path]:
        return [self.folder / f"exg-{k}.npy" for k in range(len(self.references))]


def find_cases(folder: Path) -> list[Case]:
    return [Case(path.parent) for path in sorted(folder.glob("**/desc.json"))]
