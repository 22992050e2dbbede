"""The back end that asks a SPARQL endpoint, through SPARQLWrapper."""

import json
from dataclasses import dataclass
from http.client import HTTPException, HTTPMessage
from typing import Any, Self
from urllib.error import HTTPError

import pyoxigraph as ox
from SPARQLWrapper import GET, POST, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import QueryBadFormed, SPARQLWrapperException

from placeweave import __version__
from placeweave.errors import InputError
from placeweave.store import syntax, tokens
from placeweave.store.local import serialized
from placeweave.store.messages import Answer, EndpointError, QueryError, Request
from placeweave.text import printable
from placeweave.vocabulary import GEO

_TABLES = "application/sparql-results+json, application/sparql-results+xml;q=0.5"
_GRAPHS = "application/n-triples, text/turtle;q=0.9, application/rdf+xml;q=0.5"
_LONGEST_GET = 1500
_SHOWN_CHARACTERS = 500
# Virtuoso answers 200 with a part of the rows, and says so only in these headers.
_CUT_OFF = {
    "X-SPARQL-MaxRows": "at its limit of {} rows. Raise its ResultSetMaxRows, or ask for less",
    "X-SQL-State": "in state {}, as it does at its time limit",
}
_VIRTUOSO_GEOMETRY = "http://www.openlinksw.com/schemas/virtrdf#Geometry"
_VIRTUOSO_ASK = "__ASK_RETVAL"


@dataclass(frozen=True)
class Endpoint:
    url: str
    timeout: int | None = None
    """Seconds of silence to bear. A worker's limit on time makes it needless."""
    max_bytes: int | None = None
    """The size of the largest response to read."""

    def __post_init__(self) -> None:
        if not self.url.startswith(("http://", "https://")):
            raise InputError(f'"{self.url}" is not an endpoint\'s URL. Start it with https://')

    def open(self) -> Self:
        return self

    def __call__(self, request: Request) -> Answer:
        syntax.refuse_update(tokens.parse(request.text))
        graph = tokens.gives_graph(request.text)
        headers, body = self._fetch(request, _GRAPHS if graph else _TABLES)
        for header, reason in _CUT_OFF.items():
            if header in headers:
                raise EndpointError(
                    f"{self.url} cut its answer off {reason.format(headers[header])}."
                )
        media_type = headers.get_content_type()
        try:
            return serialized((_graph if graph else _table)(body, media_type, self.url), request)
        except (SyntaxError, ValueError, KeyError, TypeError) as error:
            raise EndpointError(
                f"{self.url} sent {media_type} that is not a whole SPARQL answer: {error}"
            ) from None

    def _fetch(self, request: Request, accept: str) -> tuple[HTTPMessage, bytes]:
        text = tokens.with_prefixes(request.text)
        client = SPARQLWrapper(self.url, agent=f"placeweave/{__version__}")
        if self.timeout:
            client.setTimeout(self.timeout)
        client.setOnlyConneg(True)
        client.addCustomHttpHeader("Accept", accept)
        # A GET survives a redirect, and a POST does not.
        short = len(text) <= _LONGEST_GET and not request.dataset and "?" not in self.url
        client.setMethod(GET if short else POST)
        client.setQuery(text)
        if request.dataset:
            for graph in request.dataset.default:
                client.addParameter("default-graph-uri", graph)
            for graph in request.dataset.named:
                client.addParameter("named-graph-uri", graph)
        status: int | None
        try:
            with client.query().response as response:
                if response.status != 200:
                    raise EndpointError(f"{self.url} gave status {response.status}, not an answer.")
                body = response.read(self.max_bytes)
                if response.read(1):
                    raise EndpointError(f"{self.url} sent more than {self.max_bytes:,} bytes.")
                # A read of a given size does not notice a body that breaks off, and this one does.
                response.read()
                return response.headers, body
        except QueryBadFormed as error:
            raise QueryError(f"{self.url} refused the query. {excerpt(str(error))}") from None
        except HTTPError as error:
            reason = f"{error}. {error.read(_SHOWN_CHARACTERS).decode(errors='replace')}"
            status, retry_after = error.code, error.headers["Retry-After"]
        except (SPARQLWrapperException, OSError, HTTPException) as error:
            reason = str(error)
            # SPARQLWrapper turns some statuses into errors of its own.
            status, retry_after = getattr(error.__context__, "code", None), None
        raise EndpointError(f"{self.url} gave no answer. {excerpt(reason)}", status, retry_after)


def excerpt(text: str) -> str:
    """Another server's words, made fit for one line of a terminal."""
    return " ".join(printable(text).split())[:_SHOWN_CHARACTERS]


def _graph(body: bytes, media_type: str, base: str) -> ox.QuadParser:
    # Most answers are tables, which need not wait for Polars to load.
    from placeweave import triples

    if (format := ox.RdfFormat.from_media_type(media_type)) is None:
        raise ValueError("is this a SPARQL endpoint?")
    return triples.parse(body, format, base_iri=base)


def _table(body: bytes, media_type: str, _base: str) -> ox.QuerySolutions | ox.QueryBoolean:
    if media_type.endswith("json"):
        standard = json.dumps(_standard(json.loads(body)))
        return ox.parse_query_results(standard, ox.QueryResultsFormat.JSON)
    if media_type.endswith("xml"):
        return ox.parse_query_results(body, ox.QueryResultsFormat.XML)
    raise ValueError("is this a SPARQL endpoint?")


def _standard(document: dict[str, Any]) -> dict[str, Any]:
    """Results in JSON, less the ways in which Virtuoso departs from the specification."""
    if "boolean" in document:
        return document
    rows = document["results"]["bindings"]
    if document["head"]["vars"] == [_VIRTUOSO_ASK]:
        return {"head": {}, "boolean": any(row[_VIRTUOSO_ASK]["value"] == "1" for row in rows)}
    labels: dict[str, str] = {}
    for row in rows:
        for term in row.values():
            if term["type"] == "bnode":
                term["value"] = labels.setdefault(term["value"], f"b{len(labels)}")
            elif term.get("datatype") == _VIRTUOSO_GEOMETRY:
                term["datatype"] = GEO.wktLiteral
    return document
