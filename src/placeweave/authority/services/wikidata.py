"""Wikidata: items are found by SPARQL, and read in the JSON that its dumps have too."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from placeweave.authority.formats import wikidata
from placeweave.authority.records import Record
from placeweave.authority.services.service import Search, Service

_SEARCH = (files(__package__) / "wikidata.rq").read_text("utf-8")
_ENTITIES = "https://www.wikidata.org/w/api.php"
_ONLY_HUMANS = " haswbstatement:P31=Q5"


class Wikidata(Service):
    address = "https://query.wikidata.org/sparql"
    schemes = ("wikidata",)
    records = 13_000_000
    """Its persons, since few of its other items could be taken for one."""

    def _find(self, searches: Sequence[Search]) -> list[list[Record]]:
        (search,) = searches
        items = self._transport.sparql(
            self.address,
            _SEARCH,
            lambda result: [row["item"] for row in result.rows()],
            words=search.words + (_ONLY_HUMANS if search.kind == "person" else ""),
            most=str(self.page),
        )
        return [self._entities(items) if items else []]

    def _fetch(self, id: str) -> Record | None:
        return next(iter(self._entities([id.partition(":")[2]])), None)

    def _entities(self, items: Sequence[str]) -> list[Record]:
        params = {
            "action": "wbgetentities",
            "ids": "|".join(items),
            "props": "labels|aliases|descriptions|claims",
            "format": "json",
        }

        def read(answer: dict[str, Any]) -> list[Record]:
            if len(items) == 1 and answer.get("error", {}).get("code") == "no-such-entity":
                return []
            return list(filter(None, map(wikidata.record, answer["entities"].values())))

        return self._transport.json(_ENTITIES, read, params=params)
