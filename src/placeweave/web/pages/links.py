"""An entity's links in both directions, each told once, in its most specific words."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from placeweave.ontology import Ontology
from placeweave.store.engine import IRI
from placeweave.store.entities import Direction, Entities
from placeweave.vocabulary import PROV
from placeweave.web.pages import description
from placeweave.web.pages.catalogue import Catalogue, Link
from placeweave.web.pages.values import Row, Value, Values

_DIRECTIONS: tuple[Direction, ...] = ("out", "in")
_WIDEST_TABLE = 5


@dataclass(frozen=True)
class Way:
    direction: Direction
    property: str


def links_of(entities: Entities, ontology: Ontology, iri: str) -> dict[Way, pl.Series]:
    """The nodes at the end of each way, without those that a more telling way already gives.

    A build writes out superproperties and inverses. So where a site has an architect, the site is
    also associated with that person, and the person is known for the site.
    """
    ways = {
        Way(direction, name): nodes
        for direction in _DIRECTIONS
        for name, nodes in sorted(entities.links(iri, direction).items())
    }
    implied = {way: set(_implied(way, ontology)) for way in ways}
    order = list(ways)
    told = {}
    for way, nodes in ways.items():
        for other in ways:
            # Of two ways that imply each other, the earlier stays.
            yields = other not in implied[way] or order.index(other) < order.index(way)
            if way in implied[other] and yields:
                nodes = nodes.filter(~nodes.is_in(ways[other].implode()))
        if len(nodes):
            told[way] = nodes
    return told


def _implied(way: Way, ontology: Ontology) -> Iterator[Way]:
    opposite: Direction = "in" if way.direction == "out" else "out"
    if term := ontology.terms.get(way.property):
        for name in (term.iri, *term.ancestors):
            yield Way(way.direction, name)
            if name in ontology.terms:
                yield from (Way(opposite, inverse) for inverse in ontology.terms[name].inverses)


def row(catalogue: Catalogue, iri: str, way: Way, nodes: pl.Series, shown: pl.Series) -> Row:
    """The `shown` part of a way's nodes. Nameless ones, such as observations, make a table."""
    links = catalogue.numbered(shown)
    table = None
    if all(map(_is_record, links)):
        records = description.by_subject(description.described(catalogue, [n.iri for n in links]))
        omit = {PROV.wasDerivedFrom, *([way.property] if way.direction == "in" else [])}
        values = Values(catalogue, records, rounded=True)
        table = values.table({link.iri: records[IRI(link.iri)] for link in links}, omit)
    more = catalogue.site.url("/links", iri=iri, property=way.property, direction=way.direction)
    return Row(
        catalogue.term(way.property),
        [Value(link=link) for link in links],
        total=len(nodes),
        more=more if len(shown) < len(nodes) else None,
        table=table if table and 0 < len(table.columns) <= _WIDEST_TABLE else None,
    )


def _is_record(link: Link) -> bool:
    return bool(link.kind and link.href) and not link.labelled
