"""Regions of the GPU launcher on the mock driver, as conditional nodes and as the host walks them."""

import random
import subprocess
from ctypes import byref, c_void_p

import pytest
from support.launcher import (
    CACHED_BATCHES,
    CANCELLED,
    CONDITIONAL_DRIVER,
    COUNT_DOWN,
    FAIL_SECOND_CHECK,
    INVALID_IMAGE,
    LAUNCH_FAILED,
    MAX_RESULTS,
    MESSAGES,
    MUCH_SHARED,
    NOT_SUPPORTED,
    NULLARY,
    OLDEST_DRIVER,
    STORE,
    UNARY,
    WIDEST,
    Region,
    branch,
    condition_image,
    loop,
)
from support.needs import need_from_toolkit
from support.runner import ERROR, TIMEOUT_SECONDS, UNPREDICTABLE, VALID

MAX_ENTRIES = 256
# The open and the close take three words.
WORDIEST_BODY = [(WIDEST, *range(511))] * 7 + [(MUCH_SHARED, 1, 2, 3)] * 127 + [(NULLARY,)]
ENDLESS = [(STORE, 1, 1), loop(1, (NULLARY,))]


def opened(gpu, driver_version):
    gpu.mock.driver_version = driver_version
    assert gpu.open() == VALID
    return gpu


@pytest.fixture(params=[CONDITIONAL_DRIVER, OLDEST_DRIVER], ids=["graph", "walked"])
def gpu(request, unopened):
    return opened(unopened, request.param)


@pytest.fixture
def modern(unopened):
    return opened(unopened, CONDITIONAL_DRIVER)


def repeat(trips, word, *body):
    return [(STORE, word, trips), loop(word, *body, (COUNT_DOWN, word))]


def trace(entries, mailbox):
    """Yields the launches that are to run."""
    for entry in entries:
        if isinstance(entry, Region):
            while mailbox[entry.word]:
                yield from trace(entry.body, mailbox)
                if entry.kind == "If":
                    break
            continue
        if entry[0] == STORE:
            mailbox[entry[1]] = entry[2]
        elif entry[0] == COUNT_DOWN:
            mailbox[entry[1]] -= 1
        yield entry


def run(gpu, entries):
    return gpu.run(entries, list(trace(entries, {})))


def draw_entries(rng, word=1):
    entries = []
    for kind in rng.choices(["launch", "branch", "loop"] if word <= MAX_RESULTS else ["launch"], k=rng.randrange(4)):
        if kind == "launch":
            entries.append((UNARY, rng.randrange(100)))
        elif kind == "branch":
            entries += [(STORE, word, rng.choice([0, 1, 2**40])), branch(word, *draw_entries(rng, word + 1))]
        else:
            entries += repeat(rng.randrange(4), word, *draw_entries(rng, word + 1))
    return entries


class TestControl:
    @pytest.mark.parametrize("value", [0, 1, 2**32])
    def test_branch(self, gpu, value):
        body = [(UNARY, 1), (UNARY, 2)]
        gpu.run([(STORE, 2, value), branch(2, *body), (NULLARY,)], [(STORE, 2, value), *body * bool(value), (NULLARY,)])

    @pytest.mark.parametrize("trips", [0, 1, 300])
    def test_loop(self, gpu, trips):
        gpu.run(repeat(trips, MAX_RESULTS), [(STORE, MAX_RESULTS, trips), *[(COUNT_DOWN, MAX_RESULTS)] * trips])

    def test_empty_bodies(self, gpu):
        run(gpu, [(STORE, 1, 1), (STORE, 2, 0), branch(1), branch(1, branch(1)), loop(2), branch(1, loop(2))])

    def test_random_nests(self, gpu):
        rng = random.Random(0)
        for _ in range(150):
            entries = draw_entries(rng)
            for _ in range(2):
                run(gpu, entries)

    def test_failed_check_ends_loops_and_skips_regions(self, gpu):
        entries = [(STORE, 1, 1), loop(1, FAIL_SECOND_CHECK, branch(1, (UNARY, 1))), loop(1, (UNARY, 2))]
        assert (gpu.call(entries), gpu.failure) == (UNPREDICTABLE, "second")
        assert gpu.take_launches() == [(STORE, 1, 1), FAIL_SECOND_CHECK]
        run(gpu, repeat(2, 1))

    def test_failed_check_ends_a_loop_of_regions_on_the_host(self, modern):
        modern.begin()
        modern.launch([FAIL_SECOND_CHECK])
        assert UNPREDICTABLE in (modern.launch([branch(1, *[(NULLARY,)] * 200)]) for _ in range(100))
        assert modern.end() == UNPREDICTABLE


class TestGraphs:
    def test_one_graph_and_no_wait(self, modern):
        entries = repeat(50, 1, (STORE, 2, 1), branch(2, (NULLARY,)))
        names = ("cuModuleLoadDataEx", "cuGraphInstantiateWithFlags", "cuGraphLaunch", "cuStreamSynchronize")
        counts = [tuple(map(run(modern, entries).__getitem__, names)) for _ in range(2)]
        assert counts == [(1, 1, 1, 1), (0, 0, 1, 1)]
        assert not run(modern, repeat(2, 2))["cuModuleLoadDataEx"]

    def test_full_cache_patches_arguments_but_not_words(self, modern):
        def entries(word, tag):
            return [(STORE, 3, 0), (STORE, 2, 1), *repeat(2, 1, (NULLARY,), branch(word, (UNARY, tag)))]

        for tag in range(CACHED_BATCHES):
            run(modern, entries(2, tag))
        calls = run(modern, entries(2, 1000))
        assert (calls["cuGraphExecKernelNodeSetParams"], calls["cuGraphCreate"]) == (1, 0)
        assert run(modern, entries(3, 1000))["cuGraphCreate"] == 1

    def test_walked_body_is_replayed(self, unopened):
        assert run(opened(unopened, OLDEST_DRIVER), repeat(20, 1, (NULLARY,)))["cuGraphLaunch"] == 19

    @pytest.mark.parametrize(
        ("version", "missing"),
        [(12030, None), (CONDITIONAL_DRIVER, b"cuGraphAddNode"), (13000, b"cuGraphConditionalHandleCreate")],
    )
    def test_driver_without_conditional_nodes(self, unopened, version, missing):
        unopened.mock.missing = missing
        assert not run(opened(unopened, version), repeat(3, 1))["cuModuleLoadDataEx"]

    @pytest.mark.parametrize("function", ["cuGraphConditionalHandleCreate", "cuGraphAddNode", "cuGraphLaunch"])
    def test_system_that_refuses_them(self, modern, function):
        modern.fail(function, NOT_SUPPORTED)
        assert [run(modern, repeat(3, 1))[function] for _ in range(2)] == [1, 0]

    @pytest.mark.parametrize(
        ("function", "result"),
        [("cuModuleLoadDataEx", INVALID_IMAGE), ("cuModuleGetFunction", LAUNCH_FAILED), ("cuGraphAddNode", 1)],
    )
    def test_next_call_builds_again_after_an_error(self, modern, function, result):
        modern.fail(function, result)
        assert modern.call(repeat(3, 1)) == ERROR
        assert f"{function} failed" in modern.failure
        assert run(modern, repeat(3, 1))["cuGraphLaunch"] == 1

    def test_no_host_memory(self, modern):
        modern.mock.fail_malloc = 1
        assert (modern.call(repeat(3, 1)), modern.failure) == (ERROR, "out of host memory while building a graph")


class TestCancelling:
    @pytest.mark.parametrize("messages", [None, MESSAGES], ids=["unchecked", "checked"])
    @pytest.mark.parametrize("entries", [ENDLESS, [(STORE, 1, 1), branch(1, loop(1, loop(1)))]], ids=["flat", "nested"])
    def test_endless_loop(self, gpu, entries, messages):
        gpu.code.messages = messages
        gpu.cancel_at(3)
        assert (gpu.call(entries), gpu.failure, gpu.mock.busy) == (CANCELLED, "the call was cancelled", 0)
        run(gpu, repeat(50, 1))

    def test_read_and_all_that_follows(self, gpu):
        gpu.cancel_at(3)
        gpu.begin()
        gpu.launch(ENDLESS)
        assert gpu.read(1)[0] == CANCELLED
        gpu.take_launches()
        assert gpu.launch([(NULLARY,)]) == gpu.launch([branch(1, (NULLARY,))]) == gpu.end() == CANCELLED
        assert gpu.take_launches() == []

    @pytest.mark.parametrize("entry", [(UNARY, 1), branch(1, (UNARY, 1))], ids=["launches", "regions"])
    def test_host_does_not_pile_work_behind_the_loop(self, modern, entry):
        modern.cancel_at(3)
        modern.begin()
        modern.launch(ENDLESS)
        assert CANCELLED in (modern.launch([entry]) for _ in range(600))
        assert modern.end() == CANCELLED

    def test_host_code_sees_it_first(self, modern):
        modern.cancel_at(None)
        modern.begin()
        modern.launch(ENDLESS)
        assert modern.end(CANCELLED) == CANCELLED
        run(modern, repeat(50, 1))

    def test_error_stops_the_loop(self, modern):
        modern.cancel_at(None)
        assert modern.call([*ENDLESS, (-1,)]) == ERROR
        run(modern, repeat(50, 1))

    @pytest.mark.parametrize("function", ["cuCtxPushCurrent", "cuStreamSynchronize"])
    def test_next_call_is_unharmed_by_a_wait_that_failed(self, modern, function):
        modern.code.messages = None
        modern.cancel_at(1)
        modern.begin()
        modern.launch([(STORE, 1, 1), loop(1)])
        modern.fail(function, LAUNCH_FAILED)
        assert modern.end() == ERROR
        modern.cancel_at(None)
        run(modern, repeat(50, 1))

    def test_loop_that_is_not_cancelled(self, gpu):
        gpu.cancel_at(None)
        run(gpu, repeat(200, 1))


class TestMisuse:
    @pytest.mark.parametrize("word", [-1, 0, MAX_RESULTS + 1])
    @pytest.mark.parametrize("region", [branch, loop])
    def test_no_such_word(self, gpu, region, word):
        assert gpu.call([region(word, (NULLARY,))]) == ERROR
        assert gpu.failure == f"a region cannot test word {word} of a mailbox of 3"

    def test_close_without_open(self, gpu):
        gpu.begin()
        assert gpu.invoke("CloseRegion") == gpu.end() == ERROR
        assert gpu.failure == "there is no open region to close"

    @pytest.mark.parametrize("body", [[(NULLARY,)] * (MAX_ENTRIES - 2), WORDIEST_BODY], ids=["entries", "words"])
    def test_largest_region(self, gpu, body):
        prologue = [(UNARY, 1)] * 200 + [(STORE, 1, 1)]
        run(gpu, [*prologue, branch(1, *body)])
        assert gpu.call([*prologue, branch(1, *body, (NULLARY,))]) == ERROR
        assert gpu.failure == "a region has more than 256 entries or 4096 words; split it"
        assert gpu.take_launches() == prologue
        run(gpu, repeat(2, 1))

    def test_deepest_nest(self, gpu):
        nest = (NULLARY,)
        for _ in range(MAX_ENTRIES // 2 - 1):
            nest = branch(1, nest)
        run(gpu, [(STORE, 1, 1), nest])

    @pytest.mark.parametrize(
        "name",
        [
            "Read",
            "End",
            "Begin",
            "Allocate",
            "Free",
            "Upload",
            "Download",
            "SetStream",
            "Synchronize",
            "SynchronizeAll",
        ],
    )
    def test_anything_else_inside(self, gpu, name):
        memory = byref(c_void_p())
        arguments = {
            "Read": (memory, 1),
            "End": (VALID,),
            "Begin": (byref(gpu.code),),
            "Allocate": (memory, 8),
            "Free": (memory,),
            "Upload": (memory, memory, 8),
            "Download": (memory, memory, 8),
            "SetStream": (2,),
        }
        gpu.begin()
        gpu.invoke("OpenWhile", 1)
        gpu.launch([(NULLARY,)])
        assert gpu.invoke(name, *arguments.get(name, ())) == gpu.invoke("CloseRegion") == gpu.end() == ERROR
        assert "a region may hold only launches and regions" in gpu.failure
        assert gpu.take_launches() == []
        run(gpu, repeat(2, 1))


@pytest.mark.parametrize("architecture", ["sm_80", "sm_90"])
def test_condition_kernel_assembles(tmp_path, architecture):
    (tmp_path / "condition.ptx").write_bytes(condition_image(tmp_path))
    command = [need_from_toolkit("bin/ptxas"), f"-arch={architecture}", "--warning-as-error", "condition.ptx"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)
    assert done.returncode == 0, done.stderr
