"""Matching a long list of names on several cores. Each process maps the same index."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from threading import Thread

from placeweave.authority.index import Index
from placeweave.authority.records import Authority, Query
from placeweave.authority.results import Match

NAMES_FOR_A_PROCESS = 2500
"""Fewer are matched in about the time that a process takes to start."""
MOST_PROCESSES = 8

_BATCH = 200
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
    """The helpers start from the first batch, and this process from the last."""
    # Forking is not safe with Polars, and multiprocessing's spawn runs the caller's script again.
    from loky import ProcessPoolExecutor

    batches = [queries[start : start + _BATCH] for start in range(0, len(queries), _BATCH)]
    pool = ProcessPoolExecutor(
        helpers, initializer=_follow, initargs=[os.getpid()], env=_ONE_THREAD
    )
    try:
        jobs = {pool.submit(_listed, work, batch, index): batch for batch in batches}
        while jobs:
            first, last = next(iter(jobs)), next(reversed(jobs))
            job = last if not first.done() and last.cancel() else first
            batch = jobs.pop(job)
            # A helper may have been ended for lack of memory. Any other fault recurs here.
            yield from work(batch, index) if job.cancelled() or job.exception() else job.result()
    finally:
        pool.shutdown(kill_workers=True)


def _listed(work: Work, queries: Sequence[Query], index: Index) -> list[Match]:
    return list(work(queries, index))


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, however that happens."""
    import psutil

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=lambda: (psutil.Process(parent).wait(), os._exit(1)), daemon=True).start()
