"""Draws from a seed how its program is spelled, transformed and run."""

import platform
import random

from fuzzer.ir import Settings

SEEDS_PER_SETTING = 10
SETTINGS_PER_OPEN_ONE = 5  # On the mixed route. Every other open one has sizes that depend on data.
SETTINGS_PER_NARROW_ONE = 7  # On the mixed route.
SETTINGS_PER_LOOP_ONE = 6  # On the mixed route, unless they are open or narrow.
# These have fewer instructions for integer products than most hosts. A seed must draw alike on every machine.
OLDER_CPUS = ["generic", "haswell" if platform.machine() == "x86_64" else "generic"]
PLANNING = ("--exg-schedule", "--exg-plan-memory")
BLOCKS, TO_MEMREF = "--convert-scf-to-cf", "--exg-to-memref"
STRIDED, OUT_PARAMS = "function-boundary-type-conversion=fully-dynamic-layout-map", "buffer-results-to-out-params"
# The passes of the func route. Their number is odd, so that each meets static and dynamic shapes.
FUNC_PASSES = [
    (TO_MEMREF,),
    (BLOCKS, TO_MEMREF),
    ("--exg-bufferize", *PLANNING),
    (f"{TO_MEMREF}=allow-unknown-ops",),
    (f"{TO_MEMREF}={STRIDED}",),
    (BLOCKS, f"{TO_MEMREF}={OUT_PARAMS} {STRIDED}"),
    (f"{TO_MEMREF}={OUT_PARAMS} tiers=1:256:1",),
    ("--exg-bufferize", BLOCKS, *PLANNING, "--exg-deallocate"),
    ("--exg-bufferize=always-copy", "--exg-deallocate"),
    ("--exg-bufferize",),
    (BLOCKS, "--exg-bufferize", "--exg-deallocate"),
]

IMPORT, EXPAND, GUARD, FUSE = "--exg-import", "--exg-expand-sequences", "--exg-guard-operands", "--exg-fuse"
SPLIT = "--exg-split-complex"
# The passes on tensors, each with those that must have run before it.
PASSES: dict[str, tuple[str, ...]] = {
    "--canonicalize": (),
    "--cse": (),
    "--sccp": (IMPORT,),  # It breaks an scf.forall whose output is a constant.
    "--symbol-dce": (),
    "--control-flow-sink": (),
    "--loop-invariant-code-motion": (),
    IMPORT: (),
    EXPAND: (IMPORT,),
    f"{EXPAND}=keep=exg.matmul,exg.conv,exg.reduce,exg.scan": (IMPORT,),
    "--exg-limit-iterations=limit=10000": (IMPORT,),  # After the expansion, it also counts a running sum.
    "--exg-inline": (IMPORT,),
    "--exg-inline=max-growth=100000": (IMPORT,),
    "--exg-outline": (IMPORT,),
    "--exg-outline=min-ops=2": (IMPORT,),
    "--exg-lift-captures": (IMPORT,),
    "--exg-schedule": (IMPORT,),
    SPLIT: (IMPORT, EXPAND),
    GUARD: (IMPORT, EXPAND, SPLIT),
    "--exg-simplify": (IMPORT, EXPAND, SPLIT),
    "--exg-assign-layouts": (IMPORT, EXPAND, SPLIT),
    "--exg-batch-in-lanes": (IMPORT, EXPAND, SPLIT, GUARD),
    FUSE: (IMPORT, EXPAND, SPLIT, GUARD),
    "--exg-tile=tile-bytes=32": (IMPORT, EXPAND, SPLIT, GUARD, FUSE),
}
# The size that suits the caches would cut no tensor of a random program.
TILE_BYTES, LARGE_TILE_BYTES = [1, 8, 8, 24, 64, 64, 512], [200, 512, 2048, 8192]
# By default, few loops of a random program would keep their kernels and buffers. None stands for the default.
UNROLL_LIMITS, LOOP_UNROLL_LIMITS = [0] * 5 + [None] * 3 + [1, 4, 12, 40], [None] * 12 + [0, 8, 32, 100, 1000]


def legalize(passes: list[str]) -> tuple[str, ...]:
    """Puts in front of each pass what it needs."""
    order: list[str] = []
    for name in passes:
        order += [*(needed for needed in PASSES[name] if needed not in order), name]
    return tuple(order)


def settings_for(
    seed: int,
    route: str = "mixed",
    large: bool = False,
    opens: bool = False,
    data_sizes: bool = False,
    state: bool = False,
    narrow: bool = False,
    loops: bool = False,
) -> Settings:
    """Neighbouring seeds have the same settings, so that they can share a run."""
    n = seed // SEEDS_PER_SETTING
    if route == "func":
        return Settings(route, dynamic=n % 2 == 1, large=large, flags=FUNC_PASSES[n % len(FUNC_PASSES)])
    source = random.Random(f"settings {n}")

    def chance(probability: float) -> bool:
        return source.random() < probability

    data_sizes |= state
    opens |= data_sizes
    if route == "mixed" and loops:
        route = "gpu-sim" if chance(0.05) else "cpu"
    elif route == "mixed":
        data_sizes |= not opens and n % (2 * SETTINGS_PER_OPEN_ONE) == 2 * SETTINGS_PER_OPEN_ONE - 1
        opens |= n % SETTINGS_PER_OPEN_ONE == SETTINGS_PER_OPEN_ONE - 1
        narrow |= n % SETTINGS_PER_NARROW_ONE == SETTINGS_PER_NARROW_ONE - 1
        route = "gpu-sim" if chance(0.25 if data_sizes or narrow else 0.1) else "cpu"
        large |= chance(0.3 if narrow else 0.1) and not opens
        loops = n % SETTINGS_PER_LOOP_ONE == 2 and not (opens or narrow or large)
    may_be_large = large or opens or narrow
    if route == "gpu-sim":
        flags = ["--separate-launches"] * chance(0.5)
    else:
        flags = [f"--threads={source.choice([1, 2, 3] if may_be_large else [1, 1, 1, 2])}"]
    flags += ["--scratch-budget=0"] * chance(0.15) + ["--always-copy"] * chance(0.1)
    flags += ["--winograd"] * (route == "cpu" and n % 2 == 0)
    flags += [f"--tile-bytes={source.choice(TILE_BYTES + LARGE_TILE_BYTES * may_be_large)}"] * chance(0.4)
    limit = source.choice(LOOP_UNROLL_LIMITS if loops else UNROLL_LIMITS)
    flags += [f"--unroll-limit={limit}"] * (route == "cpu" and limit is not None)
    if opens:
        native = chance(0.8 if data_sizes else 0.5)
        return Settings(
            route,
            native,
            opens=True,
            data_sizes=data_sizes,
            state=state,
            computes=True,
            narrow=narrow,
            large=large,
            flags=tuple(flags),
        )
    passes = legalize(source.choices(list(PASSES), k=source.randint(1, 6))) if chance(0.35) else ()
    cpu = source.choice(OLDER_CPUS) if (narrow or loops) and route == "cpu" and chance(0.35) else ""
    return Settings(
        route,
        native=chance(0.5),
        computes=chance(0.7) or narrow or loops,
        narrow=narrow,
        loops=loops,
        large=large,
        cpu=cpu,
        calls=source.choice([2, 2, 2, 3]),
        passes=passes,
        flags=tuple(flags),
        limits_memory=chance(0.2 if narrow else 0.08) and not cpu,
    )
