"""The periods within which dated things fall."""

from collections.abc import Iterator

import polars as pl

from placeweave.vocabulary import PW
from placeweave.workflows.build.context import Build
from placeweave.workflows.build.dating import year_bounds
from placeweave.workflows.build.derived.statements import links, rule


def add(build: Build) -> None:
    periods = year_bounds(build, build.facts.instances(PW.Period))
    if periods.is_empty():
        return
    things = year_bounds(build, build.facts.instances(PW.HistoricPlace, PW.Event, PW.Agent))

    def make() -> Iterator[pl.DataFrame]:
        within = things.join_where(
            periods.rename({"s": "period", "earliest": "start", "latest": "end"}),
            pl.col("earliest") >= pl.col("start"),
            pl.col("latest") <= pl.col("end"),
        )
        yield links(within["s"], PW.period, within["period"])
        method = "A thing is of each period that contains all the years of its date."
        yield from rule(build, "periods", "Periods from dates", method, PW.period)

    build.add("periods", [things, periods], make)
