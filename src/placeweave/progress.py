"""Messages and progress, both on standard error.

Python callers see them after `logging.basicConfig(level=logging.INFO)`.
"""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Event, Thread

log = logging.getLogger("placeweave")

Advance = Callable[[float], None]

SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Advance]:
    """Show work as it advances: a bar on a terminal, and an occasional line elsewhere."""
    if not log.isEnabledFor(logging.INFO):
        yield lambda _: None
        return
    with (_bar if sys.stderr.isatty() else _lines)(description, total) as advance:
        yield advance


@contextmanager
def _bar(description: str, total: float | None) -> Iterator[Advance]:

    from rich import get_console, reconfigure
    from rich.markup import escape
    from rich.progress import Progress

    if not get_console().stderr:
        reconfigure(stderr=True)
    with Progress(transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(description), total=total)
        yield lambda amount: bar.advance(task, amount)


@contextmanager
def _lines(description: str, total: float | None) -> Iterator[Advance]:
    """A thread writes them, so that one long call into a library is not a silence."""
    done, finished = 0.0, Event()

    def advance(amount: float) -> None:
        nonlocal done
        done += amount

    def report() -> None:
        while not finished.wait(SECONDS_BETWEEN_LINES):
            state = f"{done / total:.0%}" if total else f"{done:,.0f}" if done else "under way"
            log.info("%s: %s", description, state)

    Thread(target=report, daemon=True).start()
    try:
        yield advance
    finally:
        finished.set()


@contextmanager
def recording_warnings() -> Iterator[list[str]]:
    """The warnings that are logged inside the block. They are still shown."""
    warnings: list[str] = []

    def note(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING:
            warnings.append(record.getMessage())
        return True

    with _filtering(note):
        yield warnings


def quietly() -> AbstractContextManager[None]:
    """Show no message inside the block. Progress still shows on a terminal."""
    return _filtering(lambda _: False)


@contextmanager
def _filtering(shows: Callable[[logging.LogRecord], bool]) -> Iterator[None]:
    """The innermost block sees a message first."""
    log.filters.insert(0, shows)
    try:
        yield
    finally:
        log.removeFilter(shows)
