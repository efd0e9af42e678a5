"""Calls the runtime's GPU launcher through ctypes, on top of test/Inputs/MockCudaDriver.c."""

import ctypes
import subprocess
from collections import Counter
from ctypes import POINTER, Structure, byref, c_char_p, c_int64, c_uint64, c_void_p

from support.runner import REPOSITORY, TIMEOUT_SECONDS, VALID

SOURCES = [REPOSITORY / "lib" / "Runtime" / name for name in ("Batches.c", "Device.c", "Launcher.c")]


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
    _fields_ = integers("blocks", "threads", "shared_bytes", "num_arguments")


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
        *integers("fail_at", "fail_with", "fail_malloc", "num_gpus", "major"),
        ("missing", c_char_p),
        ("failed", c_char_p),
        ("misuse", c_char_p),
        *integers("resources", "mallocs", "context_depth", "capturing", "busy", "downloaded_bytes"),
        *integers("num_calls", "num_words"),
    )


class Gpu:
    """A context of the launcher, and the state of the mock. A launch is a tuple of its kernel and arguments."""

    def __init__(self, launcher, mock, kernels, messages, max_results):
        self.library = ctypes.CDLL(launcher)
        self.driver = ctypes.CDLL(mock)
        self.code = Code(b"image", (Kernel * len(kernels))(*kernels), messages, len(kernels), max_results)
        self.context = Context()
        self.mock = Mock.in_dll(self.driver, "mock")
        self.reset_mock()

    def reset_mock(self):
        ctypes.pointer(self.mock)[0] = Mock(fail_at=-1, num_gpus=2, major=8)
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

    @property
    def failure(self):
        return self.context.failure and self.context.failure.decode()

    def invoke(self, name, *arguments):
        """Calls exgDeviceNAME, and checks that it leaves the thread as it found it."""
        arguments = [c_int64(a) if isinstance(a, int) else a for a in arguments]
        status = getattr(self.library, f"exgDevice{name}")(byref(self.context), *arguments)
        assert (self.mock.misuse, self.mock.context_depth, self.mock.capturing) == (None, 0, 0)
        return status

    def open(self, ordinal=0):
        return self.invoke("Open", byref(self.code), ctypes.c_int32(ordinal))

    def close(self):
        self.invoke("Close")
        assert (self.context.device, self.mock.resources) == (None, 0)

    def begin(self):
        return self.invoke("Begin", byref(self.code))

    def launch(self, launches):
        for kernel, *arguments in launches:
            self.invoke("Launch", kernel, (c_uint64 * len(arguments))(*arguments))

    def read(self, count):
        results = (c_uint64 * max(count, 0))()
        return self.invoke("Read", results, count), list(results)

    def end(self, status=VALID):
        return self.invoke("End", ctypes.c_int(status))

    def run(self, launches):
        """Makes a call, checks that exactly these launches ran, and counts the calls of the driver."""
        self.take_calls()
        self.take_launches()
        assert self.begin() == VALID, self.failure
        self.launch(launches)
        assert (self.end(), self.failure) == (VALID, None)
        assert self.take_launches() == launches
        assert not self.mock.busy
        return Counter(self.take_calls())
