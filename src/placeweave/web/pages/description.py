"""The triples that describe a node, whether facts or a model's results."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import pyoxigraph as ox

from placeweave.store.engine import IRI
from placeweave.store.results import Node
from placeweave.vocabulary import GEO, is_iri
from placeweave.web.pages.catalogue import Catalogue

Properties = dict[str, list[Node]]
Subjects = dict[Any, Properties]

_MOST_LINKS_FETCHED = 1000


def facts(catalogue: Catalogue, iri: str) -> list[ox.Triple]:
    """The node's triples in every graph that is not a run's."""
    graphs = [graph for graph in _graphs(catalogue, iri) if graph not in catalogue.runs]
    found = described(catalogue, [iri])
    return list(dict.fromkeys(found + described(catalogue, [iri], graphs))) if graphs else found


def facts_for_page(catalogue: Catalogue, iri: str) -> list[ox.Triple]:
    """As `facts`, but without the links where they are many: a page takes them from the index."""
    if sum(map(len, catalogue.entities.links(iri, "out").values())) > _MOST_LINKS_FETCHED:
        return catalogue.ask("values", node=IRI(iri)).triples()
    return facts(catalogue, iri)


def document(catalogue: Catalogue, iri: str) -> list[ox.Triple]:
    """The RDF that the IRI resolves to. An entity's facts never mix with results about it."""
    if found := facts(catalogue, iri):
        geometries = by_subject(found)[IRI(iri)][GEO.hasGeometry]
        return found + described(catalogue, [g.value for g in geometries if isinstance(g, IRI)])
    if graphs := _graphs(catalogue, iri):
        return described(catalogue, [iri], graphs)
    return catalogue.ask("mentions", node=IRI(iri)).triples()


def described(catalogue: Catalogue, iris: list[str], graphs: Iterable[str] = ()) -> list[ox.Triple]:
    if not iris:
        return []
    return catalogue.ask("describe", graphs, node=[IRI(iri) for iri in iris]).triples()


def by_subject(triples: Iterable[ox.Triple]) -> Subjects:
    subjects: Subjects = defaultdict(lambda: defaultdict(list))
    for triple in triples:
        subjects[triple.subject][triple.predicate.value].append(triple.object)
    return subjects


def exists(catalogue: Catalogue, iri: str) -> bool:
    if not is_iri(iri):
        return False
    return not catalogue.entities.find([iri]).is_empty() or bool(_graphs(catalogue, iri))


def _graphs(catalogue: Catalogue, iri: str) -> list[str]:
    return [row["graph"] for row in catalogue.ask("graphs", node=IRI(iri)).rows()]
