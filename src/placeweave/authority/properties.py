"""A record as the Reconciliation API has it: lists of texts, under the roles that columns have."""

from collections.abc import Mapping, Sequence
from typing import Any

from placeweave.authority import identifiers
from placeweave.authority.records import Record
from placeweave.errors import InputError

PROPERTIES = {
    "name": "Name",
    "variants": "Other names",
    "birth": "Birth or founding",
    "death": "Death or dissolution",
    "active": "Years active",
    "period": "Period or dynasty",
    "place": "Place",
    "context": "Description",
    "longitude": "Longitude",
    "latitude": "Latitude",
    **{name: f"{scheme.title} id" for name, scheme in identifiers.SCHEMES.items()},
}


def values(record: Record) -> dict[str, Sequence[str]]:
    """The texts of each of `PROPERTIES`."""
    longitude, latitude = map(str, record.point) if record.point else ("", "")
    texts = {
        "name": [record.name],
        "variants": list(record.variants),
        "birth": [record.birth],
        "death": [record.death],
        "active": [record.active],
        "period": list(record.periods),
        "place": list(record.places),
        "context": [record.context],
        "longitude": [longitude],
        "latitude": [latitude],
    }
    for identifier in record.identifiers:
        scheme, _, value = identifier.partition(":")
        texts.setdefault(scheme, []).append(value)
    return {role: list(filter(None, texts.get(role, []))) for role in PROPERTIES}


def fields(texts: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """The fields of a query or a record, less its name. The role `id` takes IRIs of any scheme."""

    def every(role: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (text.strip() for text in texts.get(role, ())))))

    def first(role: str) -> str:
        return "".join(every(role)[:1])

    given = (identifiers.identifier(it, text) for it in identifiers.SCHEMES for text in every(it))
    return {
        "variants": every("variants"),
        "birth": first("birth"),
        "death": first("death"),
        "active": first("active"),
        "periods": every("period"),
        "places": every("place"),
        "context": "; ".join(every("life") + every("context")),
        "identifiers": identifiers.recognised([*every("id"), *given]),
        "point": _point(first("longitude"), first("latitude")),
    }


def _point(longitude: str, latitude: str) -> tuple[float, float] | None:
    if not (longitude and latitude):
        return None
    try:
        if abs(x := float(longitude)) <= 180 and abs(y := float(latitude)) <= 90:
            return x, y
    except ValueError:
        pass
    raise InputError(f'"{longitude}" and "{latitude}" are not a longitude and a latitude.')
