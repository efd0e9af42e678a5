#!/usr/bin/env python3
"""Runs the commands in the `console` blocks of Markdown pages, and compares their output with the listings.

A command starts with `$ `, and its listing is the lines up to the next command. There, a line of `...` stands for any
number of lines, and `...` within a line for any text. Indentation and blank lines do not count. A command must succeed.
It goes on after a backslash, and through a here-document that opens with `<<'END'`.

The commands of a page run in order, in a scratch folder that holds only `docs` and `build/bin`.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GAP = "..."


@dataclass
class Example:
    line: int
    command: str
    listing: list[tuple[int, str]] = field(default_factory=list)  # with the line numbers in the page


def is_unfinished(command: str) -> bool:
    return command.endswith("\\") or ("<<'END'" in command and not command.endswith("\nEND"))


def read_examples(page: Path) -> list[Example]:
    examples: list[Example] = []
    current: Example | None = None
    in_block = False
    for number, line in enumerate(page.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("```"):
            in_block, current = line == "```console", None
        elif not in_block or not line.strip():
            continue
        elif line.startswith("$ "):
            current = Example(number, line.removeprefix("$ "))
            examples.append(current)
        elif current is None:
            sys.exit(f"{page}:{number}: this listing follows no command")
        elif is_unfinished(current.command):
            current.command += "\n" + line
        else:
            current.listing.append((number, line.strip()))
    return examples


def find_mismatch(example: Example, output: Sequence[str]) -> str | None:
    """Returns the line of the page at which the listing stops agreeing with `output`, and why."""
    ends = {0}  # the numbers of output lines that the listing so far can account for
    for number, expected in example.listing:
        if expected == GAP:
            ends = set(range(min(ends), len(output) + 1))
            continue
        pattern = re.compile(".*".join(map(re.escape, expected.split(GAP))))
        ends = {end + 1 for end in ends if end < len(output) and pattern.fullmatch(output[end])}
        if not ends:
            return f"{number}: the output lacks this line here: {expected}"
    return None if len(output) in ends else f"{example.line}: the output goes on after the listing"


def check_page(page: Path, bin_dir: Path) -> Iterator[str]:
    """Gives a message, with the actual output, for each stale listing."""
    examples = read_examples(page)
    if not examples:
        yield f"{page}: there is no command to check"
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "docs").symlink_to(ROOT / "docs")
        Path(scratch, "build").mkdir()
        Path(scratch, "build", "bin").symlink_to(bin_dir.resolve())
        for example in examples:
            run = subprocess.run(
                ["bash", "-o", "pipefail", "-c", example.command],
                cwd=scratch,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
            )
            if run.returncode:
                problem: str | None = f"{example.line}: the command exits with {run.returncode}"
            else:
                problem = find_mismatch(example, [line.strip() for line in run.stdout.splitlines() if line.strip()])
            if problem:
                yield f"{page}:{problem}\nThe actual output:\n$ {example.command}\n{run.stdout}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", nargs="+", type=Path, metavar="PAGE")
    parser.add_argument("--bin", type=Path, default=ROOT / "build" / "bin", help="the folder of exg-opt and exg-run")
    arguments = parser.parse_args()
    problems = [problem for page in arguments.pages for problem in check_page(page, arguments.bin)]
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
