"""The Getty vocabularies: ULAN for persons and organisations, and TGN for places."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from typing import Any

from placeweave.authority import identifiers
from placeweave.authority.formats import rdf
from placeweave.authority.records import Record
from placeweave.authority.services.reconciliation import Reconciliation
from placeweave.authority.services.service import Search
from placeweave.store.engine import IRI

_DESCRIBE = (files(__package__) / "getty.rq").read_text("utf-8")
_SPARQL = "https://vocab.getty.edu/sparql"


class Getty(Reconciliation):
    address = "https://services.getty.edu/vocab/reconcile/"
    schemes = ("ulan", "tgn")

    def _query(self, search: Search) -> dict[str, Any]:
        vocabulary = "/tgn" if search.kind == "place" else "/ulan"
        return {"query": search.words, "type": vocabulary, "limit": self.page}

    def _completed(self, records: Sequence[Record]) -> Mapping[str, Record]:
        """Its reconciliation service gives names alone, so the rest comes from its endpoint."""
        iris = {it.id: identifiers.iri(it.identifiers[0]) for it in records if it.identifiers}
        full = self._described(iris.values())
        return {
            it.id: full.get(iris[it.id]) or replace(it, id=iris[it.id])
            for it in records
            if it.id in iris
        }

    def _fetch(self, id: str) -> Record | None:
        return self._described([iri := identifiers.iri(id)]).get(iri)

    def _described(self, iris: Iterable[str]) -> dict[str, Record]:
        return self._transport.sparql(
            _SPARQL,
            _DESCRIBE,
            lambda graph: {record.id: record for record in rdf.records(graph.triples())},
            concept=[IRI(iri) for iri in iris],
        )
