"""What the scenarios draw on: a release's facts, and the links that its models add to them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
import shapely

from placeweave import triples
from placeweave.errors import InputError
from placeweave.store.engine import IRI, Engine
from placeweave.store.facts import Facts, shapes
from placeweave.store.releases import Release, Releases
from placeweave.vocabulary import PW
from placeweave.workflows.embed.embeddings import Embeddings, Model
from placeweave.workflows.embed.names import ReleaseNames
from placeweave.workflows.scenarios.answers import some

Links = defaultdict[str, set[Any]]

# The paper asks for the top 25 where 20 links are known, and finds four of the five new ones sound.
_NEW_LINKS = 0.25


@dataclass(frozen=True)
class City:
    engine: Engine
    names: ReleaseNames
    embeddings: Embeddings

    @classmethod
    def open(cls, folder: Path) -> Self:
        """A project's current release."""
        return cls.of(Releases.of(folder).current())

    @classmethod
    def of(cls, release: Release) -> Self:
        names = ReleaseNames(release)
        return cls(Engine.open(release), names, Embeddings.of(names))

    def ask(self, query: str, **values: str | Iterable[str]) -> list[dict[str, Any]]:
        """The rows of one of the files in `queries/`. Each value is an IRI, or several."""
        bound = {
            name: IRI(value) if isinstance(value, str) else [IRI(iri) for iri in sorted(set(value))]
            for name, value in values.items()
        }
        return self.engine.query(_query(query), bound).rows()

    def objects(self, subjects: Iterable[str], property: str) -> Links:
        """The values that each subject has for a property."""
        rows = self.ask("objects", subject=subjects, property=property)
        return _grouped((row["subject"], row["object"]) for row in rows)

    def subjects(self, property: str, objects: Iterable[str]) -> Links:
        """For each object, the subjects that have it as a value of a property."""
        rows = self.ask("subjects", property=property, object=objects)
        return _grouped((row["object"], row["subject"]) for row in rows)

    def members(self, *classes: str) -> set[str]:
        entities = self.names.search.entities
        terms = entities.nodes["term"].gather(entities.members(*classes))
        return {term[1:-1] for term in terms}

    def regions(self, places: Iterable[str]) -> Links:
        """The finest regions of each site, district, zone or cell."""
        places = set(places)
        found = self.objects(places, PW.inRegion)
        for property in (PW.inDistrict, PW.inZone):
            for place, inside in self.subjects(property, places).items():
                found[place] |= inside & self._regions
        for place in places & self._regions:
            found[place] = found[place] or {place}
        return found

    def area(self, iri: str) -> set[str]:
        """The regions of one place, which must have some."""
        if not (regions := self.regions([iri])[iri]):
            raise InputError(
                f'"{self.label(iri)}" lies in no region. Name a district, site or cell.'
            )
        return regions

    def areas(self, places: Iterable[str]) -> dict[str, shapely.Geometry]:
        """The outline, in CRS84, of each of these places that is more than a point or a line."""
        terms = pl.Series([triples.term(place) for place in places], dtype=pl.String)
        outlines = Facts(self.names.release.triples()).outlines(terms)
        found = zip(outlines["s"], shapes(outlines), strict=True)
        return {term[1:-1]: shape for term, shape in found if shapely.area(shape) > 0}

    @cached_property
    def zones(self) -> dict[str, shapely.Geometry]:
        return self.areas(self.members(PW.Zone))

    def predicted(
        self, model: Model, property: str, anchors: Iterable[str], *, heads: bool
    ) -> Links:
        """For each anchor, its likeliest links that are no facts: a quarter as many as are known.

        A property's subproperties are asked too.
        """
        found: Links = defaultdict(set)
        graph, rows = model.trained.graph, model.rows(anchors)
        for name in sorted(self.names.ontology.descendants(property)):
            for question in model.questions(name, heads=heads):
                wanted = np.rint(_NEW_LINKS * graph.known(question).counts(rows)).astype(int)
                asked, wanted = rows[wanted > 0], wanted[wanted > 0]
                rankings = model.trained.predict(asked, question, wanted.max(initial=0), new=True)
                for row, most, ranking in zip(asked.tolist(), wanted, rankings, strict=True):
                    best = ranking.entities[:most]
                    found[graph.entities[row]].update(graph.entities[entity] for entity in best)
        return found

    def label(self, iri: str) -> str:
        return self.names.labels([iri])[0]

    def listed(self, iris: Iterable[str], most: int = 3) -> str:
        """Some of these entities by name, in a sentence."""
        return some(sorted(self.names.labels(list(iris))), most)

    def population(self) -> dict[str, dict[str, float]]:
        """For each dimension, such as age, each group's share of the city's people."""
        totals: dict[str, dict[str, float]] = defaultdict(dict)
        for row in self.ask("population"):
            totals[row["dimension"]][row["group"]] = float(row["total"])
        return {
            dimension: {group: total / people for group, total in groups.items()}
            for dimension, groups in totals.items()
            if (people := sum(groups.values()))
        }

    @cached_property
    def _regions(self) -> set[str]:
        return self.members(PW.Region)


def union(links: Links) -> set[Any]:
    return set().union(*links.values())


def inverted(links: Links) -> Links:
    return _grouped((value, key) for key, values in links.items() for value in values)


def _grouped(pairs: Iterable[tuple[str, Any]]) -> Links:
    groups: Links = defaultdict(set)
    for key, value in pairs:
        groups[key].add(value)
    return groups


@cache
def _query(name: str) -> str:
    return (Path(__file__).parent / "queries" / f"{name}.rq").read_text("utf-8")
