"""Each region's main function, and its cultural and vitality levels."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from placeweave.spatial import breaks
from placeweave.triples import term
from placeweave.vocabulary import PW, RDF, SOSA
from placeweave.workflows.build.context import Build
from placeweave.workflows.build.derived.layout import Layout
from placeweave.workflows.build.derived.statements import integers, links, rule

_LEVELS = pl.Series([term(PW.Low), term(PW.Medium), term(PW.High)])
_METHOD = "{}, in three classes by natural breaks."


def add_culture(build: Build, layout: Layout) -> None:
    facts = build.facts
    sites = facts.pairs(PW.inRegion, of=facts.instances(PW.HistoricSite, PW.HistoricBuilding))["o"]
    in_district = facts.pairs(PW.inDistrict, of=layout.terms)["s"].unique()

    def make() -> Iterator[pl.DataFrame]:
        scores = _count(layout, pl.concat([sites, in_district]))
        yield from _classified(layout, scores, PW.culturalScore, PW.culturalLevel)
        method = _METHOD.format("Historic sites and buildings, plus one in a historic district")
        yield from rule(
            build, "culture", "Cultural level", method, PW.culturalScore, PW.culturalLevel
        )

    if len(sites) or len(in_district):
        build.add("culture", [sites, in_district, layout.terms], make)


def add_vitality(build: Build, layout: Layout) -> None:
    facts = build.facts
    pois = facts.pairs(PW.inRegion, of=facts.instances(PW.PointOfInterest)).rename({"o": "region"})
    pois = pois.join(facts.pairs(PW.category).rename({"o": "category"}), on="s", how="left")
    observations = facts.pairs(SOSA.observedProperty).filter(o=term(PW.CheckIns))["s"]
    check_ins = (
        facts.pairs(SOSA.hasFeatureOfInterest, of=observations)
        .rename({"o": "region"})
        .join(facts.values(SOSA.hasSimpleResult, of=observations), on="s")
    )
    if len(pois) or len(check_ins):
        build.add(
            "vitality",
            [pois, check_ins, layout.terms],
            partial(_vitality, build, layout, pois, check_ins),
        )


def _vitality(
    build: Build, layout: Layout, pois: pl.DataFrame, check_ins: pl.DataFrame
) -> Iterator[pl.DataFrame]:
    scores = _count(layout, pois["region"])
    yield integers(layout.terms, PW.poiCount, scores)
    totals = check_ins.group_by("region").agg(
        total=pl.col("o").cast(float, strict=False).sum().round().cast(int)
    )
    yield integers(totals["region"], PW.checkIns, totals["total"])
    scores += layout.terms.replace_strict(
        totals["region"], totals["total"], default=0, return_dtype=pl.Int64
    )
    yield from _classified(layout, scores, PW.vitalityScore, PW.vitalityLevel)
    method = _METHOD.format("Points of interest plus check-ins")
    yield from rule(build, "vitality", "Vitality level", method, PW.vitalityScore, PW.vitalityLevel)

    main = (
        pois.drop_nulls("category")
        .group_by("region", "category")
        .len("here")
        .with_columns(everywhere=pl.sum("here").over("category"))
        .sort("here", "everywhere", "category", descending=[True, False, False])
        .unique("region", keep="first")
    )
    yield links(main["region"], PW.mainFunction, main["category"])
    method = "The category with the most points of interest in the region."
    yield from rule(build, "function", "Main function", method, PW.mainFunction)


def _count(layout: Layout, regions: pl.Series) -> pl.Series:
    """How often each of the layout's regions occurs."""
    counts = regions.alias("region").value_counts()
    return layout.terms.replace_strict(
        counts["region"], counts["count"], default=0, return_dtype=pl.Int64
    )


def _classified(
    layout: Layout, scores: pl.Series, score: str, level: str
) -> Iterator[pl.DataFrame]:
    yield integers(layout.terms, score, scores)
    yield links(layout.terms, level, _LEVELS[breaks.levels(scores.to_numpy())])
    yield links(_LEVELS, RDF.type, pl.Series([term(PW.Level)] * len(_LEVELS)))
