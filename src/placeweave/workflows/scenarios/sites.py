"""Scenario 3: new sites for a time-honoured brand, or for any set of shops."""

from collections.abc import Sequence

from placeweave.embedding.layers import COMBINED
from placeweave.errors import InputError
from placeweave.text import counted
from placeweave.vocabulary import PW
from placeweave.workflows.embed.embeddings import checked_top
from placeweave.workflows.scenarios.answers import Answer, Entry, Section, some
from placeweave.workflows.scenarios.city import City, union

_TRAITS = {
    PW.mainFunction: "main function",
    PW.vitalityLevel: "vitality",
    PW.culturalLevel: "cultural level",
    PW.servedBy: "business area",
    PW.inDistrict: "district",
    PW.landUse: "land use",
}


def new_sites(city: City, shops: Sequence[str] = (), *, top: int = 30) -> Answer:
    """The cells most like those where some brands or shops already are, under M3.

    With none named, these are all the time-honoured brands.
    """
    model = city.embeddings.model(COMBINED)
    named = [city.names.resolve(name, PW.Brand) for name in shops]
    subjects = named or sorted(city.members(PW.TimeHonouredBrand))
    if not subjects:
        raise InputError("The project has no time-honoured brands. Name a brand, or some shops.")
    title = city.listed(named) or "the time-honoured brands"
    cells = union(city.regions({*subjects, *union(city.objects(subjects, PW.shop))}))
    if not len(anchors := model.rows(cells)):
        raise InputError(f"The combined model knows no cell with a shop of {title}.")

    counts = city.objects(city.members(city.names.kind(min(cells))) - cells, PW.poiCount)
    candidates = model.rows(cell for cell, found in counts.items() if max(found) > 0)
    iris = model.trained.graph.entities
    ranking = model.trained.vectors.resembling(anchors, candidates, checked_top(top))
    twins = list(model.trained.vectors.nearest(ranking.entities, anchors, 1))
    shown = cells | {iris[row] for row in ranking.entities}
    traits = {name: city.objects(shown, property) for property, name in _TRAITS.items()}

    entries = []
    for (row, score), [(nearest, cosine)] in zip(ranking, twins, strict=True):
        cell, twin = iris[row], iris[nearest]
        why = f"Most like {city.label(twin)}, which has a shop (cosine {cosine:.2f})."
        shared = [
            f"{name} ({city.listed(both, 1)})"
            for name, values in traits.items()
            if (both := values[cell] & values[twin])
        ]
        if shared:
            why += f" The same {some(shared, len(shared))}."
        why += f" Points of interest: {max(counts[cell]):,}."
        entries.append(Entry(city.label(cell), score, why, cell))
    return Answer(
        scenario="sites",
        title=f"New sites for {title}",
        question={"shops": named, "top": top},
        subjects=subjects,
        focus=sorted(cells),
        run=model.run.iri,
        stale=model.stale,
        steps=[
            f"The shops stand in {counted(len(anchors), 'cell')}. The combined model compared them "
            f"with the {len(candidates):,} other cells that have a point of interest.",
            "The model knows nothing of rents, rivals or vacant premises.",
        ],
        sections=[Section("sites", "Suggested sites", "similarity", entries)],
    )
