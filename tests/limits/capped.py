"""A child process that runs commands, each under a cap on memory and processor time.

One process serves many tests, since imports cost more than refusals do.
"""

import io
import math
import multiprocessing
import os
import resource
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import redirect_stderr, redirect_stdout

import psutil

from placeweave.cli import main

MEMORY = 1 << 30
SECONDS = 30
# Each thread's stack and buffers count as memory, so the cap would shrink on a larger machine.
THREADS = dict.fromkeys(["POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "2")


def cap(process, memory=MEMORY, seconds=SECONDS):
    """Allows a process this much more than it has used so far."""
    allowed = {
        resource.RLIMIT_DATA: process.memory_info().data + memory,
        resource.RLIMIT_CPU: math.ceil(sum(process.cpu_times()[:2])) + seconds,
        resource.RLIMIT_CORE: 0,
    }
    for limit, most in allowed.items():
        process.rlimit(limit, (most, process.rlimit(limit)[1]))


class Child:
    def __init__(self):
        self._start()

    def call(self, folder, function, *arguments, **caps):
        """Raises BrokenProcessPool if a cap, or a crash, ends the process."""
        try:
            return self._pool.submit(_call, folder, function, arguments, caps).result()
        except BrokenProcessPool:
            self._start()
            raise

    def stop(self):
        self._pool.shutdown()

    def _start(self):
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def _call(folder, function, arguments, caps):
    os.environ.update(THREADS)
    os.chdir(folder)
    cap(psutil.Process(), **caps)
    return function(*arguments)


def command(*arguments):
    """The exit status of a command line, and its messages. A traceback is raised."""
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as messages:
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            return stop.code or 0, messages.getvalue()
