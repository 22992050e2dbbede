"""Adding a second table's columns by key."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from placeweave.errors import InputError, listing
from placeweave.progress import log
from placeweave.sources.headers import distinct
from placeweave.sources.table import ROW, JoinedColumn, Table

if TYPE_CHECKING:
    from placeweave.project.tables import JoinSettings

MAX_ADDED_ROWS = 10_000_000


def join(table: Table, keys: Sequence[pl.Series], other: Table, settings: JoinSettings) -> Table:
    """Every row of `table`, with the cells of the row of `other` that has the same keys.

    The result takes the geometries of `other` if `table` has none.
    """
    other_keys = [other.column(name) for name in settings.keys.values()]
    left = _key_frame(keys, settings).with_row_index("left")
    right = _key_frame([other.frame[key] for key in other_keys], settings).with_row_index("right")
    on = left.columns[1:]
    right = _one_for_each_key(
        right.join(left, on, how="semi", maintain_order="left"), other, settings
    )
    if settings.several == "all":
        rows = left.join(right.group_by(on).len(), on)["len"].cast(pl.Int64).sum()
        if rows > len(table) + len(other) + MAX_ADDED_ROWS:
            raise InputError(
                f"{table.name} joined to {other.name} makes {rows:,} rows, and a join may add "
                f'{MAX_ADDED_ROWS:,}. Join on more columns, or set several = "first".'
            )
    pairs = left.join(right, on, how="left", maintain_order="left_right")
    _report_unmatched(table, keys, other, pairs.filter(pl.col("right").is_null())["left"])

    result = table.take(pairs["left"])
    added = other.frame.select(pl.all().gather(pairs["right"]))
    partners = pl.DataFrame({ROW: result.frame[ROW], "partner": added[ROW]}).drop_nulls()
    names = _new_names(table, other, other_keys, settings)
    result = replace(
        result.with_columns(*(added[old].alias(new) for old, new in names.items())),
        joined={**table.joined, **{n: JoinedColumn(other, o, partners) for o, n in names.items()}},
        lists=table.lists | {new for old, new in names.items() if old in other.lists},
    )
    if table.shapes is not None or other.shapes is None:
        return result
    with_blank = np.append(other.geometries, np.full(1, None))
    shapes = with_blank[pairs["right"].fill_null(len(other)).to_numpy()]
    return replace(result, shapes=shapes, crs=other.crs, is_located=True)


def _key_frame(keys: Sequence[pl.Series], settings: JoinSettings) -> pl.DataFrame:
    frame = pl.DataFrame({f"key {position}": key for position, key in enumerate(keys)})
    if settings.match == "exact":
        return frame
    return frame.select(
        pl.all()
        .str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace(r"^([0-9]+)\.0+$", "${1}")
        # Spaces stay around numbers, so that 1-23 and 12-3 still differ.
        .str.replace_all(r"[\W_]*0*([0-9]+)", "#${1}")
        .str.replace_all(r"[^\w#]|_", "")
        .replace("", None)
    )


def _one_for_each_key(right: pl.DataFrame, other: Table, settings: JoinSettings) -> pl.DataFrame:
    on = right.columns[1:]
    if settings.several == "first" or not right.select(on).is_duplicated().any():
        return right.unique(on, keep="first", maintain_order=True)
    rows = other.take(right["right"])
    content = rows.frame.drop(ROW, *map(other.column, settings.keys.values()))
    if rows.shapes is not None:
        import shapely

        content = content.with_columns(pl.Series(ROW, shapely.to_wkb(rows.shapes).tolist()))
    content = pl.DataFrame([*right.select(on), *(c.alias(str(i)) for i, c in enumerate(content))])
    right = right.filter(content.select(pl.struct(pl.all()).is_first_distinct()).to_series())
    clashes = (
        right.group_by(on, maintain_order=True).agg("right").filter(pl.col("right").list.len() > 1)
    )
    if settings.several == "all" or clashes.is_empty():
        return right
    keys = other.frame.select(
        pl.concat_str(map(other.column, settings.keys.values()), separator=", ")
    )
    numbers = other.frame[ROW]
    problems = (
        f"{other.name}, {other.unit}s {numbers[first]} and {numbers[second]} differ, "
        f'but share the key "{keys.item(first, 0)}".'
        for first, second, *_ in clashes["right"].to_list()
    )
    raise InputError(
        f'{listing(problems)}\nCorrect them, or set several = "first" or "all" in the join.'
    )


def _report_unmatched(
    table: Table, keys: Sequence[pl.Series], other: Table, unmatched: pl.Series
) -> None:
    if unmatched.is_empty():
        return
    example = ", ".join(key[unmatched[0]] or "" for key in keys)
    if len(unmatched) == len(table):
        raise InputError(
            f'{table.name}: no key, such as "{example}", is found in {other.name}. '
            'Check the join\'s columns, or set match = "loose".'
        )
    log.info(
        '%s: no partner in %s for %s of %s rows, such as "%s".',
        table.name,
        other.name,
        f"{len(unmatched):,}",
        f"{len(table):,}",
        example,
    )


def _new_names(
    table: Table, other: Table, keys: Sequence[str], settings: JoinSettings
) -> dict[str, str]:
    """A column whose name is taken becomes `FILE.column`, and a key that is there is left out."""
    stem = PurePath(settings.file).name.partition(".")[0]
    names = {}
    for column in other.columns:
        if not table.find(name := settings.prefix + column):
            names[column] = name
        elif column not in keys:
            names[column] = f"{stem}.{column}"
    unique = distinct([*table.columns, *names.values()])[len(table.columns) :]
    return dict(zip(names, unique, strict=True))
