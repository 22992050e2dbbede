"""A table as its settings describe it: read, joined, rewritten, filtered and located."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from placeweave.arrays import Bounds
from placeweave.errors import InputError
from placeweave.progress import log
from placeweave.sources.formats import read
from placeweave.sources.geometry import locate
from placeweave.sources.joins import join
from placeweave.sources.options import Options
from placeweave.sources.table import ROW, Table, trimmed
from placeweave.spatial.datums import CRS84

if TYPE_CHECKING:
    from placeweave.project.tables import Replacement, RowFilter, TableSettings

# No-break spaces, and what NFC changes: marks, jamo, and look-alikes of other characters.
_UNEVEN = r"[\xa0\p{M}\u1100-\u11ff\u1f71-\u2001\u2126-\u212b\uf900-\ufaff]"
_PLACEHOLDER = re.compile(r"\{([^{}]+?)(\??)\}")


def load(
    settings: TableSettings,
    resolve: Callable[[str], Path] = Path,
    *,
    expect: Collection[str] = (),
    area: Bounds | None = None,
) -> Table:
    """Read a table, then apply its nulls, joins, templates, replacements and filters, in order.

    Its geometries are valid and in CRS84. `resolve` turns a file's name into its path, `expect`
    is as for `read_table`, and `area` as for `locate`.
    """
    table = load_cells(settings, resolve, expect=expect, area=area)
    if not (settings.x or settings.wkt) and (table.shapes is None or table.is_located):
        return table
    shapes = locate(
        table, x=settings.x, y=settings.y, wkt=settings.wkt, crs=settings.crs, area=area
    )
    return replace(table, shapes=shapes, crs=CRS84, is_located=True)


def load_cells(
    settings: TableSettings,
    resolve: Callable[[str], Path] = Path,
    *,
    expect: Collection[str] = (),
    area: Bounds | None = None,
) -> Table:
    """As `load`, but with the table's own geometries left as they are in the file."""
    options = Options(**{option.name: getattr(settings, option.name) for option in fields(Options)})
    table = read(resolve(settings.file), options, {*expect, *_columns_named(settings)})
    table = _standardise(replace(table, grid=None), settings.nulls)

    templates = dict(settings.derive)
    for second in settings.join:
        # A key may be a derived column, and is compared as it will be once rewritten.
        for name, template in list(templates.items()):
            if all(table.find(column) for column, _ in _PLACEHOLDER.findall(template)):
                table = _derive(table, name, templates.pop(name))
        keys = [_rewritten(table, table.column(key), settings.replace) for key in second.keys]
        other = load(second, resolve, expect={*second.keys.values()}, area=area)
        table = join(table, keys, other, second)
    for name, template in templates.items():
        table = _derive(table, name, template)

    rewritten = {table.column(name) for rule in settings.replace for name in rule.column}
    table = table.with_columns(*(_rewritten(table, name, settings.replace) for name in rewritten))
    for rule in settings.drop:
        table = _leave_out(table, _matches(table, rule), f'drop on "{rule.column}"')
    for rule in settings.keep:
        table = _leave_out(table, ~_matches(table, rule), f'keep on "{rule.column}"')
    return table


def _columns_named(settings: TableSettings) -> Iterator[str]:
    yield from filter(None, [settings.x, settings.y, settings.wkt])
    yield from (key for second in settings.join for key in second.keys)
    yield from (rule.column for rule in (*settings.keep, *settings.drop))
    yield from (column for rule in settings.replace for column in rule.column)
    yield from (column for column, _ in _PLACEHOLDER.findall("".join(settings.derive.values())))


def _standardise(table: Table, nulls: Sequence[str]) -> Table:
    """With null markers emptied, no-break spaces plain, and accents composed as RDF asks."""
    evened = (
        cells.str.normalize("NFC").str.replace_all("\xa0", " ", literal=True)
        for cells in table.frame.drop(ROW)
        if cells.str.contains(_UNEVEN).any()
    )
    table = table.with_columns(*evened)
    cells = pl.exclude(ROW)
    return table.with_columns(pl.when(~cells.is_in(nulls)).then(cells)) if nulls else table


def _derive(table: Table, name: str, template: str) -> Table:
    """A template gives no value where one of its columns has none, unless that is `{optional?}`."""
    if name in table.frame.columns:
        raise InputError(f'{table.name} already has a column "{name}". Derive one of another name.')
    start, *rest = _PLACEHOLDER.split(template)
    parts = [pl.lit(start)]
    for column, optional, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        cells = pl.col(table.column(column))
        parts += [cells.fill_null("") if optional else cells, pl.lit(text)]
    return table.with_columns(trimmed(pl.concat_str(parts)).alias(name))


def _rewritten(table: Table, column: str, rules: Sequence[Replacement]) -> pl.Series:
    cells = table.frame[column].to_frame()
    for rule in rules:
        if column not in map(table.find, rule.column):
            continue
        if rule.pattern is None:
            # An empty key stands for an empty cell.
            cells = cells.select(trimmed(pl.first().fill_null("").replace(rule.values)))
        else:
            with _checking(rule.pattern, table):
                cells = cells.select(trimmed(pl.first().str.replace_all(rule.pattern, rule.by)))
    return cells.to_series().alias(column)


def _matches(table: Table, rule: RowFilter) -> pl.Series:
    cells = table.frame[table.column(rule.column)]
    matches = pl.repeat(True, len(table), eager=True)
    if rule.values is not None:
        matches &= cells.is_in(rule.values)
    if rule.pattern is not None:
        with _checking(rule.pattern, table):
            matches &= cells.str.contains(rule.pattern)
    if rule.min is not None:
        matches &= table.numbers(rule.column) >= rule.min
    if rule.max is not None:
        matches &= table.numbers(rule.column) <= rule.max
    if rule.present is not None:
        matches &= cells.is_not_null() == rule.present
    return matches.fill_null(False)


def _leave_out(table: Table, unwanted: pl.Series, reason: str) -> Table:
    if not (count := int(unwanted.sum())):
        return table
    log.info(
        "%s: %s of %s rows left out by %s.", table.name, f"{count:,}", f"{len(table):,}", reason
    )
    left_out = {**table.left_out, reason: table.left_out.get(reason, 0) + count}
    return replace(table.filter(~unwanted), left_out=left_out)


@contextmanager
def _checking(pattern: str, table: Table) -> Iterator[None]:
    try:
        yield
    except pl.exceptions.ComputeError as error:
        reason = re.search(r"^error: (.*)", str(error), re.MULTILINE)
        raise InputError(
            f"{table.name}: '{pattern}' is not a regular expression that can be used: "
            f"{reason[1] if reason else error}."
        ) from error
