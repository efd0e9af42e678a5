"""Calls the programs of Arm's tosa-tools."""

import re
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suite.cases import Case


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def expect(*command: str | Path) -> None:
    done = run(*command)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))}\n{done.stdout[-2000:]}{done.stderr[-2000:]}")


def save_for_arm(path: Path, array: NDArray[Any]) -> None:
    """Arm's tools read only NumPy's own spelling of a header, and for bf16 that of ml_dtypes."""
    header = {"descr": array.dtype.str.replace("|V2", "<V2"), "fortran_order": False, "shape": array.shape}
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        file.write(array.tobytes())


class ArmTools:
    def __init__(self, venv: Path) -> None:
        packages = list(venv.glob("lib/python*/site-packages/tosa_tools"))
        if not packages:
            raise FileNotFoundError(f"tosa-tools is not installed in {venv}")
        self.generator = venv / "bin" / "tosa_verif_build_tests"
        self.data_library = packages[0] / "tosa_reference_model" / "libtosa_reference_generate_lib.so"
        # The launchers in the environment's own bin would start Python each time.
        self.bin = packages[0] / "bin"

    def generate(self, folder: Path, *flags: str | Path) -> None:
        expect(self.generator, "-o", folder, "--generate-lib-path", self.data_library, *flags)

    def write_mlir(self, case: Case) -> None:
        # The translator's MLIR is newer than ours. Its custom syntax differs, as do booleans in hexadecimal, and its
        # cast has one more attribute.
        flags = ["--deserialize", "--mlir-print-op-generic", "--mlir-print-elementsattrs-with-hex-if-larger=-1"]
        expect(self.bin / "tosa-translate", *flags, case.folder / "test.tosa", "-o", case.model)
        case.model.write_text(case.model.read_text().replace("<{input_unsigned = false}>", ""))

    def write_flatbuffer(self, case: Case) -> None:
        expect(self.bin / "tosa-translate", "--serialize", case.model, "-o", case.folder / "test.tosa")

    def write_references(self, case: Case) -> None:
        """Computes the results in float64, and the error bounds where the operator has them."""
        expect(self.bin / "tosa_reference_model", "--test_desc", case.folder / "desc.json", "--precise_mode=1")

    def prepare(self, case: Case) -> None:
        """Writes the case's MLIR and reference results, unless an earlier run has."""
        prepared = case.folder / "prepared"
        if not prepared.exists():
            self.write_mlir(case)
            self.write_references(case)
            prepared.touch()

    def verify(self, case: Case) -> str | None:
        """Returns how the results in the folder break the specification's rules, if they do."""
        for name, result, reference in zip(case.description["ofm_name"], case.results, case.references, strict=True):
            flags: list[str | Path] = ["--ofm_name", name, "--imp_result_file", result, "--ref_result_file", reference]
            if case.description["test_requirements"].get("bounds_file_required"):
                flags += ["--bnd_result_file", reference.with_name(f"bounds_{reference.name}")]
            done = run(self.bin / "tosa_verify", "--test_desc", case.folder / "desc.json", *flags)
            if done.returncode:
                words = re.sub(r"WARNING AT .*\[Verifier\]", "", done.stderr + done.stdout).split()
                return " ".join(words) or f"tosa_verify ended with status {done.returncode}"
        return None
