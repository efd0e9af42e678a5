#!/usr/bin/env python3
"""Shows that the fuzzer catches faults in the bufferizer.

Each fault is planted in a copy of one source file, which is compiled and linked into an exg-run of its own. The sources
and the build directory stay as they are. The exit status is 1 if a fault goes unnoticed.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Fault:
    file: str
    original: str
    planted: str


FAULTS = {
    "no check of the host's writes": Fault("Merge.cpp", "{&guest, &host}", "{&guest}"),
    "no check of the guest's writes": Fault("Merge.cpp", "{&guest, &host}", "{&host}"),
    "inputs may be written": Fault("Merge.cpp", "((mayWrite ||", "((host.kind == Kind::Input || mayWrite ||"),
    "any op works in place": Fault("Conflicts.cpp", "model.isElementwise(write, *access)", "true"),
    "shifted reads work in place": Fault("Conflicts.cpp", "isSameOrDisjoint", "mayOverlap"),
    "back edges are not followed": Fault("Reach.cpp", "reached.insert_range(getNextRegions(op, from));",
                                         "reached.insert_range(getNextRegions(op, from)); "
                                         "if (from) { reached.clear(); reached.insert(nullptr); }"),
    "variables die with the call": Fault("Reach.cpp", "? Reach::Kind::Outlasts", "? Reach::Kind::None"),
    "writes move ahead of reads": Fault("Reorder.cpp", "*access, buffer.accesses", "*access, buffer.writes"),
    "live buffers are traded": Fault("Rebind.cpp", "while (Reach read =", "if (false) while (Reach read ="),
    "lenders may change": Fault("Rebind.cpp", "&& isSpoiledBy(*write)", "&& false"),
    "results stay where a trade left them": Fault("Materialize.cpp", "!homecoming.needsContents", "true"),
    "borders never change": Fault("Borders.cpp", "if (failed(copies)) return;",
                                  "if (failed(copies)) copies = SmallVector<Copy *>();"),
    "callees use no variables": Fault("Signatures.cpp", "if (buffer.isVariable() &&", "if (false &&"),
    "outputs may share any input": Fault("Signatures.cpp", "return !interference.findConflict(output)",
                                         "return true || !interference.findConflict(output)"),
}  # fmt: skip


def plant(fault: Fault, source: Path) -> str:
    pattern = r"\s*".join(map(re.escape, fault.original.split()))
    text, count = re.subn(pattern, lambda _: fault.planted, source.read_text())
    if count != 1:
        sys.exit(f"{source} holds '{fault.original}' {count} times, not once")
    return text


def build_faulty_tool(fault: Fault, build: Path, folder: Path) -> None:
    source = ROOT / "lib/Transforms/Bufferize" / fault.file
    faulty, faulty_object = folder / fault.file, folder / "fault.o"
    faulty.write_text(plant(fault, source))

    commands = json.loads((build / "compile_commands.json").read_text())
    compile_command = shlex.split(next(entry["command"] for entry in commands if entry["file"] == str(source)))
    compile_command[compile_command.index("-o") + 1] = str(faulty_object)
    compile_command[compile_command.index(str(source))] = str(faulty)
    subprocess.run([*compile_command, "-w"], cwd=build, check=True)

    # Ahead of the libraries, the object takes the place of their member.
    link = subprocess.check_output(["ninja", "-t", "commands", "-s", "bin/exg-run"], cwd=build, text=True)
    link = re.sub(r"-Wl,--dependency-file=\S+", "", link)
    link = link.replace("-o bin/exg-run", shlex.join([str(faulty_object), "-o", str(folder / "exg-run")]))
    subprocess.run(link, shell=True, cwd=build, check=True)
    (folder / "exg-opt").symlink_to(build.resolve() / "bin/exg-opt")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("faults", nargs="*", metavar="FAULT", help=f"any of: {'; '.join(FAULTS)}")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--seeds", default="0:3000", metavar="FIRST:END")
    parser.add_argument("--jobs", default="2")
    args = parser.parse_args()

    missed = 0
    for name in args.faults or FAULTS:
        with tempfile.TemporaryDirectory() as folder:
            build_faulty_tool(FAULTS[name], args.build, Path(folder))
            flags = ["--bin", folder, "--seeds", args.seeds, "--jobs", args.jobs, "--route=cpu", "--stop"]
            run = subprocess.run(
                [sys.executable, ROOT / "tools/fuzz/fuzz.py", *flags], stdout=subprocess.PIPE, text=True, check=False
            )
        summary = run.stdout.splitlines()[-1]
        is_caught = run.returncode == 1 and ", 0 failed" not in summary
        missed += not is_caught
        print(f"{name}: {'caught' if is_caught else 'MISSED'} ({summary})", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
