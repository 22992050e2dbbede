"""Wikidata's entity JSON."""

from typing import Any

from placeweave.authority import identifiers
from placeweave.authority.records import Kind, Record
from placeweave.authority.years import span_text

Entity = dict[str, Any]

_LANGUAGES = ("en", "mul", "zh", "zh-hans", "zh-hant")
_SCHEMES = {
    "P214": "viaf",
    "P227": "gnd",
    "P244": "lc",
    "P245": "ulan",
    "P497": "cbdb",
    "P213": "isni",
    "P496": "orcid",
    "P1566": "geonames",
    "P1667": "tgn",
}
_HUMAN = "Q5"
# Disambiguation pages, categories, lists, family names and given names bear people's names.
_PAGES = {"Q4167410", "Q22808320", "Q4167836", "Q13406463", "Q101352", "Q202444"}
_YEAR_PRECISION = 9


def record(entity: Entity) -> Record | None:
    """The record of an item that has a label. Its id is the Q number."""
    labels = _texts(entity.get("labels"))
    classes = {value["id"] for value in _values(entity, "P31") if "id" in value}
    if not labels or not str(entity.get("id")).startswith("Q") or classes & _PAGES:
        return None
    aliases = (alias["value"] for each in (entity.get("aliases") or {}).values() for alias in each)
    name, *variants = dict.fromkeys([*labels, *aliases])
    points = [(value["longitude"], value["latitude"]) for value in _values(entity, "P625")]
    kind: Kind | None = None
    if classes:
        kind = "person" if _HUMAN in classes else "place" if points else "organisation"
    others = (f"{scheme}:{v}" for code, scheme in _SCHEMES.items() for v in _values(entity, code))
    return Record(
        id=entity["id"],
        name=name,
        variants=tuple(variants),
        kind=kind,
        birth=_date(entity, "P569") or _date(entity, "P571"),
        death=_date(entity, "P570") or _date(entity, "P576"),
        active=_date(entity, "P1317"),
        context="; ".join(_texts(entity.get("descriptions"))[:3]),
        identifiers=identifiers.recognised([f"wikidata:{entity['id']}", *others]),
        point=(float(points[0][0]), float(points[0][1])) if points else None,
    )


def _texts(by_language: dict[str, Any] | None) -> list[str]:
    """The values, English and Chinese first. An empty map may be written as an empty list."""
    texts = by_language or {}
    order = dict.fromkeys([*(language for language in _LANGUAGES if language in texts), *texts])
    return list(dict.fromkeys(texts[language]["value"] for language in order))


def _values(entity: Entity, property: str) -> list[Any]:
    """The values of the statements of the best rank."""
    statements = (entity.get("claims") or {}).get(property, [])
    best = "preferred" if any(s.get("rank") == "preferred" for s in statements) else "normal"
    snaks = (s["mainsnak"] for s in statements if s.get("rank", "normal") == best)
    return [snak["datavalue"]["value"] for snak in snaks if "datavalue" in snak]


def _date(entity: Entity, property: str) -> str:
    """The year, or the years that rival statements or a coarse precision leave open."""
    years = []
    for value in _values(entity, property):
        year = int(value["time"][0] + value["time"][1:].partition("-")[0])
        # This JSON has no year 0.
        year += year < 0
        width = 10 ** max(0, _YEAR_PRECISION - value.get("precision", _YEAR_PRECISION))
        # Its decades start with a year in 0, and its centuries with one in 1.
        first = year - year % width if width < 100 else (year - 1) // width * width + 1
        years += [first, first + width - 1]
    return span_text((min(years), max(years)) if years else None)
