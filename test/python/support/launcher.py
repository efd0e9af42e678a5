"""Calls the runtime's GPU launcher through ctypes, on test/Inputs/MockCudaDriver.c or on the simulated driver."""

import ctypes
import itertools
import subprocess
from collections import Counter
from ctypes import CFUNCTYPE, POINTER, Structure, byref, c_char_p, c_int32, c_int64, c_uint64, c_void_p
from typing import NamedTuple

from support.runner import REPOSITORY, TIMEOUT_SECONDS, TOOLS, VALID

RUNTIME = REPOSITORY / "lib" / "Runtime"
SOURCES = sorted(set(RUNTIME.glob("*.c")) - {RUNTIME / "ThreadPool.c"})
CANCELLED = 3
INVALID_VALUE, OUT_OF_MEMORY, STUB_LIBRARY, NO_DEVICE, INVALID_IMAGE = 1, 2, 34, 100, 200
LAUNCH_FAILED, NOT_SUPPORTED = 719, 801
OLDEST_DRIVER, CONDITIONAL_DRIVER = 12000, 12040
QUEUE_LAUNCHES, CACHED_BATCHES = 256, 256
AWAIT_DEFAULT = "cuStreamSynchronize(default)"


def compile_c(*arguments):
    command = ["cc", "-std=c11", "-Wall", "-Werror", "-O2", f"-I{REPOSITORY}/lib", f"-I{REPOSITORY}/include"]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    assert done.returncode == 0, done.stderr


def compile_library(path, *arguments):
    compile_c("-fPIC", "-shared", "-o", path, *arguments)
    return path


def build_with_mock(folder):
    """Returns the paths of the launcher and of the mock, which also serves the launcher's heap."""
    mock = compile_library(folder / "libmock.so", REPOSITORY / "test" / "Inputs" / "MockCudaDriver.c")
    heap = ["-Dmalloc=mockMalloc", "-Dcalloc=mockCalloc", "-Dfree=mockFree"]
    return compile_library(folder / "liblauncher.so", *heap, *SOURCES, mock, "-ldl"), mock


def integers(*names):
    return [(name, c_int64) for name in names]


class Context(Structure):
    _fields_ = (
        ("parallel_for", c_void_p),
        ("pool", c_void_p),
        ("failure", c_char_p),
        ("device", c_void_p),
        ("is_cancelled", c_void_p),
        ("cancel_data", c_void_p),
    )


class Kernel(Structure):
    _fields_ = integers("blocks", "threads", "shared_bytes", "num_arguments", "blocks_parameter")


class Code(Structure):
    _fields_ = (
        ("image", c_char_p),
        ("kernels", POINTER(Kernel)),
        ("messages", c_char_p),
        *integers("num_kernels", "max_results"),
    )


class Mock(Structure):
    _fields_ = (
        ("code", POINTER(Code)),
        ("fail_name", c_char_p),
        *integers("fail_at", "fail_with", "fail_malloc", "num_gpus", "major", "driver_version"),
        ("missing", c_char_p),
        ("failed", c_char_p),
        ("misuse", c_char_p),
        *integers("resources", "mallocs", "context_depth", "busy", "downloaded_bytes"),
        *integers("num_calls", "num_words"),
    )


STORE, NULLARY, UNARY, MUCH_SHARED, WIDEST, COUNT_DOWN = range(6)
KERNELS = [
    Kernel(1, 1, 0, 2),
    Kernel(7, 32, 0, 0),
    Kernel(2**31 - 1, 1024, 48 * 1024, 1),
    Kernel(3, 256, 48 * 1024 + 1, 3),
    Kernel(5, 64, 16, 511),
    Kernel(1, 1, 0, 1),
]
MESSAGES = b"first\0second\0"
FAIL_SECOND_CHECK = (STORE, 0, 1 + MESSAGES.index(b"second"))
MAX_RESULTS = 3


def condition_image(folder):
    """The PTX of the launcher's own kernel."""
    source = folder / "image.c"
    source.write_text('#include "Runtime/ConditionKernel.h"\nconst char *image = kExgConditionImage;\n')
    return c_char_p.in_dll(ctypes.CDLL(compile_library(folder / "image.so", source)), "image").value


class Region(NamedTuple):
    kind: str
    word: int
    body: tuple


def branch(word, *body):
    return Region("If", word, body)


def loop(word, *body):
    return Region("While", word, body)


class Launcher:
    """A context of the launcher. A launch is a tuple of its kernel and arguments."""

    def __init__(self, library, driver, image, kernels):
        self.library, self.driver = ctypes.CDLL(library), ctypes.CDLL(driver)
        self.code = Code(image, (Kernel * len(kernels))(*kernels), MESSAGES, len(kernels), MAX_RESULTS)
        self.context = Context()

    @property
    def failure(self):
        return self.context.failure and self.context.failure.decode()

    def cancel_at(self, poll):
        """Answers yes at that poll alone, since a caller need not repeat itself. None means never."""
        polls = itertools.count(1)
        self._is_cancelled = CFUNCTYPE(c_int32, c_void_p)(lambda _: next(polls) == poll)
        self.context.is_cancelled = ctypes.cast(self._is_cancelled, c_void_p)

    def invoke(self, name, *arguments):
        """Calls exgDeviceNAME."""
        arguments = [c_int64(a) if isinstance(a, int) else a for a in arguments]
        return getattr(self.library, f"exgDevice{name}")(byref(self.context), *arguments)

    def open(self, ordinal=0):
        return self.invoke("Open", byref(self.code), c_int32(ordinal))

    def close(self):
        self.invoke("Close")

    def begin(self):
        return self.invoke("Begin", byref(self.code))

    def launch(self, entries):
        """Queues launches and regions, and returns the last status."""
        status = VALID
        for entry in entries:
            if isinstance(entry, Region):
                self.invoke(f"Open{entry.kind}", entry.word)
                self.launch(entry.body)
                status = self.invoke("CloseRegion")
            else:
                kernel, *arguments = entry
                status = self.invoke("Launch", kernel, (c_uint64 * len(arguments))(*arguments))
        return status

    def read(self, count):
        results = (c_uint64 * max(count, 0))()
        return self.invoke("Read", results, count), list(results)

    def end(self, status=VALID):
        return self.invoke("End", ctypes.c_int(status))

    def call(self, entries):
        assert self.begin() == VALID, self.failure
        self.launch(entries)
        return self.end()


class Gpu(Launcher):
    """The launcher on the mock, and the state of the mock."""

    def __init__(self, launcher, mock):
        super().__init__(launcher, mock, b"image", KERNELS)
        self.mock = Mock.in_dll(self.driver, "mock")
        self.reset_mock()

    def reset_mock(self):
        ctypes.pointer(self.mock)[0] = Mock(fail_at=-1, num_gpus=2, major=8, driver_version=CONDITIONAL_DRIVER)
        self.mock.code = ctypes.pointer(self.code)

    def fail(self, name, result):
        """Makes the next call of that function fail."""
        self.mock.fail_name, self.mock.fail_with, self.mock.failed = name.encode(), result, None

    def take_calls(self):
        """The names of the driver's functions that were called since the last time."""
        count, self.mock.num_calls = self.mock.num_calls, 0
        return [name.decode() for name in (c_char_p * count).in_dll(self.driver, "mockCalls")]

    def take_launches(self):
        """The launches that ran since the last time."""
        count, self.mock.num_words = self.mock.num_words, 0
        words = iter((c_uint64 * count).in_dll(self.driver, "mockWords"))
        return [(k, *(next(words) for _ in range(self.code.kernels[k].num_arguments))) for k in words]

    def invoke(self, name, *arguments):
        """Also checks that the call leaves the thread as it found it."""
        status = super().invoke(name, *arguments)
        assert (self.mock.misuse, self.mock.context_depth) == (None, 0)
        return status

    def close(self):
        super().close()
        assert (self.context.device, self.mock.resources) == (None, 0)

    def run(self, entries, launches=None):
        """Makes a call, checks which launches ran (by default, `entries`), and counts the calls of the driver."""
        self.take_calls()
        self.take_launches()
        assert (self.call(entries), self.failure) == (VALID, None)
        assert self.take_launches() == (entries if launches is None else launches)
        assert not self.mock.busy
        return Counter(self.take_calls())


class SimulatedGpu(Launcher):
    """The launcher on the simulated driver, which the test can call too."""

    def __init__(self, launcher, image, kernels):
        super().__init__(launcher, TOOLS.resolve().parent / "lib" / "libExgSimulatedCuda.so", image, kernels)

    def open(self, ordinal=0):
        return self.invoke("OpenWith", byref(self.code), c_int32(ordinal), self.driver.cuGetProcAddress_v2)

    def _call_driver(self, name, *arguments):
        function = CFUNCTYPE(c_int32)()
        self.driver.cuGetProcAddress_v2(name.encode(), byref(function), CONDITIONAL_DRIVER, c_uint64(0), None)
        return function(*(c_uint64(a) if isinstance(a, int) else a for a in arguments))

    def try_cuda(self, name, *arguments):
        """Calls a function of the driver in its context. Returns the text of its error, or None."""
        text = c_char_p()
        self._call_driver("cuCtxPushCurrent", self.primary_context)
        result = self._call_driver(name, *arguments)
        self._call_driver("cuGetErrorString", result, byref(text))
        self._call_driver("cuCtxPopCurrent", None)
        return text.value.decode() if result else None

    def cuda(self, name, *arguments):
        assert self.try_cuda(name, *arguments) is None

    def create(self, name, *arguments):
        """Calls a function of the driver that gives a handle through its first parameter."""
        handle = c_uint64()
        self.cuda(name, byref(handle), *arguments)
        return handle.value

    @property
    def primary_context(self):
        context = c_uint64()
        self._call_driver("cuDevicePrimaryCtxRetain", byref(context), 0)
        return context.value
