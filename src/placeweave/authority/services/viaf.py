"""VIAF, through its SRU search."""

import json
from collections.abc import Sequence
from typing import Any

from placeweave.authority import identifiers
from placeweave.authority.records import Kind, Record
from placeweave.authority.services.service import Search, Service, listed
from placeweave.authority.services.transport import RequestError

_INDEXES = {
    None: "names",
    "person": "personalNames",
    "organisation": "corporateNames",
    "place": "geographicNames",
}
_KINDS: dict[str, Kind] = {"Personal": "person", "Corporate": "organisation", "Geographic": "place"}
_SOURCES = {"LC": "lc", "WKP": "wikidata", "ISNI": "isni", "JPG": "ulan"}
_NAME_SUBFIELDS = ("a", "b", "c", "q")


class Viaf(Service):
    address = "https://viaf.org/viaf/search"
    schemes = ("viaf",)
    records = 35_000_000
    page = 10
    finds_years = True

    def _find(self, searches: Sequence[Search]) -> list[list[Record]]:
        (search,) = searches
        return [self._search(f'local.{_INDEXES[search.kind]} all "{search.words}"')]

    def _fetch(self, id: str) -> Record | None:
        found = self._search(f'local.viafID = "{id.partition(":")[2]}"')
        return found[0] if len(found) == 1 else None

    def _search(self, query: str) -> list[Record]:
        params = {"query": query, "maximumRecords": self.page, "sortKeys": "holdingscount"}
        return self._transport.fetch(self.address, _hits, params=params)


def _hits(body: bytes, _: object) -> list[Record]:
    # Keys bear a namespace prefix, which changes with each hit.
    answer = json.loads(
        body, object_pairs_hook=lambda pairs: {key.rpartition(":")[2]: it for key, it in pairs}
    )["searchRetrieveResponse"]
    if answer.get("diagnostics"):
        raise RequestError("could not run the search.", status=400)
    count = answer["numberOfRecords"]
    if not int(count["content"] if isinstance(count, dict) else count):
        return []
    clusters = (hit["recordData"]["VIAFCluster"] for hit in listed(answer["records"]["record"]))
    return [_record(cluster) for cluster in clusters if cluster["nameType"] in _KINDS]


def _record(cluster: dict[str, Any]) -> Record:
    # `viafID` is a JSON number, which cannot be trusted with the ids of over 20 digits.
    own = identifiers.identifier("viaf", cluster["Document"]["about"])
    references = (_heading(field["datafield"]) for field in _parts(cluster, "x400s", "x400"))
    name, *variants = dict.fromkeys([*_texts(cluster, "mainHeadings"), *filter(None, references)])
    birth, death = (str(cluster.get(key) or "") for key in ("birthDate", "deathDate"))
    lived = cluster.get("dateType") != "flourished"
    return Record(
        id=own.partition(":")[2],
        name=name,
        variants=tuple(variants),
        kind=_KINDS[cluster["nameType"]],
        birth=birth if lived else "",
        death=death if lived else "",
        active="" if lived else "/".join(filter(None, (birth, death))),
        context="; ".join(_texts(cluster, "occupation")),
        identifiers=identifiers.recognised(
            [own, *map(_source, _parts(cluster, "sources", "source"))]
        ),
    )


def _parts(cluster: dict[str, Any], outer: str, inner: str) -> list[Any]:
    return listed((cluster.get(outer) or {}).get(inner))


def _texts(cluster: dict[str, Any], key: str) -> list[str]:
    return [str(part["text"]) for part in _parts(cluster, key, "data")]


def _heading(field: dict[str, Any]) -> str:
    subfields = (each for each in listed(field.get("subfield")) if each["code"] in _NAME_SUBFIELDS)
    return " ".join(str(each.get("content", "")) for each in subfields).strip(", ")


def _source(source: dict[str, Any]) -> str:
    """A contributor's identifier. The German one is right only as an IRI."""
    code, _, value = source["content"].partition("|")
    return f"{_SOURCES[code]}:{value}" if code in _SOURCES else str(source.get("nsid"))
