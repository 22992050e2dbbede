"""Scenario 4: where a district's visitors come from, and who lives there."""

from collections import defaultdict
from collections.abc import Mapping

import shapely

from placeweave.embedding.layers import COMBINED
from placeweave.errors import InputError
from placeweave.text import counted
from placeweave.vocabulary import PW
from placeweave.workflows.embed.embeddings import Model, checked_top
from placeweave.workflows.scenarios.answers import Answer, Entry, Section
from placeweave.workflows.scenarios.city import City, inverted

_Weights = Mapping[str, float]

# Outlines that only touch can share this much of the smaller one, by rounding.
_SLIVER = 1e-3


def visitor_profile(city: City, district: str, *, top: int = 50) -> Answer:
    """A district's known and predicted origins, and their residents' shares beside the city's.

    The profile is of the origins' residents, weighted by flow. Nothing is known of the visitors
    themselves. `top` limits only the origins that are listed.
    """
    model = city.embeddings.model(COMBINED)
    iri = city.names.resolve(district, PW.HistoricDistrict)
    cells = city.area(iri)
    known, predicted = _origins(city, model, _destinations(city, iri, cells))
    weights = {
        origin: known.get(origin, 0) + predicted.get(origin, 0) for origin in known | predicted
    }
    if not (total := sum(weights.values())):
        raise InputError(
            f'No flows end in "{city.label(iri)}". Choose a place that the flows cover.'
        )

    largest = sorted(weights, key=lambda origin: (-weights[origin], origin))[: checked_top(top)]
    origins = [
        Entry(label, weights[origin] / total, _why(known.get(origin), origin in predicted), origin)
        for origin, label in zip(largest, city.names.labels(largest), strict=True)
    ]
    profile, covered = _profile(city, weights)
    return Answer(
        scenario="visitors",
        title=f"Visitors to {city.label(iri)}",
        question={"district": iri, "top": top},
        subjects=[iri],
        focus=sorted(cells),
        run=model.run.iri,
        stale=model.stale,
        steps=[
            f"Trips and commutes arrive from {counted(len(known), 'known origin')}. Predicted "
            f"links add {len(predicted.keys() - known):,} more, and carry "
            f"{sum(predicted.values()) / total:.0%} of the weight. A flow into a zone counts by "
            "the share of its area that lies here.",
            f"Origins with {covered / total:.0%} of the weight have a demographic profile. The "
            "shares describe their residents, and only the origins that the flows cover."
            if covered
            else "There is no profile, as no source of demographics or occupations covers them.",
        ],
        sections=[
            Section("profile", "Profile", "share", profile),
            Section("origins", "Origins", "share", origins),
        ],
    )


def _destinations(city: City, place: str, regions: set[str]) -> _Weights:
    """The place's regions and the zones that it overlaps, each with the part that lies in it.

    Parts go by area, since a grid may lack most of a zone's cells.
    """
    zones = city.zones
    own = {} if zones.keys().isdisjoint({place, *regions}) else city.areas([place])
    ground = shapely.union_all(list((own or city.areas(regions)).values()))
    shapely.prepare(ground)
    parts = dict.fromkeys(regions - zones.keys(), 1.0)
    for zone, outline in zones.items():
        shared = ground.intersection(outline).area if ground.intersects(outline) else 0
        if shared > _SLIVER * min(outline.area, ground.area):
            parts[zone] = round(shared / outline.area, 9)
    return parts


def _origins(
    city: City, model: Model, destinations: _Weights
) -> tuple[dict[str, float], dict[str, float]]:
    """The weights of known origins, and of predicted ones.

    A link without a count weighs as much as the weakest counted flow into its destination.
    """
    counts: dict[str, dict[str, float]] = defaultdict(dict)
    for row in city.ask("arrivals", destination=destinations):
        counts[row["destination"]][row["origin"]] = float(row["total"])
    flows = (PW.flowsTo, PW.worksIn)
    stated = [city.subjects(flow, destinations) for flow in flows]
    stated.append(city.objects(destinations, PW.visitedFrom))
    guessed = [city.predicted(model, flow, destinations, heads=True) for flow in flows]

    known: dict[str, float] = defaultdict(float)
    predicted: dict[str, float] = defaultdict(float)
    for destination, part in sorted(destinations.items()):
        arrivals = counts[destination]
        weakest = min(filter(None, arrivals.values()), default=1.0)
        linked = {origin for links in stated for origin in links[destination]} | arrivals.keys()
        for origin in sorted(linked):
            known[origin] += part * arrivals.get(origin, weakest)
        for origin in sorted({o for links in guessed for o in links[destination]} - linked):
            predicted[origin] += part * weakest
    return known, predicted


def _why(known: float | None, predicted: bool) -> str:
    if known is None:
        return "Predicted."
    return f"Known flows of about {known:,.0f}" + (", and a predicted link." if predicted else ".")


def _profile(city: City, weights: _Weights) -> tuple[list[Entry], float]:
    """Each group's share, and the weight of the origins that have a profile."""
    zones = city.objects(weights, PW.inZone)
    shares: dict[str, dict[str, float]] = defaultdict(dict)
    for row in city.ask("profiles", region={*weights, *inverted(zones)}):
        shares[row["region"]][row["group"]] = float(row["share"])
    visitors: dict[str, float] = defaultdict(float)
    covered = 0.0
    for origin, weight in weights.items():
        # A cell without a profile of its own takes that of its zone.
        own = next((shares[r] for r in (origin, *sorted(zones[origin])) if shares[r]), {})
        covered += weight * bool(own)
        for group, share in own.items():
            visitors[group] += weight * share

    entries = []
    for dimension, people in city.population().items():
        if here := sum(visitors[group] for group in people):
            for group, usual in people.items():
                share = visitors[group] / here
                why = (
                    f"{share / usual:.2f} times the city's share." if usual else "None in the city."
                )
                name = city.label(group).removeprefix(f"{dimension}: ")
                entries.append(Entry(f"{dimension}: {name}", share, why, group, usual))
    return entries, covered
