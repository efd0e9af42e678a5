"""Finds the tests, and spells the ops of the `check` dialect, which jaxlib lacks, as custom calls."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .checks import OPS

FOLDERS = ("tests/interpret", "testdata")

_SEPARATOR = re.compile(r"^// -----.*$", re.MULTILINE)
_NEXT_FUNCTION = re.compile(r"(?<=^})\s*(?=^func\.func)", re.MULTILINE)
_COMMENT = re.compile(r"^\s*//.*$", re.MULTILINE)
_DISABLED = re.compile(r"RUN-DISABLED\((.*?)\)")
_TYPE = r"tensor<(?:[^<>]|<[^<>]*>)*>"
_GENERIC_CHECK = re.compile(rf'"(check\.\w+)"\((%\w+)\) <\{{value = (dense<[^>]*> : {_TYPE})\}}> :.*')
_CHECK = re.compile(
    rf"(?<!@)check\.(?P<name>expect_(?:almost_eq|eq|close))(?:_const)?\s*\(?(?P<actual>%[\w#]+)\s*,\s*"
    rf"(?P<expected>%[\w#]+|dense\s*<[^>]*>)(?P<options>[^:]*):\s*(?P<type>{_TYPE})(?:, {_TYPE})?(?P<more> *\{{.*\}})?"
)


@dataclass(frozen=True)
class Case:
    # The path below the folder `stablehlo`, and the number of the part if the file has several.
    name: str
    path: Path
    part: int

    @property
    def group(self) -> str:
        folder = Path(self.name).parent.as_posix()
        return FOLDERS[0] if folder.startswith(FOLDERS[0]) else folder

    def read(self) -> str:
        return _spell_checks(_split(self.path)[self.part])

    def find_excuse(self) -> str | None:
        """Returns why upstream does not hold its own interpreter to this test, if it does not."""
        disabled = _DISABLED.search(self.path.read_text())
        return disabled[1] if disabled else None


def find_cases(root: Path) -> Iterator[Case]:
    for path in (path for folder in FOLDERS for path in sorted((root / folder).rglob("*.mlir"))):
        name, parts = path.relative_to(root).as_posix(), _split(path)
        for number, part in enumerate(parts):
            if "func.func" in part:
                yield Case(f"{name}:{number}" if len(parts) > 1 else name, path, number)


def _split(path: Path) -> list[str]:
    """Without a `main`, each function is a test."""
    parts = [_COMMENT.sub("", part) for part in _SEPARATOR.split(path.read_text())]
    return [test for part in parts for test in ([part] if "@main" in part else _NEXT_FUNCTION.split(part))]


def _spell_checks(text: str) -> str:
    numbers = itertools.count()

    def spell(match: re.Match[str]) -> str:
        check, type, expected, constant = OPS[match["name"]], match["type"], match["expected"], ""
        given = dict(
            re.findall(r"(tolerance|max_ulp_difference) = ([\d.e+-]+)", match["options"] + (match["more"] or ""))
        )
        if expected.startswith("dense"):
            expected, value = f"%expected.{next(numbers)}", expected
            constant = f"{expected} = stablehlo.constant {value} : {type}\n"
        limits = {
            "tolerance": given.get("tolerance", check.tolerance),
            "ulps": given.get("max_ulp_difference", check.ulps),
        }
        attributes = ", ".join(f'{name} = "{limit}"' for name, limit in limits.items() if limit is not None)
        call = f"stablehlo.custom_call @check({match['actual']}, {expected})"
        return f"{constant}{call} {{{attributes}}} : ({type}, {type}) -> ()"

    return _CHECK.sub(spell, _GENERIC_CHECK.sub(r"\1 \2, \3", text))
