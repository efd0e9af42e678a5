"""The libraries depend only downward, in the order that docs/architecture.md gives."""

import re

import pytest
from support.runner import REPOSITORY

LIB, INCLUDE = REPOSITORY / "lib", REPOSITORY / "include"
LIBRARIES = re.findall(r"add_subdirectory\((\w+)\)", (LIB / "CMakeLists.txt").read_text())


def includes(*folders):
    """Yields each source file with each path that it includes."""
    for path in (
        path for folder in folders for path in folder.rglob("*") if path.suffix in (".c", ".cpp", ".h", ".td")
    ):
        for included in re.findall(r'^#?include "(.+)"', path.read_text(), re.MULTILINE):
            yield str(path.relative_to(REPOSITORY)), included


def assert_none_of(prefixes, *folders):
    found = list(includes(*folders))
    assert found
    assert [(path, included) for path, included in found if included.startswith(tuple(prefixes))] == []


def test_the_manual_lists_every_library_in_order():
    table = (REPOSITORY / "docs" / "architecture.md").read_text().split("## Libraries")[1].split("##")[0]
    assert re.findall(r"^\| `(\w+)`", table, re.MULTILINE) == LIBRARIES
    assert {path.name for path in LIB.iterdir() if path.is_dir()} == set(LIBRARIES)


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_library_includes_none_above_it(library):
    above = LIBRARIES[LIBRARIES.index(library) + 1 :]
    prefixes = [f"{root}{name}/" for name in above for root in ("", "exg/")]
    if library == "CodeGen":  # its passes are declared with the other conversions
        prefixes.remove("exg/Conversion/")
    assert_none_of([*prefixes, "../"], LIB / library, INCLUDE / "exg" / library)


def test_public_headers_include_no_internal_one():
    assert_none_of([f"{name}/" for name in LIBRARIES], INCLUDE)


def test_the_lowest_libraries_know_no_mlir():
    assert_none_of(["mlir/"], LIB / "Runtime", LIB / "Support", LIB / "Planning")
    assert_none_of(["llvm/"], LIB / "Runtime")


@pytest.mark.parametrize(
    ("folder", "others"),
    [("CPU", ["GPU"]), ("GPU", ["CPU"]), ("Elements", ["CPU", "GPU"]), ("Lowering", ["CPU", "GPU"])],
)
def test_back_ends_are_apart(folder, others):
    assert_none_of([f"CodeGen/{other}/" for other in others], LIB / "CodeGen" / folder)
