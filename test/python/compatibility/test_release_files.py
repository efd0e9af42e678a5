"""The text, bytecode and saved variables that release 0.1 wrote open whole, and give the results that it computed."""

import json
import re

import exg
import ml_dtypes
import numpy as np
import pytest
from release import FORMS, LOWER, RELEASE, Lowered, lower, read_calls
from support.deploy import run
from support.runner import TOOLS

MODULES = RELEASE / "modules"
PHASES = ["expanded", "fused", "bufferized", "planned", "generated"]
NAMES = ["ops", "declarations", "classifier", "state", "narrow", "network", *(f"network-{phase}" for phase in PHASES)]

GENERATE = ["--exg-generate-cpu", "--exg-schedule", "--exg-plan-memory", *LOWER]
# What is left to do after each phase.
REMAINING = {
    "expanded": ["--exg-to-llvm"],
    "fused": ["--exg-bufferize", *GENERATE],
    "bufferized": GENERATE,
    "planned": ["--exg-generate-cpu", *LOWER],
    "generated": LOWER,
}


def reprint(path, *flags):
    done = run(TOOLS / "exg-opt", path, *flags)
    assert done.stderr == ""
    return done.stdout.decode()


def test_the_modules_hold_the_whole_dialect():
    assert {path.name for path in MODULES.iterdir()} == {f"{name}.{form}" for name in NAMES for form in FORMS}
    generic = "".join(reprint(MODULES / f"{name}.mlirbc", "--mlir-print-op-generic") for name in NAMES)
    text = "".join((MODULES / f"{name}.mlir.txt").read_text() for name in NAMES)
    dialect = json.loads((RELEASE / "dialect.json").read_text())
    assert len(dialect) == 41
    for op, parts in dialect.items():
        uses = "\n".join(re.findall(rf'"{op}"\(.*', generic))
        assert uses, op
        assert [name for name in parts["attributes"] if not re.search(rf"[{{ ]{name}\b", uses)] == [], op
        assert [kind for kind in parts["kinds"] if f"{op} {kind} " not in text] == [], op
    owned = [f"exg.{name}" for name in ("donated", "modifies", "aliases", "output", "shares", "unsigned", "target")]
    words = [*owned, "!exg.arena<", "!exg.token", "#exg.target<triple", " frame(", "dense_resource<"]
    assert [word for word in words if word not in text] == []


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", NAMES)
def test_a_module_prints_as_it_did(name, form):
    """With all its attributes, locations and resources."""
    printed = reprint(MODULES / f"{name}.{form}", "--mlir-print-debuginfo")
    assert printed.strip() == (MODULES / f"{name}.mlir.txt").read_text().strip()


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", NAMES)
def test_python_loses_nothing_in_saving_a_module_again(tmp_path, name, form):
    exg.Module.load(MODULES / f"{name}.{form}").save(tmp_path / "again.mlirbc")
    exg.Module.load(tmp_path / "again.mlirbc").save(tmp_path / "again.mlir")
    assert (tmp_path / "again.mlir").read_text().strip() == (MODULES / f"{name}.mlir.txt").read_text().strip()


@pytest.mark.parametrize(("form", "target"), [("mlirbc", "cpu"), ("mlirbc", "interp"), ("mlir.txt", "interp")])
@pytest.mark.parametrize("name", ["ops", "classifier", "network"])
def test_a_module_gives_the_same_results(name, form, target):
    program, calls = exg.compile(MODULES / f"{name}.{form}", target, threads=1), read_calls(name)
    assert program.entries.keys() == calls.keys()
    for entry, call in calls.items():
        call.check(program.entries[entry])


def test_a_stored_check_still_fails():
    control = exg.compile(MODULES / "ops.mlirbc", threads=1, entry="control")
    with pytest.raises(exg.UnpredictableError, match=r"sources/ops.mlir.txt:\d+:\d+: n must be below 9"):
        control(np.ones((2, 3), np.int32), 9, 1)


@pytest.mark.parametrize("phase", PHASES)
def test_a_module_from_a_later_phase_compiles_on(tmp_path, phase):
    library = lower(MODULES / f"network-{phase}.mlirbc", REMAINING[phase], tmp_path)
    call = read_calls("network")["main"]
    call.check(Lowered(library, call.results))


def read_saved(path):
    """Reads variables as the manual of 0.1 describes their file, without exg."""
    with np.load(path) as archive:
        assert archive["exg_format"] == 1
        return {
            entry["name"]: archive[str(position)].view(getattr(ml_dtypes, entry["dtype"], entry["dtype"]))
            for position, entry in enumerate(json.loads(archive["manifest"].item()))
        }


def to_bits(variables):
    return {name: (array.dtype, array.shape, array.tobytes()) for name, array in variables.items()}


def test_the_saved_variables_have_every_element_type():
    integers = {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
    found = {array.dtype.name for array in read_saved(RELEASE / "variables" / "state.npz").values()}
    assert found == {"bool", *integers, "float16", "bfloat16", "float32", "float64"}


@pytest.mark.parametrize("target", ["cpu", "interp", "gpu-sim"])
@pytest.mark.parametrize("name", ["state", "narrow"])
def test_saved_variables_are_restored(tmp_path, name, target):
    path = RELEASE / "variables" / f"{name}.npz"
    saved = to_bits(read_saved(path))
    program = exg.compile(MODULES / f"{name}.mlirbc", target, threads=1)
    call = read_calls(name)["main"]
    # This moves the start of a ring.
    program(*call.inputs)
    assert to_bits(program.variables) != saved

    program.restore_variables(path)
    assert to_bits(program.variables) == saved
    program.save_variables(tmp_path / "again.npz")
    assert to_bits(read_saved(tmp_path / "again.npz")) == saved
    call.check(program)
