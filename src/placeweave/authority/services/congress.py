"""The Library of Congress Name Authority File."""

from collections.abc import Sequence
from typing import Any

import pyoxigraph as ox

from placeweave import triples
from placeweave.authority import identifiers
from placeweave.authority.formats import rdf
from placeweave.authority.records import Record
from placeweave.authority.services.service import Search, Service

_TYPES = {"person": "PersonalName", "place": "Geographic"}
"""An organisation may be a corporate, a conference or a family name, so it is not narrowed."""


class LibraryOfCongress(Service):
    address = "https://id.loc.gov/authorities/names"
    pause = 3.0
    schemes = ("lc",)
    records = 11_000_000
    page = 50
    finds_years = True

    def _find(self, searches: Sequence[Search]) -> list[list[Record]]:
        (search,) = searches
        # The other kind of search needs the heading's own order of words.
        params = {"q": search.words, "searchtype": "keyword", "count": self.page}
        if search.kind in _TYPES:
            params["rdftype"] = _TYPES[search.kind]
        return [self._transport.json(f"{self.address}/suggest2/", _hits, params=params)]

    def _fetch(self, id: str) -> Record | None:
        def read(body: bytes, _: object) -> Record | None:
            records = rdf.records(triples.parse(body, ox.RdfFormat.RDF_XML, lenient=True))
            return {record.id: record for record in records}.get(identifiers.iri(id))

        return self._transport.fetch(
            f"{self.address}/{id.partition(':')[2]}.rdf",
            read,
            headers={"accept": "application/rdf+xml"},
            if_missing=lambda: None,
        )


def _hits(answer: dict[str, Any]) -> list[Record]:
    return list(filter(None, map(_record, answer["hits"])))


def _record(hit: dict[str, Any]) -> Record | None:
    def more(*keys: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(text for key in keys for text in hit["more"].get(key, [])))

    # The file also has headings for works, which open with their author's name.
    if not (kind := rdf.kind_of(more("rdftypes"))) or "NameTitle" in more("rdftypes"):
        return None

    return Record(
        id=hit["uri"],
        name=hit["aLabel"],
        variants=more("variantLabels", "nonlatinLabels"),
        kind=kind,
        birth="".join(more("birthdates")[:1]),
        death="".join(more("deathdates")[:1]),
        places=more("birthplaces", "locales"),
        context="; ".join(more("occupations", "activityfields")),
        identifiers=identifiers.recognised([hit["uri"]]),
        undifferentiated=any("Undifferentiated" in name for name in more("collections")),
    )
