"""Requests to one service: paced, retried, limited in size, and with its key kept secret."""

import json
import logging
import os
import re
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from time import monotonic, sleep, time
from typing import Any, Self, TypeVar
from urllib.parse import quote, quote_plus

import httpx

from placeweave import __version__
from placeweave.authority.records import AuthorityError
from placeweave.errors import InputError
from placeweave.progress import log
from placeweave.store.engine import Engine
from placeweave.store.messages import EndpointError, QueryError
from placeweave.store.remote import Endpoint, excerpt
from placeweave.store.results import Result

T = TypeVar("T")

TIMEOUT = 30
"""Seconds of silence to bear. An answer may take four times that in all."""
MAX_BYTES = 50_000_000
RETRY_WAITS = (1.0, 4.0)
LONGEST_WAIT = 120
"""The most seconds of a `Retry-After` that are waited out."""
FAILURES_IN_A_ROW = 3
REST = 300
"""Seconds for which a service that was given up on is left alone."""

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PASSING = (408, 429, 500, 502, 503, 504)
_REFUSING = (401, 403)
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, SyntaxError, RecursionError)


class RequestError(Exception):
    """Why one request failed, in words that follow the service's name."""

    def __init__(self, reason: str, *, status: int = 0, retry_after: str | None = None) -> None:
        super().__init__(reason)
        self.status, self.wait = status, _seconds(retry_after)


class Transport:
    """Sends one request at a time. Every failure becomes an `AuthorityError`."""

    def __init__(
        self, name: str, address: str, *, pause: float = 0, origin: str | None = None
    ) -> None:
        self.name, self.address = name, address
        self._origin = web_address(origin) if origin else None
        self._pause = pause
        self._client = httpx.Client(headers={"user-agent": f"placeweave/{__version__}"})
        self._secrets: list[str] = []
        self._turn = threading.Lock()
        self._next_at = self._resting_until = 0.0
        self._failures, self._last_failure = 0, ""

    @classmethod
    def named(cls, name: str, address: str, *, pause: float) -> Self:
        """With any other host that the environment gives. This machine needs no pauses."""
        origin = os.environ.get(variable(name, "URL"))
        local = web_address(origin or address).host in _LOOPBACK
        return cls(name, address, pause=0 if local else pause, origin=origin)

    def url(self, address: str) -> httpx.URL:
        """Where a request for one of the service's addresses goes."""
        url, origin = httpx.URL(address), self._origin
        return url.copy_with(scheme=origin.scheme, netloc=origin.netloc) if origin else url

    def key(self, owner: str) -> str:
        """The key from the environment, which from now on is struck out of logs and messages."""
        name = variable(owner, "KEY")
        if not (key := os.environ.get(name, "").strip()):
            raise InputError(f"{self.name} needs a key. Put it in the environment as {name}.")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{name} has characters that no key has. Copy the key again.")
        if key not in self._secrets:
            self._secrets += [key, quote(key, safe=""), quote_plus(key)]
            # These log each URL and each response's headers.
            for logger in ("httpx", "httpcore.http11"):
                logging.getLogger(logger).addFilter(self._redact_record)
        return key

    def json(self, address: str, read: Callable[[Any], T], **request: Any) -> T:
        """What `read` makes of an answer in JSON."""
        return self.fetch(address, lambda body, _: read(json.loads(body)), **request)

    def fetch(
        self,
        address: str,
        read: Callable[[bytes, httpx.URL], T],
        *,
        params: Mapping[str, Any] | None = None,
        form: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
        if_missing: Callable[[], T] | None = None,
    ) -> T:
        """What `read` makes of an answer and of the URL that gave it. A form is sent by POST."""

        def send() -> T:
            deadline = monotonic() + 4 * TIMEOUT
            with self._client.stream(
                "POST" if form else "GET",
                self.url(address).copy_merge_params(params or {}),
                data=form,
                headers={"accept": "application/json", **(headers or {})},
                # A redirect could take a key to another host.
                follow_redirects=not self._secrets,
                timeout=TIMEOUT,
            ) as response:
                if response.status_code == 404 and if_missing:
                    return if_missing()
                if response.status_code != 200:
                    raise _refusal(response.status_code, response.headers.get("retry-after"))
                return read(_body(response, deadline), response.url)

        return self._ask(send)

    def sparql(self, address: str, query: str, read: Callable[[Result], T], **values: object) -> T:
        """What `read` makes of the answer to a query, with `values` bound to its variables."""
        engine = Engine(Endpoint(str(self.url(address)), TIMEOUT, MAX_BYTES))
        return self._ask(lambda: read(engine.query(query, values)))

    def _ask(self, send: Callable[[], T]) -> T:
        with self._turn:
            if monotonic() < self._resting_until:
                raise AuthorityError(f"Not asked, as {self._last_failure}")
            waits = iter(RETRY_WAITS)
            while True:
                sleep(max(0, self._next_at - monotonic()))
                try:
                    answer = _attempt(send)
                except RequestError as failure:
                    wait = max(failure.wait, backoff := next(waits, 0))
                    if not (backoff and failure.status in _PASSING and wait <= LONGEST_WAIT):
                        raise self._failed(failure) from None
                    log.info("%s %s Asking again in %.0f s.", self.name, failure, wait)
                    self._next_at = monotonic() + wait
                else:
                    self._failures, self._next_at = 0, monotonic() + self._pause
                    return answer

    def _failed(self, failure: RequestError) -> AuthorityError:
        self._last_failure = excerpt(self._redact(f"{self.name} {failure}"))
        # Status 400 is about one name, and says nothing of the next.
        self._failures += failure.status != 400
        now = monotonic()
        if failure.wait > LONGEST_WAIT:
            self._resting_until = now + failure.wait
        elif failure.status in _REFUSING or self._failures >= FAILURES_IN_A_ROW:
            self._resting_until = now + REST
        else:
            self._next_at = now + max(self._pause, failure.wait)
        return AuthorityError(self._last_failure)

    def _redact(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text

    def _redact_record(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self._redact(record.getMessage()), ()
        return True


def variable(owner: str, setting: str) -> str:
    """The name of the environment variable with a service's or a host's setting."""
    return f"PLACEWEAVE_{re.sub('[^A-Z0-9]+', '_', owner.upper())}_{setting}"


def web_address(text: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        if (url := httpx.URL(text)).scheme in ("http", "https") and url.host:
            return url
    raise InputError("A service's address is a URL such as https://example.org/reconcile.")


def _attempt(send: Callable[[], T]) -> T:
    try:
        return send()
    except httpx.TimeoutException:
        raise RequestError(f"was silent for {TIMEOUT} s.") from None
    except httpx.TransportError as error:
        raise RequestError(f"could not be reached ({type(error).__name__}).", status=503) from None
    except QueryError as error:
        if isinstance(error, EndpointError) and error.status:
            raise _refusal(error.status, error.retry_after) from None
        raise RequestError(f"failed: {error}") from None
    except (httpx.HTTPError, httpx.InvalidURL, *_MALFORMED):
        # The error's own words may quote the answer, and the answer may quote the key.
        raise RequestError("sent something other than the answer that was asked for.") from None


def _refusal(status: int, retry_after: str | None) -> RequestError:
    advice = " Check the key, or whether a quota is used up." if status in _REFUSING else ""
    reason = f"answered {status} {httpx.codes.get_reason_phrase(status)}.{advice}"
    return RequestError(reason, status=status, retry_after=retry_after)


def _body(response: httpx.Response, deadline: float) -> bytes:
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_BYTES:
            raise RequestError(f"sent more than {MAX_BYTES / 1e6:g} MB.")
        if monotonic() > deadline:
            raise RequestError(f"took more than {4 * TIMEOUT} s over an answer.")
    return bytes(body)


def _seconds(retry_after: str | None) -> float:
    """The header holds either seconds or a date."""
    with suppress(ValueError):
        return max(0, int(retry_after or 0))
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(retry_after or "").timestamp() - time())
    return 0
