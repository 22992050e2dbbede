"""The one interface for reading: SPARQL text, a dataset, and values bound as terms."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pyoxigraph import NamedNode as IRI  # noqa: N814

from placeweave.store.binding import bind
from placeweave.store.local import Location
from placeweave.store.messages import GRAPH_FORMATS, TABLE_FORMATS, Backend, Dataset, Request
from placeweave.store.results import Result

if TYPE_CHECKING:
    from placeweave.store.releases import Release

__all__ = ["IRI", "Dataset", "Engine"]


@dataclass(frozen=True)
class Engine:
    """Answers queries from a back end: a local store, a worker process or a remote endpoint."""

    backend: Backend

    @classmethod
    def open(cls, release: "Release") -> "Engine":
        """An engine in this process, for queries that are known to be harmless.

        Oxigraph cannot stop a query, and a pathological one crashes its parser. For queries that
        people type, `workflows.query.connect` gives an engine in a process of its own.
        """
        return cls(Location.of(release).open())

    def query(
        self,
        text: str,
        values: Mapping[str, object] | None = None,
        *,
        dataset: Dataset | None = None,
    ) -> Result:
        """Run a query, with the built-in prefixes declared and `values` bound to its variables."""
        return Result(self.backend(Request(bind(text, values) if values else text, dataset)))

    def serialized(self, text: str, format: str) -> bytes:
        """The same bytes as `query(text).serialize(format)`, with no rows made on the way."""
        table, graph = (format if format in it else None for it in (TABLE_FORMATS, GRAPH_FORMATS))
        return self.backend(Request(text, table_format=table, graph_format=graph)).body
