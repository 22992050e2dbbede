"""An authority kept as a table: `id`, `name`, and any further columns."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from placeweave.authority import columns, tables
from placeweave.authority.index import CHUNK
from placeweave.authority.positions import with_positions
from placeweave.errors import InputError
from placeweave.progress import log
from placeweave.sources import list_tables, read_table


def chunks(path: Path) -> Iterator[pl.DataFrame]:
    if path.suffix.lower() == ".gpkg" and len(list_tables(path)) > 1:
        raise InputError(f"{path.name} has several layers. Save the authority's as its own file.")
    table = replace(read_table(path, expect=columns.EXPECTED), grid=None)
    table, guessed = with_positions(table, columns.guess(table, repeats=False))
    if not (ids := guessed.having("id")):
        raise InputError(f'{table.name} has no column "id". An authority needs one for its links.')
    further = {column: "context" for column in table.columns if column not in guessed.roles}
    guessed = replace(guessed, roles={**guessed.roles, **further})
    log.info("%s: %s.", table.name, guessed)

    tables.warn_of_unread_dates(table, guessed)
    if (missing := table.frame[ids[0]].is_null()).any():
        raise table.refusal(ids[0], missing, "is no id", "Give each record one, or remove the row.")
    if table.frame[ids[0]].is_duplicated().any():
        yield from _merged(tables.described(table, guessed)).iter_slices(CHUNK)
        return
    for part in table.frame.iter_slices(CHUNK):
        yield tables.described(replace(table, frame=part), guessed)


def _merged(records: pl.DataFrame) -> pl.DataFrame:
    """One record for each id, where a table gives a row to each of its names."""
    texts = pl.col(pl.String).exclude("id")
    lists = pl.col("variants", "periods", "places", "identifiers")
    merged = (
        records.with_columns(variants=pl.concat_list("name", "variants"))
        .group_by("id", maintain_order=True)
        .agg(
            texts.filter(texts != "").first(),
            lists.explode().drop_nulls().unique(maintain_order=True),
            pl.col("point", "radius", "undifferentiated").drop_nulls().first(),
        )
    )
    return merged.with_columns(pl.col("variants").list.slice(1)).select(records.columns)
