"""Trips, commuting and visits from outside, summed between regions."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from placeweave.vocabulary import PW
from placeweave.workflows.build import keys
from placeweave.workflows.build.context import Fragment
from placeweave.workflows.build.counting import Counting, steady


class _Flow(NamedTuple):
    type: str
    link: str
    threshold: float
    totals: dict[str, str]
    """For each end that is a region, the name of the total there."""


_FLOWS = {
    "flow": _Flow(PW.TripFlow, PW.flowsTo, 0, {"origin": "Trips out", "destination": "Trips in"}),
    "commuting": _Flow(
        PW.CommuteFlow, PW.worksIn, 5, {"origin": "Working residents", "destination": "Workers"}
    ),
    "visit": _Flow(PW.VisitFlow, PW.visitedFrom, 0, {"destination": "Visits from outside"}),
}


def fragments(counting: Counting) -> Iterator[Fragment]:
    source, kind = counting.source, counting.source.settings.kind
    flow = _FLOWS[kind]
    threshold = flow.threshold if source.settings.above is None else source.settings.above
    yield source.provenance(yields=flow.link, threshold=threshold)

    if kind == "visit":
        table, found = counting.located("region")
        names = source.cells(table, "origin")
        origins, records = counting.things("origin", names, "origin", PW.VisitorOrigin)
        yield from records
        ends, link = found.select(origins, destination="region"), ("destination", "origin")
    else:
        (table, ends), link = counting.located("origin", "destination"), ("origin", "destination")
    rows = ends.with_columns(counting.counts(table)).drop_nulls("count")
    pairs = rows.drop_nulls().group_by("origin", "destination").agg(steady(pl.sum("count")))

    linked = pairs.filter(pl.col("count") > threshold)
    yield Fragment(
        linked.select(pl.col(link[0]).alias("region"), pl.col(link[1]).alias(kind)), "region"
    )
    # Summing a large city's flow nodes in SPARQL takes seconds, so the totals are stored.
    for end, name in flow.totals.items():
        totals = rows.group_by(region=end).agg(result=steady(pl.sum("count")))
        yield from counting.indicator(
            name, f"{name} ({source.settings.title or source.name})", totals
        )
    if source.settings.counts:
        prefix = pl.lit(source.build.iri(f"flow/{source.name}"))
        iri = pl.concat_str(
            prefix,
            keys.last_segment(pl.col("origin")),
            keys.last_segment(pl.col("destination")),
            separator="/",
        )
        yield Fragment(
            pairs.with_columns(iri=iri, type=pl.lit(flow.type), source=pl.lit(source.iri)), "flow"
        )
