"""The bare-metal example, its guide, and the benchmark that measures it."""

import sys

import exg
import microcontroller
import pytest
from on_board.firmware import EXAMPLE, TOOLS, Failed, Firmware
from on_board.products import count_multiply_adds
from spotter import spotter
from support.deploy import COMPILER, run
from support.needs import need
from support.runner import REPOSITORY

STRIPES = EXAMPLE / "stripes.mlir"
IMAGE = b"zzz." * 256


@pytest.fixture
def firmware(tmp_path):
    need(*TOOLS)
    return Firmware(tmp_path, STRIPES.read_text(), COMPILER, "cortex-m4")


@pytest.fixture
def benchmark():
    need(*TOOLS)
    return lambda *arguments: microcontroller.main([*map(str, arguments), f"--exg-compile={COMPILER}"])


def test_the_listings_of_the_guide():
    need(*TOOLS)
    checker, guide = REPOSITORY / "tools/docs/check_listings.py", REPOSITORY / "docs/guide/microcontrollers.md"
    run(sys.executable, checker, f"--bin={COMPILER.parent}", guide)


def test_constants_stay_in_flash_and_nothing_allocates_or_formats(firmware):
    lines = run("arm-none-eabi-nm", "--portability", firmware.folder / "firmware.elf").stdout.decode().splitlines()
    addresses = {name: int(address, 16) for name, _, address, *_ in map(str.split, lines)}
    assert addresses["exg_constants"] < addresses["dataStart"] <= addresses["arena"]
    assert [name for name in addresses if "alloc" in name or "printf" in name] == []


def test_an_incomplete_input_is_refused(firmware):
    with pytest.raises(Failed, match="the last input is incomplete"):
        firmware.measure(IMAGE + b"z")


def test_the_timer_and_the_trace_count_alike(firmware):
    (call,) = firmware.measure(IMAGE)
    traced = firmware.profile(IMAGE).total() - firmware.profile(b"").total()
    # The trace also has the reading and printing, and the timer ticks once in 40 instructions.
    assert traced - 1500 < call.instructions < traced


def test_multiply_adds_include_taps_on_padding():
    assert count_multiply_adds(str(exg.Module.parse(spotter()))) == 22 * 7 * 27 * (27 + 9 + 27) + 13 * 27


def test_a_model_gets_a_row(benchmark, capsys):
    assert benchmark(STRIPES, "--memory-limit=1000", "--functions") == 0
    _, _, line, *profile = capsys.readouterr().out.splitlines()
    row = dict(zip(microcontroller.HEADINGS[1:], line.replace(",", "").split("|")[2:-1], strict=True))
    assert 0 < int(row["Of exg"]) < int(row["Code"])
    assert int(row["Arena"]) <= 1000 < int(row["RAM"])
    assert int(row["Multiply-adds"]) == 31 * 31 * 2 * 4 < int(row["Instructions"])
    assert any(line.startswith("| `exg_") for line in profile)


def test_a_model_that_is_no_classifier_gets_none(benchmark, capsys):
    assert benchmark(REPOSITORY / "docs/examples/total.mlir") == 1
    output = capsys.readouterr()
    assert "it must have one int8 input and one int8 output" in output.err
    assert "total" not in output.out
