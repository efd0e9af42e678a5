"""The benchmark programs and the hazards on the simulated GPU. The later calls replay the graphs of the first."""

import pytest
from memory import test_hazards as hazards
from pipeline.test_workloads import SIZES, check_workload
from programs.definitions import PROGRAMS
from programs.to_tosa import to_tosa
from support.mlir import without_inlining

# Large enough for tiled products and for many blocks.
GPU_SIZES = {name: sizes[-1] for name, sizes in SIZES.items()} | {
    "resnet": {"side": 33, "base": 8},
    "encoder": {"tokens": 34, "width": 48, "heads": 3, "layers": 2},
    "lstm": {"steps": 9, "width": 40},
    "decode": {"steps": 5, "width": 36, "heads": 3, "layers": 2},
    "wave": {"side": 133, "steps": 7},
    "oscillator": {"size": 17, "steps": 50},
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_workload(gpu, name):
    program = PROGRAMS[name](**GPU_SIZES[name])
    check_workload(gpu, to_tosa(program), program, "--repeat=3", "--poison")


@pytest.mark.parametrize("name", hazards.PROGRAMS)
def test_hazard(gpu, name):
    # This seed gives loops three trips, an odd number of rotations.
    hazards.check_hazard(gpu, hazards.PROGRAMS[name], name, 3)


@pytest.mark.parametrize("name", hazards.WITH_INLINED_CALLS)
def test_hazard_with_its_calls_kept(gpu, name):
    hazards.check_hazard(gpu, without_inlining(hazards.PROGRAMS[name]), name, 2)
