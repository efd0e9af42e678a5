"""Runs clang-tidy in parallel on the files whose inputs have changed since they last passed.

A file's key covers its text, every header it includes, its flags, the configuration and the tool's version. The
checkout's path is left out, so all clones share one cache.
"""

from __future__ import annotations

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "exg" / "clang-tidy"
OPTIONS = ("--quiet", "--warnings-as-errors=*")


@dataclass(frozen=True)
class Unit:
    """An entry of compile_commands.json."""

    file: Path
    directory: str
    arguments: tuple[str, ...]

    def precompiled_header(self) -> Path | None:
        if "-include-pch" not in self.arguments:
            return None
        return Path(self.directory, self.arguments[self.arguments.index("-include-pch") + 2])

    def without_precompiled_header(self) -> Unit:
        """Includes the same header as text."""
        arguments = list(self.arguments)
        if "-include-pch" in arguments:  # clang: -Xclang -include-pch -Xclang FILE
            at = arguments.index("-include-pch")
            del arguments[at - 1 : at + 3]
        elif "-Winvalid-pch" in arguments and "-include" in arguments:  # GCC: the driver would pick up FILE.gch
            at = arguments.index("-include")
            arguments[at : at + 1] = ["-Xclang", "-include", "-Xclang"]
        return replace(self, arguments=tuple(arguments))


def read_units(build: Path, sources: Sequence[Path]) -> list[Unit]:
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["directory"], entry["file"]).resolve()
        units[file] = Unit(file, entry["directory"], tuple(shlex.split(entry["command"])))
    if strays := [str(source.relative_to(ROOT)) for source in sources if source not in units]:
        raise SystemExit(f"error: no CMake target compiles {', '.join(strays)}")
    return [units[source] for source in sources]


def write_database(units: Sequence[Unit], folder: Path) -> Path:
    path = folder / "compile_commands.json"
    entries = [{"file": str(u.file), "directory": u.directory, "arguments": u.arguments} for u in units]
    path.write_text(json.dumps(entries))
    return path


def scan_includes(units: Sequence[Unit], scanner: str, jobs: int, scratch: Path) -> dict[Path, list[str]]:
    """Leaves out the units that do not preprocess, so that they are always checked."""
    database = write_database([unit.without_precompiled_header() for unit in units], scratch)
    command = [scanner, f"--compilation-database={database}", "--format=make", "-j", str(jobs)]
    rules = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout.replace("\\\n", " ")
    includes = {}
    for rule in rules.splitlines():
        _, source, *headers = (word.replace("\\ ", " ") for word in re.findall(r"(?:\\ |\S)+", rule))
        includes[Path(source).resolve()] = [source, *headers]
    return includes


def portable(data: bytes) -> bytes:
    return data.replace(os.fsencode(ROOT), b"$ROOT")


@functools.cache
def fingerprint(path: str) -> bytes:
    return hashlib.sha256(portable(os.fsencode(path) + b"\0" + Path(path).read_bytes())).digest()


def cache_entry(unit: Unit, includes: Sequence[str], version: str) -> Path:
    configs = [str(config) for folder in unit.file.parents if (config := folder / ".clang-tidy").exists()]
    key = hashlib.sha256(portable("\0".join([version, *OPTIONS, *unit.arguments]).encode()))
    for path in (*configs, *includes):
        key.update(fingerprint(path))
    return CACHE / key.hexdigest()


def tool_version(tool: str) -> str:
    output = subprocess.run([tool, "--version"], capture_output=True, text=True, check=True).stdout
    return next(line for line in output.splitlines() if "version" in line)  # other lines name the host's CPU


def install_folder(tool: str) -> Path:
    return Path(shutil.which(tool) or tool).resolve().parent


def prepare_headers(units: Sequence[Unit], tidy: str, build: Path) -> list[Unit]:
    """Builds the precompiled headers, which save most of the time. Only the clang that wrote one can read it."""
    headers = {header for unit in units if (header := unit.precompiled_header())}
    if headers and all(install_folder(unit.arguments[0]) == install_folder(tidy) for unit in units):
        targets = [os.path.relpath(header, build) for header in sorted(headers)]
        if subprocess.run(["cmake", "--build", build, "--target", *targets], check=False).returncode == 0:
            return list(units)
    return [unit.without_precompiled_header() for unit in units]


def check(file: Path, tidy: str, database: Path, entry: Path | None) -> bool:
    result = subprocess.run([tidy, *OPTIONS, f"-p={database}", file], capture_output=True, text=True, check=False)
    if result.returncode:
        print(f"FAILED {file.relative_to(ROOT)}\n{result.stdout}{result.stderr}", end="", flush=True)
        return False
    print(f"ok {file.relative_to(ROOT)}\n", end="", flush=True)
    if entry:
        entry.touch()
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="headers are checked with the sources that include them")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--clang-tidy", default="clang-tidy-22")
    parser.add_argument("--clang-scan-deps", default="clang-scan-deps-22")
    args = parser.parse_args()

    units = read_units(args.build, [file.resolve() for file in args.files if file.suffix != ".h"])
    version = tool_version(args.clang_tidy)
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(args.jobs) as pool:
        scratch = Path(folder)
        includes = scan_includes(units, args.clang_scan_deps, args.jobs, scratch)
        entries = {u.file: cache_entry(u, includes[u.file], version) for u in units if u.file in includes}
        stale = [u for u in units if u.file not in entries or not entries[u.file].exists()]
        write_database(prepare_headers(stale, args.clang_tidy, args.build), scratch)
        passed = list(pool.map(lambda u: check(u.file, args.clang_tidy, scratch, entries.get(u.file)), stale))
    print(f"clang-tidy: {len(units)} files, {len(units) - len(stale)} cached, {passed.count(False)} with findings")
    raise SystemExit(not all(passed))


if __name__ == "__main__":
    main()
