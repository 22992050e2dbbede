"""Scenario 1: the places and entities that are historically most like a district."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from placeweave.embedding.graph import Ids
from placeweave.embedding.layers import HISTORICAL
from placeweave.embedding.similarity import Vectors
from placeweave.errors import InputError, suggestion
from placeweave.text import counted
from placeweave.vocabulary import PW
from placeweave.workflows.embed.embeddings import Model, checked_top
from placeweave.workflows.scenarios.answers import Answer, Entry, Section, some
from placeweave.workflows.scenarios.city import City, Links, inverted

MEASURES = {
    "heritage": "the vectors of their places' tags, people and periods",
    "cells": "their own vectors, which also say where they lie",
}
"""What cells can be compared by."""

_TRAITS = (PW.tag, PW.associatedWith, PW.period)
_ENTITY_CLASSES = (PW.Agent, PW.CulturalTag, PW.Event, PW.Period)


def similar_places(
    city: City, district: str, *, by: str = "heritage", per_cell: int = 20, top: int = 50
) -> Answer:
    """Pool the `per_cell` nearest places, and entities, of each of a district's cells under M2.

    Each pool is ranked by mean cosine to all those cells. A district whose places have no tags,
    people or periods is always compared `by="cells"`.
    """
    if by not in MEASURES:
        raise InputError(f'Places cannot be compared by "{by}". {suggestion(by, MEASURES)}')
    model = city.embeddings.model(HISTORICAL)
    iri = city.names.resolve(district, PW.HistoricDistrict)
    cells = city.area(iri)
    if not len(anchors := model.rows(cells)):
        raise InputError(f'The historical model knows no cell of "{city.label(iri)}". Train again.')

    traits = _traits(city)
    sites = inverted(city.objects(city.members(PW.HistoricPlace), PW.inRegion))
    own_sites = {site for cell in cells for site in sites[cell]}
    elsewhere = {cell for cell, found in sites.items() if found - own_sites} - cells
    vectors, candidates = model.trained.vectors, model.rows(elsewhere)
    heritage = {
        model.numbers[cell]: rows
        for cell in (cells | elsewhere) & model.numbers.keys()
        if len(rows := model.rows(trait for site in sites[cell] for trait in traits[site]))
    }
    if by == "heritage" and heritage.keys() & anchors.tolist():
        vectors = vectors.described_by(heritage)
        anchors, candidates = (np.intersect1d(ids, list(heritage)) for ids in (anchors, candidates))
    else:
        by = "cells"

    pool = _Pool(model, vectors, anchors, checked_top(per_cell), checked_top(top))
    own_traits = Counter(trait for site in own_sites for trait in traits[site])
    places = []
    for cell, score, why in pool.best(candidates):
        why += f" Holds {city.listed(sites[cell], 2)}."
        if shared := {trait for site in sites[cell] for trait in traits[site]} & own_traits.keys():
            commonest = sorted(shared, key=lambda trait: (-own_traits[trait], trait))
            why += f" Shares {some(city.names.labels(commonest))}."
        places.append(Entry(city.label(cell), score, why, cell))
    entities = []
    for entity, score, why in pool.best(model.rows(city.members(*_ENTITY_CLASSES))):
        why = f"{city.label(city.names.kind(entity)).capitalize()}. {why}"
        linked = counted(own_traits[entity], "place") if own_traits[entity] else "no place"
        why += f" Linked to {linked} here."
        entities.append(Entry(city.label(entity), score, why, entity))

    return Answer(
        scenario="similar",
        title=f"Historically like {city.label(iri)}",
        question={"district": iri, "by": by, "per_cell": per_cell, "top": top},
        subjects=[iri],
        focus=sorted(cells),
        run=model.run.iri,
        stale=model.stale,
        steps=[
            f"The historical model compared {len(anchors):,} of its {counted(len(cells), 'cell')} "
            f"with {len(candidates):,} others that hold a historic place, by {MEASURES[by]}.",
            f"The results are the {per_cell} nearest places, and people and themes, of each cell.",
        ],
        sections=[
            Section("places", "Similar places", "similarity", places),
            Section("entities", "Related people and themes", "similarity", entities),
        ],
    )


@dataclass(frozen=True)
class _Pool:
    model: Model
    vectors: Vectors
    anchors: Ids
    per_cell: int
    top: int

    def best(self, candidates: Ids) -> list[tuple[str, float, str]]:
        """The best of the anchors' nearest candidates, each with its score and a sentence."""
        cosines = defaultdict(list)
        for ranking in self.vectors.nearest(self.anchors, candidates, self.per_cell):
            for row, cosine in ranking:
                cosines[row].append(cosine)
        pooled = np.array(sorted(cosines), int)
        return [
            (
                self.model.trained.graph.entities[row],
                score,
                f"Among the nearest of {counted(len(cosines[row]), 'cell')} "
                f"(cosine up to {max(cosines[row]):.2f}).",
            )
            for row, score in self.vectors.resembling(self.anchors, pooled, self.top)
        ]


def _traits(city: City) -> Links:
    traits: Links = defaultdict(set)
    for property in _TRAITS:
        for site, values in city.objects(city.members(PW.HistoricPlace), property).items():
            traits[site] |= values
    return traits
