"""Which record each row is: its IRI, and what to do when several rows claim one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import repeat

import numpy as np
import polars as pl
import shapely

from placeweave.errors import InputError, listing
from placeweave.progress import log
from placeweave.sources import ROW, Table
from placeweave.text import counted
from placeweave.workflows.build import keys
from placeweave.workflows.build.source import Source

_IRI = "__iri__"
_POSITION = "its position"


@dataclass(frozen=True)
class Records:
    """The rows of a source that are in the area, each with its record's IRI."""

    table: Table
    iris: pl.Series


def identify(source: Source) -> Records:
    table = source.table.with_columns(_iris(source).alias(_IRI))
    if (nameless := table.frame[_IRI].is_null()).any():
        problem = "this row has no id, name or position to identify it. Fill one in, or drop it."
        raise table.error_at(None, table.frame.filter(nameless), repeat(problem))

    outside = pl.Series(source.outside(table.geometries))
    if outside.any():
        inside = ~outside & pl.Series(~shapely.is_missing(table.geometries))
        iris = table.frame[_IRI]
        wholly = iris.is_in(iris.filter(outside).implode()) & ~iris.is_in(
            iris.filter(inside).implode()
        )
        table = source.leave_out(table, wholly, "lie outside the area")

    table = _settle_repeats(source, table)
    return Records(replace(table, frame=table.frame.drop(_IRI)), table.frame[_IRI].alias("iri"))


def _iris(source: Source) -> pl.Series:
    """From the id; else from the name; else, or to tell namesakes apart, from the position."""
    table, kind = source.table, source.kind
    local = source.build.iri(f"{kind.segment}/{source.name}/")
    iris = local + keys.of_id(source.cells(table, "id"))
    if not iris.has_nulls():
        return iris

    names = keys.of_name(source.cells(table, "name"))
    if kind.by_name:
        return iris.fill_null(source.build.iri(f"{kind.segment}/") + names)
    marks = pl.Series([_mark(shape) for shape in table.geometries], dtype=pl.String)
    rows = pl.DataFrame({"iri": iris, "name": names, "mark": marks})
    has_namesake = pl.col("mark").drop_nulls().n_unique().over("name") > 1
    key = pl.concat_str(
        "name",
        pl.when(has_namesake | pl.col("name").is_null()).then("mark"),
        separator="-",
        ignore_nulls=True,
    )
    return rows.select(pl.col("iri").fill_null(pl.when(key != "").then(local + key)))["iri"]


def _mark(shape: shapely.Geometry | None) -> str | None:
    if shape is None:
        return None
    return sha256(shapely.to_wkt(shape, rounding_precision=6).encode()).hexdigest()[:10]


def _settle_repeats(source: Source, table: Table) -> Table:
    """Rows that repeat or complete each other are one record. The rest is the user's choice."""
    repeated = table.filter(pl.col(_IRI).is_duplicated())
    if not len(repeated):
        return table
    compared = [table.column(header) for header in source.settings.headers]
    cells = repeated.frame.select(_IRI, ROW, *dict.fromkeys(compared))
    positions = shapely.to_wkt(np.asarray(repeated.geometries, dtype=object))
    cells = cells.with_columns(pl.Series(_POSITION, positions.tolist(), dtype=pl.String))
    differs = pl.exclude(_IRI, ROW).drop_nulls().n_unique().over(_IRI) > 1
    clashing = cells.filter(pl.any_horizontal(differs))
    if clashing.is_empty():
        return table

    if source.settings.duplicates == "refuse":
        advice = 'Correct them, or set duplicates = "merge" or "first" for this source.'
        raise InputError(f"{listing(_clashes(table, clashing))}\n{advice}")
    outcome = "merged" if source.settings.duplicates == "merge" else "only the first is kept"
    count = clashing[_IRI].n_unique()
    clashes = listing(_clashes(table, clashing), count)
    log.warning("Rows disagree for %s: %s.\n%s", counted(count, "key"), outcome, clashes)
    if source.settings.duplicates == "first":
        return table.filter(pl.col(_IRI).is_first_distinct())
    return table


def _clashes(table: Table, clashing: pl.DataFrame) -> Iterator[str]:
    for (iri,), rows in clashing.group_by(_IRI, maintain_order=True):
        header = next(c for c in rows.columns[2:] if rows[c].drop_nulls().n_unique() > 1)
        versions = rows.drop_nulls(header).unique(header, keep="first", maintain_order=True)
        (row, cell), (other_row, other) = versions.select(ROW, header).head(2).rows()
        what = header if header == _POSITION else f'column "{header}": "{cell}" and "{other}"'
        yield (
            f"{table.name}, {table.unit}s {row} and {other_row} are both "
            f'"{str(iri).rpartition("/")[2]}", but disagree on {what}.'
        )
