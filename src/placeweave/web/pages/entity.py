"""An entity's page: its triples, sorted into the sections that a reader looks for."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import polars as pl
import pyoxigraph as ox

from placeweave.store.engine import IRI
from placeweave.store.entities import LABELS, OTHER_NAMES, joined
from placeweave.vocabulary import (
    DCTERMS,
    GEO,
    LA,
    MLS,
    OWL,
    PROV,
    PW,
    RDF,
    RDFS,
    SCHEMA,
    SKOS,
    SOSA,
)
from placeweave.web.pages import description, links, neighbours, places, results
from placeweave.web.pages.catalogue import Catalogue, Link
from placeweave.web.pages.links import Way
from placeweave.web.pages.values import Row, Value, Values

_SUMMARIES = (
    DCTERMS.description,
    SKOS.definition,
    SCHEMA.description,
    "http://schema.org/description",
    RDFS.comment,
)
_SAME = (LA.equivalent, OWL.sameAs, SKOS.exactMatch, SCHEMA.sameAs, "http://schema.org/sameAs")
_DATES = (PW.date, PW.born, PW.died, PW.designated)
_YEARS = (PW.earliestYear, PW.latestYear, PW.designationYear)
_LAYERS = (PW.HistoricalLayer, None, PW.ContemporaryLayer, PW.SpatialLayer)
_SHOWN = {"out": 8, "in": 10}
_MOST_ON_MAP = 1000
_FILTERS = {PW.CulturalTag: "tag", PW.Period: "period", PW.Person: "person", PW.Group: "person"}


@dataclass(frozen=True)
class Names:
    language: str | None
    labels: list[str]
    others: list[str]


@dataclass(frozen=True)
class Authority:
    record: Link
    evidence: list[Row]


class Entity:
    """Each section takes its own properties, and what is left over stands under the facts."""

    def __init__(self, catalogue: Catalogue, iri: str) -> None:
        self._catalogue = catalogue
        subjects = description.by_subject(description.facts_for_page(catalogue, iri))
        self._values = Values(catalogue, subjects)
        self._own = dict(subjects[IRI(iri)])
        self._ways = links.links_of(catalogue.entities, catalogue.ontology, iri)
        catalogue.named([iri, *self._own, *(way.property for way in self._ways)])

        self.link = catalogue.name(iri)
        types = [link.iri for link in self._take_links(RDF.type)]
        self.kinds = [catalogue.term(kind) for kind in self._telling(types)]
        self.map_filter = next((_FILTERS[kind] for kind in types if kind in _FILTERS), None)
        self.names = self._names()
        self.summaries = [self._values.of(text) for text in self._take_literals(*_SUMMARIES)]
        self.replacements = self._take_links(DCTERMS.isReplacedBy)
        self.sources = self._take_links(PROV.wasDerivedFrom)
        self.authorities = self._authorities()
        self.run = results.run_record(catalogue, iri)
        self.results = results.results_about(catalogue, iri)
        own_place = catalogue.places.among(catalogue.entities.find([iri])["node"])
        self.is_located = len(own_place) > 0
        linked_places = self._linked_places()
        self.unmapped = max(len(linked_places) - _MOST_ON_MAP, 0)
        self.features = self._features(own_place, linked_places.tail(_MOST_ON_MAP))
        if self.run:
            self._take_links(MLS.hasInput, MLS.hasOutput)
            self._take_literals(PW.stale)
        if self.is_located:
            self._take_links(GEO.hasGeometry, GEO.hasDefaultGeometry)
        self.facts = self._dates() + self._facts()
        self.incoming = self._link_rows("in")
        self.graph = neighbours.layout(self.facts, self.incoming)

    def _take_literals(self, *properties: str) -> list[ox.Literal]:
        taken = []
        for name in properties:
            nodes = self._own.get(name, [])
            taken += sorted((node for node in nodes if isinstance(node, ox.Literal)), key=str)
            self._own[name] = [node for node in nodes if not isinstance(node, ox.Literal)]
        return taken

    def _take_links(self, *properties: str) -> list[Link]:
        """A way with more links than a section can show stays among the facts, which are paged."""
        ways = [Way("out", name) for name in properties]
        few = [way for way in ways if 0 < len(self._ways.get(way, ())) <= _MOST_ON_MAP]
        return self._catalogue.numbered(joined(self._ways.pop(way) for way in few))

    def _telling(self, types: list[str]) -> list[str]:
        """The most specific types, and of those the ontology's own where there are any."""
        ontology = self._catalogue.ontology
        specific = ontology.most_specific(types)
        return [kind for kind in specific if kind in ontology.terms] or specific

    def _names(self) -> list[Names]:
        names: dict[str | None, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for rank, properties in enumerate((LABELS, OTHER_NAMES)):
            for name in self._take_literals(*properties):
                if all(name.value not in group for group in names[name.language]):
                    names[name.language][rank].append(name.value)
        self._take_literals(SKOS.hiddenLabel)
        # An untagged name that a language also has says nothing more.
        tagged = {name for language, (labels, _) in names.items() if language for name in labels}
        if None in names and not names[None][1] and tagged.issuperset(names[None][0]):
            del names[None]
        return [Names(language, *names[language]) for language in sorted(names, key=str)]

    def _authorities(self) -> list[Authority]:
        """Each record that the entity is linked to, with what the link's own record says."""
        catalogue = self._catalogue
        notes = self._ways.pop(Way("in", OWL.annotatedSource), joined([]))
        iris = [note.iri for note in catalogue.numbered(notes.head(_MOST_ON_MAP)) if note.href]
        subjects = description.by_subject(description.described(catalogue, iris))
        omit = (
            RDF.type,
            RDFS.label,
            OWL.annotatedSource,
            OWL.annotatedProperty,
            OWL.annotatedTarget,
        )
        evidence = defaultdict(list)
        for note in (subjects[IRI(iri)] for iri in iris):
            if any(IRI(name) in note[OWL.annotatedProperty] for name in _SAME):
                for target in note[OWL.annotatedTarget]:
                    evidence[target] = Values(catalogue, subjects, rounded=True).rows(note, omit)
        return [Authority(link, evidence[IRI(link.iri)]) for link in self._take_links(*_SAME)]

    def _dates(self) -> list[Row]:
        """Each date in its source's words, with its reading in EDTF where that differs."""
        rows = []
        for name in _DATES:
            if wordings := [text.value for text in self._take_literals(f"{name}AsWritten")]:
                readings = [date.value for date in self._take_literals(name)]
                note = "" if readings in ([], wordings) else f"EDTF {', '.join(readings)}"
                rows.append(
                    Row(self._catalogue.term(name), [Value("; ".join(wordings), note=note)])
                )
        if rows:
            self._take_literals(*_YEARS)
        return rows

    def _facts(self) -> list[Row]:
        unlinked: description.Properties = {
            name: [node for node in nodes if not isinstance(node, ox.NamedNode)]
            for name, nodes in self._own.items()
        }
        rows = {row.property.iri: row for row in self._link_rows("out")}
        for row in self._values.rows(unlinked):
            if mixed := rows.get(row.property.iri):
                values = [*row.values, *mixed.values]
                row = replace(mixed, values=values, total=row.total + mixed.total, table=None)
            rows[row.property.iri] = row
        return self._in_order(rows.values())

    def _link_rows(self, direction: str) -> list[Row]:
        return self._in_order(
            links.row(self._catalogue, self.link.iri, way, nodes, nodes.head(_SHOWN[direction]))
            for way, nodes in self._ways.items()
            if way.direction == direction
        )

    def _in_order(self, rows: Iterable[Row]) -> list[Row]:
        def place(row: Row) -> tuple[bool, bool, int, str]:
            term = self._catalogue.ontology.terms.get(row.property.iri)
            layer = term.layer if term and term.layer in _LAYERS else None
            indicators = row.property.iri == SOSA.hasFeatureOfInterest
            return not indicators, bool(row.table), _LAYERS.index(layer), row.property.label

        return sorted(rows, key=place)

    def _linked_places(self) -> pl.DataFrame:
        """The sites in a place. For a person, tag or brand, whatever places it links."""
        linked = self._catalogue.places.among(joined(self._ways.values()))
        if self.is_located:
            return linked.filter(layer="sites")
        # Large shapes come first, so that small ones are drawn over them.
        return linked.sort(pl.col("west") - pl.col("east"), "node")

    def _features(self, own: pl.DataFrame, linked: pl.DataFrame) -> str | None:
        catalogue = self._catalogue
        if own.is_empty() and linked.is_empty():
            return None
        extent = pl.concat([own, linked]).select(
            pl.min("west"), pl.min("south"), pl.max("east"), pl.max("north")
        )
        smallest = places.View(*extent.row(0)).pixel * 40
        return places.collection(
            [
                catalogue.drawn(own, places.geometry(), role=pl.lit("focus")),
                catalogue.drawn(linked, places.geometry(smallest), role=pl.lit("related")),
            ]
        )
