"""Sources that describe regions: land use, check-ins, profiles and indicators."""

from collections.abc import Iterator

import polars as pl

from placeweave.sources import Table
from placeweave.vocabulary import PW
from placeweave.workflows.build import keys, regions
from placeweave.workflows.build.context import Fragment
from placeweave.workflows.build.counting import Counting, refuse_negative, steady
from placeweave.workflows.build.references import named_things
from placeweave.workflows.build.source import Source

_GROUPS = {"demographics": PW.DemographicGroup, "occupations": PW.OccupationGroup}


def land_use(counting: Counting) -> Iterator[Fragment]:
    """A region has the use of each parcel that it meets."""
    source = counting.source
    if source.columns("region") or source.table.shapes is None:
        table, found = counting.located("region")
        names = source.cells(table, "use")
    else:
        table = source.leave_out(
            source.table, pl.Series(source.outside(source.table.geometries)), "lie outside the area"
        )
        found = regions.required(counting.regions, source.name).locate(table.geometries)
        names = source.cells(table, "use")[found["at"]]
        found = found.select(regions.iri_of("region"))
    uses, records = counting.things("use", names, "land-use", PW.LandUse)
    yield from [source.provenance(yields=PW.landUse), *records]
    yield Fragment(found.with_columns(uses), "region")


def check_ins(counting: Counting) -> Iterator[Fragment]:
    table, found = counting.located("region")
    counted = found.with_columns(counting.counts(table)).drop_nulls()
    yield counting.source.provenance()
    yield counting.observations(
        PW.CheckIns, counted.group_by("region").agg(result=steady(pl.sum("count")))
    )


def indicators(counting: Counting) -> Iterator[Fragment]:
    source = counting.source
    table, found = counting.located("region")
    if source.columns("year"):
        found = found.with_columns(source.numbers(table, "year", whole=True))
    yield source.provenance()
    for name, measure in source.settings.measures.items():
        values = found.with_columns(result=table.numbers(measure.column)).drop_nulls("result")
        results = values.group_by(found.columns).agg(steady(getattr(pl, measure.combine)("result")))
        yield from counting.indicator(name, name, results, measure.unit)


def profiles(counting: Counting) -> Iterator[Fragment]:
    source, kind = counting.source, counting.source.settings.kind
    table, found = counting.located("region")
    yield source.provenance()
    for dimension in source.settings.groups:
        counts = _group_counts(source, table, dimension)
        path = (
            keys.of_name(pl.Series([dimension]))[0] + "/" + keys.of_name(pl.Series(counts.columns))
        )
        groups = pl.DataFrame({"name": counts.columns, "path": path}).with_columns(
            iri=source.build.iri("population-group/") + pl.col("path"),
            language=pl.lit(source.language, pl.String),
            dimension=pl.lit(dimension),
        )
        yield from named_things(source, groups, _GROUPS[kind])

        counted = pl.concat(
            found.with_columns(count=counts[name], group=pl.lit(iri), path=pl.lit(key))
            for name, iri, key in groups.select("name", "iri", "path").rows()
        )
        entries = _with_shares(counted, len(groups))
        prefix = pl.lit(source.build.iri(f"profile/{source.name}"))
        iri = pl.concat_str(prefix, "path", keys.last_segment(pl.col("region")), separator="/")
        yield Fragment(entries.with_columns(iri=iri, source=pl.lit(source.iri)), "profile")

        ranked = entries.drop_nulls("share").sort("excess", "group", descending=[True, False])
        typical = ranked.unique("region", keep="first").filter(pl.col("excess") > 0)
        yield Fragment(typical.select("region", pl.col("group").alias(kind)), "region")


def _group_counts(source: Source, table: Table, dimension: str) -> pl.DataFrame:
    """A column of counts for each group, and one for the rest if the dimension has a total."""

    def counted(header: str) -> pl.Series:
        refuse_negative(table, table.column(header), counts := table.numbers(header))
        return counts

    headers = source.settings.groups[dimension]
    counts = pl.DataFrame({name: counted(header) for name, header in headers.items()})
    if total := source.settings.totals.get(dimension):
        rest = counted(total) - counts.sum_horizontal(ignore_nulls=False)
        return counts.with_columns(rest.clip(0).alias(f"{dimension}: other"))
    return counts


def _with_shares(counted: pl.DataFrame, groups: int) -> pl.DataFrame:
    """Each group's count, its share of the region, and how far that exceeds its share of the city.

    A region that lacks one group's count has no shares.
    """
    entries = (
        counted.drop_nulls("count").group_by("region", "group", "path").agg(steady(pl.sum("count")))
    )
    people = pl.sum("count").over("region")
    is_whole = (pl.len().over("region") == groups) & (people > 0)
    share = pl.when(is_whole).then(pl.col("count") / people)
    in_city = pl.sum("count").over("group") / pl.sum("count")
    return entries.with_columns(share=share.round(6), excess=(share - in_city).round(9))
