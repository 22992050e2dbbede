"""Scenario 2: destinations, by cross-retrieval over known and predicted links."""

from collections.abc import Sequence

from placeweave.embedding.layers import COMBINED
from placeweave.errors import InputError, suggestion
from placeweave.text import counted
from placeweave.vocabulary import PROV, PW, SKOS
from placeweave.workflows.embed.embeddings import Model, checked_top
from placeweave.workflows.scenarios.answers import Answer, Entry, Section
from placeweave.workflows.scenarios.city import City, inverted, union

LEVELS = {"low": PW.Low, "medium": PW.Medium, "high": PW.High}

_Reasons = dict[str, str]
"""The regions that meet a condition, each with a sentence that says how."""


def recommend(
    city: City,
    theme: str,
    *,
    home: str | None = None,
    vitality: str = "high",
    functions: Sequence[str] = (),
    top: int = 20,
) -> Answer:
    """Regions of a cultural theme, near commerce, lively, and seldom visited from `home`.

    `vitality` is the lowest level that will do. A region is near commerce if a business area
    serves it, or if its main function is one of the categories in `functions`. With neither in
    hand, that condition is left out. So is vitality, where the graph has no levels of it.
    """
    if vitality not in LEVELS:
        raise InputError(f'There is no vitality level "{vitality}". {suggestion(vitality, LEVELS)}')
    model = city.embeddings.model(COMBINED)
    tag = city.names.resolve(theme, PW.CulturalTag)
    origin = city.names.resolve(home) if home else None
    homes = city.area(origin) if origin else set()
    categories = [city.names.resolve(name, PW.Category) for name in functions]

    tags = _with_narrower(city, tag)
    themed = _themed(city, model, tags)
    conditions = [themed]
    steps = [f"With the theme ({city.listed(tags, 4)}): {counted(len(themed), 'region')}."]
    if (areas := city.members(PW.BusinessArea)) or categories:
        conditions.append(_commercial(city, model, themed, categories))
        steps.append(f"Of those, near commerce: {len(conditions[-1]):,}.")
    if has_vitality := PW.vitalityLevel in city.names.release.manifest.properties:
        conditions.append(lively := _lively(city, conditions[-1], vitality))
        steps.append(f"Of those, with a vitality level of at least {vitality}: {len(lively):,}.")
    if origin:
        conditions.append(_unvisited(city, model, conditions[-1], homes))
        steps.append(
            f"Of those, seldom visited from {city.label(origin)}: {len(conditions[-1]):,}."
        )
    if not has_vitality:
        steps.append(
            "Vitality was not tested, as the graph has no points of interest or check-ins."
        )
    if not (areas or categories):
        steps.append("Nearness to commerce was not tested, as the graph has no business areas.")
    if sources := union(city.objects(areas, PROV.wasDerivedFrom)) & city.members(PW.Derivation):
        steps.append(f"The business areas are derived, not surveyed: {city.listed(sources)}.")

    scores = city.objects(conditions[-1], PW.culturalScore)
    levels = city.objects(conditions[-1], PW.culturalLevel)
    order = sorted(conditions[-1], key=lambda region: (-max(scores[region], default=0), region))
    entries = []
    for region in order[: checked_top(top)]:
        why = [reasons[region] for reasons in conditions]
        why += [f"Cultural level {city.label(level)}." for level in levels[region]]
        entries.append(
            Entry(city.label(region), max(scores[region], default=0), " ".join(why), region)
        )
    return Answer(
        scenario="recommend",
        title=f"Destinations for {city.label(tag)}",
        question={
            "theme": tag,
            "home": origin,
            "vitality": vitality,
            "functions": categories,
            "top": top,
        },
        subjects=[tag],
        focus=sorted(homes),
        run=model.run.iri,
        stale=model.stale,
        steps=steps,
        sections=[Section("destinations", "Destinations", "cultural score", entries)],
    )


def _with_narrower(city: City, tag: str) -> set[str]:
    tags, latest = {tag}, {tag}
    while latest := union(city.objects(latest, SKOS.narrower)) - tags:
        tags |= latest
    return tags


def _themed(city: City, model: Model, tags: set[str]) -> _Reasons:
    known = inverted(city.subjects(PW.tag, tags))
    predicted = inverted(city.predicted(model, PW.tag, tags, heads=True))
    # A building that the sources call Gothic is not to be offered as Art Deco.
    for place in city.objects(predicted, PW.tag):
        del predicted[place]
    reasons = {}
    for places, verb in ((predicted, "predicted to be"), (known, "tagged")):
        for region, here in inverted(city.regions(places)).items():
            themes = city.listed({tag for place in here for tag in places[place]})
            reasons[region] = f"{city.listed(here, 2)}: {verb} {themes}."
    return reasons


def _commercial(city: City, model: Model, regions: _Reasons, categories: list[str]) -> _Reasons:
    predicted = inverted(
        city.predicted(model, PW.serves, city.members(PW.BusinessArea), heads=False)
    )
    known = city.subjects(PW.serves, regions)
    functions = city.objects(regions, PW.mainFunction)
    reasons = {}
    for region in regions:
        if known[region]:
            reasons[region] = f"Served by {city.listed(known[region], 2)}."
        elif wanted := functions[region].intersection(categories):
            reasons[region] = f"Its main function is {city.listed(wanted)}."
        elif predicted[region]:
            reasons[region] = f"Predicted to be served by {city.listed(predicted[region], 2)}."
    return reasons


def _lively(city: City, regions: _Reasons, least: str) -> _Reasons:
    names = list(LEVELS)
    enough = {LEVELS[name]: name for name in names[names.index(least) :]}
    return {
        region: f"Vitality {enough[level]}."
        for region, levels in city.objects(regions, PW.vitalityLevel).items()
        for level in levels & enough.keys()
    }


def _unvisited(city: City, model: Model, regions: _Reasons, homes: set[str]) -> _Reasons:
    """Flows may be between zones, so a cell is visited when its zone is."""
    origins = homes | union(city.objects(homes, PW.inZone))
    visited = set(origins)
    for flow in (PW.flowsTo, PW.worksIn):
        visited |= union(city.objects(origins, flow))
        visited |= union(city.predicted(model, flow, origins, heads=False))
    if visited == origins:
        raise InputError(
            "No flows start at that home, so nothing says what its people seldom visit. "
            "Choose another, or none."
        )
    zones = city.objects(regions, PW.inZone)
    seldom = (region for region in regions if visited.isdisjoint({region, *zones[region]}))
    return dict.fromkeys(seldom, "No known or predicted flow from home.")
