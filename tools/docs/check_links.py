#!/usr/bin/env python3
"""Checks that the manual's links lead somewhere.

A link in a Markdown page must name a file or folder that exists, and its anchor a heading there. Links to other sites
are not followed. In any file, a mention of a page by its path from the repository's root must name a page that exists.
"""

from __future__ import annotations

import argparse
import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CHECKED = ("README.md", "docs", "include", "lib", "python", "test", "tools")
SUFFIXES = (".md", ".c", ".cpp", ".h", ".td", ".mlir", ".py", ".sh")


def read_prose(page: Path) -> Iterator[tuple[int, str]]:
    """Gives the lines outside code blocks, with their numbers."""
    in_block = False
    for number, line in enumerate(page.read_text(encoding="utf-8").splitlines(), 1):
        if line.lstrip().startswith("```"):
            in_block = not in_block
        elif not in_block:
            yield number, line


@cache
def read_anchors(page: Path) -> set[str]:
    """Returns the anchors that GitHub gives the headings. A repeated one gets `-1`, `-2` and so on."""
    headings = (found[1] for _, line in read_prose(page) if (found := re.match(r"#+ +(.*\S)", line)))
    counts = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{anchor}-{repeat}" if repeat else anchor for anchor, count in counts.items() for repeat in range(count)}


def check_links(page: Path) -> Iterator[str]:
    for number, line in read_prose(page):
        for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", line)):
            if "://" in link:
                continue
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists():
                yield f"{page}:{number}: there is no such file: {link}"
            elif anchor and target.suffix == ".md" and anchor not in read_anchors(target):
                yield f"{page}:{number}: there is no such heading: {link}"


def check_mentions(source: Path) -> Iterator[str]:
    for number, line in enumerate(source.read_text(encoding="utf-8", errors="replace").splitlines(), 1):
        for path in re.findall(r"(?<![\w/])docs/[\w/-]+\.md\b", line):
            if not (ROOT / path).exists():
                yield f"{source}:{number}: there is no such page: {path}"


def find_files(folder: Path) -> list[Path]:
    """Leaves out the inputs of tests, which may be wrong on purpose."""
    paths = sorted(folder.rglob("*"))
    return [path for path in paths if path.suffix in SUFFIXES and "Inputs" not in path.relative_to(folder).parts]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="files or folders (default: the project's)")
    problems: list[str] = []
    for path in parser.parse_args().paths or [ROOT / name for name in CHECKED]:
        for source in find_files(path) if path.is_dir() else [path]:
            if source.suffix == ".md":
                problems += check_links(source)
            problems += check_mentions(source)
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
