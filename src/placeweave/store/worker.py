"""A process that answers queries, and can be ended.

Oxigraph cannot cancel a query, and some text crashes or hangs its parser. So the queries that
people send are parsed and run here, and whoever started the process ends it when it must.
"""

import fcntl
import os
import pickle
import resource
import select
import signal
import socket
import struct
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from functools import lru_cache
from io import BufferedIOBase
from typing import Any

from placeweave.errors import PlaceweaveError
from placeweave.store.messages import (
    Answer,
    Backend,
    Job,
    LimitError,
    Request,
    Source,
    TimeLimitError,
)

LENGTH = struct.Struct("!Q")

CRASHED = (
    "The query crashed the process that ran it. It may nest too deeply, chain too many terms "
    "or need too much memory. Simplify it."
)


def framed(message: object) -> bytes:
    payload = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(payload)) + payload


def unwrapped(reply: Answer | PlaceweaveError) -> Answer:
    if isinstance(reply, PlaceweaveError):
        raise reply
    return reply


def too_slow(seconds: float) -> TimeLimitError:
    return TimeLimitError(f"The query was stopped at the limit of {seconds:g} s. Ask for less.")


def start() -> tuple["subprocess.Popen[bytes]", socket.socket]:
    """A new worker and the socket to it. It dies when this process does, however that happens."""
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "placeweave.store.worker", str(theirs.fileno())],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            # Ctrl-C is for the parent, which decides what becomes of the worker.
            process_group=0,
        )
    return process, ours


def end(process: "subprocess.Popen[bytes]") -> None:
    with process:
        process.kill()


class Isolated:
    """A back end that keeps a worker, and starts another after a crash or an interruption."""

    def __init__(self, source: Source, *, timeout: float | None = None) -> None:
        self._source, self._timeout = source, timeout
        self._lock = threading.Lock()
        self._start()

    def __call__(self, request: Request) -> Answer:
        with self._lock:
            if not self._end.alive:
                self._start()
            try:
                _write(self._stream, Job(self._source, request, self._timeout))
                reply = _read(self._stream)
            except (EOFError, ConnectionError):
                timed_out = self._process.wait() == -signal.SIGALRM
                self.close()
                raise too_slow(self._timeout or 0) if timed_out else LimitError(CRASHED) from None
            except BaseException:
                self.close()
                raise
        return unwrapped(reply)

    def close(self) -> None:
        self._end()

    def _start(self) -> None:
        self._process, channel = start()
        with channel:
            self._stream = channel.makefile("rwb")
        self._end = weakref.finalize(self, end, self._process)


def _write(stream: BufferedIOBase, message: object) -> None:
    stream.write(framed(message))
    stream.flush()


def _read(stream: BufferedIOBase) -> Any:
    if len(stream.read(LENGTH.size)) < LENGTH.size:
        raise EOFError
    try:
        return pickle.load(stream)
    except pickle.UnpicklingError:
        raise EOFError from None


@lru_cache(maxsize=1)
def _opened(source: Source) -> Backend:
    return source.open()


def _reply(job: Job) -> Answer | PlaceweaveError:
    try:
        return _opened(job.source)(job.request)
    except PlaceweaveError as error:
        return error
    except OSError as error:
        return PlaceweaveError(f"The store cannot be read: {error}")


def _serve(stream: BufferedIOBase) -> None:
    # The parser can hang while it holds the GIL, so ending the process must need no Python code.
    # Linux sends SIGIO when the parent's end of standard input closes. That is fatal, like SIGALRM.
    fcntl.fcntl(sys.stdin, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(sys.stdin, fcntl.F_SETFL, os.O_ASYNC)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with suppress(ValueError):  # A lower limit may be in force already.
        resource.setrlimit(resource.RLIMIT_DATA, (memory // 2, memory // 2))
    orphaned_already, _, _ = select.select([sys.stdin], [], [], 0)
    while not orphaned_already:
        job: Job = _read(stream)
        signal.setitimer(signal.ITIMER_REAL, job.seconds or 0)
        reply = _reply(job)
        signal.setitimer(signal.ITIMER_REAL, 0)
        _write(stream, reply)


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        _serve(socket.socket(fileno=int(sys.argv[1])).makefile("rwb"))
