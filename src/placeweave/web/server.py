"""Running the site on a port until the process is told to stop."""

import asyncio
import signal
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from placeweave.errors import InputError
from placeweave.progress import log
from placeweave.project.serving import ServeSettings
from placeweave.store.releases import Releases
from placeweave.web.app import create_app

# The HTTP parser reads no longer URL.
MAX_URL_BYTES = 65_535
MAX_HEAD_BYTES = 2 * MAX_URL_BYTES
HEAD_SECONDS = 30


def serve(releases: Releases, settings: ServeSettings) -> None:
    """Serve the current release, and each that follows it. Returns after Ctrl-C or SIGTERM."""

    def announce(address: str) -> None:
        log.info("Serving at %s/, with SPARQL at %s/sparql. Ctrl-C stops it.", address, address)
        log.info("OpenRefine's service URL is %s/reconcile", address)

    run(lambda: create_app(releases, settings), settings, announce)


def run(
    make_app: Callable[[], FastAPI], settings: ServeSettings, announce: Callable[[str], None]
) -> None:
    """Take the port, make the application, announce its address, and run it until stopped."""
    with _listening(settings) as listener:
        config = uvicorn.Config(
            make_app(),
            http=_LimitedHeads,
            ws="none",
            log_level="error",
            access_log=False,
            server_header=False,
            # The default, 5 s, is also when clients let a connection go, and they would race.
            timeout_keep_alive=HEAD_SECONDS,
            timeout_graceful_shutdown=2,
        )
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        # uvicorn raises the signal again once it has stopped, and callers have things to clean up.
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            announce(f"http://{host}:{listener.getsockname()[1]}{settings.prefix}")
            uvicorn.Server(config).run([listener])


def serve_files(rdf_files: Sequence[Path], settings: ServeSettings) -> None:
    """Serve RDF files as they are now, from a release that lasts as long as the server."""
    from placeweave.workflows.snapshot import snapshot

    with TemporaryDirectory(prefix="placeweave-") as folder:
        release = snapshot(rdf_files, Path(folder))
        serve(Releases(release.folder.parent), settings)


def serve_authority(settings: ServeSettings) -> None:
    """Serve `settings.authority` for reconciliation, on a site whose graph says only that."""
    serve_files([Path(__file__).with_name("authority.ttl")], settings)


def _listening(settings: ServeSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {settings.host}, port {settings.port}: {reason}. "
            "Pick another with --port or --host."
        ) from None


class _LimitedHeads(HttpToolsProtocol):
    """uvicorn would wait for a request's head, and gather it, without end."""

    _head_bytes: int | None = 0
    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_clock()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._head_bytes is not None:
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_BYTES and self._timer:
                self._refuse_head()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._head_bytes = 0
        self._start_clock()

    def on_headers_complete(self) -> None:
        if len(self.url) > MAX_URL_BYTES:
            self._refuse_head()
        if self._timer:
            self._timer.cancel()
        self._head_bytes = self._timer = None
        super().on_headers_complete()

    def _start_clock(self) -> None:
        self._timer = self._timer or self.loop.call_later(HEAD_SECONDS, self.transport.close)

    def _refuse_head(self) -> None:
        if len(self.url) > MAX_URL_BYTES:
            status, reason = HTTPStatus(414), "The URL is over 64 KB. Send a long query by POST."
        else:
            status, reason = HTTPStatus(431), "The request's headers are over 128 KB."
        head = f"HTTP/1.1 {status.value} {status.phrase}\r\ncontent-type: text/plain"
        fields = f"content-length: {len(reason)}\r\nconnection: close"
        self.transport.write(f"{head}\r\n{fields}\r\n\r\n{reason}".encode())
        self.transport.close()

    def send_400_response(self, msg: str) -> None:
        if not self.transport.is_closing():
            super().send_400_response(msg)
