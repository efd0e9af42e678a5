"""Lists the tests that tools/check.sh did not run, grouped by reason, from the JUnit reports of its steps."""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

Omission = tuple[str, str]  # The reason, and what was not run.

MOST_FILES_NAMED = 4
SEPARATE_COMMANDS: list[Omission] = [
    ("they need a GPU", "the checks on a device: tools/bench/gpu.py, and pytest --target=cuda"),
    ("they need PyTorch or a download", "the comparisons with PyTorch and pretrained models in tools/conformance"),
    ("they have no end", "fuzzing the parsers, and random programs beyond the first seeds: tools/fuzz"),
]


def skip_reason(case: ElementTree.Element) -> str | None:
    skipped = case.find("skipped")
    if skipped is None:
        return "disabled in the source" if case.get("status") == "notrun" else None
    message = skipped.get("message", "")
    if skipped.get("type") == "pytest.xfail":
        return f"expected to fail: {message}"
    # For a whole file, pytest gives the reason only in the text.
    if message == "collection skipped":
        message = (skipped.text or "").partition("Skipped: ")[2].rstrip("'\")")
    return " ".join(message.split()) or "no reason was given"


def file_of(case: ElementTree.Element) -> str:
    """lit gives no file, but names each test after it."""
    return Path(case.get("file") or case.attrib["name"]).name


def read_report(report: Path) -> Iterator[Omission]:
    step = report.stem
    try:
        cases = list(ElementTree.parse(report).iter("testcase"))
    except (OSError, ElementTree.ParseError):
        yield "the step ended without a report", f"any of the {step}"
        return

    skipped = defaultdict(list)
    for case in cases:
        if reason := skip_reason(case):
            skipped[reason].append(file_of(case))
    for reason, files in skipped.items():
        names = sorted(set(files))
        place = ", ".join(names) if len(names) <= MOST_FILES_NAMED else f"{len(names)} files"
        yield reason, f"{len(files):,} of {len(cases):,} {step}, in {place}"


def format_list(omissions: Sequence[Omission]) -> str:
    groups = defaultdict(list)
    for reason, what in omissions:
        groups[reason].append(f"    {what}\n")
    return "".join(f"- {reason}\n{''.join(lines)}" for reason, lines in groups.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--report", type=Path, action="append", default=[], help="the report of a step, named after it")
    parser.add_argument(
        "--add", nargs=2, action="append", default=[], metavar=("REASON", "WHAT"), help="a further entry"
    )
    arguments = parser.parse_args()
    reported = [omission for report in arguments.report for omission in read_report(report)]
    print(format_list([*reported, *arguments.add, *SEPARATE_COMMANDS]), end="")


if __name__ == "__main__":
    main()
