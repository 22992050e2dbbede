"""GND records in the JSON of lobid and of Entity Facts."""

from typing import Any

from placeweave.authority import identifiers
from placeweave.authority.formats.rdf import kind_of
from placeweave.authority.records import Record

_PLACES = (
    "placeOfBirth",
    "placeOfDeath",
    "placeOfActivity",
    "associatedCountry",
    "geographicAreaCode",
)
_CONTEXT = ("professionOrOccupation", "biographicalOrHistoricalInformation", "definition")


def record(entry: dict[str, Any]) -> Record | None:
    types = _texts(entry, "type", "@type")
    id = entry.get("id") or entry.get("@id")
    if not id or not (kind := kind_of(types)):
        return None
    links = (link.get("id") or link.get("@id", "") for link in entry.get("sameAs", []))
    return Record(
        id=id,
        name=entry["preferredName"],
        variants=_texts(entry, "variantName"),
        kind=kind,
        birth="".join(_texts(entry, "dateOfBirth", "dateOfEstablishment")[:1]),
        death="".join(_texts(entry, "dateOfDeath", "dateOfTermination")[:1]),
        active="".join(_texts(entry, "periodOfActivity", "dateOfConferenceOrEvent")[:1]),
        places=_texts(entry, *_PLACES),
        context="; ".join(_texts(entry, *_CONTEXT)),
        identifiers=identifiers.recognised([id, *links]),
        undifferentiated="UndifferentiatedPerson" in types,
    )


def _texts(entry: dict[str, Any], *keys: str) -> tuple[str, ...]:
    """The values under these keys. Each may be one or a list, a text or a labelled link."""
    lists = (found if isinstance(found, list) else [found] for found in map(entry.get, keys))
    values = (value for each in lists for value in each)
    texts = (v.get("label") or v.get("preferredName") if isinstance(v, dict) else v for v in values)
    return tuple(dict.fromkeys(filter(None, texts)))
