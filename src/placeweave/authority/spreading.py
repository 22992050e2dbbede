"""Matching a long list of names on several cores. Each process maps the same index."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from threading import Thread

from placeweave.authority.index import Index
from placeweave.authority.records import Authority, Query
from placeweave.authority.results import Match

NAMES_FOR_A_PROCESS = 2500
"""Fewer are matched in about the time that a process takes to start."""
MOST_PROCESSES = 8

_BATCH = 200
_JOBS_AHEAD = 3
_ONE_THREAD = dict.fromkeys(("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"), "1")

Work = Callable[[Sequence[Query], Authority], Iterable[Match]]


def spread(work: Work, queries: Sequence[Query], authority: Authority) -> Iterator[Match]:
    """What `work` gives for the queries, in any order."""
    wanted = min(len(queries) // NAMES_FOR_A_PROCESS, MOST_PROCESSES)
    if wanted > 1 and isinstance(authority, Index) and authority.folder:
        from loky import cpu_count

        if helpers := min(wanted, cpu_count()) - 1:
            return _shared(work, queries, authority, helpers)
    return iter(work(queries, authority))


def _shared(work: Work, queries: Sequence[Query], index: Index, helpers: int) -> Iterator[Match]:
    """This process takes batches too, so it loses no time while the helpers start."""
    # Forking is not safe with Polars, and multiprocessing's spawn runs the caller's script again.
    from loky import ProcessPoolExecutor

    waiting = [queries[start : start + _BATCH] for start in range(0, len(queries), _BATCH)]
    jobs: dict[Future[list[Match]], Sequence[Query]] = {}
    pool = ProcessPoolExecutor(
        helpers, initializer=_follow, initargs=[os.getpid()], env=_ONE_THREAD
    )
    try:
        while waiting or jobs:
            # A helper may be ended for lack of memory. Any other fault recurs in this process.
            with suppress(BrokenExecutor):
                while waiting and len(jobs) < _JOBS_AHEAD * helpers:
                    job = pool.submit(_listed, work, waiting[-1], index)
                    jobs[job] = waiting.pop()
            if waiting:
                yield from work(waiting.pop(), index)
            for job in [job for job in jobs if job.done() or not waiting]:
                batch = jobs.pop(job)
                yield from work(batch, index) if job.exception() else job.result()
    finally:
        pool.shutdown(kill_workers=True)


def _listed(work: Work, queries: Sequence[Query], index: Index) -> list[Match]:
    return list(work(queries, index))


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, however that happens."""
    import psutil

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=lambda: (psutil.Process(parent).wait(), os._exit(1)), daemon=True).start()
