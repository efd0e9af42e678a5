"""The GPU launcher on the simulated driver, which puts work off, so that a missing dependency gives a wrong value."""

import threading
from ctypes import Structure, addressof, byref, c_uint32, c_uint64, c_void_p

import pytest
from support.launcher import (
    CACHED_BATCHES,
    CANCELLED,
    SOURCES,
    Kernel,
    SimulatedGpu,
    branch,
    compile_library,
    condition_image,
    loop,
)
from support.runner import ERROR, VALID

STORE, COUNT_DOWN, APPEND = range(3)
KERNELS = [Kernel(1, 1, 0, 2), Kernel(1, 1, 0, 1), Kernel(1, 1, 0, 2)]
# The last one appends a decimal digit to the number at an address, so that the number shows the order of the work.
IMAGE = b"""
define ptx_kernel void @exg_kernel_0(i64 %mailbox, i64 %word, i64 %value) "nvvm.maxntid"="1" {
  %words = inttoptr i64 %mailbox to ptr
  %place = getelementptr i64, ptr %words, i64 %word
  store i64 %value, ptr %place
  ret void
}
define ptx_kernel void @exg_kernel_1(i64 %mailbox, i64 %word) "nvvm.maxntid"="1" {
  %words = inttoptr i64 %mailbox to ptr
  %place = getelementptr i64, ptr %words, i64 %word
  %old = load i64, ptr %place
  %new = sub i64 %old, 1
  store i64 %new, ptr %place
  ret void
}
define ptx_kernel void @exg_kernel_2(i64 %mailbox, i64 %address, i64 %digit) "nvvm.maxntid"="1" {
  %place = inttoptr i64 %address to ptr
  %old = load i64, ptr %place
  %shifted = mul i64 %old, 10
  %new = add i64 %shifted, %digit
  store i64 %new, ptr %place
  ret void
}
"""
DEFAULT, LEGACY, PER_THREAD = range(3)
BLOCKING, NON_BLOCKING = range(2)


class Subject(SimulatedGpu):
    """Has one number in device memory."""

    def start(self):
        self.code.messages = None
        assert self.open() == VALID, self.failure
        self.number = self.create("cuMemAlloc", 8)
        assert self.invoke("Upload", self.number, byref(c_uint64(0)), 8) == VALID

    def new_stream(self, flags=NON_BLOCKING):
        return self.create("cuStreamCreate", flags)

    def use(self, stream):
        assert self.invoke("SetStream", stream) == VALID
        return stream

    def digit(self, digit):
        return (APPEND, self.number, digit)

    def append(self, *digits):
        assert self.call([self.digit(digit) for digit in digits]) == VALID, self.failure

    def write_on(self, stream, value):
        self.cuda("cuMemcpyHtoDAsync", self.number, byref(c_uint64(value)), 8, stream)

    def read_on(self, stream):
        value = c_uint64()
        self.cuda("cuMemcpyDtoHAsync", byref(value), self.number, 8, stream)
        self.cuda("cuStreamSynchronize", stream)
        return value.value

    def peek(self):
        """Reads the number without causing any other work to run."""
        return self.read_on(self.new_stream())

    def download(self):
        value = c_uint64()
        assert self.invoke("Download", byref(value), self.number, 8) == VALID, self.failure
        return value.value


@pytest.fixture(scope="module")
def launcher(tmp_path_factory):
    return compile_library(tmp_path_factory.mktemp("simulated") / "launcher.so", *SOURCES, "-ldl")


@pytest.fixture
def gpu(launcher):
    gpu = Subject(launcher, IMAGE, KERNELS)
    gpu.start()
    yield gpu
    gpu.close()
    # It fails if work was left that the close should have waited for.
    gpu.cuda("cuCtxSynchronize")


class TestOwnStream:
    def test_call_follows_the_default_stream_and_waits(self, gpu):
        gpu.write_on(DEFAULT, 1)
        gpu.append(2)
        assert gpu.peek() == 12

    def test_call_does_not_follow_another_stream(self, gpu):
        gpu.write_on(gpu.new_stream(), 1)
        gpu.append(2)
        assert gpu.peek() == 2


class TestCallersStream:
    @pytest.mark.parametrize("stream", [None, DEFAULT, LEGACY, PER_THREAD])
    def test_call_lies_between_two_copies(self, gpu, stream):
        stream = gpu.use(gpu.new_stream() if stream is None else stream)
        # Kernel by kernel, as a new graph, and replayed.
        for first in (1, 2, 3):
            before = gpu.peek()
            gpu.write_on(stream, first)
            gpu.append(4, 5)
            assert gpu.peek() == before
            assert gpu.read_on(stream) == first * 100 + 45

    def test_copies_follow_the_stream(self, gpu):
        stream = gpu.use(gpu.new_stream())
        gpu.write_on(stream, 1)
        assert gpu.download() == 1
        gpu.write_on(stream, 2)
        assert gpu.invoke("Upload", gpu.number, byref(c_uint64(3)), 8) == VALID
        assert gpu.peek() == gpu.read_on(stream) == 3

    def test_default_stream_is_not_waited_for(self, gpu):
        gpu.use(gpu.new_stream())
        gpu.write_on(DEFAULT, 1)
        gpu.append(2)
        assert gpu.download() == 2

    @pytest.mark.parametrize("destroy", [False, True], ids=["kept", "destroyed"])
    def test_change_of_stream(self, gpu, destroy):
        for digit in (1, 2, 3):
            stream = gpu.use(gpu.new_stream())
            gpu.append(digit)
            if destroy:
                gpu.cuda("cuStreamDestroy", stream)
        gpu.use(gpu.new_stream())
        assert (gpu.peek(), gpu.download()) == (0, 123)

    def test_per_thread_stream_of_another_thread(self, gpu):
        gpu.use(PER_THREAD)
        thread = threading.Thread(target=gpu.append, args=[1])
        thread.start()
        thread.join()
        assert gpu.read_on(PER_THREAD) == 0
        gpu.append(2)
        assert gpu.read_on(PER_THREAD) == 12

    @pytest.mark.parametrize("name", ["Synchronize", "SynchronizeAll", "Free", "Close"])
    def test_waits_although_the_stream_is_gone(self, gpu, name):
        arguments = [gpu.create("cuMemAlloc", 8)] if name == "Free" else []
        stream = gpu.use(gpu.new_stream())
        gpu.append(1, 2)
        gpu.cuda("cuStreamDestroy", stream)
        gpu.invoke(name, *arguments)
        assert (gpu.failure, gpu.peek()) == (None, 12)

    def test_only_synchronize_all_waits_for_others(self, gpu):
        gpu.write_on(gpu.new_stream(), 1)
        assert (gpu.invoke("Synchronize"), gpu.peek()) == (VALID, 0)
        assert (gpu.invoke("SynchronizeAll"), gpu.peek()) == (VALID, 1)

    def test_call_with_checks_waits(self, gpu):
        gpu.code.messages = b"check\0"
        gpu.use(gpu.new_stream())
        gpu.append(1)
        assert gpu.peek() == 1

    def test_call_that_fails_on_the_host_waits(self, gpu):
        gpu.use(gpu.new_stream())
        gpu.begin()
        gpu.launch([gpu.digit(1)])
        assert (gpu.end(ERROR), gpu.peek()) == (ERROR, 1)

    def test_fault_shows_at_the_wait(self, gpu):
        gpu.use(gpu.new_stream())
        assert gpu.call([(APPEND, gpu.number + 8, 1)]) == VALID
        assert gpu.invoke("Synchronize") == ERROR
        assert "outside any allocation" in gpu.failure

    def test_call_on_a_destroyed_stream(self, gpu):
        gpu.cuda("cuStreamDestroy", gpu.use(gpu.new_stream()))
        assert gpu.call([gpu.digit(1)]) == ERROR
        assert "there is no such stream" in gpu.failure
        gpu.use(LEGACY)
        gpu.append(2)
        assert gpu.download() == 2

    def test_patch_spares_launches_under_way(self, gpu):
        for tag in range(CACHED_BATCHES + 1):
            gpu.append(tag, 0)
        stream = gpu.use(gpu.new_stream())
        gpu.write_on(stream, 0)
        for digit in (1, 3, 5):
            gpu.append(digit, digit + 1)
        assert gpu.read_on(stream) == 123456


class TestRegions:
    @staticmethod
    def nest(gpu):
        """Appends 1223, and then 122."""
        inner = loop(2, gpu.digit(2), (COUNT_DOWN, 2))
        body = [gpu.digit(1), (STORE, 2, 2), inner, branch(2, gpu.digit(9)), (COUNT_DOWN, 1), branch(1, gpu.digit(3))]
        return [(STORE, 1, 2), loop(1, *body)]

    def test_nest(self, gpu):
        for _ in range(2):
            gpu.write_on(DEFAULT, 0)
            assert (gpu.call(self.nest(gpu)), gpu.peek()) == (VALID, 1223122)

    @pytest.mark.parametrize(("is_cancellable", "seen"), [(False, 0), (True, 1223122)])
    def test_call_waits_only_for_a_cancellable_loop(self, gpu, is_cancellable, seen):
        stream = gpu.use(gpu.new_stream())
        if is_cancellable:
            gpu.cancel_at(None)
        assert (gpu.call(self.nest(gpu)), gpu.peek(), gpu.read_on(stream)) == (VALID, seen, 1223122)

    def test_call_does_not_wait_for_a_branch(self, gpu):
        stream = gpu.use(gpu.new_stream())
        gpu.cancel_at(None)
        assert (gpu.call([(STORE, 1, 1), branch(1, gpu.digit(1))]), gpu.peek(), gpu.read_on(stream)) == (VALID, 0, 1)

    @pytest.mark.parametrize("stream", [None, LEGACY], ids=["own", "legacy"])
    def test_endless_loop_is_cancelled(self, gpu, stream):
        if stream:
            gpu.use(stream)
        gpu.cancel_at(20)
        assert gpu.call([(STORE, 1, 1), loop(1), branch(1, gpu.digit(9))]) == CANCELLED
        assert (gpu.call(self.nest(gpu)), gpu.peek()) == (VALID, 1223122)

    def test_cancelling_spares_an_earlier_call(self, gpu):
        gpu.use(gpu.new_stream())
        assert gpu.call(self.nest(gpu)) == VALID
        gpu.cancel_at(1)
        assert (gpu.call([(STORE, 1, 1), loop(1)]), gpu.peek()) == (CANCELLED, 1223122)


class KernelParams(Structure):
    _fields_ = (("function", c_uint64), ("sizes", c_uint32 * 7), ("parameters", c_void_p), ("rest", c_uint64 * 3))


class ConditionalParams(Structure):
    _fields_ = (
        ("node_type", c_uint32 * 4),
        ("condition", c_uint64),
        ("type", c_uint32),
        ("num_bodies", c_uint32),
        ("bodies", c_void_p),
        ("context", c_uint64),
        ("reserved", c_uint64 * 26),
    )


class TestRulesOfTheDriver:
    """Mistakes that a launcher could make do show."""

    @staticmethod
    def add_loop(gpu, graph, condition, after=None):
        """Returns the error, the node, and the parameters."""
        node, params = c_uint64(), ConditionalParams((13,), condition, 1, 1, None, gpu.primary_context)
        dependencies = (after and byref(after), None, 1 if after else 0)
        return gpu.try_cuda("cuGraphAddNode", byref(node), graph, *dependencies, byref(params)), node, params

    @staticmethod
    def new_condition(gpu, graph):
        return gpu.create("cuGraphConditionalHandleCreate", graph, gpu.primary_context, 0, 0)

    @staticmethod
    def instantiate(gpu, graph):
        return gpu.try_cuda("cuGraphInstantiateWithFlags", byref(c_uint64()), graph, 0)

    def test_conditions(self, gpu):
        graph, other = gpu.create("cuGraphCreate", 0), gpu.create("cuGraphCreate", 0)
        condition = self.new_condition(gpu, graph)
        assert self.instantiate(gpu, graph) == "a condition has no node"
        assert "another graph" in self.add_loop(gpu, other, condition)[0]
        error, node, _ = self.add_loop(gpu, graph, condition)
        assert error is None
        assert "another node" in self.add_loop(gpu, graph, condition, node)[0]
        assert "does not depend on just the one before" in self.add_loop(gpu, graph, self.new_condition(gpu, graph))[0]

    def test_instances(self, gpu):
        graph = gpu.create("cuGraphCreate", 0)
        _, _, params = self.add_loop(gpu, graph, self.new_condition(gpu, graph))
        body = c_uint64.from_address(params.bodies).value
        assert self.instantiate(gpu, body) == "a body cannot be instantiated"
        assert gpu.try_cuda("cuGraphDestroy", body) == "a body belongs to its node"
        instance = gpu.create("cuGraphInstantiateWithFlags", graph, 0)
        assert "only one instance" in self.instantiate(gpu, graph)
        gpu.cuda("cuGraphLaunch", instance, DEFAULT)
        assert gpu.try_cuda("cuStreamSynchronize", DEFAULT) == "no kernel has set the condition of a node"

    def test_lifetimes(self, gpu, tmp_path):
        module = gpu.create("cuModuleLoadDataEx", condition_image(tmp_path), 0, None, None)
        function, zero = gpu.create("cuModuleGetFunction", module, b"exg_set_condition"), c_uint64()
        parameters = (c_void_p * 4)(*[addressof(zero)] * 4)
        params = byref(KernelParams(function, (1, 1, 1, 1, 1, 1, 0), addressof(parameters)))
        graph = gpu.create("cuGraphCreate", 0)
        node = gpu.create("cuGraphAddKernelNode", graph, None, 0, params)
        instance = gpu.create("cuGraphInstantiateWithFlags", graph, 0)
        gpu.cuda("cuGraphExecKernelNodeSetParams", instance, node, params)
        gpu.cuda("cuGraphDestroy", graph)
        assert "has been destroyed" in gpu.try_cuda("cuGraphExecKernelNodeSetParams", instance, node, params)
        gpu.cuda("cuGraphLaunch", instance, DEFAULT)
        gpu.cuda("cuModuleUnload", module)
        assert gpu.try_cuda("cuStreamSynchronize", DEFAULT) == "a module was unloaded before its kernel ran"

    @pytest.mark.parametrize(("flags", "seen"), [(BLOCKING, [1, 2]), (NON_BLOCKING, [0, 1])])
    def test_blocking_streams_take_turns_with_the_default_one(self, gpu, flags, seen):
        stream = gpu.new_stream(flags)
        gpu.write_on(DEFAULT, 1)
        first = gpu.read_on(stream)
        gpu.write_on(stream, 2)
        assert [first, gpu.read_on(DEFAULT)] == seen
