"""What passes between the engine and a back end: a request, and an answer or an error."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Literal, Protocol

import pyoxigraph as ox

from placeweave.errors import InputError

Form = Literal["table", "boolean", "graph"]

TABLE_FORMATS = {
    "json": ox.QueryResultsFormat.JSON,
    "xml": ox.QueryResultsFormat.XML,
    "csv": ox.QueryResultsFormat.CSV,
    "tsv": ox.QueryResultsFormat.TSV,
}
GRAPH_FORMATS = {
    "turtle": ox.RdfFormat.TURTLE,
    "ntriples": ox.RdfFormat.N_TRIPLES,
    "rdfxml": ox.RdfFormat.RDF_XML,
    "jsonld": ox.RdfFormat.JSON_LD,
    "nquads": ox.RdfFormat.N_QUADS,
    "trig": ox.RdfFormat.TRIG,
}


class QueryError(InputError):
    """The query is not SPARQL that can be run."""


class RefusedError(QueryError):
    """The query asks for what is not allowed here."""


class FormatError(QueryError):
    """The answer has no form in any format that was asked for."""


class LimitError(QueryError):
    """The query went over a limit on memory, result size or complexity."""


class TimeLimitError(LimitError):
    """The query went over the limit on time."""


class EndpointError(QueryError):
    """Another endpoint gave no answer, or only a part of one."""

    def __init__(
        self, message: str, status: int | None = None, retry_after: str | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after


@dataclass(frozen=True)
class Dataset:
    """The graphs that a query sees, in place of its own `FROM` and `FROM NAMED`."""

    default: tuple[str, ...] = ()
    named: tuple[str, ...] = ()


@dataclass(frozen=True)
class Request:
    """A query whose values are bound. A format of None means that the asker takes none."""

    text: str
    dataset: Dataset | None = None
    table_format: str | None = "json"
    graph_format: str | None = "ntriples"
    max_bytes: int | None = None


@dataclass(frozen=True)
class Answer:
    form: Form
    format: str
    body: bytes

    @property
    def media_type(self) -> str:
        return (TABLE_FORMATS | GRAPH_FORMATS)[self.format].media_type


Backend = Callable[[Request], Answer]


class Source(Hashable, Protocol):
    """Where answers come from, in a form that can be sent to another process."""

    def open(self) -> Backend: ...


@dataclass(frozen=True)
class Job:
    source: Source
    request: Request
    seconds: float | None = None
    """After this long the worker ends itself."""
