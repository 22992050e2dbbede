"""One source of the project: its table, and the values of each field."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import shapely

from placeweave import files, sources
from placeweave.arrays import Geometries
from placeweave.errors import InputError
from placeweave.progress import log
from placeweave.project.kinds import KINDS, Kind
from placeweave.project.sources import Column, SourceSettings
from placeweave.sources import ROW, Table
from placeweave.sources.table import trimmed
from placeweave.vocabulary import PW
from placeweave.workflows.build.context import Build, Fragment


@dataclass(frozen=True)
class Source:
    build: Build
    name: str

    @property
    def settings(self) -> SourceSettings:
        return self.build.settings.sources[self.name]

    @property
    def kind(self) -> Kind:
        return KINDS[self.settings.kind]

    @property
    def iri(self) -> str:
        return self.build.iri(f"source/{self.name}")

    @property
    def part(self) -> str:
        return f"source.{self.name}"

    @property
    def inputs(self) -> list[object]:
        """What its part depends on, apart from other parts."""
        checksums = [files.sha256(file) for file in self.settings.files(self.build.project.path)]
        return [self.settings.model_dump_json(), checksums, self.build.area]

    @property
    def language(self) -> str | None:
        return self.settings.language or self.build.settings.language

    @cached_property
    def table(self) -> Table:
        """Every row that the source's own filters keep, inside the area or not."""
        area = self.build.area
        return sources.load(
            self.settings,
            self.build.project.path,
            expect=self.settings.headers,
            area=area.bounds if area else None,
        )

    def columns(self, field: str) -> tuple[Column, ...]:
        return self.settings.columns.get(field, ())

    def cells(self, table: Table, field: str) -> pl.Series:
        """Each row's value in the first of a field's columns that has one."""
        choices = [_cell(table, column) for column in self.columns(field)]
        first = pl.coalesce(*choices, pl.lit(None, pl.String))
        return table.frame.with_columns(first.alias("__cell__"))["__cell__"].alias(field)

    def numbers(self, table: Table, field: str, *, whole: bool = False) -> pl.Series:
        """Each row's number in a field that is given."""
        (column,) = self.columns(field)
        header = column.column or f"{field} (a setting)"
        table = table.with_columns(_cell(table, column).alias(table.find(header) or header))
        return (table.integers if whole else table.numbers)(header).alias(field)

    def values(self, table: Table, iris: pl.Series, column: Column) -> pl.DataFrame:
        """One row for each value in a column: `iri`, `ROW`, `written` and `language`."""
        frame = table.frame.with_columns(__cell__=_cell(table, column))
        frame = frame.select(ROW, written="__cell__").with_columns(iri=iris).drop_nulls("written")
        separators = [column.split] if column.split else []
        if self.header(table, column) in table.lists:
            separators.append(f"[{sources.LIST_SEPARATOR}]")
        for separator in separators:
            pieces = pl.col("written").str.split(separator, literal=False)
            frame = frame.with_columns(pieces).explode("written")
            frame = frame.with_columns(written=trimmed(pl.col("written"))).drop_nulls("written")
        return frame.with_columns(language=pl.lit(column.language or self.language, pl.String))

    def header(self, table: Table, column: Column) -> str | None:
        return table.column(column.column) if column.column else None

    def outside(self, shapes: Geometries) -> np.ndarray:
        """Which geometries lie outside the area. A missing one does not."""
        if self.build.area is None:
            return np.zeros(len(shapes), dtype=bool)
        return np.asarray(
            ~shapely.intersects(self.build.area, shapes) & ~shapely.is_missing(shapes)
        )

    def leave_out(self, table: Table, unwanted: pl.Series, why: str) -> Table:
        """The table without some rows, which are counted in a warning."""
        if not (count := int(unwanted.sum())):
            return table
        first = table.frame[ROW].filter(unwanted)[0]
        if count == len(table):
            raise InputError(
                f"{table.name}: all its rows {why}. Check the source's columns and crs, "
                "and the project's area."
            )
        log.warning(
            "%s: left out %s of %s rows, which %s (the first is %s %s).",
            *(table.name, f"{count:,}", f"{len(table):,}", why, table.unit, first),
        )
        return table.filter(~unwanted)

    def provenance(self, *, yields: str | None = None, threshold: float | None = None) -> Fragment:
        settings = self.settings
        is_iri = (settings.licence or "").startswith(("http://", "https://"))
        row = {
            "iri": self.iri,
            "type": PW.Source,
            "title": settings.title or self.name,
            "description": settings.description,
            "publisher": settings.publisher,
            "licence" if is_iri else "rights": settings.licence,
            "url": settings.url,
            "yields": yields,
            "threshold": threshold,
        }
        return Fragment(pl.DataFrame({k: v for k, v in row.items() if v is not None}), "source")


def _cell(table: Table, column: Column) -> pl.Expr:
    return pl.col(table.column(column.column)) if column.column else pl.lit(column.value, pl.String)
