"""The libraries depend only downward, in the order that docs/internals/architecture.md gives."""

import re
from graphlib import CycleError, TopologicalSorter

import pytest
from support.imports import import_graph, lineage
from support.runner import REPOSITORY

LIB, INCLUDE = REPOSITORY / "lib", REPOSITORY / "include"
LIBRARIES = re.findall(r"add_subdirectory\((\w+)\)", (LIB / "CMakeLists.txt").read_text())

IMPORTS = import_graph(REPOSITORY / "python" / "exg")
# The Python package's layers, from the bottom up.
# A name stands for a module, or for those of a package that are not listed themselves.
PYTHON_LAYERS = {
    "basics": "_arrays _caller _device _files _native _progress _types",
    "modules and programs": "_checkpoint _entry _lowering _module _options _program _report _variables",
    "open sizes": "_builder.extents _builder.formulas _builder.polynomials",
    "SSA text": "_builder.emitter _builder.resources _builder.scalars _builder.syntax",
    "values": "_builder.tracing _builder.value",
    "functions on values": "_builder ops",
    "what front ends share": "_importing",
    "TFLite's importer": "_tflite",
    "ONNX's models and nodes": "onnx._contrib onnx._external onnx._functions onnx._model onnx._model_file onnx._node "
    "onnx._numbers onnx._outline onnx._precision onnx._problems onnx._registry onnx._schemas onnx._scope onnx._steps "
    "onnx._tensors",
    "ONNX's operators": "onnx._ops",
    "ONNX's importer": "onnx",
    "StableHLO's importer": "stablehlo",
    "JAX": "jax",
    "builder": "_builder.builder _builder.models",
    "entry points": "__init__ _compile _tools",
}
HEIGHTS = {
    f"exg.{name}".removesuffix(".__init__"): height
    for height, names in enumerate(PYTHON_LAYERS.values())
    for name in names.split()
}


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
    table = (REPOSITORY / "docs/internals/architecture.md").read_text().split("## Libraries")[1].split("##")[0]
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


def height_of(module):
    return HEIGHTS[max(lineage(module) & HEIGHTS.keys(), key=len)]


def test_python_modules_form_no_cycle():
    TopologicalSorter(IMPORTS).prepare()


def test_python_layers_list_the_package():
    assert {module for module in IMPORTS if module.count(".") == 1} <= HEIGHTS.keys() <= IMPORTS.keys()


def test_a_python_layer_imports_none_above_it():
    edges = [(module, imported) for module in IMPORTS for imported in IMPORTS[module]]
    assert edges
    assert [(module, imported) for module, imported in edges if height_of(imported) > height_of(module)] == []


@pytest.mark.parametrize(
    "source",
    [
        "import top.inner.b",
        "from .inner import b",
        "def f():\n    from .inner.b import x",
        "if TYPE_CHECKING:\n    from top.inner.b import x",
        "importlib.import_module('.inner.b', __package__)",
    ],
)
@pytest.mark.parametrize("closing", ["b.py", "__init__.py"])
def test_a_hidden_cycle_is_found(tmp_path, source, closing):
    (tmp_path / "top" / "inner").mkdir(parents=True)
    files = {"a.py": source, "inner/__init__.py": "", "inner/b.py": "", f"inner/{closing}": "from .. import a"}
    for name, text in files.items():
        (tmp_path / "top" / name).write_text(text)
    with pytest.raises(CycleError):
        TopologicalSorter(import_graph(tmp_path / "top")).prepare()
