"""The Getty vocabularies: ULAN for persons and organisations, and TGN for places."""

from collections.abc import Sequence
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

    def _completed(self, records: Sequence[Record]) -> list[Record]:
        """Its reconciliation service gives names alone, so the rest comes from its endpoint."""
        full = self._described([known for record in records for known in record.identifiers])
        return [full.get(record.id, record) for record in records]

    def _fetch(self, id: str) -> Record | None:
        return self._described([id]).get(id.replace(":", "/"))

    def _described(self, known: Sequence[str]) -> dict[str, Record]:
        ids = {identifiers.iri(each): each.replace(":", "/") for each in known}
        return self._transport.sparql(
            _SPARQL,
            _DESCRIBE,
            lambda graph: {
                ids[record.id]: replace(record, id=ids[record.id])
                for record in rdf.records(graph.triples())
            },
            concept=[IRI(iri) for iri in ids],
        )
