"""Scenario 1: the places and entities that are historically most like a district."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from placeweave.embedding.graph import Ids
from placeweave.embedding.layers import HISTORICAL
from placeweave.errors import InputError
from placeweave.vocabulary import PW
from placeweave.workflows.embed.embeddings import Model, checked_top
from placeweave.workflows.scenarios.answers import Answer, Entry, Section, counted, some
from placeweave.workflows.scenarios.city import City, Links, inverted

_TRAITS = (PW.tag, PW.associatedWith, PW.period)
_ENTITY_CLASSES = (PW.Agent, PW.CulturalTag, PW.Event, PW.Period, PW.HistoricDistrict)


def similar_places(city: City, district: str, *, per_cell: int = 20, top: int = 50) -> Answer:
    """Pool the `per_cell` nearest places, and entities, of each of a district's cells under M2.

    The pool is ranked by mean cosine to all the district's cells.
    """
    checked_top(top), checked_top(per_cell)
    model = city.embeddings.model(HISTORICAL)
    iri = city.names.resolve(district, PW.HistoricDistrict)
    cells = city.area(iri)
    if not len(anchors := model.rows(cells)):
        raise InputError(f'The historical model knows no cell of "{city.label(iri)}". Train again.')

    districts = city.members(PW.HistoricDistrict)
    sites = inverted(city.objects(city.members(PW.HistoricPlace) - districts, PW.inRegion))
    own_sites = {site for cell in cells for site in sites[cell]} | {iri}
    own_traits = Counter(trait for found in _traits(city, own_sites).values() for trait in found)

    elsewhere = {cell for cell, found in sites.items() if found - own_sites} - cells
    near_cells = _pooled(model, anchors, model.rows(elsewhere), per_cell, top)
    traits = _traits(city, {site for cell in near_cells for site in sites[cell]})
    in_districts = city.objects(near_cells, PW.inDistrict)
    places = []
    for cell, (score, votes) in near_cells.items():
        why = [votes, f"Holds {city.listed(sites[cell], 2)}."]
        if in_districts[cell]:
            why.append(f"Lies in {city.listed(in_districts[cell])}.")
        shared = {trait for site in sites[cell] for trait in traits[site]} & own_traits.keys()
        if shared:
            commonest = sorted(shared, key=lambda trait: (-own_traits[trait], trait))
            why.append(f"Shares {some(city.names.labels(commonest))}.")
        places.append(Entry(city.label(cell), score, " ".join(why), cell))

    others = city.members(*_ENTITY_CLASSES) - {iri}
    entities = []
    for entity, (score, votes) in _pooled(
        model, anchors, model.rows(others), per_cell, top
    ).items():
        link = "No fact links it to the places here."
        if own_traits[entity]:
            link = f"Linked to {counted(own_traits[entity], 'place')} here."
        why = [
            f"{city.label(city.names.kind(entity)).capitalize()}.",
            votes,
            link,
        ]
        entities.append(Entry(city.label(entity), score, " ".join(why), entity))

    return Answer(
        scenario="similar",
        title=f"Historically like {city.label(iri)}",
        question={"district": iri, "per_cell": per_cell, "top": top},
        subjects=[iri],
        focus=sorted(cells),
        run=model.run.iri,
        stale=model.stale,
        steps=[
            f"It covers {counted(len(anchors), 'cell')}. The historical model gave the {per_cell} "
            f"nearest to each, among the {len(elsewhere):,} other cells with a historic place.",
            f"It also gave each cell's {per_cell} nearest people, themes, events and districts.",
        ],
        sections=[
            Section("places", "Similar places", "similarity", places),
            Section("entities", "Related people and themes", "similarity", entities),
        ],
    )


def _pooled(
    model: Model, anchors: Ids, candidates: Ids, per_cell: int, top: int
) -> dict[str, tuple[float, str]]:
    """The best of the anchors' nearest candidates, each with its score and a sentence."""
    cosines = defaultdict(list)
    for ranking in model.trained.nearest(anchors, candidates, per_cell):
        for row, cosine in ranking:
            cosines[row].append(cosine)
    cells = counted(len(anchors), "cell")
    return {
        model.trained.graph.entities[row]: (
            score,
            f"Among the nearest of {len(cosines[row])} of {cells} "
            f"(cosine up to {max(cosines[row]):.2f}).",
        )
        for row, score in model.trained.resembling(anchors, np.array(sorted(cosines), int), top)
    }


def _traits(city: City, sites: Iterable[str]) -> Links:
    traits: Links = defaultdict(set)
    for property in _TRAITS:
        for site, values in city.objects(sites, property).items():
            traits[site] |= values
    return traits
