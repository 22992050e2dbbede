"""Releases that were pushed to another store: the pointer to them, and reading through it."""

import json
import re
import time
from dataclasses import dataclass, replace
from importlib.resources import files

import pyoxigraph as ox
from pydantic import BaseModel, ConfigDict

from placeweave.errors import InputError, check_format
from placeweave.store import syntax, tokens
from placeweave.store.engine import Engine
from placeweave.store.local import Location, is_spatial
from placeweave.store.messages import Answer, Dataset, EndpointError, Request
from placeweave.store.releases import Releases
from placeweave.store.remote import Endpoint
from placeweave.vocabulary import PREFIXES

FORMAT = 1

_SECONDS_FRESH = 2
# Other stores follow SERVICE unguarded, and some read escapes before they parse.
_KEPT_LOCAL = re.compile(r"service|\\u", re.IGNORECASE)


class Copy(BaseModel):
    """One release in the store."""

    model_config = ConfigDict(frozen=True)

    release: str
    default: str
    named: dict[str, str]
    """The name of each named graph, and a hash of its content."""

    @property
    def graphs(self) -> set[str]:
        return {self.default, *self.named}


class Pointer(BaseModel):
    """The state of the store. Each new state is one more triple, so a change is never half made."""

    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    number: int = 0
    copies: tuple[Copy, ...] = ()
    """The current release, then the one before it, which servers may still be reading."""
    loose: tuple[str, ...] = ()
    """Graphs that are being loaded, or that wait to be deleted."""

    @staticmethod
    def graph(base: str) -> str:
        return f"{base}graph/pointer"

    @classmethod
    def read(cls, endpoint: str, base: str) -> "Pointer":
        query = files("placeweave.store").joinpath("pointer.rq").read_text()
        found = Engine(Endpoint(endpoint, timeout=20)).query(
            query, dataset=Dataset((cls.graph(base),))
        )
        if not found:
            return cls()
        state = json.loads(found.rows()[0]["state"])
        check_format(f"The pointer in {endpoint}", state["format"], FORMAT)
        return cls.model_validate(state)


@dataclass(frozen=True)
class PushedReleases(Releases):
    """The releases in a folder, of which the current one is the one that the store points to."""

    endpoint: str

    def current_id(self) -> str:
        base = Releases(self.folder).current().manifest.base
        if not (copies := Pointer.read(self.endpoint, base).copies):
            raise InputError(f"{self.endpoint} holds no release yet. Run: placeweave push")
        return copies[0].release


@dataclass(frozen=True)
class Pushed:
    """A release in another store, and the local one for what that store cannot be trusted with."""

    endpoint: str
    release: str
    local: Location

    def open(self) -> "PushedStore":
        return PushedStore(self)


class PushedStore:
    def __init__(self, source: Pushed) -> None:
        self._source = source
        self._local = source.local.open()
        self._dataset, self._read_at = Dataset(), -float("inf")

    def __call__(self, request: Request) -> Answer:
        if request.dataset or not self._may_leave(request.text):
            return self._local(request)
        return Endpoint(self._source.endpoint)(replace(request, dataset=self._current_dataset()))

    def _may_leave(self, text: str) -> bool:
        """Whether it is a standard SELECT or ASK, with no dataset of its own."""
        if is_spatial(text) or _KEPT_LOCAL.search(text):
            return False
        # Some versions of Virtuoso cut a graph short with no sign of it.
        if any(re.search("FROM|CONSTRUCT|DESCRIBE", token.key) for token in tokens.parse(text)):
            return False
        syntax.refuse_slow_parse(text)
        try:
            ox.Store().query(text, prefixes=PREFIXES)
        except (SyntaxError, RuntimeError):
            return False
        return True

    def _current_dataset(self) -> Dataset:
        if time.monotonic() - self._read_at > _SECONDS_FRESH:
            endpoint, release = self._source.endpoint, self._source.release
            copies = Pointer.read(endpoint, self._source.local.base).copies
            if (copy := next((it for it in copies if it.release == release), None)) is None:
                raise EndpointError(f"{endpoint} no longer holds release {release}.")
            # With no named graph stated, a store would offer all that it has.
            named = tuple(copy.named) or (f"{copy.default}/none",)
            self._dataset, self._read_at = Dataset((copy.default,), named), time.monotonic()
        return self._dataset
