"""Messages and progress, both on standard error.

Python callers see them after `logging.basicConfig(level=logging.INFO)`.
"""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("placeweave")

Advance = Callable[[float], None]

SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Advance]:
    """Show work as it advances: a bar on a terminal, and an occasional line elsewhere."""
    if not (log.isEnabledFor(logging.INFO) and sys.stderr.isatty()):
        yield _lines(description, total)
        return

    from rich import get_console, reconfigure
    from rich.markup import escape
    from rich.progress import Progress

    if not get_console().stderr:
        reconfigure(stderr=True)
    with Progress(transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(description), total=total)
        yield lambda amount: bar.advance(task, amount)


@contextmanager
def recording_warnings() -> Iterator[list[str]]:
    """The warnings that are logged inside the block. They are still shown."""
    warnings: list[str] = []

    def note(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING:
            warnings.append(record.getMessage())
        return True

    log.addFilter(note)
    try:
        yield warnings
    finally:
        log.removeFilter(note)


def _lines(description: str, total: float | None) -> Advance:
    done = 0.0
    last_line = time.monotonic()

    def advance(amount: float) -> None:
        nonlocal done, last_line
        done += amount
        if time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            log.info("%s: %s", description, f"{done / total:.0%}" if total else f"{done:,.0f}")

    return advance
