"""The access log: a line a request, written by a thread so that a stalled log stalls no client."""

import logging
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.types import Scope

log = logging.getLogger("placeweave.access")

_BACKLOG = 100_000
_TARGET_BYTES = 2000
_SECONDS_BETWEEN_WRITES = 0.2


class AccessLog:
    def __init__(self) -> None:
        self._entries: deque[tuple[float, str, str, bytes, int, float]] = deque(maxlen=_BACKLOG)

    def add(self, scope: Scope, status: int, started: float) -> None:
        client = scope["client"][0] if scope.get("client") else "-"
        target = (scope["raw_path"] + b"?" + scope["query_string"])[:_TARGET_BYTES]
        seconds = time.time() - started
        self._entries.append((started, client, scope["method"], target, status, seconds))

    @contextmanager
    def written(self) -> Iterator[None]:
        stop = threading.Event()
        writer = threading.Thread(target=self._write_until, args=[stop], daemon=True)
        writer.start()
        try:
            yield
        finally:
            stop.set()
            writer.join(1)

    def _write_until(self, stop: threading.Event) -> None:
        stopping = False
        while not stopping:
            stopping = stop.wait(_SECONDS_BETWEEN_WRITES)
            if lines := [_line(*self._entries.popleft()) for _ in range(len(self._entries))]:
                log.info("%s", "\n".join(lines))


def _line(at: float, client: str, method: str, target: bytes, status: int, seconds: float) -> str:
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at))
    # Both are the client's own words, and must not reach a terminal as commands.
    said = ascii(f"{client} {method} {target.decode('latin-1').removesuffix('?')}")[1:-1]
    return f"{stamp} {said} {status} {seconds * 1000:.0f} ms"
