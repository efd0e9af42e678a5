"""The extension module. Nothing here is public but the exceptions, which `exg` exports."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from numpy import dtype
from numpy.typing import NDArray

# An element type as MLIR spells it ("f32", "ui8", "i1", "index"), and a shape, in which an open dimension has a name.
_Tensor = tuple[str, list[int | str]]

__version__: str

class Error(Exception):
    """The base of exg's exceptions."""

class CompileError(Error):
    """A module does not parse, verify or compile. The message holds the diagnostics."""

class UnpredictableError(Error):
    """A run-time check failed. The message holds its place and cause."""

class Module:
    def __init__(self, source: bytes, name: str) -> None:
        """Parses text or bytecode. `name` is the file's in locations."""

    def set_resource(self, name: str, data: NDArray[Any]) -> None:
        """Gives `dense_resource<name>` a copy of the bytes of a contiguous array."""

    def clone(self) -> Module: ...
    def text(self, locations: bool) -> str: ...
    def bytecode(self) -> bytes: ...
    def save_bytecode(self, descriptor: int) -> None: ...
    def verify(self) -> None: ...
    def run(self, pipeline: str) -> str:
        """Runs passes, and returns their warnings and remarks. A failure leaves the module as it was."""

    def entries(self) -> list[str]:
        """The public functions and graphs that have a body."""

    def signature(self, entry: str) -> tuple[list[str], list[_Tensor], list[_Tensor]]:
        """The names of the inputs of an entry point, their types, and those of its results."""

    def link(self, other: Module, entry: str, symbol: str) -> None:
        """Puts a copy of an entry of `other` in the place of the declaration `symbol`. The rest is `symbol.NAME`."""

def list_options() -> list[tuple[str, str, str]]:
    """The table of options: the flag, the form of its value, and its help."""

def count_usable_cpus() -> int:
    """The CPUs that the process may run on, or fewer under a CPU quota."""

class BorrowedArray:
    """Keeps what a DLPack capsule holds alive."""

    def __init__(self, capsule: object) -> None: ...

    shape: list[int]
    # DLPack's code, and the bits.
    element: tuple[int, int]
    is_dense: bool

class OwnedArray:
    shape: list[int]
    device_type: int

    def lend(self, element: tuple[int, int], stream: int) -> object:
        """Returns a DLPack capsule. The memory is reused only after the work on `stream`."""

    def read(self, target: NDArray[Any]) -> None: ...

class Program:
    def __init__(
        self,
        module: Module,
        target: str,
        entries: Sequence[str],
        shapes: Sequence[str],
        bounds: Sequence[str],
        state: Sequence[str],
        threads: int,
        settings: Mapping[str, bytes],
        consume: bool,
    ) -> None:
        """Compiles a copy of `module`. A shape is as in "0:2x3", and `settings` are values of flags of the table.

        `consume` lets it free all resources of the context.
        """

    # Warnings and remarks.
    diagnostics: str
    # JSON, or None from the interpreter.
    report: str | None
    # JSON, or None unless the program is profiled.
    profile: str | None
    # DLPack's number for its GPU, or None if it has none.
    device_type: int | None
    # The name, the inputs, the outputs, and the names of those inputs and outputs. One without a name has "".
    entries: list[tuple[str, list[_Tensor], list[_Tensor], list[str], list[str]]]
    # Names, types, and for one that holds lengths the variables and axes that they are of.
    variables: list[tuple[str, _Tensor, list[tuple[str, int]]]]

    @staticmethod
    def load(descriptor: int) -> tuple[Program, bool]:
        """Maps a saved program. Also returns whether its first entry point is the default one."""

    @staticmethod
    def deserialize(saved: bytes) -> tuple[Program, bool]: ...
    def save(self, descriptor: int, has_default: bool) -> None:
        """Writes the code, the constants and the variables. Raises `Error` if interpreted, profiled or spoiled."""

    def serialize(self, has_default: bool) -> bytes: ...
    def copy(self) -> Program:
        """Shares the code and the constants, and copies the variables. Raises as `save` does."""

    def copy_to_device(self, source: NDArray[Any], shape: Sequence[int]) -> OwnedArray: ...
    def call_on_device(
        self, entry: int, inputs: list[BorrowedArray | NDArray[Any]], shapes: Sequence[Sequence[int]], stream: int
    ) -> list[OwnedArray]:
        """The inputs must be dense, and have these shapes and the entry's elements."""

    def format_report(self, name: bytes, compile_seconds: float) -> str:
        """Returns JSON or HTML, as the `name` of a file asks."""

    def read_variable(self, position: int, data: NDArray[Any]) -> None:
        """`data` is contiguous, and has the size of the variable."""

    def write_variable(self, position: int, data: NDArray[Any]) -> None: ...
    def write_variables(self, arrays: list[NDArray[Any]]) -> None: ...
    def reset_variables(self) -> None: ...
    def check_variables(self) -> None:
        """Raises `Error` while a failed call has left variables half updated."""

class Call:
    def __init__(
        self,
        program: Program,
        entry: int,
        input_types: Sequence[dtype[Any]],
        output_types: Sequence[dtype[Any]],
        convert: Callable[[int, object], NDArray[Any]],
    ) -> None:
        """An aligned, contiguous NumPy array of the right type and shape is passed as it is.

        Any other input goes through `convert(position, input)`, which returns one or raises. A donated input that is
        read-only or overlaps another input is copied.
        """

    def __call__(self, *inputs: object) -> list[NDArray[Any]]:
        """Releases the GIL. Calls of code for the CPU run at once, unless it has variables or a profile."""

    def write_into(self, out: list[Any], *inputs: object) -> list[NDArray[Any]]:
        """The same, with an array or None for each result. An input that overlaps one is copied."""
