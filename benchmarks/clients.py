"""Servers on loopback, and a client light enough to leave them the machine."""

import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import psutil

from benchmarks.harness import PLACEWEAVE

_HEADERS = {
    "accept": "application/sparql-results+json",
    "content-type": "application/x-www-form-urlencoded",
}


class Client:
    def __init__(self, endpoint: str) -> None:
        self._url = urlsplit(endpoint)
        self._connection = HTTPConnection(self._url.netloc, timeout=300)

    def query(self, text: str) -> tuple[int, bytes]:
        form = urlencode({"query": text})
        if len(form) < 2000:
            self._connection.request("GET", f"{self._url.path}?{form}", headers=_HEADERS)
        else:
            self._connection.request("POST", self._url.path, form, _HEADERS)
        response = self._connection.getresponse()
        return response.status, response.read()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def server(command: Sequence[object], endpoint: str) -> Iterator[psutil.Process]:
    """Runs a command until the block ends. The block starts once its endpoint answers."""
    quiet = subprocess.DEVNULL
    with subprocess.Popen([str(part) for part in command], stdout=quiet, stderr=quiet) as process:
        try:
            while not _answers(endpoint):
                if process.poll() is not None:
                    raise subprocess.CalledProcessError(process.returncode, process.args)
                time.sleep(0.1)
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


@contextmanager
def placeweave_server(*arguments: object) -> Iterator[tuple[psutil.Process, str]]:
    """The process and the SPARQL endpoint of `placeweave ARGUMENTS --port N`."""
    endpoint = f"http://127.0.0.1:{(port := free_port())}/sparql"
    with server([*PLACEWEAVE, *arguments, "--port", port], endpoint) as process:
        yield process, endpoint


def _answers(endpoint: str) -> bool:
    try:
        Client(endpoint).query("ASK {}")
    except OSError:
        return False
    return True
