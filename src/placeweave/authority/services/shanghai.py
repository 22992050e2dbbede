"""The Shanghai Library's authority of personal names."""

from collections.abc import Sequence
from typing import Any

import pyoxigraph as ox

from placeweave import triples
from placeweave.authority import identifiers
from placeweave.authority.formats import rdf
from placeweave.authority.records import AuthorityError, Record
from placeweave.authority.services.service import Search, Service, listed
from placeweave.authority.services.transport import RequestError, Transport


class ShanghaiLibrary(Service):
    address = "https://data1.library.sh.cn"
    schemes = ("shl",)
    records = 1_300_000
    page = 50

    def __init__(self, name: str, transport: Transport) -> None:
        super().__init__(name, transport)
        self._credential = {"key": transport.key(name)}

    def _find(self, searches: Sequence[Search]) -> list[list[Record]]:
        ((text, kind),) = searches
        if kind not in (None, "person"):
            raise AuthorityError(f"{self.name} is searched for persons only.")
        params = {"fname": text, "pageth": 1, "pageSize": self.page, **self._credential}
        return [self._transport.json(f"{self.address}/persons/data", _hits, params=params)]

    def _fetch(self, id: str) -> Record | None:
        def read(body: bytes, _: object) -> Record | None:
            records = rdf.records(triples.parse(body, ox.RdfFormat.JSON_LD, lenient=True))
            if not (found := [record for record in records if record.identifiers[:1] == (id,)]):
                raise RequestError("gave no record for that id. Check the id and the key.")
            return found[0]

        params = {"uri": identifiers.iri(id), **self._credential}
        address = f"{self.address}/data/jsonld"
        return self._transport.fetch(address, read, params=params, if_missing=lambda: None)


def _hits(answer: dict[str, Any]) -> list[Record]:
    if str(answer["result"]) != "0":
        raise RequestError(f"reported failure {answer['result']}. Check the key and its quota.")
    return [
        Record(
            id=hit["uri"],
            name=hit["fname"],
            kind="person",
            birth=str(hit.get("start") or ""),
            death=str(hit.get("end") or ""),
            places=tuple(listed(hit.get("place"))),
            context="; ".join(listed(hit.get("briefBiography"))),
            identifiers=identifiers.recognised([hit["uri"]]),
        )
        for hit in listed(answer["data"])
    ]
