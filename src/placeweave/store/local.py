"""The back end that answers from a release's Oxigraph store, in this process."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from placeweave.store import federation, syntax
from placeweave.store.messages import (
    GRAPH_FORMATS,
    TABLE_FORMATS,
    Answer,
    EndpointError,
    Form,
    FormatError,
    LimitError,
    QueryError,
    Request,
)
from placeweave.vocabulary import PREFIXES

if TYPE_CHECKING:
    from placeweave.store.geo.index import SpatialIndex
    from placeweave.store.releases import Release

Results = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples


@dataclass(frozen=True)
class Location:
    """What a process needs in order to answer from a release, and the endpoints it may call."""

    store: Path
    cache: Path
    base: str
    services: tuple[str, ...] = ()

    @classmethod
    def of(cls, release: "Release", services: tuple[str, ...] = ()) -> "Location":
        store, cache = release.store_folder.resolve(), release.cache_folder().resolve()
        return cls(store, cache, release.manifest.base, services)

    def open(self) -> "LocalStore":
        return LocalStore(self)


class LocalStore:
    def __init__(self, location: Location) -> None:
        self._location = location
        self._store = ox.Store.read_only(str(location.store))

    @cached_property
    def index(self) -> "SpatialIndex":
        from placeweave.store.geo.index import SpatialIndex

        return SpatialIndex.open(self._store, self._location.cache)

    def __call__(self, request: Request) -> Answer:
        syntax.refuse_slow_parse(request.text)
        try:
            return serialized(self._evaluate(request), request)
        except SyntaxError as error:
            raise syntax.explained(request.text, error) from None
        except OSError as error:
            if "service" in request.text.lower():
                raise EndpointError(f"A SERVICE call failed: {error}") from None
            raise
        except (RuntimeError, ValueError) as error:
            raise QueryError(f"The query cannot be run: {error}.") from None

    def _evaluate(self, request: Request) -> Results:
        text = request.text
        options: dict[str, Any] = {"base_iri": self._location.base}
        options["prefixes"] = {name: iri for name, iri in PREFIXES.items() if f"{name}:" in text}
        if request.dataset:
            options["default_graph"] = [ox.NamedNode(iri) for iri in request.dataset.default]
            options["named_graphs"] = [ox.NamedNode(iri) for iri in request.dataset.named]

        def run(query: str) -> Results:
            federation.check(query, self._location.services, self._location.base)
            return self._store.query(query, **options)

        if not is_spatial(text):
            return run(text)

        from placeweave.store.geo.functions import FUNCTIONS

        options["custom_functions"] = FUNCTIONS
        return self._run_indexed(text, run)

    def _run_indexed(self, text: str, run: Callable[[str], Results]) -> Results:
        from placeweave.store.geo.planner import indexed

        try:
            return run(indexed(text, lambda: self.index, run))
        except SyntaxError:
            # The message must point into the text as its author wrote it.
            return run(text)


def is_spatial(text: str) -> bool:
    """Whether the query may call a GeoSPARQL function. Others are spared importing Shapely."""
    return "geof:" in text or "opengis.net/def/function" in text


def serialized(results: Results | ox.QuadParser, request: Request) -> Answer:
    """The whole of the results in the format that the request asks for."""
    body = _Capped(request.max_bytes) if request.max_bytes else io.BytesIO()
    form: Form
    if isinstance(results, ox.QueryTriples | ox.QuadParser):
        form, name = "graph", _chosen(request.graph_format, GRAPH_FORMATS)
        ox.serialize(results, body, GRAPH_FORMATS[name])
    else:
        form = "boolean" if isinstance(results, ox.QueryBoolean) else "table"
        name = _chosen(request.table_format, TABLE_FORMATS)
        results.serialize(body, TABLE_FORMATS[name])
    return Answer(form, name, body.getvalue())


def _chosen(name: str | None, formats: dict[str, Any]) -> str:
    if name is None:
        offered = ", ".join(f"{key} ({it.media_type.split(';')[0]})" for key, it in formats.items())
        raise FormatError(f"This query's answer comes only as {offered}.")
    return name


class _Capped(io.BytesIO):
    def __init__(self, limit: int) -> None:
        super().__init__()
        self._limit = limit

    def write(self, data: Any, /) -> int:
        if self.tell() + len(data) > self._limit:
            raise LimitError(
                f"The answer is over the limit of {self._limit / 2**20:g} MB. "
                "Ask for less, page with LIMIT and OFFSET, or download a dump."
            )
        return super().write(data)
