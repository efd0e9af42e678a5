"""MLIR modules."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from . import _native
from ._caller import warn
from ._files import PathLike, write_atomically


class Module:
    """An MLIR module. `Module.parse`, `Module.load` and `Builder.module` make one."""

    def __init__(self, native: _native.Module) -> None:
        if not isinstance(native, _native.Module):
            raise TypeError("make a Module with Module.parse or Module.load")
        self._native = native

    @classmethod
    def parse(cls, source: str | bytes) -> Module:
        """Parses and verifies MLIR text or bytecode."""
        if not isinstance(source, str | bytes):
            raise TypeError(f"expected MLIR as str or bytes, not {type(source).__name__}")
        return cls(_native.Module(source.encode() if isinstance(source, str) else source, "<string>"))

    @classmethod
    def load(cls, path: PathLike) -> Module:
        """Parses and verifies a file of MLIR text or bytecode."""
        return cls(_native.Module(Path(path).read_bytes(), str(Path(path))))

    def save(self, path: PathLike) -> None:
        """Writes bytecode if the name ends in `.mlirbc`, or else text. Both keep the locations."""
        with write_atomically(path) as file:
            if Path(path).suffix == ".mlirbc":
                self._native.save_bytecode(file.fileno())
            else:
                file.write(self._native.text(True).encode())

    def bytecode(self) -> bytes:
        """Returns the module as MLIR bytecode."""
        return self._native.bytecode()

    def clone(self) -> Module:
        """Returns an independent copy."""
        return Module(self._native.clone())

    def verify(self) -> None:
        """Raises `CompileError` if the module is invalid."""
        self._native.verify()

    def run(self, pipeline: str) -> None:
        """Runs passes, such as "exg-import,canonicalize". A failure leaves the module as it was."""
        warn(self._native.run(pipeline))

    def __copy__(self) -> Module:
        return self.clone()

    def __deepcopy__(self, memo: object) -> Module:
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return Module.parse, (self.bytecode(),)

    def __str__(self) -> str:
        return self._native.text(False)

    def __repr__(self) -> str:
        return f"<exg.Module with the entry points {self._native.entries()}>"
