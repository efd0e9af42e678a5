"""Keeps engines from disturbing each other: each has its own process, on given CPUs, that runs only in its turn."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.connection import Connection
from typing import Any, NoReturn


class Failure(Exception):
    """An engine has no time to show. The arguments are a word or two for the table, and the details."""


@contextlib.contextmanager
def pinned(cpus: Iterable[int]) -> Iterator[None]:
    """Processes that start inside keep these CPUs."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cpus)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def _serve(connection: Connection) -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # no usage reports from ONNX Runtime
    state = None
    with contextlib.suppress(EOFError):
        while True:
            function, args, keep = connection.recv()
            try:
                if keep:
                    state, answer = function(*args), None
                else:
                    answer = function(*args) if state is None else function(state, *args)
            except Failure as failure:
                answer = failure
            except Exception as error:
                answer = Failure("refused", f"{type(error).__name__}: {error}")
            connection.send(answer)


class Worker:
    """A process that is stopped between calls, so that its spinning threads cannot slow another engine."""

    def __init__(self, time_limit: float | None = None) -> None:
        context = multiprocessing.get_context("spawn")
        self.time_limit = time_limit
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,))
        self.process.start()
        theirs.close()

    def hold(self, function: Callable[..., Any], *args: Any) -> None:
        """Keeps the function's result in the process, as the first argument of later calls."""
        self._ask(function, args, True)

    def call(self, function: Callable[..., Any], *args: Any) -> Any:
        return self._ask(function, args, False)

    def close(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()

    def _ask(self, *request: Any) -> Any:
        assert self.process.pid is not None
        try:
            os.kill(self.process.pid, signal.SIGCONT)
            self.connection.send(request)
            if not self.connection.poll(self.time_limit):
                self.process.kill()
                raise Failure("timed out", f"no answer in {self.time_limit} s")
            answer = self.connection.recv()
        except (EOFError, OSError):
            self.process.join()
            raise Failure("crashed", f"exit status {self.process.exitcode}") from None
        os.kill(self.process.pid, signal.SIGSTOP)
        if isinstance(answer, Failure):
            raise answer
        return answer


def isolated(function: Callable[..., Any], *args: Any) -> Any:
    """Calls in a fresh process, whose threads and memory are gone afterwards."""
    with contextlib.closing(Worker()) as worker:
        return worker.call(function, *args)


def run_command(main: Callable[[], int]) -> NoReturn:
    """Exits with the status of a `main` that starts workers."""
    # Unwinding ends the workers, which cannot notice anything themselves while they are stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())
