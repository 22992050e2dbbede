"""What the sources that are counted by region share: finding each row's region, and its count."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl
import shapely

from placeweave import sources
from placeweave.arrays import Geometries
from placeweave.errors import InputError
from placeweave.sources import ROW, Table
from placeweave.vocabulary import PW
from placeweave.workflows.build import keys, regions
from placeweave.workflows.build.context import Fragment
from placeweave.workflows.build.references import References, named_things, usual_spelling
from placeweave.workflows.build.regions import Regions
from placeweave.workflows.build.source import Source

_OUTSIDE = "have no position, or lie outside the area or its zones"


@dataclass(frozen=True)
class Counting:
    source: Source
    known: References
    regions: Regions | None

    def located(self, *fields: str) -> tuple[Table, pl.DataFrame]:
        """The rows that have a region in each field, and beside them those regions' IRIs."""
        table = self.source.table
        found = pl.DataFrame([self._regions(table, field).alias(field) for field in fields])
        lost = found.select(pl.any_horizontal(pl.all().is_null())).to_series()
        return self.source.leave_out(table, lost, _OUTSIDE), found.filter(~lost)

    def counts(self, table: Table) -> pl.Series:
        if not self.source.columns("count"):
            return pl.repeat(1.0, len(table), eager=True).alias("count")
        counts = self.source.numbers(table, "count")
        refuse_negative(table, self.source.header(table, self.source.columns("count")[0]), counts)
        return counts

    def things(
        self, field: str, names: pl.Series, segment: str, of_type: str
    ) -> tuple[pl.Series, list[Fragment]]:
        """IRIs for names that are all there is to a thing, and records for the new ones."""
        source = self.source
        distinct = names.drop_nulls().unique()
        minted = source.build.iri(f"{segment}/") + keys.of_name(distinct)
        iris = names.replace_strict(distinct, minted, default=None, return_dtype=pl.String)
        language = source.columns(field)[0].language or source.language
        mentions = pl.DataFrame({"iri": iris, "written": names}).drop_nulls()
        mentions = mentions.with_columns(language=pl.lit(language, pl.String))
        return iris.alias(field), list(named_things(source, usual_spelling(mentions), of_type))

    def observations(self, indicator: str, results: pl.DataFrame) -> Fragment:
        """`results` has `region`, `result` and perhaps `year`."""
        parts = [pl.lit(self.source.build.iri(f"observation/{self.source.name}"))]
        parts += [pl.lit(indicator.replace("#", "/").rpartition("/")[2])]
        parts += [keys.last_segment(pl.col("region")), pl.col("^year$")]
        iri = pl.concat_str(parts, separator="/", ignore_nulls=True)
        frame = results.with_columns(
            iri=iri, indicator=pl.lit(indicator), source=pl.lit(self.source.iri)
        )
        return Fragment(frame.drop_nulls("result"), "observation")

    def indicator(
        self, key: str, name: str, results: pl.DataFrame, unit: str | None = None
    ) -> Iterator[Fragment]:
        source = self.source
        iri = source.build.iri(f"indicator/{source.name}/{keys.of_name(pl.Series([key]))[0]}")
        record = {"iri": [iri], "name": [name], "language": [source.language], "unit": [unit]}
        yield from named_things(
            source, pl.DataFrame(record, schema=dict.fromkeys(record, pl.String)), PW.Indicator
        )
        yield self.observations(iri, results)

    def _regions(self, table: Table, field: str) -> pl.Series:
        source = self.source
        if columns := source.columns(field):
            zones = (
                columns[0].source or source.settings.zones or source.build.settings.regions.zones
            )
            column = columns[0].model_copy(update={"source": zones})
            cells = table.frame.select(ROW, written=source.cells(table, field))
            found = self.known.look_up(table, column, cells, PW.Zone)
            if (found["target"].drop_nulls().unique().str.extract("(.*)/").n_unique()) > 1:
                raise InputError(
                    f"{table.where(column=source.header(table, column))} names zones of several "
                    'sources. Say which is meant with zones = "SOURCE".'
                )
            return found["target"]

        shapes = self._positions(table, field)
        if (wide := shapely.get_dimensions(shapes) > 0).any():
            advice = (
                'this is no point. Read polygons as a source of kind "zone", '
                "and name their ids in columns.region."
            )
            raise table.error_at(None, table.frame.filter(wide).head(1), [advice])
        located = regions.required(self.regions, source.name).locate(shapes)
        located = located.unique("at", keep="first").with_columns(regions.iri_of("region"))
        nowhere = pl.repeat(None, len(table), dtype=pl.String, eager=True)
        return nowhere.scatter(located["at"], located["region"])

    def _positions(self, table: Table, field: str) -> Geometries:
        source = self.source
        x, y = (next((c.column for c in source.columns(f"{field}-{a}")), None) for a in "xy")
        if x and y:
            area = source.build.area.bounds if source.build.area else None
            return sources.locate(table, x=x, y=y, crs=source.settings.crs, area=area)
        if field == "region" and table.shapes is not None:
            return table.shapes
        coordinates = "x and y" if field == "region" else f"columns.{field}-x and {field}-y"
        raise InputError(
            f'The source "{source.name}" does not say where its rows are. '
            f"Set columns.{field} to a column of zones, or set {coordinates}."
        )


def refuse_negative(table: Table, header: str | None, counts: pl.Series) -> None:
    if (negative := (counts < 0).fill_null(False)).any():
        advice = "is no count. If it stands for a missing value, list it under nulls."
        problems = (f"{count:g} {advice}" for count in counts.filter(negative))
        raise table.error_at(header, table.frame.filter(negative), problems)


def steady(numbers: pl.Expr) -> pl.Expr:
    """Without the last digits, which depend on the order in which a sum was taken."""
    return numbers.round_sig_figs(12)
