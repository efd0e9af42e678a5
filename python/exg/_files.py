"""Writes files so that a failure leaves the old contents."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def write_atomically(path: PathLike) -> Iterator[BinaryIO]:
    """Gives a file that takes the place of `path` once the block has succeeded."""
    if Path(path).exists() and not Path(path).is_file():
        # A pipe or a device must not be replaced.
        with Path(path).open("wb") as file:
            yield file
        return
    target = Path(path).resolve()
    temporary = target.with_name(f".exg-{secrets.token_hex(8)}.tmp")
    try:
        with temporary.open("xb") as file:
            if target.exists():
                shutil.copymode(target, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        if error.filename == str(temporary):
            error.filename = os.fspath(path)
        raise
    finally:
        temporary.unlink(missing_ok=True)
