"""The runtime's GPU launcher, compiled on its own and run on a mock of the CUDA driver."""

import random
import re
import subprocess
from collections import Counter
from ctypes import byref, c_int32, c_void_p, create_string_buffer

import pytest
from support.launcher import (
    AWAIT_DEFAULT,
    CACHED_BATCHES,
    CANCELLED,
    COUNT_DOWN,
    FAIL_SECOND_CHECK,
    INVALID_IMAGE,
    INVALID_VALUE,
    KERNELS,
    LAUNCH_FAILED,
    MAX_RESULTS,
    MESSAGES,
    MUCH_SHARED,
    NO_DEVICE,
    NULLARY,
    OUT_OF_MEMORY,
    QUEUE_LAUNCHES,
    SOURCES,
    STORE,
    STUB_LIBRARY,
    UNARY,
    WIDEST,
    Code,
    compile_c,
    compile_library,
    loop,
)
from support.needs import need_from_toolkit
from support.runner import ERROR, REPOSITORY, UNPREDICTABLE, VALID

HEADER = (REPOSITORY / "lib" / "Runtime" / "CudaDriver.h").read_text()
FUNCTIONS = re.findall(r"X\((cu\w+),", HEADER)
FIND_OPTIONAL = "cuGetProcAddress(optional)"


def error_text(result):
    """What the mock's cuGetErrorString gives."""
    return f"<{result:0400}>"


def pair(tag):
    """The shortest batch that can become a graph."""
    return [(UNARY, tag), (NULLARY,)]


def spelled(number):
    """A batch whose kernels, and not its arguments, tell it from that of another number."""
    return [(UNARY, 0) if digit == "1" else (NULLARY,) for digit in f"{number:09b}"]


@pytest.fixture
def gpu(unopened):
    assert (unopened.open(), unopened.failure) == (VALID, None)
    return unopened


class TestOpen:
    def test_no_driver(self, unopened, monkeypatch, tmp_path):
        monkeypatch.setenv("EXG_CUDA_DRIVER", str(tmp_path / "absent.so"))
        assert unopened.open() == ERROR
        assert re.match(r"cannot load the CUDA driver \(.*absent\.so.*\); install the NVIDIA", unopened.failure)

    def test_driver_without_the_entry_point(self, unopened, monkeypatch, tmp_path):
        (tmp_path / "old.c").write_text("int cuGetProcAddress(void) { return 0; }\n")
        monkeypatch.setenv("EXG_CUDA_DRIVER", str(compile_library(tmp_path / "old.so", tmp_path / "old.c")))
        assert unopened.open() == ERROR
        assert "older than CUDA 12.0; install" in unopened.failure

    def test_toolkit_stub(self, unopened, monkeypatch):
        monkeypatch.setenv("EXG_CUDA_DRIVER", str(need_from_toolkit("lib64/stubs/libcuda.so")))
        assert unopened.open() == ERROR
        assert "the toolkit's stub library" in unopened.failure

    @pytest.mark.parametrize(
        ("function", "result", "message"),
        [
            ("cuGetProcAddress", INVALID_VALUE, "older than CUDA 12.0; install"),
            ("cuGetProcAddress", STUB_LIBRARY, "stub library; take"),
            ("cuInit", STUB_LIBRARY, "stub library; take"),
            ("cuInit", NO_DEVICE, "finds no GPU; check"),
            ("cuModuleLoadDataEx", INVALID_IMAGE, "update the NVIDIA driver\nline 7: unknown instruction"),
            ("cuFuncSetAttribute", INVALID_VALUE, "cannot give exg_kernel_3 its 49153 bytes of shared memory"),
            ("cuMemAlloc", OUT_OF_MEMORY, "out of GPU memory: cannot allocate 32 bytes"),
        ],
    )
    def test_plain_errors(self, unopened, function, result, message):
        unopened.fail(function, result)
        assert unopened.open() == ERROR
        assert message in unopened.failure

    @pytest.mark.parametrize(
        ("setting", "value", "message"),
        [
            ("num_gpus", 0, "finds no GPU; check"),
            ("major", 7, "GPU 0 has compute capability 7.5; use one with 8.0 or later"),
            ("missing", b"cuGraphLaunch", "lacks cuGraphLaunch; update"),
            ("fail_malloc", 1, "out of host memory"),
        ],
    )
    def test_unsuitable_machine(self, unopened, setting, value, message):
        setattr(unopened.mock, setting, value)
        assert unopened.open() == ERROR
        assert message in unopened.failure

    @pytest.mark.parametrize("ordinal", [-1, 2])
    def test_ordinal_out_of_range(self, unopened, ordinal):
        assert unopened.open(ordinal) == ERROR
        assert unopened.failure == f"there is no GPU {ordinal}; choose an ordinal from 0 to 1"

    @pytest.mark.parametrize(
        ("field", "value"),
        [
            ("blocks", 2**32 + 1),
            ("threads", -1),
            ("shared_bytes", 2**32),
            ("num_arguments", 512),
            ("blocks_parameter", 512),
        ],
    )
    def test_malformed_kernel(self, unopened, field, value):
        setattr(unopened.code.kernels[UNARY], field, value)
        assert unopened.open() == ERROR
        assert "malformed" in unopened.failure

    def test_no_kernels(self, unopened):
        unopened.code.num_kernels, unopened.code.image = 0, None
        assert unopened.open() == VALID
        unopened.run([])

    def test_given_driver(self, unopened, monkeypatch, tmp_path):
        monkeypatch.setenv("EXG_CUDA_DRIVER", str(tmp_path / "absent.so"))
        driver = unopened.driver.cuGetProcAddress_v2
        assert unopened.invoke("OpenWith", byref(unopened.code), c_int32(1), driver) == VALID
        assert unopened.take_calls().count("cuFuncSetAttribute") == 1


class TestMisuse:
    @pytest.mark.parametrize("state", ["null context", "never opened", "failed to open", "closed"])
    def test_no_open_device(self, unopened, state):
        if state == "failed to open":
            unopened.fail("cuMemAllocHost", OUT_OF_MEMORY)
            assert unopened.open() == ERROR
        elif state == "closed":
            assert unopened.open() == VALID
            unopened.close()
        unopened.take_calls()
        context = None if state == "null context" else byref(unopened.context)
        memory = create_string_buffer(8)
        for name, arguments in {
            "Allocate": (memory, 8),
            "Free": (memory,),
            "Upload": (memory, memory, 8),
            "Download": (memory, memory, 8),
            "Begin": (byref(unopened.code),),
            "Read": (memory, 1),
            "End": (VALID,),
            "OpenIf": (1,),
            "OpenWhile": (1,),
            "CloseRegion": (),
            "SetStream": (None,),
            "Synchronize": (),
            "SynchronizeAll": (),
        }.items():
            unopened.context.failure = None
            assert getattr(unopened.library, f"exgDevice{name}")(context, *arguments) == ERROR, name
            assert context is None or "no open GPU" in unopened.failure
        unopened.library.exgDeviceLaunch(context, NULLARY, None)
        assert unopened.take_calls() == []
        unopened.library.exgDeviceClose(context)

    def test_open_with_null(self, unopened):
        assert unopened.library.exgDeviceOpen(None, byref(unopened.code), 0) == ERROR
        assert unopened.invoke("Open", None, c_int32(0)) == ERROR

    def test_other_code(self, gpu):
        assert gpu.invoke("Begin", byref(Code())) == ERROR
        assert "opened for another module" in gpu.failure

    @pytest.mark.parametrize("kernel", [-1, len(KERNELS)])
    def test_no_such_kernel(self, gpu, kernel):
        gpu.begin()
        gpu.launch([(kernel,)])
        assert (gpu.end(), gpu.failure) == (ERROR, f"the module has no kernel {kernel}")

    @pytest.mark.parametrize("count", [-1, MAX_RESULTS + 1])
    def test_no_such_results(self, gpu, count):
        gpu.begin()
        assert gpu.read(count)[0] == ERROR
        assert (gpu.end(), gpu.failure) == (ERROR, f"cannot read {count} results from a mailbox of 3")


class TestMemory:
    def test_round_trip(self, gpu):
        address, back = c_void_p(), create_string_buffer(5)
        assert gpu.invoke("Allocate", byref(address), 5) == VALID
        assert gpu.invoke("Upload", address, b"bytes", 5) == VALID
        assert not gpu.mock.busy
        assert gpu.invoke("Download", back, address, 5) == VALID
        assert back.raw == b"bytes"
        assert gpu.invoke("Free", address) == VALID

    def test_nothing(self, gpu):
        gpu.take_calls()
        address = c_void_p(1)
        assert (gpu.invoke("Allocate", byref(address), 0), address.value) == (VALID, None)
        assert gpu.invoke("Upload", None, None, 0) == gpu.invoke("Download", None, None, 0) == VALID
        assert gpu.invoke("Free", None) == VALID
        assert gpu.take_calls() == []

    def test_bad_arguments(self, gpu):
        memory = create_string_buffer(8)
        assert gpu.invoke("Allocate", memory, -1) == gpu.invoke("Allocate", None, 8) == ERROR
        for copy in ("Upload", "Download"):
            for arguments in [(memory, memory, -1), (None, memory, 8), (memory, None, 8)]:
                assert gpu.invoke(copy, *arguments) == ERROR

    def test_out_of_memory(self, gpu):
        gpu.fail("cuMemAlloc", OUT_OF_MEMORY)
        address = c_void_p(1)
        assert (gpu.invoke("Allocate", byref(address), 2**40), address.value) == (ERROR, None)
        assert f"out of GPU memory: cannot allocate {2**40} bytes" in gpu.failure
        gpu.run(pair(0))


class TestDefaultStream:
    """A cudaMemcpy there may still be under way."""

    def test_a_call_waits_for_it(self, gpu):
        gpu.take_calls()
        assert gpu.begin() == VALID
        assert AWAIT_DEFAULT in gpu.take_calls()
        assert gpu.end() == VALID

    def test_copies_wait_for_it(self, gpu):
        address, host = c_void_p(), create_string_buffer(8)
        gpu.invoke("Allocate", byref(address), 8)
        for copy in (("Upload", address, host), ("Download", host, address)):
            gpu.take_calls()
            assert gpu.invoke(*copy, 8) == VALID
            assert gpu.take_calls()[1] == AWAIT_DEFAULT
        gpu.invoke("Free", address)


class TestBatches:
    def test_direct_then_built_then_replayed(self, gpu):
        launches = [(UNARY, 2**64 - 1), (NULLARY,), (WIDEST, *range(511)), (MUCH_SHARED, 1, 2, 3)]
        names = ("cuLaunchKernel", "cuGraphInstantiateWithFlags", "cuGraphLaunch")
        counts = [tuple(calls[name] for name in names) for calls in map(gpu.run, [launches] * 4)]
        assert counts == [(4, 0, 0), (0, 1, 1), (0, 0, 1), (0, 0, 1)]

    def test_single_launch_is_always_direct(self, gpu):
        for _ in range(3):
            assert not gpu.run([(UNARY, 1)])["cuGraphLaunch"]

    def test_similar_batches_differ(self, gpu):
        for last in ([], [(UNARY, 0)], [(UNARY, 2**63)], [(NULLARY,)]):
            assert [gpu.run(pair(0) + last)["cuGraphLaunch"] for _ in range(2)] == [0, 1]

    @pytest.mark.parametrize("prologue", [0, 5, 200])
    @pytest.mark.parametrize("period", [1, 2, 3, 7, 100, 200])
    def test_loop_is_replayed_within_one_call(self, gpu, period, prologue):
        launches = [(MUCH_SHARED, i, i, i) for i in range(prologue)] + [(UNARY, i % period) for i in range(5000)]
        calls = gpu.run(launches)
        assert calls["cuGraphInstantiateWithFlags"] == 1
        # The prologue, the loop's first sight, and what is left at the end.
        assert calls["cuLaunchKernel"] <= 3 * QUEUE_LAUNCHES
        gpu.run(launches)
        assert not gpu.run(launches)["cuLaunchKernel"]

    def test_loop_that_fills_the_words(self, gpu):
        body = [(WIDEST, *range(511)), (NULLARY,), (WIDEST, *range(1, 512))]
        calls = gpu.run(body * 100)
        assert calls["cuGraphInstantiateWithFlags"] == 1
        assert calls["cuLaunchKernel"] < 75

    @pytest.mark.parametrize("seed", range(5))
    def test_random_loops_keep_their_order(self, gpu, seed):
        rng = random.Random(seed)
        launches = []
        for _ in range(12):
            kernels = rng.choices([NULLARY, UNARY, MUCH_SHARED, WIDEST], [9, 9, 9, 1], k=rng.randint(1, 12))
            body = [(k, *rng.choices(range(2), k=KERNELS[k].num_arguments)) for k in kernels]
            launches += body * rng.randint(1, 100)
        for _ in range(3):
            gpu.run(launches)

    def test_least_recently_used_is_evicted(self, gpu):
        for number in range(CACHED_BATCHES):
            gpu.run(spelled(number))
            gpu.run(spelled(number))
        gpu.run(spelled(0))
        resources = gpu.mock.resources
        assert gpu.run(spelled(CACHED_BATCHES))["cuGraphExecDestroy"] == 1
        assert gpu.mock.resources < resources
        for number in (0, *range(2, CACHED_BATCHES)):
            assert not gpu.run(spelled(number))["cuLaunchKernel"]
        assert not gpu.run(spelled(1))["cuGraphLaunch"]

    @pytest.mark.parametrize("trips", [CACHED_BATCHES, 300, 1000])
    def test_loop_with_a_branch_is_replayed(self, gpu, trips):
        def call():
            gpu.take_calls()
            gpu.begin()
            for trip in range(trips):
                body = pair(trip) + [(MUCH_SHARED, 1, trip, 1)] * (trip % 3 == 0)
                gpu.launch(body)
                assert (gpu.read(1)[0], gpu.take_launches()) == (VALID, body)
            assert gpu.end() == VALID
            return Counter(gpu.take_calls())

        assert call()["cuGraphLaunch"] == trips - CACHED_BATCHES
        for _ in range(3):
            calls = call()
            assert (calls["cuGraphLaunch"], calls["cuLaunchKernel"], calls["cuGraphExecDestroy"]) == (trips, 0, 0)
        assert not calls["cuGraphCreate"]
        # Most of what fits the cache replays as it is.
        assert calls["cuGraphExecKernelNodeSetParams"] <= 2 * (trips - CACHED_BATCHES)

    def test_ever_new_arguments_patch_only_their_nodes(self, gpu):
        def batch(address):
            return [(UNARY, 0), (MUCH_SHARED, 1, address, 1), (NULLARY,), (UNARY, address)]

        for address in range(CACHED_BATCHES + 1):
            gpu.run(batch(address))
        for address in range(1000, 1010):
            calls = gpu.run(batch(address))
            assert (calls["cuGraphExecKernelNodeSetParams"], calls["cuGraphLaunch"], calls["cuGraphCreate"]) == (
                2,
                1,
                0,
            )
        assert not gpu.run(batch(address))["cuGraphExecKernelNodeSetParams"]

    def test_other_kernels_of_the_same_length_are_not_patched_in(self, gpu):
        for tag in range(CACHED_BATCHES + 1):
            gpu.run(pair(tag))
        assert not gpu.run([(NULLARY,), (UNARY, 0)])["cuGraphLaunch"]

    def test_only_a_new_batch_allocates(self, gpu):
        before = gpu.mock.mallocs
        for _ in range(3):
            gpu.run(pair(0))
            assert gpu.mock.mallocs == before + 1

    def test_no_host_memory_means_no_replay(self, gpu):
        gpu.mock.fail_malloc = 1
        for _ in range(3):
            assert not gpu.run(pair(0))["cuGraphLaunch"]

    def test_no_wait_before_the_end(self, gpu):
        gpu.begin()
        gpu.take_calls()
        gpu.launch([(UNARY, i % 3) for i in range(3000)])
        assert len(gpu.take_launches()) > 3000 - QUEUE_LAUNCHES
        assert not {"cuStreamSynchronize", "cuMemcpyDtoHAsync", "cuMemcpyHtoDAsync"} & set(gpu.take_calls())
        assert gpu.end() == VALID
        assert gpu.take_calls().count("cuStreamSynchronize") == 1


class TestMailbox:
    def test_read_copies_and_waits_once(self, gpu):
        gpu.begin()
        gpu.launch([(STORE, 1, 10), (STORE, 2, 20)])
        gpu.take_calls()
        assert gpu.read(2) == (VALID, [10, 20])
        assert gpu.take_calls()[1:-1] == ["cuLaunchKernel"] * 2 + ["cuMemcpyDtoHAsync", "cuStreamSynchronize"]
        assert gpu.mock.downloaded_bytes == 3 * 8

    @pytest.mark.parametrize(("messages", "copied"), [(None, 0), (MESSAGES, 8)], ids=["unchecked", "checked"])
    def test_end_copies_only_with_checks(self, unopened, messages, copied):
        unopened.code.messages = messages
        assert unopened.open() == VALID
        assert unopened.run(pair(0))["cuStreamSynchronize"] == 1
        assert unopened.mock.downloaded_bytes == copied

    @pytest.mark.parametrize("finish", ["end", "read and end", "abandon"])
    def test_failed_check_is_cleared_once(self, gpu, finish):
        gpu.begin()
        gpu.launch([FAIL_SECOND_CHECK])
        if finish != "end":
            assert (gpu.read(1)[0], gpu.failure) == (UNPREDICTABLE, "second")
        if finish != "abandon":
            assert (gpu.end(), gpu.failure) == (UNPREDICTABLE, "second")
        assert [gpu.run(pair(0))["cuMemcpyHtoDAsync"] for _ in range(2)] == [1, 0]

    @pytest.mark.parametrize(("launch", "failure"), [((NULLARY,), "host"), (FAIL_SECOND_CHECK, "second")], ids=str)
    def test_device_prevails_over_host(self, gpu, launch, failure):
        gpu.begin()
        gpu.launch([launch])
        gpu.context.failure = b"host"
        assert (gpu.end(UNPREDICTABLE), gpu.failure) == (UNPREDICTABLE, failure)


class TestDriverErrors:
    @pytest.mark.parametrize(("earlier_runs", "function"), [(0, "cuLaunchKernel"), (1, "cuGraphAddKernelNode")])
    def test_first_error_lasts_until_the_next_call(self, gpu, earlier_runs, function):
        batch = [(UNARY, 1)] * QUEUE_LAUNCHES
        for _ in range(earlier_runs):
            gpu.run(batch)
        gpu.begin()
        gpu.fail(function, LAUNCH_FAILED)
        gpu.launch(batch * 3 + pair(0))
        gpu.fail("cuStreamSynchronize", INVALID_VALUE)
        message = f"{function} failed with error 719: {error_text(LAUNCH_FAILED)}"
        assert (gpu.read(1)[0], gpu.failure) == (ERROR, message)
        assert (gpu.end(UNPREDICTABLE), gpu.failure) == (ERROR, message)
        assert gpu.take_launches() == []
        gpu.run(batch)

    def test_end_waits_even_after_an_error(self, gpu):
        gpu.begin()
        gpu.launch([FAIL_SECOND_CHECK] * QUEUE_LAUNCHES)
        gpu.fail("cuLaunchKernel", LAUNCH_FAILED)
        gpu.launch(pair(0))
        assert (gpu.end(), gpu.mock.busy) == (ERROR, 0)
        gpu.run(pair(0))

    @staticmethod
    def use_everything(gpu):
        """Yields the status of each step. Only what is opened and allocated is left to release."""
        yield gpu.open()
        address, host = c_void_p(), create_string_buffer(8)
        yield gpu.invoke("Allocate", byref(address), 8)
        try:
            yield gpu.invoke("Upload", address, host, 8)
            yield gpu.invoke("Copy", address, address, 8)
            yield gpu.invoke("Download", host, address, 8)
        finally:
            # A failure to push would leave the memory with the caller.
            status = gpu.invoke("Free", address)
            if status == ERROR and gpu.mock.failed == b"cuCtxPushCurrent":
                gpu.invoke("Free", address)
        yield status
        for launches in ([FAIL_SECOND_CHECK], *[pair(0)] * 3, [(NULLARY,)] * QUEUE_LAUNCHES):
            yield gpu.begin()
            gpu.launch(launches)
            yield gpu.read(1)[0]
            yield gpu.end()
        gpu.cancel_at(6)
        for trips, outcome in [(3, VALID), (2**63, CANCELLED)]:
            yield gpu.begin()
            gpu.launch([(STORE, 1, trips), loop(1, (COUNT_DOWN, 1))])
            yield (status := gpu.end())
            assert status == outcome

    @staticmethod
    def use_a_stream(gpu):
        gpu.code.messages = None
        yield gpu.open()
        yield gpu.invoke("SetStream", 2)
        for wait in ("Synchronize", "SynchronizeAll"):
            for _ in range(2):
                yield gpu.begin()
                gpu.launch(pair(0))
                yield gpu.end()
            yield gpu.invoke(wait)

    @staticmethod
    def fail_each_call(gpu, use):
        """Returns the functions that `use` calls."""
        gpu.reset_mock()
        assert ERROR not in use(gpu)
        before_close = gpu.take_calls()
        gpu.close()
        calls = before_close + gpu.take_calls()

        for index, name in enumerate(calls):
            gpu.reset_mock()
            gpu.context.is_cancelled = None
            gpu.mock.fail_at, gpu.mock.fail_with = index, LAUNCH_FAILED
            steps = use(gpu)
            is_reported = index < len(before_close) and name != FIND_OPTIONAL
            assert (ERROR in steps) == is_reported, name
            if is_reported:
                # The first lookup is that of cuGetErrorString itself.
                text = error_text(LAUNCH_FAILED) if index else "unknown error"
                assert f"{name.split('(')[0]} failed with error 719: {text}" in gpu.failure
            steps.close()
            gpu.close()
            assert gpu.mock.failed == name.encode()
        return set(calls)

    def test_each_call_in_turn(self, unopened):
        called = self.fail_each_call(unopened, self.use_everything) | self.fail_each_call(unopened, self.use_a_stream)
        elsewhere = {"cuGetErrorString", "cuGraphExecKernelNodeSetParams"}
        assert called == {*FUNCTIONS, "cuGetProcAddress", FIND_OPTIONAL, AWAIT_DEFAULT} - elsewhere

    def test_half_patched_graph_is_dropped(self, gpu):
        for tag in range(CACHED_BATCHES + 1):
            gpu.run(pair(tag) * 2)
        gpu.fail("cuGraphExecKernelNodeSetParams", INVALID_VALUE)
        assert gpu.call(pair(1000) * 2) == ERROR
        assert gpu.failure.startswith("cuGraphExecKernelNodeSetParams failed")
        assert gpu.take_calls().count("cuGraphExecDestroy") == 1
        assert not gpu.run(pair(CACHED_BATCHES) * 2)["cuGraphLaunch"]

    def test_failed_eviction(self, gpu):
        for tag in (0, *range(CACHED_BATCHES)):
            gpu.run(pair(tag))
        gpu.fail("cuGraphExecDestroy", INVALID_VALUE)
        gpu.begin()
        gpu.launch(spelled(0))
        assert gpu.end() == ERROR
        assert gpu.failure.startswith("cuGraphExecDestroy failed")


def test_is_plain_c_without_globals(tmp_path):
    symbols = {}
    for source in SOURCES:
        compile_c("-Wextra", "-Wpedantic", "-fPIC", "-c", source, "-o", tmp_path / "unit.o")
        listing = subprocess.check_output(["nm", "--defined-only", tmp_path / "unit.o"], text=True)
        symbols |= {name: kind for _, kind, name in map(str.split, listing.splitlines())}
    assert set(symbols.values()) <= set("tTr"), symbols

    library = compile_library(tmp_path / "launcher.so", *SOURCES, "-Wl,--no-undefined", "-ldl")
    exported = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True).split()[2::3]
    assert all(name.startswith("exgDevice") for name in exported), exported
