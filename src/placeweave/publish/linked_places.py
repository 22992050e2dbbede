"""The Linked Places format, which the World Historical Gazetteer and Peripleo read."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from placeweave import triples
from placeweave.files import replacing
from placeweave.progress import log
from placeweave.publish.description import LINKS
from placeweave.publish.layers import as_geojson
from placeweave.publish.tables import shapes_of
from placeweave.store.entities import LABELS, OTHER_NAMES, having, nodes_of
from placeweave.store.releases import Release
from placeweave.vocabulary import DCTERMS, FOAF, PROV, PW, RDF, RDFS

CONTEXT = (
    "https://raw.githubusercontent.com/LinkedPasts/linked-places/master/"
    "linkedplaces-context-v1.1.jsonld"
)

_AREAS = {PW.HistoricDistrict, PW.BusinessArea, PW.Region}
_TYPES = (PW.tag, PW.category, PW.subcategory)
_LINK_TYPES = dict.fromkeys(LINKS, "closeMatch") | {
    FOAF.isPrimaryTopicOf: "primaryTopicOf",
    RDFS.seeAlso: "seeAlso",
}
_READ = (
    *(*LABELS, *OTHER_NAMES, *_TYPES, *_LINK_TYPES, RDF.type, PROV.wasDerivedFrom),
    *(PW.earliestYear, PW.latestYear, PW.dateAsWritten, PW.period, PW.inDistrict),
    DCTERMS.description,
)

Json = dict[str, Any]


class _Value(NamedTuple):
    text: str
    language: str | None
    label: str | None


Facts = dict[str, list[_Value]]


def write_linked_places(release: Release, entities: pl.DataFrame, path: Path) -> int:
    """Write the entities that have a name, which the format requires, and count them."""
    named = entities.drop_nulls("label")
    if nameless := len(entities) - len(named):
        log.warning("Left out %s places that have no name.", f"{nameless:,}")
    facts = _facts(release, named)
    geometries = as_geojson(shapes_of(release, named))
    # The format needs a date in every record. A name is at least attested by this release.
    edition = {"label": release.manifest.title, "year": release.manifest.created.year}
    features = [
        _feature(term[1:-1], title, kind, facts[term], edition) | {"geometry": json.loads(geometry)}
        for (term, title, kind), geometry in zip(
            named.select("term", "label", "kind").iter_rows(), geometries, strict=True
        )
    ]
    collection = {"type": "FeatureCollection", "@context": CONTEXT, "features": features}
    with replacing(path) as draft:
        draft.write_text(json.dumps(collection, ensure_ascii=False), encoding="utf-8")
    return len(features)


def _facts(release: Release, entities: pl.DataFrame) -> dict[str, Facts]:
    value = pl.col("o")
    rows = (
        having(release.triples(), *_READ)
        .join(entities.lazy(), left_on="s", right_on="term", how="semi")
        .unique(["s", "p", "o"])
        .join(nodes_of(release).lazy().select("label", o="term"), on="o", how="left")
        .sort("o")
        .select(
            "s",
            "label",
            p=triples.value(pl.col("p")),
            text=triples.value(value),
            language=triples.language(value),
        )
        .collect()
    )
    facts: dict[str, Facts] = defaultdict(lambda: defaultdict(list))
    for subject, label, predicate, text, language in rows.iter_rows():
        facts[subject][predicate].append(_Value(text, language, label))
    return facts


def _feature(iri: str, title: str, kind: str, facts: Facts, edition: Json) -> Json:
    def values(*properties: str) -> list[_Value]:
        return list(dict.fromkeys(value for name in properties for value in facts[name]))

    classes = {value.text: value for value in facts[RDF.type]}
    sources = [
        _present(label=s.label or s.text, **{"@id": s.text}) for s in values(PROV.wasDerivedFrom)
    ]
    names = sorted(values(*LABELS, *OTHER_NAMES), key=lambda name: name.text != title)
    return _present(
        **{"@id": iri},
        type="Feature",
        properties={"title": title, "fclasses": ["L" if _AREAS & classes.keys() else "S"]},
        when=_when(facts),
        names=[
            _present(toponym=name.text, lang=name.language, citations=[*sources, edition])
            for name in names
        ],
        types=[
            _present(identifier=t.text, label=t.label) for t in (classes[kind], *values(*_TYPES))
        ],
        links=[
            {"type": link_type, "identifier": link.text}
            for name, link_type in _LINK_TYPES.items()
            for link in facts[name]
        ],
        relations=[
            _present(relationType="gvp:broaderPartitive", relationTo=d.text, label=d.label)
            for d in facts[PW.inDistrict]
        ],
        descriptions=[_present(value=d.text, lang=d.language) for d in facts[DCTERMS.description]],
    )


def _when(facts: Facts) -> Json:
    """When the place came to be. Nothing is said of its end, which the graph does not know."""
    start = {}
    for key, name, pick in (("earliest", PW.earliestYear, min), ("latest", PW.latestYear, max)):
        if years := [int(value.text) for value in facts[name]]:
            year = pick(years)
            start[key] = f"{year:04}" if year >= 0 else f"{year:05}"
    if not start:
        return {}
    if start.get("earliest") == start.get("latest"):
        start = {"in": start["earliest"]}
    return _present(
        timespans=[{"start": start}],
        periods=[_present(name=p.label, **{"@id": p.text}) for p in facts[PW.period]],
        label="; ".join(value.text for value in facts[PW.dateAsWritten]),
    )


def _present(**members: Any) -> Json:
    return {key: value for key, value in members.items() if value}
