"""The Gemeinsame Normdatei, through lobid's reconciliation service."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from placeweave.authority.formats import gnd
from placeweave.authority.records import Record
from placeweave.authority.services.reconciliation import Reconciliation
from placeweave.authority.services.service import Search

_TYPES = {"person": "Person", "organisation": "CorporateBody", "place": "PlaceOrGeographicName"}
_ROLES = {
    "variantName": "variants",
    "dateOfBirth": "birth",
    "dateOfEstablishment": "birth",
    "dateOfDeath": "death",
    "dateOfTermination": "death",
    "periodOfActivity": "active",
    "placeOfBirth": "place",
    "placeOfDeath": "place",
    "placeOfActivity": "place",
    "professionOrOccupation": "context",
    "biographicalOrHistoricalInformation": "context",
    "sameAs": "id",
}


class Gnd(Reconciliation):
    address = "https://lobid.org/gnd/reconcile"
    schemes = ("gnd",)
    records = 9_000_000

    def _query(self, search: Search) -> dict[str, Any]:
        # Its queries are read as Lucene's.
        query = {"query": search.words, "limit": self.page}
        return query | ({"type": _TYPES[search.kind]} if search.kind else {})

    def _roles(self) -> Mapping[str, str]:
        return _ROLES

    def _completed(self, records: Sequence[Record]) -> Mapping[str, Record]:
        # Works and subjects have no kind, and many bear a person's name.
        named = [record for record in records if record.kind]
        return super()._completed(named) if named else {}

    def _fetch(self, id: str) -> Record | None:
        number = id.partition(":")[2]
        address = f"https://lobid.org/gnd/{number}.json"
        record = self._transport.json(address, gnd.record, if_missing=lambda: None)
        return record and replace(record, id=number)
